; The two lines above the room: the logo, the scores, the lives and a message.

STATUS_LINE     equ   FRAME_BUFFER+ROW_BYTES ; a row clear of the border
SCORE_PLACE     equ   STATUS_LINE+12
HIGH_PLACE      equ   STATUS_LINE+21
LIVES_PLACE     equ   STATUS_LINE+ROW_BYTES-MOST_LIVES
MESSAGE_PLACE   equ   SCORE_PLACE+TILE_ROWS*ROW_BYTES
MESSAGE_LENGTH  equ   19

; UpdateStatus: redraws at most one thing that has changed, so that no field has much to do.
UpdateStatus
        ldx   <State
        cmpx  #DrawRoom
        beq   TypeMessage         ; there is no time for numbers
        ldd   <Score
        cmpd  <ShownScore
        beq   high@
        std   <ShownScore
        tst   <SelfPlay
        bne   DrawScore
        cmpd  <HighScore
        bls   DrawScore
        std   <HighScore
        bra   DrawScore
high@   ldd   <HighScore
        cmpd  <ShownHighScore
        bne   DrawHighScore
        lda   <Lives
        cmpa  <ShownLives
        bne   DrawLives

; TypeMessage: shows the message's next letter, and spaces once it has ended.
TypeMessage
        ldb   <MessageColumn
        cmpb  #MESSAGE_LENGTH
        beq   done@
        inc   <MessageColumn
        ldy   #MESSAGE_PLACE
        leay  b,y
        ldx   <Message
        lda   ,x+
        beq   draw@
        stx   <Message
draw@   jmp   DrawGlyph
done@   rts

; ShowMessage: X -> text that ends with 0.
ShowMessage
        stx   <Message
        clr   <MessageColumn
        rts

DrawScore
        ldy   #SCORE_PLACE
        ldd   <Score
        jmp   DrawNumber

DrawHighScore
        ldy   #HIGH_PLACE
        ldd   <HighScore
        std   <ShownHighScore
        jmp   DrawNumber

DrawLives
        lda   <Lives
        sta   <ShownLives
        ldx   #LIVES_PLACE
        ldu   #LifePicture
row@    clrb
life@   clra
        cmpb  <Lives
        bhs   store@
        lda   ,u
store@  sta   b,x
        incb
        cmpb  #MOST_LIVES
        blo   life@
        leax  ROW_BYTES,x
        leau  1,u
        cmpu  #LifePicture+GLYPH_ROWS
        blo   row@
        rts

; DrawLogo: draws the name, and the scores beside it.
DrawLogo
        ldu   #LogoArt
        ldy   #STATUS_LINE
        ldx   #LetterColours
row@    jsr   UnpackByte
        tfr   y,d
        andb  #ROW_BYTES-1
        cmpb  #LOGO_BYTES
        blo   row@
        leay  ROW_BYTES-LOGO_BYTES,y
        cmpu  #LogoArt+LOGO_LETTERS
        blo   row@
        bsr   DrawScore
        ldu   #HighText
        jsr   DrawText
        bra   DrawHighScore

LOGO_BYTES      equ   11
LogoArt fcc   "...oooo...oo...oo..oo.oooooo.ooooo..oo...oo."
        fcc   "..ooooo..oooo..oo..oo.oooooo.oooooo.oo...oo."
        fcc   ".ooo..o..oooo..oo..oo.oo...o.oo..oo.ooo..oo."
        fcc   ".oo.....oo..oo.oo..oo.oo.....oo..oo.ooo..oo."
        fcc   ".oo.....oo..oo.oo..oo.oo.....oo..oo.oooo.oo."
        fcc   ".ww.....ww..ww.ww..ww.wwwww..wwwwww.wwww.ww."
        fcc   ".ww.....wwwwww.ww..ww.wwwww..wwwww..ww.wwww."
        fcc   ".oo.....oooooo.oo..oo.oo.....oo.oo..oo.oooo."
        fcc   ".oo.....oo..oo.oo..oo.oo.....oo..oo.oo..ooo."
        fcc   ".ooo..o.oo..oo..oooo..oo...o.oo..oo.oo..ooo."
        fcc   "..ooooo.oo..oo..oooo..oooooo.oo..oo.oo...oo."
        fcc   "...oooo.oo..oo...oo...oooooo.oo..oo.oo...oo."
        fcc   "....b...b....b...b.....b..b..b....b..b....b."
        fcc   "....b........b............b..b............b."
LOGO_LETTERS    equ   *-LogoArt

HighText
        fcn   " HI"
InviteText
        fcn   "PRESS ANY KEY"
OverText
        fcn   "GAME OVER"
