; Takes eight steps of a 16-bit linear feedback shift register.
Seed    equ   $3000
        org   $4000
Task    ldx   #8
        ldd   Seed
Loop    lsra
        rorb
        bcc   Next
        eora  #$B4
Next    leax  -1,x
        bne   Loop
        std   Seed
        rts

Double  macro
        aslb
        rola
        endm

; The feedback does not reach bit 0 in eight steps, so the bits that fall out are the low byte, L.
; The result is the high byte ^ L<<8 ^ L<<6 ^ L<<5 ^ L<<3.
Fast    clra
        ldb   Seed+1
        Double
        Double
        eorb  Seed+1
        Double
        eorb  Seed+1
        Double
        Double
        eorb  Seed+1
        Double
        Double
        Double
        eorb  Seed
        std   Seed
        rts

; Wrong when only the low byte is 0. A seed of 0 stays 0, but this tests half of it.
Wrong   ldd   Seed
        tstb
        bne   Fast
        rts
