; The game's memory, and the layout of its records.

TILE_ROWS       equ   8           ; a tile is one byte wide: 4 units by 8
ROOM_TOP        equ   2*TILE_ROWS ; below the status lines
MAP_COLUMNS     equ   32
MAP_ROWS        equ   22

; The game's part of an object.
OBJECT_DRAWN    equ   4           ; its address in the frame buffer, or 0 if it is not drawn
OBJECT_PICTURE  equ   6
DROP_TOP        equ   8           ; where it forms
DROP_PERIOD     equ   9           ; fields from a splash to the next fall
DROP_WAIT       equ   10
PATROL_LEFT     equ   8           ; the ball and the bird go to and fro, in arcs
PATROL_RIGHT    equ   9
PATROL_BASE     equ   10          ; Y at the ends of an arc
PATROL_RISE     equ   11
PATROL_SPEED    equ   12          ; 256ths of a unit each field
PATROL_FRACTION equ   13
PATROL_STEP     equ   14          ; 1 or -1
PATROL_PHASE    equ   15

; A room.
ROOM_NAME       equ   0
ROOM_ROUTE      equ   2           ; how self-play gets through it
ROOM_PAINT      equ   4           ; the colour of its rock
ROOM_START      equ   5           ; the player's X and Y
ROOM_BALL       equ   7           ; PATROL_LEFT to PATROL_SPEED; no speed means no ball
ROOM_BIRD       equ   12
ROOM_DOOR       equ   17
ROOM_MAP        equ   23

; The game's part of a door.
DOOR_ROOM       equ   3           ; -> the room beyond
DOOR_BONUS      equ   5           ; lives won by going through

; A pose is a page of Sprites: four shifted copies, each a sprite and then its strip mask.
COPY_BYTES      equ   64
POSE_STAND      equ   0           ; each of the player's is followed by its mirror image
POSE_STRIDE     equ   2
POSE_PASS       equ   4
POSE_PUSH       equ   6
POSE_JUMP       equ   8
POSE_CLIMB      equ   10
POSE_DEAD       equ   12
POSE_BALL       equ   14          ; these have two frames each
POSE_BIRD       equ   16
POSES           equ   18

        org   $20
PageZero
        include "../collision/box_block.asm"
        include "../collision/pixel_block.asm"
        include "../common/variables.asm"
State           rmb   2           ; -> the routine for this field
Clock           rmb   1           ; counts fields
Timer           rmb   1           ; how long the state has left
SelfPlay        rmb   1           ; not 0 while the game plays itself
Lives           rmb   1
Haste           rmb   1           ; added to the patrols' speeds; it grows with each lap
HighScore       rmb   2
Room            rmb   2
RoomMap         rmb   2           ; -> where the map would start if it reached up to Y = 0
Taken           rmb   2           ; the address of a pickup that is still to be erased, or 0

Controls        rmb   1           ; what steers the player: a person or the route
NewControls     rmb   1           ; those that were not held a field ago
Keys            rmb   1           ; what the person holds
RouteStep       rmb   2
StepFields      rmb   1           ; how long that step has run

Motion          rmb   1           ; ON_FOOT, IN_AIR or ON_ROPE
Facing          rmb   1           ; 0 right, 1 left
Pose            rmb   1
FractionX       rmb   1           ; 256ths of a unit
FractionY       rmb   1
FallSpeed       rmb   2           ; rows and 256ths; negative is up
Footing         rmb   1           ; fields left in which a jump may start
LastRope        rmb   1           ; X on the rope just left, which only a fall can catch again

MapRow          rmb   1           ; while a room is drawn
MapColumn       rmb   1
TilePaint       rmb   1
Count           rmb   1           ; for any loop that has no register left

ShownScore      rmb   2
ShownHighScore  rmb   2
ShownLives      rmb   1
Message         rmb   2           ; -> the next letter to show
MessageColumn   rmb   1
PageZeroEnd

        org   CLEAN_BUFFER+SCREEN_BYTES
Sprites         rmb   POSES*256
Pictures        rmb   $2C0        ; the art that is never shifted
        include "../collision/object_lists.asm"
VariablesEnd    equ   (*+$FF)&$FF00
