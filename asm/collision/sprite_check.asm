; The pixel check over the whole sprite.

; SpriteCheck: has anything been drawn on the player? The simple way, over the whole sprite.
; Sprites are ORed into the frame buffer. So the room with only the player on it is what the
; frame buffer must hold there, unless something overlaps.
; In:       PlayerAddress, PlayerSprite; the player and all objects drawn
; Out:      C set if one of the sprite's pixels differs
; Clobbers: A, B, X, Y, U, CollisionBuffer, RowsLeft, flags N Z V H
; Cycles:   3656 with no hit, whatever is in the room (with RTS, without the call)
SpriteCheck
        ldx   <PlayerAddress
        leax  CLEAN_BUFFER-FRAME_BUFFER,x
        ldu   <PlayerSprite
        ldy   #CollisionBuffer
        lda   #PLAYER_HEIGHT
        sta   <RowsLeft
build@  ldd   ,u++                ; the player over the clean room
        ora   ,x
        orb   1,x
        std   ,y++
        lda   ,u+
        ora   2,x
        sta   ,y+
        leax  ROW_BYTES,x
        dec   <RowsLeft
        bne   build@
;
        ldx   <PlayerAddress
        ldu   <PlayerSprite
        ldy   #CollisionBuffer
        lda   #PLAYER_HEIGHT
        sta   <RowsLeft
row@    ldb   #3
byte@   lda   ,y+
        eora  ,x+                 ; the bits that differ
        pshs  a
        lsra
        ora   ,s+
        anda  #PAINT_BLUE         ; the pixels that differ, as the low bit of each pair
        bita  ,u                  ; does the sprite have that bit,
        bne   hit@
        asla
        bita  ,u+                 ; or the pair's other one?
        bne   hit@
        decb
        bne   byte@
        leax  ROW_BYTES-3,x
        dec   <RowsLeft
        bne   row@
        andcc #~CARRY
        rts
hit@    orcc  #CARRY
        rts

; For the window's collision view.
;! check SpriteCheck hit CC.C
;!   pixels [PlayerAddress]:2 size 3, PLAYER_HEIGHT clean CLEAN_BUFFER-FRAME_BUFFER
;!   sprite [PlayerSprite]:2
