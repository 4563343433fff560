; Makes one pass of a bubble sort over eight heights in RAM at X, which leaves the greatest last.
        org   $4000
Task    ldy   #7
Loop    lda   ,x
        cmpa  1,x
        bls   Next
        ldb   1,x
        stb   ,x
        sta   1,x
Next    leax  1,x
        leay  -1,y
        bne   Loop
        rts

; Settles the byte at offset \1 from X. A holds the greatest so far, which is not stored yet.
Settle  macro
        ldb   \1+1,x
        cmpa  \1+1,x
        bhi   store@
        exg   a,b
store@  stb   \1,x
        endm

Fast    lda   ,x
        Settle 0
        Settle 1
        Settle 2
        Settle 3
        Settle 4
        Settle 5
        Settle 6
        sta   7,x
        rts

; Wrong when neighbours are over 128 apart: the sign of a difference is not its borrow.
Wrong   ldy   #7
pair@   ldd   ,x+
        cmpb  -1,x
        bpl   next@
        stb   -1,x
        sta   ,x
next@   leay  -1,y
        bne   pair@
        rts
