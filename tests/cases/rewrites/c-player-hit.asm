; Counts a hit, then takes it from the shield or, with no shield, takes a life and sets the game
; state.
Shield  equ   $3000
Flash   equ   $3001
Lives   equ   $3002
State   equ   $3003
Timer   equ   $3004
Hits    equ   $3005
        setdp $30
        org   $4000
Task    ldd   >Hits
        addd  #1
        std   >Hits
        ldb   >Shield
        clra
        cmpd  #0
        lbeq  L1
        ldb   >Shield
        subb  #1
        stb   >Shield
        clra
        ldb   #4
        stb   >Flash
        lbra  L3
L1      ldb   >Lives
        subb  #1
        stb   >Lives
        ldb   >Lives
        tstb
        lbne  L2
        clra
        ldb   #2
        stb   >State
        lbra  L3
L2      clra
        ldb   #1
        stb   >State
        clra
        ldb   #120
        stb   >Timer
L3      rts

; Uses the direct page, and stores neighbouring variables as one word.
Fast    ldd   <Hits
        addd  #1
        std   <Hits
        lda   <Shield
        beq   bare@
        deca
        ldb   #4
        std   <Shield           ; and Flash
        rts
bare@   dec   <Lives
        beq   over@
        ldd   #1*256+120
        std   <State            ; and Timer
        rts
over@   lda   #2
        sta   <State
        rts

; Wrong with no shield, when Lives is 0 or over 127: BLE ends the game on those too.
Wrong   ldd   <Hits
        addd  #1
        std   <Hits
        lda   <Shield
        beq   bare@
        deca
        ldb   #4
        std   <Shield
        rts
bare@   dec   <Lives
        ble   over@
        ldd   #1*256+120
        std   <State
        rts
over@   lda   #2
        sta   <State
        rts
