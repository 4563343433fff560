; Copies eight bytes from X to U, first to last. The two may overlap, and U points at RAM.
        org   $4000
Task    ldb   #8
Loop    lda   ,x+
        sta   ,u+
        decb
        bne   Loop
        rts

CopyWord macro
        ldd   \1,x
        std   \1,u
        endm

; Words give the same result as bytes unless U = X+1, where Task repeats the first byte.
Fast    leay  1,x
        pshs  y
        cmpu  ,s++
        beq   repeat@
        CopyWord 0
        CopyWord 2
        CopyWord 4
        CopyWord 6
        rts
repeat@ lda   ,x
        tfr   a,b
        std   ,u
        std   2,u
        std   4,u
        std   6,u
        rts

; Wrong only when U = X+1.
Wrong   CopyWord 0
        CopyWord 2
        CopyWord 4
        CopyWord 6
        rts
