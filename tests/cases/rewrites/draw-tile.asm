; Draws the tile of a map cell, one byte by eight rows, at column A and row B of the screen.
Screen  equ   $0E00
Map     equ   $2600             ; 32 by 24 tile numbers
Tiles   equ   $3000             ; 256 tiles of eight bytes
        org   $4000
Task    pshs  d
        lda   #32
        mul
        addb  ,s
        ldx   #Map
        ldb   d,x
        lda   #8
        mul
        addd  #Tiles
        tfr   d,u
        ldb   ,s+               ; a row of tiles is 256 bytes, so the row is the high byte
        lda   ,s+
        addd  #Screen
        tfr   d,x
        ldb   #8
Loop    lda   ,u+
        sta   ,x
        leax  32,x
        decb
        bne   Loop
        rts

; Returns the cell's tile number in B, and in X the middle of its place on the screen.
FindCell macro
        exg   a,b
        ldx   #Screen+128
        leax  d,x
        ldu   #Map
        leau  b,u
        ldb   #32
        mul
        ldb   d,u
        endm

; Draws the tile at U, reading two rows at a time.
DrawTile macro
        pulu  d
        sta   -128,x
        stb   -96,x
        pulu  d
        sta   -64,x
        stb   -32,x
        pulu  d
        sta   ,x
        stb   32,x
        pulu  d
        sta   64,x
        stb   96,x
        endm

Fast    FindCell
        lda   #8
        mul
        ldu   #Tiles
        leau  d,u
        DrawTile
        rts

; Wrong only for tile 0, which it skips, leaving what was on the screen.
Wrong   FindCell
        beq   done@
        lda   #8
        mul
        ldu   #Tiles
        leau  d,u
        DrawTile
done@   rts
