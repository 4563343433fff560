; What falls, and when. Each wave has more meteors, which come sooner and fall faster.

HARDEST_WAVE    equ   15
LAST_WAVE       equ   99          ; the status line has two digits
REST_FIELDS     equ   150
BANNER_FIELDS   equ   40          ; a banner goes this long before the next meteor
REPAIRS         equ   3           ; buildings put back after a wave
BUILDING_BONUS  equ   5
MAX_LIVES       equ   5

; A kind of meteor: an enemy's record from ENEMY_FALL on.
BigKind fdb   56
        fcb   8,14
        fdb   BigRock
        fcb   2,1
MediumKind
        fdb   88
        fcb   6,10
        fdb   MediumRock
        fcb   3,0
SmallKind
        fdb   116
        fcb   4,7
        fdb   SmallRock
        fcb   5,0
FragmentKind
        fdb   56
        fcb   4,7
        fdb   SmallRock
        fcb   5,0
CometKind
        fdb   220
        fcb   3,13
        fdb   Comet
        fcb   15,0

KindsByChance
        fdb   BigKind,BigKind,MediumKind,MediumKind,MediumKind,SmallKind,SmallKind,CometKind

RunWave lda   <PlayerDead
        bne   done@
        lda   <CityLeft
        lbeq  EndGame
        lda   <ToLaunch
        beq   last@
        dec   <LaunchTimer
        beq   launch@
        lda   <LaunchTimer
        cmpa  #BANNER_FIELDS
        bhi   done@
        ldx   #NoBanner
        jmp   BannerInGame
launch@ bsr   Difficulty
        ldb   #3
        mul
        negb
        addb  #56
        stb   <LaunchTimer
        jsr   Random
        lda   #48                 ; a random wait, so that they come in showers
        mul
        adda  <LaunchTimer
        sta   <LaunchTimer
        dec   <ToLaunch
        bra   LaunchMeteor
last@   lda   <BusySlots
        beq   FinishWave
done@   rts

; Difficulty: returns the wave in A, or HARDEST_WAVE if that is less.
Difficulty
        lda   <Wave
        cmpa  #HARDEST_WAVE
        bls   done@
        lda   #HARDEST_WAVE
done@   rts

; FinishWave: pays for the buildings that were saved. Every fourth wave earns a ship.
FinishWave
        lda   <CityLeft
        ldb   #BUILDING_BONUS
        mul
        jsr   AddScore
        ldb   #REPAIRS
        jsr   Rebuild
        ldd   #3*256+MAX_LIVES
        anda  <Wave
        bne   count@
        cmpb  <Lives
        bls   count@
        inc   <Lives
count@  lda   <Wave
        cmpa  #LAST_WAVE
        adca  #0                  ; C is set below the last
        sta   <Wave
        lda   <StatusDue
        ora   #STATUS_WAVE+STATUS_LIVES
        sta   <StatusDue
        ldx   #WaveTune
        jsr   PlayInGame
        ldx   #ClearBanner
        jsr   BannerInGame
        lda   #REST_FIELDS

; StartWave: A = the fields before its first meteor.
StartWave
        sta   <LaunchTimer
        bsr   Difficulty
        asla
        adda  #10
        sta   <ToLaunch
        rts

; LaunchMeteor: starts one of any kind, with its last row in view, if there is a slot for it.
LaunchMeteor
        jsr   Random
        andb  #7*2
        ldx   #KindsByChance
        ldx   b,x
        bsr   NewEnemy
        bcs   done@
        lda   #SKY_TOP+1
        suba  ENEMY_HEIGHT,u
        sta   ENEMY_Y,u
        jsr   Random
        lda   #SKY_WIDTH-8
        mul
        sta   ENEMY_X,u
        jsr   Random
        asrb
        asrb
        sex
        std   ENEMY_DRIFT,u
        jmp   FlipEnemy
done@   rts

; NewEnemy: fills a free slot with the kind at X. The caller places it and draws it.
; Out:      U -> the slot, or C set if there is none
NewEnemy
        ldu   #Enemies
find@   ldd   ENEMY_ACTIVE,u      ; and ENEMY_BLAST
        beq   fill@
        leau  ENEMY_BYTES,u
        cmpu  #Enemies+MAX_ENEMIES*ENEMY_BYTES
        blo   find@
        orcc  #CARRY
        rts
fill@   inc   ENEMY_ACTIVE,u
        ldd   ENEMY_WIDTH-ENEMY_FALL,x
        std   ENEMY_WIDTH,u
        ldd   ENEMY_SPRITE-ENEMY_FALL,x
        std   ENEMY_SPRITE,u
        ldd   ENEMY_POINTS-ENEMY_FALL,x
        std   ENEMY_POINTS,u
        ldx   ,x
        jsr   Random
        andb  #63
        abx
        jsr   Difficulty
        ldb   #7
        mul
        abx
        stx   ENEMY_FALL,u
        andcc #~CARRY
        rts
