; The demo, the game and the game's end, and who is at the controls in each.

FIRST_LIVES     equ   3
DEMO_WAVE       equ   8
OVER_TIME       equ   150         ; ten seconds, in fours of fields
OVER_DEAF_TIME  equ   20          ; so that a late shot does not start the next game

; ChooseControls: sets Controls. Outside a game, a new press starts one.
ChooseControls
        jsr   ReadControls
        sta   <Controls
        ldb   <Held
        sta   <Held
        comb
        andb  <Held               ; what has just been pressed
        lda   <Mode
        cmpa  #MODE_PLAYING
        beq   done@
        bhi   over@
        tstb
        bne   StartGame
        jmp   Autopilot
over@   lda   <OverTimer
        cmpa  #OVER_TIME-OVER_DEAF_TIME
        bhi   wait@
        tstb
        bne   StartGame
wait@   lda   <Clock
        anda  #3
        bne   done@
        dec   <OverTimer
        beq   StartDemo
done@   rts

StartDemo
        ldx   #TitleBanner
        ldu   #PressMessage
        ldd   #MODE_DEMO*256+DEMO_WAVE
        bra   StartAfresh

StartGame
        ldx   #WaveTune
        jsr   PlayTune
        jsr   RemoveShip          ; the wait for the next one clears the sky
        ldx   #ReadyBanner
        ldu   #HelpMessage
        ldd   #MODE_PLAYING*256+1

; StartAfresh: A = the mode, B = the wave, X -> a banner, U -> a message.
StartAfresh
        sta   <Mode
        stb   <Wave
        jsr   Announce
        ldd   #0
        std   <Score
        lda   #FIRST_LIVES
        sta   <Lives
        lda   #STATUS_LIVES+STATUS_SCORE+STATUS_WAVE+STATUS_HIGH
        sta   <StatusDue
        ldb   #BUILDINGS
        jsr   Rebuild
        lda   #1
        jmp   StartWave

; EndGame: the last ship or the last building has gone. The demo just starts again.
EndGame jsr   RemoveShip
        lda   <Mode
        beq   StartDemo
        ldx   #OverTune
        jsr   PlayTune
        lda   #MODE_OVER
        sta   <Mode
        lda   #OVER_TIME
        sta   <OverTimer
        ldx   #OverBanner
        ldu   #PressMessage
        jmp   Announce

; AddScore: adds B tens. The demo sets no high score.
AddScore
        clra
        addd  <Score
        bcc   store@
        ldd   #$FFFF
store@  std   <Score
        ldx   <Score
        lda   #STATUS_SCORE
        ldb   <Mode
        beq   due@
        cmpx  <HighScore
        bls   due@
        stx   <HighScore
        ora   #STATUS_HIGH
due@    ora   <StatusDue
        sta   <StatusDue
        rts
