; Self-play. Each room has a route: a list of steps, which work the same controls as a person.
; The routes keep clear even of the enemies' boxes, so they succeed whatever CHECK is.

; A step is a routine and a byte for it.
RunTo   macro                     ; an X; it ends when the player stands there
        fdb   StepRun
        fcb   \1
        endm

JumpTo  macro                     ; an X; it also ends on catching a rope
        fdb   StepJump
        fcb   \1
        endm

ClimbTo macro                     ; a Y
        fdb   StepClimb
        fcb   \1
        endm

Pause   macro                     ; a number of fields
        fdb   StepPause
        fcb   \1
        endm

STEP_BYTES      equ   3

; FollowRoute: returns the controls for the next field in A.
FollowRoute
        clra
        ldx   <State
        cmpx  #Play
        bne   done@
        ldx   <RouteStep
        ldb   2,x
        jmp   [,x]
done@   rts

; Each of these takes its byte in B, with A = 0, and returns the controls in A.
StepJump
        tst   <StepFields
        bne   flying@
        inc   <StepFields
        lda   #CONTROL_FIRE
        bra   SteerTo
flying@ tst   <Motion
        beq   StepRun
        lda   <Motion
        suba  #ON_ROPE
        beq   NextStep
        clra

StepRun cmpb  <PlayerX
        bne   SteerTo
        tst   <Motion
        beq   NextStep
        rts

SteerTo cmpb  <PlayerX
        beq   done@
        blo   left@
        ora   #CONTROL_RIGHT
done@   rts
left@   ora   #CONTROL_LEFT
        rts

StepClimb
        cmpb  <PlayerY
        beq   NextStep
        lda   #CONTROL_UP
        cmpb  <PlayerY
        blo   done@
        lda   #CONTROL_DOWN
done@   rts

StepPause
        inc   <StepFields
        cmpb  <StepFields
        bls   NextStep
        rts

NextStep
        leax  STEP_BYTES,x
        stx   <RouteStep
        clr   <StepFields
        rts

        include "routes.asm"
