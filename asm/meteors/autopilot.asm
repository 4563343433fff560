; The player of the demo.

TOO_HIGH        equ   SKY_TOP+48  ; it lets meteors fall this far, for a fuller sky
TOO_LOW         equ   SHIP_Y-28   ; it is not safe to fly under a meteor below this

; Autopilot: sets Controls to chase the lowest meteor, and to fire from under it.
Autopilot
        clr   <Controls
        ldx   #EnemyOrderEnd
find@   cmpx  #EnemyOrder
        beq   done@
        ldu   ,--x
        lda   ENEMY_ACTIVE,u
        beq   find@
        lda   #TOO_LOW
        suba  ENEMY_Y,u
        blo   find@
        adda  #SHIP_Y-TOO_LOW
        lsra
        lsra
        lsra                      ; about how many fields a bullet would take
        pshs  a
        ldb   ENEMY_DRIFT+1,u
        addb  #128                ; MUL is unsigned, so add half a pixel a field,
        mul
        lsr   ,s
        suba  ,s+                 ; and take it off again
        ldb   ENEMY_WIDTH,u
        lsrb
        pshs  b
        adda  ,s+
        adda  ENEMY_X,u           ; where its middle will be
        suba  #SHIP_WIDTH/2
        suba  <PlayerX
        ldb   #CONTROL_RIGHT
        cmpa  #1
        bgt   steer@
        ldb   #CONTROL_LEFT
        cmpa  #-1
        blt   steer@
        lda   ENEMY_Y,u
        cmpa  #TOO_HIGH
        blo   done@
        ldb   #CONTROL_FIRE
steer@  stb   <Controls
done@   rts
