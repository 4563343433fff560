; Returns in B how many of the 60 cells of a level hold a brick.
Level   equ   $3000
CELLS   equ   60
BRICK   equ   $23
        org   $4000
Task    ldx   #Level
        ldy   #0
        clrb
Loop    lda   ,x+
        cmpa  #BRICK
        bne   Next
        incb
Next    leay  1,y
        cmpy  #CELLS
        blo   Loop
        rts

; Keeps the brick in A, tests two cells in each pass, and ends on the pointer.
Fast    ldx   #Level
        ldd   #BRICK*256
first@  cmpa  ,x+
        bne   second@
        incb
second@ cmpa  ,x+
        bne   next@
        incb
next@   cmpx  #Level+CELLS
        bne   first@
        rts

; Wrong only when the last cell holds a brick: it stops one short.
Wrong   ldx   #Level
        ldd   #BRICK*256
cell@   cmpa  ,x+
        bne   next@
        incb
next@   cmpx  #Level+CELLS-1
        blo   cell@
        rts
