; Adds 10, 50 or 200 to the score for the kind of target in B, and marks the score for redrawing.
Score   equ   $3000
Dirty   equ   $3004
Trace   equ   $3008
        org   $4000
Task    leas  -3,s
        stb   ,s
        ldx   Score
        stx   1,s
        ldb   #0
        tstb
        lbeq  L1
        ldb   ,s
        stb   Trace
L1      ldb   ,s
        cmpb  #0
        lbne  L2
        ldd   #10
        lbra  L4
L2      ldb   ,s
        cmpb  #1
        lbne  L3
        ldd   #50
        lbra  L4
L3      ldd   #200
L4      leas  3,s
        jsr   AddUp
        rts
AddUp   addd  Score
        std   Score
        jsr   Mark
        rts
Mark    ldb   #1
        stb   Dirty
        rts

; Both callees, inlined. \1 is the number of points.
Award   macro
        ldd   #\1
        addd  Score
        std   Score
        ldb   #1
        stb   Dirty
        rts
        endm

; One compare sorts all three kinds.
Fast    cmpb  #1
        blo   small@
        beq   medium@
        Award 200
medium@ Award 50
small@  Award 10

; Wrong for kind 0 when the score's low byte is over 245: the carry is lost.
Wrong   tstb
        bne   Fast
        ldb   Score+1
        addb  #10
        stb   Score+1
        ldb   #1
        stb   Dirty
        rts
