; Text for the 256x192 screen. A character is one byte wide and seven rows high, and its strokes
; are two bits thick, so that they stay white under NTSC.

GLYPH_ROWS      equ   7

; DrawText: draws digits, capitals and spaces in TextPaint.
; In:       U -> text that ends with 0, Y -> the screen
; Out:      U and Y after the text
; Clobbers: A, B, X
DrawText
        lda   ,u+
        beq   done@
        bsr   DrawGlyph
        bra   DrawText
done@   rts

; DrawNumber: draws D as five decimal digits at Y, and leaves Y after them.
; Clobbers: A, B, X, U
DrawNumber
        ldu   #PowersOfTen
digit@  ldx   #'0-1
count@  leax  1,x
        subd  ,u
        bcc   count@
        addd  ,u++
        pshs  d
        tfr   x,d
        tfr   b,a
        bsr   DrawGlyph
        puls  d
        cmpu  #PowersOfTen+10
        blo   digit@
        rts

PowersOfTen
        fdb   10000,1000,100,10,1

; DrawGlyph: draws the character in A at Y, and moves Y one right.
; Clobbers: A, B, X
DrawGlyph
        ldx   #Glyphs
        suba  #'0
        blo   draw@               ; a space
        cmpa  #10
        blo   find@
        suba  #'A-'0-10
find@   inca
        ldb   #GLYPH_ROWS
        mul
        leax  d,x
draw@   leay  3*ROW_BYTES+1,y     ; so that every row is within a short offset
        ldb   #-3*ROW_BYTES-1
row@    lda   ,x+
        anda  <TextPaint
        sta   b,y
        addb  #ROW_BYTES
        cmpb  #4*ROW_BYTES-1
        bne   row@
        leay  -3*ROW_BYTES,y
        rts

Glyphs  fcb   0,0,0,0,0,0,0
        fcb   $78,$CC,$CC,$CC,$CC,$CC,$78 ; 0
        fcb   $30,$F0,$30,$30,$30,$30,$FC ; 1
        fcb   $F8,$0C,$0C,$78,$C0,$C0,$FC ; 2
        fcb   $F8,$0C,$0C,$38,$0C,$0C,$F8 ; 3
        fcb   $D8,$D8,$D8,$FC,$18,$18,$18 ; 4
        fcb   $FC,$C0,$C0,$F8,$0C,$0C,$F8 ; 5
        fcb   $78,$C0,$C0,$F8,$CC,$CC,$78 ; 6
        fcb   $FC,$0C,$18,$18,$30,$30,$30 ; 7
        fcb   $78,$CC,$CC,$78,$CC,$CC,$78 ; 8
        fcb   $78,$CC,$CC,$7C,$0C,$0C,$78 ; 9
        fcb   $78,$CC,$CC,$CC,$FC,$CC,$CC ; A
        fcb   $F0,$D8,$D8,$F8,$CC,$CC,$F8 ; B
        fcb   $7C,$C0,$C0,$C0,$C0,$C0,$7C ; C
        fcb   $F8,$CC,$CC,$CC,$CC,$CC,$F8 ; D
        fcb   $FC,$C0,$C0,$F0,$C0,$C0,$FC ; E
        fcb   $FC,$C0,$C0,$F0,$C0,$C0,$C0 ; F
        fcb   $7C,$C0,$C0,$DC,$CC,$CC,$78 ; G
        fcb   $CC,$CC,$CC,$FC,$CC,$CC,$CC ; H
        fcb   $FC,$30,$30,$30,$30,$30,$FC ; I
        fcb   $3C,$0C,$0C,$0C,$0C,$CC,$78 ; J
        fcb   $CC,$CC,$D8,$F0,$D8,$CC,$CC ; K
        fcb   $C0,$C0,$C0,$C0,$C0,$C0,$FC ; L
        fcb   $C6,$EE,$FE,$FE,$C6,$C6,$C6 ; M
        fcb   $C6,$E6,$F6,$DE,$CE,$C6,$C6 ; N
        fcb   $78,$CC,$CC,$CC,$CC,$CC,$78 ; O
        fcb   $F8,$CC,$CC,$CC,$F8,$C0,$C0 ; P
        fcb   $78,$CC,$CC,$CC,$CC,$D8,$7C ; Q
        fcb   $F8,$CC,$CC,$CC,$F8,$D8,$CC ; R
        fcb   $7C,$C0,$C0,$78,$0C,$0C,$F8 ; S
        fcb   $FC,$30,$30,$30,$30,$30,$30 ; T
        fcb   $CC,$CC,$CC,$CC,$CC,$CC,$78 ; U
        fcb   $CC,$CC,$CC,$CC,$78,$78,$30 ; V
        fcb   $C6,$C6,$C6,$FE,$FE,$EE,$C6 ; W
        fcb   $CC,$78,$78,$30,$78,$78,$CC ; X
        fcb   $CC,$CC,$CC,$78,$30,$30,$30 ; Y
        fcb   $FC,$0C,$18,$30,$60,$C0,$FC ; Z
