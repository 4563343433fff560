; The bullet against the enemies, two ways. It needs boxes_overlap.asm.
;
; The game supplies MoveEnemy, FlipEnemy, FlipBullet and EnemyShot. They get U -> the enemy,
; and keep Y and U. The cycles below are for ten slots, and leave out the time spent in those
; four and in BoxesOverlap.

; BulletHitsEnemies: moves every enemy, and tests each against the bullet as it goes. The
; bullet's box is stored once. The first hit spends the bullet, and the rest are only moved.
; In:       EnemyOrder -> each slot; BulletActive, BulletX, BulletY
; Out:      after a hit, both sprites are erased and both active flags are clear
; Clobbers: A, B, X, Y, U, Boxes, flags H N Z V C
; Cycles:   257, plus 15 for each enemy, 37 for each test and 40 for a hit
BulletHitsEnemies
        ldd   <BulletX            ; 5  and BulletY
        std   <FirstX             ; 5
        ldd   #BULLET_WIDTH*256+BULLET_HEIGHT ; 3
        std   <FirstWidth         ; 5
        ldy   #EnemyOrder         ; 4
enemy@  ldu   ,y++                ; 8
        lda   ENEMY_ACTIVE,u      ; 4
        beq   next@               ; 3
        jsr   MoveEnemy           ; 8
        lda   <BulletActive       ; 4
        beq   next@               ; 3
        lda   ENEMY_X,u           ; 5
        ldb   ENEMY_Y,u           ; 5
        std   <SecondX            ; 5
        ldd   ENEMY_WIDTH,u       ; 6  and ENEMY_HEIGHT
        std   <SecondWidth        ; 5
        jsr   BoxesOverlap        ; 8
        bcc   next@               ; 3
        jsr   ShootDown           ; 8
next@   cmpy  #EnemyOrderEnd      ; 5
        blo   enemy@              ; 3
        rts                       ; 5

; BulletHitsEnemiesSeparate: moves every enemy, and then walks the list again to test them.
; In:       as for BulletHitsEnemies
; Out:      the same memory as BulletHitsEnemies
; Clobbers: A, B, X, Y, U, Boxes, flags H N Z V C
; Cycles:   264, plus 8 for each enemy. With a bullet, 4 more, plus 23 for each slot up to the
;           first hit, 37 for each test and 19 for a hit
BulletHitsEnemiesSeparate
        ldd   <BulletX            ; 5
        std   <FirstX             ; 5
        ldd   #BULLET_WIDTH*256+BULLET_HEIGHT ; 3
        std   <FirstWidth         ; 5
        ldy   #EnemyOrder         ; 4
move@   ldu   ,y++                ; 8
        lda   ENEMY_ACTIVE,u      ; 4
        beq   moved@              ; 3
        jsr   MoveEnemy           ; 8
moved@  cmpy  #EnemyOrderEnd      ; 5
        blo   move@               ; 3
        lda   <BulletActive       ; 4
        beq   done@               ; 3
        ldy   #EnemyOrder         ; 4
test@   ldu   ,y++                ; 8  this second walk is what the other version saves
        lda   ENEMY_ACTIVE,u      ; 4
        beq   next@               ; 3
        lda   ENEMY_X,u           ; 5
        ldb   ENEMY_Y,u           ; 5
        std   <SecondX            ; 5
        ldd   ENEMY_WIDTH,u       ; 6
        std   <SecondWidth        ; 5
        jsr   BoxesOverlap        ; 8
        bcs   ShootDown           ; 3
next@   cmpy  #EnemyOrderEnd      ; 5
        blo   test@               ; 3
done@   rts                       ; 5

; ShootDown: the bullet has hit the enemy at U. Flipping a sprite that is drawn erases it.
ShootDown
        jsr   FlipEnemy           ; 8
        jsr   FlipBullet          ; 8
        clr   ENEMY_ACTIVE,u      ; 6
        clr   <BulletActive       ; 6
        jmp   EnemyShot           ; 4
