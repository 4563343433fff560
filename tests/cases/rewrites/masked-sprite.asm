; Draws a sprite of two bytes by eight rows at X, and saves the background at Y. Each row at U is a
; mask word and a picture word.
ROWS    equ   8
        org   $4000
Task    ldb   #ROWS
Loop    lda   ,x
        sta   ,y+
        anda  ,u
        ora   2,u
        sta   ,x
        lda   1,x
        sta   ,y+
        anda  1,u
        ora   3,u
        sta   1,x
        leau  4,u
        leax  32,x
        decb
        bne   Loop
        rts

; Draws row \1, a word at a time.
DrawRow macro
        ldd   32*\1-128,x
        std   2*\1,y
        anda  4*\1,u
        andb  4*\1+1,u
        ora   4*\1+2,u
        orb   4*\1+3,u
        std   32*\1-128,x
        endm

Fast    leax  128,x             ; keeps the offsets within a byte
        DrawRow 0
        DrawRow 1
        DrawRow 2
        DrawRow 3
        DrawRow 4
        DrawRow 5
        DrawRow 6
        DrawRow 7
        rts

; Wrong when a row's mask is $FFFF and its picture is not empty: it skips such a row.
Wrong   ldb   #ROWS
        pshs  b
row@    ldd   ,x
        std   ,y++
        ldd   ,u
        cmpd  #$FFFF
        beq   next@
        anda  ,x
        andb  1,x
        ora   2,u
        orb   3,u
        std   ,x
next@   leau  4,u
        leax  32,x
        dec   ,s
        bne   row@
        puls  b,pc
