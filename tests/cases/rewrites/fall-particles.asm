; Adds gravity to sixteen velocities, then adds each velocity to its position.
VelY    equ   $3000
PosY    equ   $3010
GRAVITY equ   2
        org   $4000
Task    ldx   #VelY
        ldb   #16
Pull    lda   ,x
        adda  #GRAVITY
        sta   ,x+
        decb
        bne   Pull
        ldx   #VelY
        ldu   #PosY
        ldb   #16
Move    lda   ,x+
        adda  ,u
        sta   ,u+
        decb
        bne   Move
        rts

; Moves the two particles whose positions are at X.
FallTwo macro
        ldd   VelY-PosY,x
        adda  #GRAVITY
        addb  #GRAVITY
        std   VelY-PosY,x
        adda  ,x
        addb  1,x
        std   ,x++
        endm

; One loop does both jobs, with one pointer.
Fast    ldx   #PosY
four@   FallTwo
        FallTwo
        cmpx  #PosY+16
        bne   four@
        rts

; Wrong when the second velocity of a pair is -2 or -1: ADDD carries into the first.
Wrong   ldx   #PosY
two@    ldd   VelY-PosY,x
        addd  #GRAVITY*$101
        std   VelY-PosY,x
        adda  ,x
        addb  1,x
        std   ,x++
        cmpx  #PosY+16
        bne   two@
        rts
