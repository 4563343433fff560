; Returns in A a checksum of 64 bytes at a fixed address. For each byte, it rotates the sum left and
; exclusive-ors the byte in.
Block   equ   $3000
        org   $4000
Task    ldx   #Block
        ldb   #64
        clra
Loop    asla
        adca  #0                ; bit 7 comes round to bit 0
        eora  ,x+
        decb
        bne   Loop
        rts

; Rotates once, and takes in every eighth byte from offset \1.
Column  macro
        asla
        adca  #0
        eora  \1+0,x
        eora  \1+8,x
        eora  \1+16,x
        eora  \1+24,x
        eora  \1+32,x
        eora  \1+40,x
        eora  \1+48,x
        eora  \1+56,x
        endm

; Eight rotations come full circle, so bytes that lie eight apart can share theirs.
Fast    ldx   #Block
        clra
        Column 0
        Column 1
        Column 2
        Column 3
        Column 4
        Column 5
        Column 6
        Column 7
        rts

; Wrong when the sum is exactly $80 before the last byte: it takes ASLA's Z for a sum of 0.
Wrong   ldx   #Block
        ldb   #63
        clra
byte@   asla
        adca  #0
        eora  ,x+
        decb
        bne   byte@
        asla
        beq   last@
        adca  #0
last@   eora  ,x
        rts
