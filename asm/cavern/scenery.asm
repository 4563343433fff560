; Drawing a room into both buffers, and finding its objects in the map.

DOOR_ABOVE      equ   DOOR_ROWS-PLAYER_HEIGHT

; EnterRoom: X -> the room.
EnterRoom
        stx   <Room
        leau  ROOM_MAP-ROOM_TOP/TILE_ROWS*MAP_COLUMNS,x
        stu   <RoomMap
        leau  ROOM_DOOR,x
        stu   <Doors
        ldd   #0
        std   <PlayerAddress
        std   <Taken
        sta   <PickupCount
        sta   <DropCount
        sta   <MapRow
        inca
        sta   <DoorCount
        ldu   #DrawRoom
        stu   <State
        ldx   ROOM_NAME,x
        tst   <SelfPlay
        beq   name@
        ldx   #InviteText
name@   jsr   ShowMessage
        ldu   #Bird+OBJECT_BYTES
        ldx   #0
        leay  ,x
clear@  pshu  x,y
        cmpu  #Pickups
        bhi   clear@
        rts

; DrawRoom: a state. It draws one row of tiles a field, and then starts play.
DrawRoom
        ldb   <MapRow
        cmpb  #MAP_ROWS
        beq   finish@
        clr   <MapColumn
        jsr   TilePosition
        pshs  d
        jsr   TileAt
        leay  ,x
        puls  d
        jsr   FindAddress
        leax  MIDDLE,x
tile@   pshs  y
        bsr   DrawTile
        puls  y
        leax  1,x
        leay  1,y
        inc   <MapColumn
        lda   <MapColumn
        cmpa  #MAP_COLUMNS
        blo   tile@
        inc   <MapRow
        rts
finish@ jsr   DrawDoor
        ldx   <Room
        leax  ROOM_BALL,x
        ldu   #Ball
        jsr   AddPatrol
        leax  ROOM_BIRD-ROOM_BALL,x
        ldu   #Bird
        jsr   AddPatrol
        jsr   MoveEnemies
        jmp   PlacePlayer

; DrawTile: Y -> a letter of the map, X -> its place in the frame buffer, plus MIDDLE. Keeps X.
DrawTile
        lda   #PAINT_WHITE
        sta   <TilePaint
        lda   ,y
        cmpa  #ROCK
        beq   DrawRock
        ldu   #Fittings+3
        cmpa  #$20
        beq   CopyWhole
        ldu   #TileKinds-3
find@   leau  3,u
        cmpa  ,u
        bne   find@
        jmp   [1,u]

; DrawRock: its look depends on what is above and below.
DrawRock
        ldb   <MapRow
        beq   below@
        ldb   -MAP_COLUMNS,y
        cmpb  #ROCK
        beq   below@
        cmpb  #ACID
        beq   below@
        ldu   <Room
        ldb   ROOM_PAINT,u
        ldu   #CrustTexture
        cmpb  #PAINT_BLUE
        beq   CopyTexture
        leau  SHEET_BYTES,u
        bra   CopyTexture
below@  ldb   MAP_COLUMNS,y
        ldy   #Shapes
        cmpb  #$20
        bne   CutRock
        ldb   <MapColumn
        andb  #3
        ldy   #RoofShapes
        leay  b,y

; CutRock: draws rock in the shape at Y.
CutRock ldu   <Room
        lda   ROOM_PAINT,u
        sta   <TilePaint
        ldu   #RockTexture
        ldb   <MapRow
        lsrb
        bcc   column@
        leau  SHEET_BYTES,u
column@ addb  <MapColumn          ; each course of stones is set off from the last
        andb  #3
        leau  b,u
        bra   CopyTile

DrawAcid
        ldu   #AcidTexture
CopyTexture
        ldb   <MapColumn
        andb  #3
        leau  b,u
CopyWhole
        ldy   #Shapes

CopyTileRow macro
        lda   \1*4,u
        anda  \1*4,y
        anda  <TilePaint
        sta   \1*ROW_BYTES-MIDDLE,x
        sta   \1*ROW_BYTES-MIDDLE+TO_CLEAN,x
        endm

; CopyTile: draws the tile at U, in the shape at Y and in TilePaint.
CopyTile
        CopyTileRow 0
        CopyTileRow 1
        CopyTileRow 2
        CopyTileRow 3
        CopyTileRow 4
        CopyTileRow 5
        CopyTileRow 6
        CopyTileRow 7
        rts

TileKind macro
        fcb   \1
        fdb   \2
        endm

TileKinds
        TileKind ACID,DrawAcid
        TileKind LEDGE,DrawLedge
        TileKind ROPE,DrawRope
        TileKind ROPE_AND_LEDGE,DrawRopeAndLedge
        TileKind $2F,DrawLeftSlope ; a slash
        TileKind $5C,DrawRightSlope ; a backslash
        TileKind 'v,DrawStalactite
        TileKind 'k,AddKey
        TileKind '$,AddBag
        TileKind '*,AddDiamond

DrawLedge
        ldu   #Fittings
        jmp   CopyWhole

DrawRope
        ldu   #Fittings+1
        jmp   CopyWhole

DrawRopeAndLedge
        ldu   #Fittings+2
        jmp   CopyWhole

DrawLeftSlope
        ldy   #Shapes+1
        jmp   CutRock

DrawRightSlope
        ldy   #Shapes+2
        jmp   CutRock

DrawStalactite
        pshs  x
        bsr   TilePosition
        jsr   AddDrop
        puls  x
        ldu   <Room
        lda   ROOM_PAINT,u
        sta   <TilePaint
        ldu   #Shapes
        leay  3,u
        jmp   CopyTile

AddKey  lda   #KIND_KEY
        bra   AddPickup

AddBag  lda   #KIND_BAG
        bra   AddPickup

AddDiamond
        lda   #KIND_DIAMOND

; AddPickup: A = its kind. It rests on the bottom of its tile, which is left empty.
AddPickup
        pshs  a
        lda   <PickupCount
        inc   <PickupCount
        ldb   #OBJECT_BYTES
        mul
        ldu   #Pickups
        leau  d,u
        bsr   TilePosition
        subb  #PICKUP_ROWS-TILE_ROWS
        std   OBJECT_X,u
        puls  a
        ldy   <Doors
        ldb   DOOR_NEEDS,y
        std   OBJECT_KIND,u       ; and OBJECT_OPENS
        ldu   #Fittings+3
        jmp   CopyWhole

; TilePosition: returns the x and y of MapColumn and MapRow in A and B.
TilePosition
        lda   #TILE_ROWS
        ldb   <MapRow
        mul
        addb  #ROOM_TOP
        lda   <MapColumn
        asla
        asla
        rts

; DrawDoor: draws the room's door, shut or open, where DoorColumn says.
DrawDoor
        ldu   <Doors
        jsr   DoorColumn
        tfr   b,a
        lsra                      ; screen pixels to units
        ldb   DOOR_Y,u
        subb  #DOOR_ABOVE
        jsr   FindAddress
        lda   DOOR_NEEDS,u
        ldu   #ShutDoorPicture
        anda  <OpenDoors
        beq   draw@
        ldu   #OpenDoorPicture
draw@   ldb   #DOOR_ROWS
row@    pulu  y
        sty   ,x
        sty   TO_CLEAN,x
        leax  ROW_BYTES,x
        decb
        bne   row@
        rts
