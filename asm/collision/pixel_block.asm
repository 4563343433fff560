; What the pixel checks, the box scan and the doors work on. Include it among the variables in
; page zero, and object_lists.asm anywhere in RAM.
;
; Game space is 128 across and 192 down: one unit is a pair of bits. A position is a top left.

CLEAN_BUFFER    equ   FRAME_BUFFER+SCREEN_BYTES ; the room, with no objects

; A sprite is 8 units wide. It is kept in four copies, shifted by 0 to 3 units within 3 bytes.
PLAYER_WIDTH    equ   8
PLAYER_HEIGHT   equ   16
SPRITE_BYTES    equ   3*PLAYER_HEIGHT
STRIPS          equ   5           ; rows 1, 4, 7, 10 and 13
STRIP_BYTES     equ   3*STRIPS

PlayerX         rmb   1
PlayerY         rmb   1
PlayerAddress   rmb   2           ; the sprite's first byte in the frame buffer
PlayerSprite    rmb   2           ; -> SPRITE_BYTES, of this animation frame and shift
PlayerMask      rmb   2           ; -> STRIP_BYTES, of the same
RowsLeft        rmb   1

PickupCount     rmb   1           ; how much of each list is in use
DropCount       rmb   1
Score           rmb   2
OpenDoors       rmb   1           ; a bit for each key that has been found
Doors           rmb   2           ; -> this room's doors
DoorCount       rmb   1

; An object. The bytes after these are the game's own.
OBJECT_X        equ   0
OBJECT_Y        equ   1
OBJECT_KIND     equ   2           ; 0 if it is not there
OBJECT_OPENS    equ   3           ; a key's bit in OpenDoors
OBJECT_BYTES    equ   16

KIND_KEY        equ   2           ; a pickup's kind is its points, in hundreds
KIND_BAG        equ   3
KIND_DIAMOND    equ   4
KIND_ENEMY      equ   5

; A door. The bytes after these are the game's own.
DOOR_X          equ   0           ; where the player must stand
DOOR_Y          equ   1
DOOR_NEEDS      equ   2           ; its bit in OpenDoors, or 0 if it is always open
DOOR_BYTES      equ   6
