; Returns in B how many of the 30 bytes at X are at least A.
BYTES   equ   30
        org   $4000
Task    ldy   #BYTES
        clrb
Loop    cmpa  ,x+
        bhi   Next
        incb
Next    leay  -1,y
        bne   Loop
        rts

; Counts the five bytes from offset \1 downwards, with no branch.
CountFive macro
        cmpa  \1-0,x
        adcb  #0
        cmpa  \1-1,x
        adcb  #0
        cmpa  \1-2,x
        adcb  #0
        cmpa  \1-3,x
        adcb  #0
        cmpa  \1-4,x
        adcb  #0
        endm

; A byte is at least A if it is above A-1, and then the compare borrows.
Fast    suba  #1
        bcc   count@
        ldb   #BYTES            ; every byte is at least 0
        rts
count@  clrb
        CountFive 29
        CountFive 24
        CountFive 19
        CountFive 14
        CountFive 9
        CountFive 4
        rts

; Wrong only for A = 0, where A-1 wraps to 255.
Wrong   deca
        clrb
        ldy   #BYTES
byte@   cmpa  ,x+
        adcb  #0
        leay  -1,y
        bne   byte@
        rts
