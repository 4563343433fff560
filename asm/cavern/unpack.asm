; Turning the letters of art.asm into bits, once, at the start.

MASK_OFFSET     equ   SPRITE_BYTES ; in a copy

; UnpackArt: fills Pictures and Sprites, which must be zero.
UnpackArt
        ldu   #PictureArt
        ldy   #Pictures
        ldx   #LetterColours
flat@   jsr   UnpackByte
        cmpu  #PictureArt+PICTURE_LETTERS
        blo   flat@
        ldy   #Sprites
        ldu   #PlayerArt
pose@   bsr   UnpackMask
        ldb   #PLAYER_HEIGHT
        bsr   UnpackSprite
        bsr   MirrorSprite
        cmpu  #BallArt
        blo   pose@
ball@   ldb   #BALL_ROWS
        bsr   UnpackSprite
        cmpu  #BirdArt
        blo   ball@
bird@   ldb   #BIRD_ROWS
        bsr   UnpackSprite
        cmpu  #PictureArt
        blo   bird@
        rts

; UnpackMask: makes the strip mask of the pose at Y from the capitals of the art at U.
UnpackMask
        pshs  y,u
        leay  MASK_OFFSET,y
        ldx   #LetterMasks
        lda   #STRIPS
        sta   <Count
strip@  leau  8,u
        bsr   UnpackRow
        leau  8,u
        dec   <Count
        bne   strip@
        puls  y,u,pc

; UnpackSprite: makes the pose at Y from B rows of art at U, and moves both on to the next.
UnpackSprite
        pshs  y
        stb   <Count
        ldx   #LetterColours
row@    bsr   UnpackRow
        dec   <Count
        bne   row@
        puls  y

; ShiftCopies: makes each copy of the pose at Y from the one before, and moves Y to the next
; pose. A row's third byte has room for every shift, so the rows can be shifted as one.
ShiftCopies
        clr   ,-s
        lda   #3*COPY_BYTES
        sta   <Count
byte@   lda   ,y+
        ldb   #64
        mul                       ; A = the byte moved right by a pixel, B = what fell off
        ora   ,s
        sta   COPY_BYTES-1,y
        stb   ,s
        dec   <Count
        bne   byte@
        leay  COPY_BYTES,y
        puls  a,pc

; MirrorSprite: makes the pose at Y, mask and all, as the mirror image of the one before.
MirrorSprite
        leax  ,y
        lda   #PLAYER_HEIGHT+STRIPS
        sta   <Count
row@    lda   -255,x
        bsr   MirrorByte
        lda   -257,x
        bsr   MirrorByte
        leax  1,x
        dec   <Count
        bne   row@
        bra   ShiftCopies

; UnpackRow: UnpackByte for a sprite's row, whose third byte starts empty.
UnpackRow
        bsr   UnpackByte
        bsr   UnpackByte
        clr   ,y+
        rts

; MirrorByte: stores A's four pixels in reverse order at X, and moves X on.
MirrorByte
        ldb   #1                  ; falls out after four pixels
pixel@  pshs  a
        anda  #%11
        aslb
        aslb
        pshs  cc,a
        orb   1,s
        lda   2,s
        lsra
        lsra
        puls  cc
        leas  2,s
        bcc   pixel@
        stb   ,x+
        rts

UnpackPixel macro
        ldb   ,u+
        andb  #$3F
        asla
        asla
        ora   b,x
        endm

; UnpackByte: turns four letters at U into a byte at Y, by the table at X. Moves U and Y on.
UnpackByte
        UnpackPixel
        UnpackPixel
        UnpackPixel
        UnpackPixel
        sta   ,y+
        rts

; Half of a table by a letter's low six bits: the bits for B, O and W.
Letters macro
        fill  0,'B-'@
        fcb   \1
        fill  0,'O-'B-1
        fcb   \2
        fill  0,'W-'O-1
        fcb   \3
        fill  0,8
        endm

LetterColours
        Letters %01,%10,%11       ; capitals
        Letters %01,%10,%11       ; small letters
LetterMasks
        Letters %11,%11,%11
        Letters 0,0,0
