; Returns in B how many of 30 bytes are below their partners in a second list.
Left    equ   $3000
Right   equ   $3020
PAIRS   equ   30
        org   $4000
Task    ldx   #Left
        clrb
Loop    lda   ,x+
        cmpa  Right-Left-1,x
        bhs   Next
        incb
Next    cmpx  #Left+PAIRS
        bne   Loop
        rts

; Counts the pair at offset \1 from X. The borrow is the answer, so there is no branch.
CountOne macro
        lda   \1,x
        cmpa  Right-Left+\1,x
        adcb  #0
        endm

Fast    ldx   #Left
        clrb
five@   CountOne 0
        CountOne 1
        CountOne 2
        CountOne 3
        CountOne 4
        leax  5,x
        cmpx  #Left+PAIRS
        bne   five@
        rts

; Wrong when the bytes of a pair are equal: it counts those that are not above.
Wrong   ldx   #Left
        ldb   #PAIRS
pair@   lda   Right-Left,x
        cmpa  ,x+
        sbcb  #0
        cmpx  #Left+PAIRS
        bne   pair@
        rts
