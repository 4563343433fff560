; Lives, pickups, doors, and the states of a game.

FIRST_LIVES     equ   4
MOST_LIVES      equ   5
DYING_FIELDS    equ   70
DEAF_FIELDS     equ   60          ; after the last life, so that a late jump starts no game
OVER_FIELDS     equ   255
LAP_HASTE       equ   24
MOST_HASTE      equ   96

; ReadPlayer: sets Controls and NewControls. A fresh key starts a game, if none is being played.
ReadPlayer
        jsr   ReadControls
        ldb   <Keys
        sta   <Keys
        tst   <SelfPlay
        bne   idle@
        ldx   <State
        cmpx  #GameOver
        bne   steer@
        ldb   <Timer
        cmpb  #OVER_FIELDS-DEAF_FIELDS
        bhi   steer@
        ldb   <Controls
idle@   comb
        andb  <Keys
        bmi   StartGame           ; CONTROL_ANY
        tst   <SelfPlay
        beq   steer@
        jsr   FollowRoute
steer@  ldb   <Controls
        sta   <Controls
        comb
        andb  <Controls
        stb   <NewControls
        rts

StartSelfPlay
        lda   #1
        bra   ResetGame

StartGame
        clra
ResetGame
        sta   <SelfPlay
        ldd   #0
        std   <Score
        sta   <OpenDoors
        sta   <Haste
        lda   #FIRST_LIVES
        sta   <Lives
        ldx   #FirstRoom
        jmp   EnterRoom

; PassDoor: U -> the door. After the last room comes the first again, with faster enemies.
PassDoor
        ldx   #DoorTune
        jsr   PlayTune
        lda   <Lives
        adda  DOOR_BONUS,u
        cmpa  #MOST_LIVES
        bhi   room@
        sta   <Lives
room@   ldx   DOOR_ROOM,u
        cmpx  #FirstRoom
        bne   enter@
        tst   <SelfPlay
        bne   StartSelfPlay
        clr   <OpenDoors
        lda   <Haste
        cmpa  #MOST_HASTE
        bhs   enter@
        adda  #LAP_HASTE
        sta   <Haste
enter@  jmp   EnterRoom

; TakePickup: U -> the pickup, A = its kind.
TakePickup
        pshs  a
        ldx   OBJECT_DRAWN,u
        stx   <Taken
        jsr   CollectPickup
        ldx   #TreasureTune
        puls  a
        cmpa  #KIND_KEY
        bne   tune@
        jsr   DrawDoor
        ldx   #KeyTune
tune@   jmp   PlayTune

KillPlayer
        dec   <Lives
        lda   #DYING_FIELDS
        sta   <Timer
        ldx   #Dying
        stx   <State
        ldx   #DeathTune
        jmp   PlayTune

; Dying: a state. The room goes on, and the player then starts it again, with what they took.
Dying   bsr   ShowRemains
        dec   <Timer
        bne   done@
        tst   <Lives
        lbne  PlacePlayer
        lda   #OVER_FIELDS
        sta   <Timer
        ldx   #GameOver
        stx   <State
        ldx   #OverTune
        jsr   PlayTune
        ldx   #OverText
        jmp   ShowMessage
done@   rts

; GameOver: a state. ReadPlayer ends it at a key; otherwise the game plays itself again.
GameOver
        bsr   ShowRemains
        dec   <Timer
        lbeq  StartSelfPlay
        rts

ShowRemains
        lda   <Timer
        anda  #8
        beq   pose@
        lda   #1
pose@   adda  #POSE_DEAD
        sta   <Pose
        jsr   EraseObjects
        jsr   DrawObjects
        jmp   MoveEnemies
