; Returns in A the 8-bit sum of 64 bytes at X.
        org   $4000
Task    ldb   #64
        clra
Loop    adda  ,x+
        decb
        bne   Loop
        rts

; Adds the eight bytes at offset \1 from X: the even ones to A, and the odd ones to B.
AddEight macro
        adda  \1+0,x
        addb  \1+1,x
        adda  \1+2,x
        addb  \1+3,x
        adda  \1+4,x
        addb  \1+5,x
        adda  \1+6,x
        addb  \1+7,x
        endm

; Unrolled, from the last group to the first, with two sums that are joined at the end.
Fast    ldd   #0
        AddEight 56
        AddEight 48
        AddEight 40
        AddEight 32
        AddEight 24
        AddEight 16
        AddEight 8
        AddEight 0
        pshs  b
        adda  ,s+
        rts

; Wrong when the last two bytes carry as they are added: ADCA brings that carry into the sum.
Wrong   lda   63,x
        adda  62,x
        adca  #0
        ldb   #62
byte@   adda  ,x+
        decb
        bne   byte@
        rts
