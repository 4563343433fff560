; Returns in D the 16-bit sum of 64 bytes at a fixed address.
Block   equ   $3000
        org   $4000
Task    ldx   #Block
        ldy   #64
        ldd   #0
Loop    addb  ,x+
        adca  #0
        leay  -1,y
        bne   Loop
        rts

; Adds the eight bytes at offset \1 from U to X.
AddEight macro
        ldb   \1+0,u
        abx
        ldb   \1+1,u
        abx
        ldb   \1+2,u
        abx
        ldb   \1+3,u
        abx
        ldb   \1+4,u
        abx
        ldb   \1+5,u
        abx
        ldb   \1+6,u
        abx
        ldb   \1+7,u
        abx
        endm

; Unrolled, and ABX adds an unsigned byte in three cycles.
Fast    ldu   #Block
        ldx   #0
        AddEight 0
        AddEight 8
        AddEight 16
        AddEight 24
        AddEight 32
        AddEight 40
        AddEight 48
        AddEight 56
        tfr   x,d
        rts

; Wrong when the last byte is over 127: an accumulator offset is signed.
Wrong   ldu   #Block
        ldx   #0
        lda   #63
byte@   ldb   ,u+
        abx
        deca
        bne   byte@
        ldb   ,u
        leax  b,x
        tfr   x,d
        rts
