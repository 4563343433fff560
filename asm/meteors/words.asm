; The status line, the message under it, and the banner in the sky.
; Text is slow to draw, so each field does only one piece of it.

STATUS_LINE     equ   ORIGIN+STATUS_Y*ROW_BYTES
SCORE_COLUMN    equ   1
HIGH_COLUMN     equ   11
WAVE_COLUMN     equ   23
LIVES_COLUMN    equ   26

; A banner is its first column, then its letters.
NoBanner        fcb   0,0
TitleBanner     fcb   9
                fcn   "METEORS"
ReadyBanner     fcb   7
                fcn   "GET READY"
ClearBanner     fcb   6
                fcn   "WAVE CLEAR"
OverBanner      fcb   7
                fcn   "GAME OVER"

PressMessage    fcc   "     PRESS ANY KEY TO PLAY      "
HelpMessage     fcc   "  ARROWS MOVE     SPACE FIRES   "
StatusLabels    fcn   " 000000 HI 000000 WAVE"

SetUpWords
        ldx   #NoBanner
        stx   <BannerShown
        ldu   #StatusLabels
        ldy   #STATUS_LINE
        jmp   DrawText

; Announce: X -> a banner, U -> a message.
Announce
        stx   <BannerWanted
        stu   <Message
        clr   <MessageColumn
        rts

; BannerInGame: X -> a banner. The demo keeps its title.
BannerInGame
        lda   <Mode
        beq   done@
        stx   <BannerWanted
done@   rts

DrawWords
        lda   <StatusDue
        bne   DrawStatus
        ldb   <MessageColumn
        cmpb  #ROW_BYTES
        beq   DrawBanner
        inc   <MessageColumn
        ldx   <Message
        lda   b,x
        ldy   #ORIGIN+MESSAGE_Y*ROW_BYTES
        leay  b,y
        jsr   DrawGlyph

; DrawBanner: takes a letter off the old banner, or adds one to the new.
DrawBanner
        ldu   <BannerShown
        ldb   <BannerLetters
        cmpu  <BannerWanted
        beq   add@
        decb
        bmi   change@
        stb   <BannerLetters
        lbra  FlipBigLetter
change@ ldu   <BannerWanted
        stu   <BannerShown
done@   rts
add@    leax  1,u
        lda   b,x
        beq   done@
        inc   <BannerLetters
        lbra  FlipBigLetter

; DrawStatus: redraws the part with the lowest bit in StatusDue.
DrawStatus
        tfr   a,b
        decb
        andb  <StatusDue          ; clears that bit
        stb   <StatusDue
        lsra
        lbcs  DrawLives
        ldy   #STATUS_LINE+SCORE_COLUMN
        ldx   <Score
        lsra
        bcs   number@
        lsra
        bcs   DrawWave
        leay  HIGH_COLUMN-SCORE_COLUMN,y
        ldx   <HighScore
number@ tfr   x,d
        jmp   DrawNumber

DrawWave
        lda   #'0-1
        ldb   <Wave
tens@   inca
        subb  #10
        bcc   tens@
        addb  #'0+10
        pshs  b
        ldy   #STATUS_LINE+WAVE_COLUMN
        jsr   DrawGlyph
        puls  a
        jmp   DrawGlyph

; FlipBigLetter: flips letter B of the banner at U, twice as wide and three times as high.
FlipBigLetter
        leax  1,u
        lda   b,x
        suba  #'A
        blo   done@               ; a space
        aslb
        addb  ,u
        ldx   #ORIGIN+BANNER_Y*ROW_BYTES
        abx
        ldb   #GLYPH_ROWS
        mul
        addd  #Glyphs+11*GLYPH_ROWS ; after the space and the digits
        tfr   d,u
        ldy   #BannerPaints
row@    pshs  x
        ldx   #Widened
        lda   ,u
        lsra
        lsra
        lsra
        lsra
        lda   a,x
        ldb   ,u+
        andb  #$0F
        ldb   b,x
        puls  x
        anda  ,y
        andb  ,y+
        pshs  d
        bsr   flip@
        bsr   flip@
        bsr   flip@
        leas  2,s
        cmpy  #BannerPaints+GLYPH_ROWS
        blo   row@
done@   rts
flip@   ldd   ,x
        eora  2,s
        eorb  3,s
        std   ,x
        leax  ROW_BYTES,x
        rts

DrawLives
        ldx   #STATUS_LINE+LIVES_COLUMN+MAX_LIVES
        clr   ,-s
icon@   leax  -1,x
        leay  ,x
        ldu   #LifeIcon
        lda   ,s
        cmpa  <Lives
        blo   copy@
        ldu   #Glyphs             ; a space
copy@   ldb   #GLYPH_ROWS
row@    lda   ,u+
        sta   ,y
        leay  ROW_BYTES,y
        decb
        bne   row@
        inc   ,s
        cmpx  #STATUS_LINE+LIVES_COLUMN
        bhi   icon@
        puls  a,pc

BannerPaints
        fcb   PAINT_WHITE,PAINT_WHITE,PAINT_WHITE,PAINT_ORANGE,PAINT_ORANGE,PAINT_ORANGE,PAINT_BLUE

; Four bits, each doubled.
Widened fcb   $00,$03,$0C,$0F,$30,$33,$3C,$3F,$C0,$C3,$CC,$CF,$F0,$F3,$FC,$FF
