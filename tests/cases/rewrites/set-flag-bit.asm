; Sets bit number B in an array of 256 bits.
Bits    equ   $3000
        org   $4000
Task    tfr   b,a
        lsrb
        lsrb
        lsrb
        ldx   #Bits
        abx
        ldb   #1
        anda  #7
        beq   Set
Shift   aslb
        deca
        bne   Shift
Set     orb   ,x
        stb   ,x
        rts

; A table replaces the shift loop.
Fast    ldx   #Masks
        tfr   b,a
        anda  #7
        lda   a,x
        lsrb
        lsrb
        lsrb
        ldx   #Bits
        ora   b,x
        sta   b,x
        rts
Masks   fcb   $01,$02,$04,$08,$10,$20,$40,$80

; Wrong from bit 128 on: ASRB keeps the sign, so it writes below the array.
Wrong   ldx   #Masks
        tfr   b,a
        anda  #7
        lda   a,x
        asrb
        asrb
        asrb
        ldx   #Bits
        ora   b,x
        sta   b,x
        rts
