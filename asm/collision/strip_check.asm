; The pixel check on strips, as published.

; StripCheck: has anything been drawn on the player? It looks only at five strips across the
; sprite, through a mask. An object is at least three rows high, so none fits between them.
; In:       PlayerAddress, PlayerSprite, PlayerMask; the player and all objects drawn
; Out:      C set if ((clean | sprite) ^ frame) & mask is anywhere not zero
; Clobbers: A, B, X, Y, U, CollisionBuffer, RowsLeft, flags N Z V
; Cycles:   821 with no hit, whatever is in the room (with RTS, without the call)
StripCheck
        ldx   <PlayerAddress
        leax  CLEAN_BUFFER-FRAME_BUFFER+ROW_BYTES,x
        ldu   <PlayerSprite
        leau  3,u
        ldy   #CollisionBuffer
        lda   #STRIPS
        sta   <RowsLeft
build@  ldd   ,u                  ; the player over the clean room, on each strip
        ora   ,x
        orb   1,x
        std   ,y++
        lda   2,u
        ora   2,x
        sta   ,y+
        leau  3*3,u
        leax  3*ROW_BYTES,x
        dec   <RowsLeft
        bne   build@
;
        ldx   <PlayerAddress
        leax  ROW_BYTES,x
        ldu   <PlayerMask
        ldy   #CollisionBuffer
        lda   #STRIPS
        sta   <RowsLeft
strip@  ldb   #3
byte@   lda   ,y+
        eora  ,x+                 ; the bits that differ from the frame buffer,
        anda  ,u+                 ; of those that the mask picks
        bne   hit@
        decb
        bne   byte@
        leax  3*ROW_BYTES-3,x
        dec   <RowsLeft
        bne   strip@
        andcc #~CARRY
        rts
hit@    orcc  #CARRY
        rts

; For the window's collision view.
;! check StripCheck hit CC.C
;!   pixels [PlayerAddress]:2 size 3, PLAYER_HEIGHT clean CLEAN_BUFFER-FRAME_BUFFER
;!   sprite [PlayerSprite]:2
;!   strips 1 step 3 mask [PlayerMask]:2
