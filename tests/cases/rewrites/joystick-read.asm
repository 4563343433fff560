; Returns in A the position of a joystick, times four, by six comparisons with the DAC.
COMPARATOR equ   $FF00          ; bit 7 is set if the joystick is above the DAC
DAC     equ   $FF20
        org   $4000
Task    clra
        ldb   #$80
        pshs  b
Loop    ora   ,s
        sta   DAC
        tst   COMPARATOR
        bmi   Keep
        eora  ,s
Keep    lsr   ,s
        ldb   ,s
        cmpb  #2
        bne   Loop
        puls  b,pc

; Tries the bit \1, with X -> COMPARATOR and U -> DAC.
TryBit  macro
        adda  #\1
        sta   ,u
        ldb   ,x
        bmi   keep@
        suba  #\1
keep@
        endm

Fast    ldx   #COMPARATOR
        ldu   #DAC
        clra
        TryBit 128
        TryBit 64
        TryBit 32
        TryBit 16
        TryBit 8
        TryBit 4
        rts

; Wrong only for a joystick at its lowest two positions: it leaves out the last try there.
Wrong   ldx   #COMPARATOR
        ldu   #DAC
        clra
        TryBit 128
        TryBit 64
        TryBit 32
        TryBit 16
        TryBit 8
        tsta
        bne   last@
        rts
last@   TryBit 4
        rts
