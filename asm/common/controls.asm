; The keyboard and the right joystick, as one set of bits.

CONTROL_UP      equ   $01
CONTROL_DOWN    equ   $02
CONTROL_LEFT    equ   $04
CONTROL_RIGHT   equ   $08
CONTROL_FIRE    equ   $10         ; SPACE or the button
CONTROL_ANY     equ   $80         ; one of those, or any other key

ARROW_ROWS      equ   $28         ; the row of the arrows and SPACE on a CoCo, and on a Dragon

; ReadControls
; Out:      A = the CONTROL bits
; Clobbers: B
ReadControls
        clr   ,-s
        lda   #$FF                ; with no column selected, only a button shows
        sta   KEY_COLUMNS
        lda   KEY_ROWS
        coma
        lsra
        bcc   keys@
        ldb   #CONTROL_FIRE
        stb   ,s
keys@   clrb
        stb   KEY_COLUMNS
        lda   KEY_ROWS
        coma
        asla
        beq   stick@
        ldb   #CONTROL_FIRE       ; columns 7 down to 3 are the bits 4 down to 0
column@ tfr   b,a
        asla
        asla
        asla
        coma
        sta   KEY_COLUMNS
        lda   KEY_ROWS
        coma
        anda  #ARROW_ROWS
        beq   next@
        tfr   b,a
        ora   ,s
        sta   ,s
next@   lsrb
        bne   column@
        ldb   #CONTROL_ANY
stick@  orb   ,s
        stb   ,s
        ldd   #PIA_DATA*256+CONTROL_LEFT
        bsr   ReadAxis
        orb   ,s
        stb   ,s
        ldd   #(PIA_DATA+PIA_C2)*256+CONTROL_UP
        bsr   ReadAxis
        orb   ,s+
        tfr   b,a
        beq   done@
        ora   #CONTROL_ANY
done@   rts

; ReadAxis: two comparisons with the DAC tell the ends of an axis from its middle.
; In:       A = LINE_CONTROL's value for the axis, B = the bit for its low end
; Out:      B = that bit, the next bit up for the high end, or 0
ReadAxis
        sta   LINE_CONTROL
        lda   #16*4+2
        sta   DAC
        lda   KEY_ROWS
        bpl   done@
        aslb
        lda   #48*4+2
        sta   DAC
        lda   KEY_ROWS
        bmi   done@
        clrb
done@   rts
