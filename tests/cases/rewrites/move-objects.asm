; Adds its velocity to the position of each active object in an array of eight at X.
ACTIVE  equ   0
XPOS    equ   1
YPOS    equ   2
XVEL    equ   3
YVEL    equ   4
SIZE    equ   6
        org   $4000
Task    ldb   #8
Loop    tst   ACTIVE,x
        beq   Next
        lda   XPOS,x
        adda  XVEL,x
        sta   XPOS,x
        lda   YPOS,x
        adda  YVEL,x
        sta   YPOS,x
Next    leax  SIZE,x
        decb
        bne   Loop
        rts

; Moves object number \1, with both coordinates in D.
MoveOne macro
        lda   \1*SIZE+ACTIVE,x
        beq   idle@
        ldd   \1*SIZE+XPOS,x
        adda  \1*SIZE+XVEL,x
        addb  \1*SIZE+YVEL,x
        std   \1*SIZE+XPOS,x
idle@
        endm

Fast    MoveOne 0
        MoveOne 1
        MoveOne 2
        MoveOne 3
        MoveOne 4
        MoveOne 5
        MoveOne 6
        MoveOne 7
        rts

; Wrong when an active object's velocities cancel, such as 1 and -1: it takes that for still.
Wrong   ldb   #8
object@ tst   ACTIVE,x
        beq   next@
        lda   XVEL,x
        adda  YVEL,x
        beq   next@
        lda   XPOS,x
        adda  XVEL,x
        sta   XPOS,x
        lda   YPOS,x
        adda  YVEL,x
        sta   YPOS,x
next@   leax  SIZE,x
        decb
        bne   object@
        rts
