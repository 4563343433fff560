; Questions about the room's map. Each Is routine sets Z for yes, and clobbers A, B and X.

ROCK            equ   '#
LEDGE           equ   '=          ; a floor that can be jumped through from below
ROPE            equ   '|
ROPE_AND_LEDGE  equ   '+
ACID            equ   '~

; The part of the player's sprite that the terrain stops. It is as wide as a tile.
BODY_LEFT       equ   2
BODY_RIGHT      equ   5
HANDS           equ   4           ; the row that holds a rope

; TileAt
; In:       A = x, B = y
; Out:      A = the map's letter there, X -> it
TileAt  lsra
        lsra
        ldx   <RoomMap
        leax  a,x
        andb  #-TILE_ROWS
        abx                       ; eight rows down is 32 letters on
        abx
        abx
        abx
        lda   ,x
        rts

; IsWall: is there rock beside the player, A units right of PlayerX?
IsWall  adda  <PlayerX
        ldb   <PlayerY
        bsr   TileAt
        lda   #ROCK
        cmpa  ,x
        beq   done@
        cmpa  MAP_COLUMNS,x
        beq   done@
        ldb   <PlayerY
        andb  #TILE_ROWS-1
        beq   no@                 ; the player is level with two tiles, not three
        cmpa  2*MAP_COLUMNS,x
done@   rts
no@     tsta
        rts

IsHeadInRock
        ldd   <PlayerX
        adda  #BODY_LEFT
        bsr   TileAt
        cmpa  #ROCK
        beq   done@
        ldd   <PlayerX
        adda  #BODY_RIGHT
        bsr   TileAt
        cmpa  #ROCK
done@   rts

; IsOnFloor: would the player have a floor under either foot, with B as PlayerY?
IsOnFloor
        addb  #PLAYER_HEIGHT
        lda   <PlayerX
        adda  #BODY_LEFT
        pshs  b
        bsr   TileAt
        puls  b
        bsr   IsFloor
        beq   done@
        lda   <PlayerX
        adda  #BODY_RIGHT
        bsr   TileAt
        bra   IsFloor
done@   rts

; IsFloor: can the letter in A be stood on? It keeps every register.
IsFloor cmpa  #ROCK
        beq   done@
        cmpa  #LEDGE
        beq   done@
        cmpa  #ROPE_AND_LEDGE
done@   rts

; IsFloorNear: is there a dry floor within a jump's height of the feet, with A as PlayerX?
IsFloorNear
        ldb   <PlayerY
        addd  #BODY_LEFT*256+PLAYER_HEIGHT
        bsr   TileAt
        ldb   #4
tile@   lda   ,x
        bsr   IsFloor
        beq   done@
        cmpa  #ACID
        beq   no@
        leax  MAP_COLUMNS,x
        decb
        bne   tile@
no@     tsta
done@   rts

; IsRope: is there rope at the hands' height, A units right of PlayerX, with B as PlayerY?
IsRope  adda  <PlayerX
        addb  #HANDS
        jsr   TileAt
        cmpa  #ROPE
        beq   done@
        cmpa  #ROPE_AND_LEDGE
done@   rts

IsInAcid
        ldd   <PlayerX
        addd  #PLAYER_WIDTH/2*256+PLAYER_HEIGHT-5
        jsr   TileAt
        cmpa  #ACID
        rts
