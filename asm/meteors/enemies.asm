; A meteor's life: it falls, is shot or lands, and explodes.

BLAST_FIELDS    equ   16          ; four for each picture
FRAGMENT_DRIFT  equ   56

SetUpEnemies
        ldx   #EnemyOrder
        ldu   #Enemies
slot@   stu   ,x++
        leau  ENEMY_BYTES,u
        cmpx  #EnemyOrderEnd
        blo   slot@
        rts

; MoveEnemy: moves and redraws the enemy at U. It bounces off the screen's sides.
; Clobbers: A, B, X
MoveEnemy
        lda   ENEMY_X,u
        ldb   ENEMY_Y,u
        pshs  d
        ldd   ENEMY_X,u
        addd  ENEMY_DRIFT,u
        bmi   wall@
        tfr   d,x
        adda  ENEMY_WIDTH,u
        cmpa  #SKY_WIDTH
        bhi   wall@
        stx   ENEMY_X,u
        bra   fall@
wall@   ldd   #0
        subd  ENEMY_DRIFT,u
        std   ENEMY_DRIFT,u
fall@   ldd   ENEMY_Y,u
        addd  ENEMY_FALL,u
        std   ENEMY_Y,u
        cmpa  1,s
        bne   redraw@
        lda   ENEMY_X,u
        cmpa  ,s
        bne   redraw@
        puls  d,pc                ; still on the same pixel
redraw@ puls  d
        ldx   ENEMY_SPRITE,u
        jsr   FlipSprite

; FlipEnemy: draws or erases the enemy at U.
FlipEnemy
        ldx   ENEMY_SPRITE,u
FlipInSlot
        lda   ENEMY_X,u
        ldb   ENEMY_Y,u
        jmp   FlipSprite

; EnemyShot: scores the enemy at U. It takes no other slot and no random number, so it does not
; matter whether the other enemies have moved yet.
EnemyShot
        ldb   ENEMY_POINTS,u
        jsr   AddScore
        ldx   #HitTune
        jsr   PlayInGame
        bra   StartBlast

; BlowUpOne: destroys a meteor, if there is one, for no score.
BlowUpOne
        ldu   #Enemies
find@   lda   ENEMY_ACTIVE,u
        bne   BlowUp
        leau  ENEMY_BYTES,u
        cmpu  #Enemies+MAX_ENEMIES*ENEMY_BYTES
        blo   find@
        rts

; BlowUp: turns the enemy at U into an explosion, with no fragments.
BlowUp  bsr   FlipEnemy
        clr   ENEMY_ACTIVE,u
Shatter clr   ENEMY_SPLITS,u

; StartBlast: centres an explosion on the box at U, on a whole byte and within the sky.
StartBlast
        lda   ENEMY_WIDTH,u
        lsra
        adda  ENEMY_X,u
        suba  #BLAST_WIDTH/2-2
        bcc   right@
        clra
right@  cmpa  #SKY_WIDTH-BLAST_WIDTH
        bls   across@
        lda   #SKY_WIDTH-BLAST_WIDTH
across@ anda  #~3
        sta   ENEMY_X,u
        lda   #CITY_Y-BLAST_HEIGHT
        cmpa  ENEMY_Y,u
        bhs   start@
        sta   ENEMY_Y,u
start@  lda   #BLAST_FIELDS+1
        sta   ENEMY_BLAST,u
        rts

; TendEnemies: lands the meteors that have reached the city, and runs the explosions.
TendEnemies
        clr   <BusySlots
        ldy   #EnemyOrder
slot@   ldu   ,y++
        ldd   ENEMY_ACTIVE,u      ; and ENEMY_BLAST
        beq   next@
        inc   <BusySlots
        tsta
        beq   blast@
        lda   ENEMY_Y,u
        adda  ENEMY_HEIGHT,u
        cmpa  #CITY_Y
        blo   next@
        bsr   BlowUp
        jsr   WreckBuilding
blast@  bsr   RunBlast
next@   cmpy  #EnemyOrderEnd
        blo   slot@
        rts

; RunBlast: U -> an explosion. Every fourth field it changes its picture.
RunBlast
        dec   ENEMY_BLAST,u
        ldb   ENEMY_BLAST,u
        bitb  #3
        bne   done@
        cmpb  #BLAST_FIELDS
        beq   draw@
        jsr   FlipEnemy
        ldb   ENEMY_BLAST,u
        beq   done@
draw@   lsrb
        ldx   #BlastPictures-2
        ldx   b,x
        stx   ENEMY_SPRITE,u
        jsr   FlipInSlot
        lda   ENEMY_SPLITS,u
        bne   Split
done@   rts

BlastPictures
        fdb   Blast4,Blast3,Blast2,Blast1

; Split: two small meteors fly apart from the explosion at U, if there are slots for them.
Split   clr   ENEMY_SPLITS,u
        ldx   #-FRAGMENT_DRIFT
        lda   ENEMY_X,u
        bsr   fragment@
        ldx   #FRAGMENT_DRIFT
        lda   ENEMY_X,u
        adda  #BLAST_WIDTH/2
fragment@
        ldb   ENEMY_Y,u
        pshs  d,x,u
        ldx   #FragmentKind
        jsr   NewEnemy
        puls  d,x
        bcs   done@
        sta   ENEMY_X,u
        stb   ENEMY_Y,u
        stx   ENEMY_DRIFT,u
        jsr   FlipEnemy
done@   puls  u,pc

; SortEnemies: one pass of a bubble sort, which keeps EnemyOrder close to the beam's order.
; It goes backwards, so a new meteor gets to the front at once.
SortEnemies
        ldx   #EnemyOrderEnd-2
        ldu   ,x
pair@   ldy   ,--x
        lda   ENEMY_Y,y
        cmpa  ENEMY_Y,u
        bhi   swap@
        leau  ,y
        bra   next@
swap@   stu   ,x
        sty   2,x
next@   cmpx  #EnemyOrder
        bhi   pair@
        rts
