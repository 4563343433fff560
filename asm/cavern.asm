; Cavern: find each room's key, and leave by its door. The arrow keys or the right joystick run
; and climb, and SPACE or the button jumps. It plays itself until a key is pressed.
;
; It runs from RAM. -D CARTRIDGE=1 builds it as a cartridge.
; -D CHECK=n chooses how it learns that something touches the player:

CHECK_BOXES     equ   0           ; BoxScan alone, every field
CHECK_STRIPS    equ   1           ; StripCheck, and BoxScan after a hit
CHECK_FAST      equ   2           ; StripCheckFast, likewise
CHECK_SPRITE    equ   3           ; SpriteCheck, likewise

        ifndef CHECK
CHECK           equ   CHECK_STRIPS
        endc
        ifne  CHECK&~3
        error CHECK must be 0, 1, 2 or 3
        endc

        include "common/hardware.asm"
        include "cavern/variables.asm"

        ifdef CARTRIDGE
        org   $C000
        else
        org   VariablesEnd
        endc

Start   orcc  #IRQ_MASK|FIRQ_MASK
        lds   #FRAME_BUFFER
        clra
        tfr   a,dp
        jsr   ClearMemory
        jsr   SetUpMachine
        jsr   DrawLogo
        jsr   UnpackArt
        jsr   StartSelfPlay
        lda   KEY_COLUMNS         ; forget the fields that have ended
        jsr   WaitForField

; Each pass starts as the picture ends.
MainLoop
        jsr   [State]
        jsr   ReadPlayer
        jsr   UpdateStatus
        jsr   WaitForField
        inc   <Clock
        bra   MainLoop

; Play: a field of play. It draws first, to be done before the beam comes back to the room.
Play    jsr   EraseObjects
        jsr   DrawObjects
        jsr   MovePlayerOrDie
        jmp   MoveEnemies

MovePlayerOrDie
        bsr   FindTouch
        bcc   door@
        cmpa  #KIND_ENEMY
        lbeq  KillPlayer
        jsr   TakePickup
door@   jsr   DoorCheck
        lbcs  PassDoor
        jsr   MovePlayer
        jsr   IsInAcid
        lbeq  KillPlayer
        rts

; FindTouch: pixels say whether the player is touched, and boxes say by what.
; Out:      as for BoxScan
FindTouch
        ifeq  CHECK-CHECK_STRIPS
        jsr   StripCheck
        endc
        ifeq  CHECK-CHECK_FAST
        jsr   StripCheckFast
        endc
        ifeq  CHECK-CHECK_SPRITE
        jsr   SpriteCheck
        endc
        ifne  CHECK-CHECK_BOXES
        bcc   done@
        endc
        jsr   BoxScan
done@   rts

; ClearMemory: zeroes the variables and both pictures.
ClearMemory
        ldx   #PageZero
byte@   clr   ,x+
        cmpx  #PageZeroEnd
        blo   byte@
        ldu   #VariablesEnd
        ldx   #0
        leay  ,x
block@  pshu  x,y
        pshu  x,y
        pshu  x,y
        pshu  x,y
        cmpu  #FRAME_BUFFER
        bhi   block@
        rts

        include "collision/strip_check.asm"
        include "collision/strip_check_fast.asm"
        include "collision/sprite_check.asm"
        include "collision/box_scan.asm"
        include "collision/boxes_overlap.asm"
        include "collision/boxes_overlap_fast.asm"
        include "collision/collect_pickup.asm"
        include "collision/door_check.asm"
        include "common/controls.asm"
        include "common/machine.asm"
        include "common/sound.asm"
        include "common/text.asm"
        include "cavern/art.asm"
        include "cavern/unpack.asm"
        include "cavern/rules.asm"
        include "cavern/player.asm"
        include "cavern/terrain.asm"
        include "cavern/enemies.asm"
        include "cavern/sprites.asm"
        include "cavern/scenery.asm"
        include "cavern/status.asm"
        include "cavern/self_play.asm"
        include "cavern/rooms.asm"
        include "cavern/tunes.asm"

        ifdef CARTRIDGE
        fill  $FF,$10000-*        ; a 16K ROM
        endc

; For the window: the boxes that BoxScan tests, where a unit is two pixels, and the buffers.
;! units 2, 1
;! box 2*[PlayerX], [PlayerY], 2*PLAYER_WIDTH, PLAYER_HEIGHT as player
;! box 2*[@], [@+OBJECT_Y], 16, 10 for [PickupCount] at Pickups step OBJECT_BYTES if [@+OBJECT_KIND] as pickup
;! box 2*[@], [@+OBJECT_Y], 8, 6 for [DropCount] at Drops step OBJECT_BYTES if [@+OBJECT_KIND] as drop
;! box 2*[Ball], [Ball+1], 16, 8 if [Ball+OBJECT_KIND] as ball
;! box 2*[Bird], [Bird+1], 16, 6 if [Bird+OBJECT_KIND] as bird
;! mark 2*[[Doors]:2], [[Doors]:2+DOOR_Y], 2*PLAYER_WIDTH, PLAYER_HEIGHT if [DoorCount] as door is
;! mark 2*[[Doors]:2]-8+22*([[Doors]:2]>=64), [[Doors]:2+DOOR_Y]-DOOR_ABOVE, 16, DOOR_ROWS if [DoorCount] as drawn
;! picture Frame buffer: FRAME_BUFFER
;! picture Clean buffer: CLEAN_BUFFER
;! picture Differences: FRAME_BUFFER against CLEAN_BUFFER
;! picture Strips: CollisionBuffer size 3, STRIPS
;! picture Mask: [PlayerMask]:2 size 3, STRIPS
;! method Boxes alone: CHECK=CHECK_BOXES
;! method Whole sprite: CHECK=CHECK_SPRITE
;! method Strips: CHECK=CHECK_STRIPS
;! method Fast strips: CHECK=CHECK_FAST
;! moment The late diamond: CollectPickup if A==KIND_DIAMOND back 1
;!   when CHECK==CHECK_STRIPS || CHECK==CHECK_FAST
;!   note The first strip runs through the diamond, but orange on orange changes no bit. The next field finds it.

        end   Start
