; Running, jumping and climbing.

ON_FOOT         equ   0
IN_AIR          equ   1
ON_ROPE         equ   2

RUN_SPEED       equ   160         ; 256ths of a unit each field, so no X is ever skipped
JUMP_SPEED      equ   -680        ; 256ths of a row: a jump is 21 rows high and 20 units long
GRAVITY         equ   40
FASTEST_FALL    equ   3*256
GRACE_FIELDS    equ   5           ; a jump may start this long after running off an edge

SIDEWAYS        equ   CONTROL_LEFT|CONTROL_RIGHT
UP_OR_DOWN      equ   CONTROL_UP|CONTROL_DOWN

; PlacePlayer: stands the player at the room's start, and begins play.
PlacePlayer
        ldx   <Room
        ldd   ROOM_ROUTE,x
        std   <RouteStep
        clr   <StepFields
        ldd   ROOM_START,x
        std   <PlayerX
        clr   <Facing
        cmpa  #64
        blo   play@
        inc   <Facing
play@   clr   <FractionX
        ldx   #Play
        stx   <State
        jsr   Land
        bra   ChoosePose

MovePlayer
        bsr   TryJump
        lda   <Motion
        cmpa  #ON_ROPE
        bne   free@
        jsr   Climb
        bra   ChoosePose
free@   bsr   Run
        jsr   Fall
        jsr   TryRope

; ChoosePose: the animation follows the position, so it keeps step with the ground and the rope.
ChoosePose
        ldb   #POSE_JUMP
        lda   <Motion
        cmpa  #IN_AIR
        beq   face@
        bhi   rope@
        ldb   #POSE_STAND
        lda   <Controls
        anda  #SIDEWAYS
        beq   face@
        lda   <PlayerX
        lsra
        anda  #7
        ldx   #RunPoses
        ldb   a,x
face@   addb  <Facing
        stb   <Pose
        rts
rope@   ldb   <PlayerY
        lsrb
        lsrb
        lsrb
        ldb   #POSE_CLIMB
        adcb  #0
        stb   <Pose
        rts

RunPoses
        fcb   POSE_STRIDE,POSE_STRIDE,POSE_PUSH,POSE_PASS
        fcb   POSE_PASS,POSE_PUSH,POSE_STRIDE,POSE_STRIDE

TryJump lda   <NewControls
        bita  #CONTROL_FIRE
        beq   done@
        tst   <Footing
        beq   done@
        clr   <Footing
        ldd   #JUMP_SPEED
        jsr   TakeOff
        ldx   <Tune               ; a pickup's tune matters more
        bne   done@
        ldx   #JumpTune
        jmp   PlayTune
done@   rts

; Run: moves the player sideways, on foot or in the air, unless rock is in the way.
Run     lda   <Controls
        anda  #SIDEWAYS
        beq   still@
        ldx   #1*256+BODY_RIGHT+1 ; the step, and where to look for rock
        clr   <Facing
        bita  #CONTROL_LEFT
        beq   step@
        ldx   #$FF*256+BODY_LEFT-1
        inc   <Facing
step@   lda   <FractionX
        adda  #RUN_SPEED
        sta   <FractionX
        bcc   done@
        pshs  x
        lda   1,s
        jsr   IsWall
        puls  d
        beq   done@
        adda  <PlayerX
        sta   <PlayerX
done@   rts
still@  clr   <FractionX
        rts

; Fall: applies gravity, and lands the player on any floor that the feet reach.
Fall    tst   <Motion
        bne   air@
        ldb   <PlayerY
        jsr   IsOnFloor
        beq   done@
        ldd   #0
        bsr   TakeOff
air@    tst   <Footing
        beq   pull@
        dec   <Footing
pull@   ldd   <FallSpeed
        addd  #GRAVITY
        cmpd  #FASTEST_FALL
        bgt   move@
        std   <FallSpeed
move@   lda   <PlayerY
        pshs  a
        ldb   <FractionY
        addd  <FallSpeed
        sta   <PlayerY
        stb   <FractionY
        tst   <FallSpeed
        bmi   rising@
        clr   <LastRope
        ldb   <PlayerY
        andb  #-TILE_ROWS
        cmpb  ,s+
        blo   done@               ; the feet have crossed no tile's top
        jsr   IsOnFloor
        beq   Land
done@   rts
rising@ jsr   IsHeadInRock
        puls  a
        bne   done@
        sta   <PlayerY            ; the speed is kept, so a low roof does not shorten a jump
        rts

; Land: stands the player on the tile that the feet are in.
Land    lda   <PlayerY
        anda  #-TILE_ROWS
        sta   <PlayerY
        clr   <Motion
        clr   <LastRope
        lda   #GRACE_FIELDS
        sta   <Footing
        rts

; TakeOff: puts the player in the air, with the speed in D.
TakeOff std   <FallSpeed
        clr   <FractionY
        lda   #IN_AIR
        sta   <Motion
        rts

; TryRope: UP or DOWN takes hold of a rope. With no floor near, the player does so unasked.
TryRope lda   #BODY_LEFT
        ldb   <PlayerY
        jsr   IsRope
        beq   found@
        lda   #BODY_RIGHT
        ldb   <PlayerY
        jsr   IsRope
        bne   done@
        lda   #BODY_RIGHT
        bra   centre@
found@  lda   #BODY_LEFT
centre@ adda  <PlayerX
        anda  #-4
        suba  #BODY_LEFT          ; X with the body in the rope's column
        cmpa  <LastRope
        beq   done@
        pshs  a
        lda   <Controls
        bita  #UP_OR_DOWN
        bne   hold@
        tst   <Motion
        beq   leave@
        lda   ,s
        jsr   IsFloorNear
        beq   leave@
hold@   lda   ,s
        sta   <PlayerX
        sta   <LastRope
        lda   #ON_ROPE
        sta   <Motion
        lda   #GRACE_FIELDS
        sta   <Footing
leave@  leas  1,s
done@   rts

; Climb: the player falls off a rope's end, and can step off sideways only near a floor.
Climb   lda   <Controls
        bita  #CONTROL_UP
        bne   up@
        bita  #CONTROL_DOWN
        bne   down@
        bita  #SIDEWAYS
        beq   done@
        lda   <PlayerX
        jsr   IsFloorNear
        bne   done@
        ldb   <PlayerY
        jsr   IsOnFloor
        beq   Land
drop@   ldd   #0
        bra   TakeOff
up@     dec   <PlayerY
        jsr   IsHeadInRock
        beq   lower@
        bsr   HoldsRope
        beq   done@
lower@  inc   <PlayerY
done@   rts
down@   ldd   <PlayerX
        addd  #BODY_LEFT*256+PLAYER_HEIGHT
        jsr   TileAt
        cmpa  #ROCK
        beq   done@
        inc   <PlayerY
        bsr   HoldsRope
        bne   drop@
        rts

HoldsRope
        lda   #BODY_LEFT
        ldb   <PlayerY
        jmp   IsRope
