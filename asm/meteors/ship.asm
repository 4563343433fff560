; The ship and its bullet.

BULLET_SPEED    equ   7           ; less than its height and a meteor's, so it skips none
RUN_UP_FIELDS   equ   6           ; a tap moves the ship slowly, for aiming
DEAD_FIELDS     equ   90
SWEEP_FIELDS    equ   64          ; in the last of those, the meteors blow up one by one

MoveShip
        lda   <PlayerDead
        bne   AwaitShip
        ldb   <Controls
        andb  #CONTROL_LEFT+CONTROL_RIGHT
        bne   move@
        clr   <RunUp
        bra   fire@
move@   lda   #2
        ldb   <RunUp
        cmpb  #RUN_UP_FIELDS
        bhs   way@
        inc   <RunUp
        deca
way@    ldb   <Controls
        andb  #CONTROL_LEFT
        beq   step@
        nega
step@   adda  <PlayerX
        bpl   right@
        clra
right@  cmpa  #SKY_WIDTH-SHIP_WIDTH
        bls   draw@
        lda   #SKY_WIDTH-SHIP_WIDTH
draw@   pshs  a
        bsr   FlipShip
        puls  a
        sta   <PlayerX
        bsr   FlipShip
fire@   lda   <Controls
        anda  #CONTROL_FIRE
        bne   Fire
        rts

; AwaitShip: counts down to the next ship, or to the game's end.
AwaitShip
        lda   <Mode
        cmpa  #MODE_OVER
        beq   done@
        dec   <DeadTimer
        beq   next@
        lda   <DeadTimer
        cmpa  #SWEEP_FIELDS
        bhi   done@
        anda  #3
        lbeq  BlowUpOne
done@   rts
next@   lda   <Lives
        lbeq  EndGame
        clr   <PlayerDead

; CentreShip: draws a new ship.
CentreShip
        lda   #(SKY_WIDTH-SHIP_WIDTH)/2
        sta   <PlayerX

FlipShip
        lda   <PlayerX
        ldb   #SHIP_Y
        ldx   #Ship
        jmp   FlipSprite

; Fire: there is one bullet, so a miss costs time.
Fire    lda   <BulletActive
        bne   done@
        inc   <BulletActive
        lda   <PlayerX
        adda  #SHIP_WIDTH/2
        ldb   #SHIP_Y-BULLET_HEIGHT
        std   <BulletX
        bsr   FlipBullet
        ldx   <Tune
        bne   done@               ; any other sound matters more
        ldx   #ShotTune
        jmp   PlayInGame
done@   rts

MoveBullet
        lda   <BulletActive
        beq   done@
        bsr   FlipBullet
        lda   <BulletY
        suba  #BULLET_SPEED
        sta   <BulletY
        cmpa  #SKY_TOP
        bhs   FlipBullet
        clr   <BulletActive
done@   rts

FlipBullet
        ldd   <BulletX
        ldx   #Bullet
        jmp   FlipSprite

; PlayerHit: the enemy at U has killed the player. Its slot shows the ship's explosion.
PlayerHit
        lda   <PlayerX
        sta   ENEMY_X,u
        lda   #SHIP_Y
        sta   ENEMY_Y,u
        ldd   #SHIP_WIDTH*256+SHIP_HEIGHT
        std   ENEMY_WIDTH,u
        jsr   Shatter
        ldx   #DeathTune
        jsr   PlayInGame
        bra   EraseShip

; RemoveShip: takes the ship and its bullet away, at no cost in lives.
RemoveShip
        lda   <BulletActive
        beq   ship@
        bsr   FlipBullet
        clr   <BulletActive
ship@   lda   <PlayerDead
        bne   StartWait
        inc   <PlayerDead

EraseShip
        bsr   FlipShip
StartWait
        lda   #DEAD_FIELDS
        sta   <DeadTimer
        rts
