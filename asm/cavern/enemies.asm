; The acid drops, the ball and the bird. Nothing here is random, so their rhythms can be learnt.

DROP_SPEED      equ   2
HANG_FIELDS     equ   32          ; a drop shows this long before it falls
ARC_FIELDS      equ   64

MoveEnemies
        bsr   MoveDrops
        ldu   #Ball
        bsr   Patrol
        ldb   #POSE_BALL
        lda   Ball+PATROL_PHASE
        adda  #2
        anda  #ARC_FIELDS-1
        cmpa  #4
        bhi   ball@
        incb                      ; squashed, at the ends of an arc
ball@   bsr   SetPose
        ldu   #Bird
        bsr   Patrol
        ldb   #POSE_BIRD
        lda   Bird+PATROL_PHASE
        anda  #8
        beq   SetPose
        incb

; SetPose: gives the object at U the copy of pose B that suits its X.
SetPose lda   OBJECT_X,u
        jsr   FindCopy
        std   OBJECT_PICTURE,u
        rts

; Patrol: moves the ball or the bird at U.
Patrol  lda   PATROL_FRACTION,u
        adda  PATROL_SPEED,u
        sta   PATROL_FRACTION,u
        bcc   arc@
        lda   OBJECT_X,u
        adda  PATROL_STEP,u
        sta   OBJECT_X,u
        cmpa  PATROL_LEFT,u
        beq   turn@
        cmpa  PATROL_RIGHT,u
        bne   arc@
turn@   neg   PATROL_STEP,u
arc@    inc   PATROL_PHASE,u
        lda   PATROL_PHASE,u
        asla
        asla                      ; t, from 0 to 1 in 256ths
        tfr   a,b
        comb
        mul                       ; t(1-t) is a parabola, a quarter high
        aslb
        rola
        aslb
        rola
        ldb   PATROL_RISE,u
        mul
        nega
        adda  PATROL_BASE,u
        sta   OBJECT_Y,u
        rts

; MoveDrops: a drop waits unseen, hangs, and falls until it meets a floor or acid.
MoveDrops
        lda   <DropCount
        beq   done@
        sta   <Count
        ldu   #Drops
drop@   lda   DROP_WAIT,u
        beq   fall@
        deca
        sta   DROP_WAIT,u
        cmpa  #HANG_FIELDS
        bhi   next@
        lda   #KIND_ENEMY
        sta   OBJECT_KIND,u
        bra   next@
fall@   ldd   OBJECT_X,u
        addb  #DROP_SPEED
        stb   OBJECT_Y,u
        addb  #DROP_ROWS-1
        jsr   TileAt
        cmpa  #ACID
        beq   splash@
        jsr   IsFloor
        bne   next@
splash@ clr   OBJECT_KIND,u
        lda   DROP_TOP,u
        sta   OBJECT_Y,u
        lda   DROP_PERIOD,u
        sta   DROP_WAIT,u
next@   leau  OBJECT_BYTES,u
        dec   <Count
        bne   drop@
done@   rts

; AddDrop: A = x, B = the y of its stalactite. Its place decides its rhythm.
AddDrop pshs  d
        lda   <DropCount
        inc   <DropCount
        ldb   #OBJECT_BYTES
        mul
        addd  #Drops
        tfr   d,x
        puls  d
        addb  #TILE_ROWS-2
        std   OBJECT_X,x
        stb   DROP_TOP,x
        ldb   #29
        mul
        addb  DROP_TOP,x
        andb  #63
        incb
        stb   DROP_WAIT,x
        addb  #2*HANG_FIELDS
        stb   DROP_PERIOD,x
        rts

; AddPatrol: makes the object at U from the room's five bytes at X. It starts in the middle.
AddPatrol
        ldd   ,x
        std   PATROL_LEFT,u
        adda  1,x
        lsra
        sta   OBJECT_X,u
        ldd   2,x
        std   PATROL_BASE,u
        lda   4,x
        beq   done@
        adda  <Haste
        sta   PATROL_SPEED,u
        inc   PATROL_STEP,u
        lda   #KIND_ENEMY
        sta   OBJECT_KIND,u
done@   rts
