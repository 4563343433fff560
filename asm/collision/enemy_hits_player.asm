; The enemies against the ship. It needs boxes_overlap.asm.
;
; The game supplies FlipEnemy and PlayerHit, which get U -> the enemy. The cycles below are for
; ten slots, and leave out the time spent in those two and in BoxesOverlap.

; EnemyHitsPlayer: the first enemy that is at the ship's level and overlaps it kills the player.
; In:       EnemyOrder -> each slot; PlayerDead, PlayerX
; Out:      after a hit, Lives is one less, StatusDue asks for a redraw, PlayerDead is set, and
;           the enemy is erased and inactive
; Clobbers: A, B, X, Y, U, Boxes, flags H N Z V C
; Cycles:   12 if the player is dead. Otherwise 35, plus 23 for each slot up to the first hit,
;           15 for each enemy there, 37 for each test and 27 for a hit
EnemyHitsPlayer
        lda   <PlayerDead         ; 4
        bne   done@               ; 3
        lda   <PlayerX            ; 4
        ldb   #SHIP_Y             ; 2
        std   <FirstX             ; 5
        ldd   #SHIP_WIDTH*256+SHIP_HEIGHT ; 3
        std   <FirstWidth         ; 5
        ldy   #EnemyOrder         ; 4
enemy@  ldu   ,y++                ; 8
        lda   ENEMY_ACTIVE,u      ; 4
        beq   next@               ; 3
        ldb   ENEMY_Y,u           ; 5
        addb  ENEMY_HEIGHT,u      ; 5
        cmpb  #SHIP_Y             ; 2
        blo   next@               ; 3  most are still above the ship, and need no test
        lda   ENEMY_X,u           ; 5
        ldb   ENEMY_Y,u           ; 5
        std   <SecondX            ; 5
        ldd   ENEMY_WIDTH,u       ; 6  and ENEMY_HEIGHT
        std   <SecondWidth        ; 5
        jsr   BoxesOverlap        ; 8
        bcs   hit@                ; 3
next@   cmpy  #EnemyOrderEnd      ; 5
        blo   enemy@              ; 3
done@   rts                       ; 5
hit@    dec   <Lives              ; 6
        lda   <StatusDue          ; 4
        ora   #STATUS_LIVES       ; 2
        sta   <StatusDue          ; 4
        inc   <PlayerDead         ; 6
        clr   ENEMY_ACTIVE,u      ; 6
        jsr   FlipEnemy           ; 8
        jmp   PlayerHit           ; 4
