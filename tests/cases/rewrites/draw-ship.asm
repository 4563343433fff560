; Draws a fixed sprite of 2 bytes by 8 rows at X.
        org   $4000
Task    ldu   #Ship
        ldy   #8
Loop    ldd   ,u++
        std   ,x
        leax  32,x
        leay  -1,y
        bne   Loop
        rts
Ship    fdb   $0180,$0180,$03C0,$13C8,$1FF8,$7FFE,$7FFE,$6186

; The picture is in the instructions.
Fast    ldd   #$0180
        std   ,x
        std   32,x
        ldd   #$03C0
        std   64,x
        abx                     ; B happens to be 192, which is six rows
        ldd   #$13C8
        std   -96,x
        ldd   #$1FF8
        std   -64,x
        ldd   #$7FFE
        std   -32,x
        std   ,x
        ldd   #$6186
        std   32,x
        rts

; Wrong when a row's two bytes lie in different pages, as at X = $0E1F: INCB does not carry.
Wrong   ldu   #Ship
row@    tfr   x,d
        incb
        tfr   d,y
        pulu  d
        sta   ,x
        stb   ,y
        leax  32,x
        cmpu  #Ship+16
        bne   row@
        rts
