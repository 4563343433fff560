; Exclusive-ors a pattern into a column of ten screen bytes at X.
PATTERN equ   $AA
        org   $4000
Task    ldb   #10
Loop    lda   ,x
        eora  #PATTERN
        sta   ,x
        leax  32,x
        decb
        bne   Loop
        rts

; Flips the bytes at offsets \1 and \2 from X. One load gives the pattern to both.
FlipTwo macro
        ldd   #PATTERN*$101
        eora  \1,x
        eorb  \2,x
        sta   \1,x
        stb   \2,x
        endm

Fast    ldd   #PATTERN*$101
        eora  ,x
        eorb  32,x
        sta   ,x
        stb   32,x
        FlipTwo 64,96
        leax  8*32,x            ; keeps the other offsets within a byte
        FlipTwo -128,-96
        FlipTwo -64,-32
        ldd   #PATTERN*$101
        eora  ,x
        eorb  32,x
        sta   ,x
        stb   32,x
        rts

; Wrong when X is a multiple of 32. It steps the address a byte at a time, and misses the carry
; when the low byte comes to exactly 0.
Wrong   ldb   #10
        pshs  b
row@    lda   ,x
        eora  #PATTERN
        sta   ,x
        tfr   x,d
        cmpb  #256-32
        bls   low@
        inca
low@    addb  #32
        tfr   d,x
        dec   ,s
        bne   row@
        puls  b,pc
