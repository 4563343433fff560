; Meteors: shoot them down before they flatten the city. It plays itself until a key is pressed.
;
; It runs from RAM. -D CARTRIDGE=1 builds it as a cartridge, and -D SEPARATE=1 makes it test the
; bullet in a pass of its own.

        include "common/hardware.asm"
        include "meteors/layout.asm"

        org   $20
PageZero
        include "collision/box_block.asm"
        include "common/variables.asm"
        include "meteors/variables.asm"

        ifdef CARTRIDGE
        org   $C000
        else
        org   $2000
        endc

Start   orcc  #IRQ_MASK|FIRQ_MASK
        lds   #STACK_TOP
        bsr   SetUp

; There is only one picture, so sprites must be redrawn before the beam gets to them. The work
; starts as the picture ends, and goes from the top of the screen down.
MainLoop
        jsr   WaitForField
        jsr   MoveBullet
        ifdef SEPARATE
        jsr   BulletHitsEnemiesSeparate
        else
        jsr   BulletHitsEnemies
        endc
        jsr   ChooseControls
        jsr   MoveShip
        jsr   EnemyHitsPlayer
        jsr   TendEnemies
        jsr   RunWave
        jsr   SortEnemies
        jsr   DrawCity
        jsr   Twinkle
        jsr   DrawWords
        inc   <Clock
        bra   MainLoop

SetUp   ldx   #PageZero
        clra
page@   sta   ,x+
        cmpx  #PageZeroEnd
        blo   page@
        ldx   #FRAME_BUFFER
        ldu   #0
clear@  stu   ,x++
        cmpx  #ListsEnd           ; the lists follow the screen
        blo   clear@
        jsr   SetUpMachine
        jsr   SetUpEnemies
        jsr   SetUpScenery
        jsr   SetUpWords
        jsr   CentreShip
        jsr   StartDemo
        jsr   LaunchMeteor        ; something to shoot at straight away
        jsr   LaunchMeteor
        jmp   LaunchMeteor

        include "collision/boxes_overlap.asm"
        include "collision/bullet_hits_enemies.asm"
        include "collision/enemy_hits_player.asm"
        include "meteors/modes.asm"
        include "meteors/autopilot.asm"
        include "meteors/ship.asm"
        include "meteors/enemies.asm"
        include "meteors/waves.asm"
        include "meteors/scenery.asm"
        include "meteors/words.asm"
        include "meteors/tunes.asm"
        include "meteors/sprites.asm"
        include "meteors/art.asm"
        include "common/controls.asm"
        include "common/machine.asm"
        include "common/sound.asm"
        include "common/text.asm"

        ifdef CARTRIDGE
        fill  $FF,$E000-*         ; an 8K ROM
        endc

; For the window: the boxes that are tested, where a unit is two pixels.
;! units 2, 1 from 0, -SKY_TOP
;! box 2*[PlayerX], SHIP_Y-SKY_TOP, 2*SHIP_WIDTH, SHIP_HEIGHT if ![PlayerDead] as ship
;! box 2*[BulletX], [BulletY]-SKY_TOP, 2*BULLET_WIDTH, BULLET_HEIGHT if [BulletActive] as bullet
;! box 2*[@+ENEMY_X], [@+ENEMY_Y]-SKY_TOP, 2*[@+ENEMY_WIDTH], [@+ENEMY_HEIGHT] for MAX_ENEMIES at Enemies step ENEMY_BYTES if [@+ENEMY_ACTIVE] as meteor

        end   Start
