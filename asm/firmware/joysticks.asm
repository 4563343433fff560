; The joysticks. The machine can only compare an axis with the DAC, so a position is searched for.

SERIAL_IDLE     equ   $02         ; shares the DAC's register, and must stay high

; MeasureJoysticks (ReadJoysticks): measures all four axes.
; Out:      JOYSTICKS updated, each 0 to 63; sound off, source 0 selected and the DAC changed
; Clobbers: A, B, X
MeasureJoysticks
        bsr   DisableSound        ; or the search would be heard
        ldx   #JOYSTICKS
        ldb   #3                  ; downwards, to end on source 0
axis@   bsr   SetMultiplexer
        bsr   MeasureAxis
        sta   b,x
        decb
        bpl   axis@
        rts

; MeasureAxis: finds the selected axis by successive approximation, a bit at a time from the top.
; Out:      A = 0 to 63
MeasureAxis
        lda   #$80
        pshs  a,b                 ; the bit on trial
        lda   #SERIAL_IDLE
try@    ora   ,s
        sta   DAC
        tst   KEY_ROWS            ; bit 7: the axis is at least the DAC
        bmi   keep@
        eora  ,s
keep@   lsr   ,s
        ldb   ,s
        cmpb  #SERIAL_IDLE
        bhi   try@
        lsra                      ; the DAC is bits 7-2
        lsra
        sta   ,s
        puls  a,b,pc
