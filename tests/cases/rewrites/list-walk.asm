; Returns in B the total weight of a linked list at X, or of its first six nodes. A link of 0 ends
; the list.
NEXT    equ   0
WEIGHT  equ   2
NODES   equ   6
        org   $4000
Task    clrb
        lda   #NODES
Loop    cmpx  #0
        beq   Done
        addb  WEIGHT,x
        ldx   NEXT,x
        deca
        bne   Loop
Done    rts

; Adds the node at X and follows its link. LDX itself tests for the end.
AddNode macro
        addb  WEIGHT,x
        ldx   NEXT,x
        beq   Ended
        endm

Fast    clrb
        leax  ,x
        beq   Ended
        AddNode
        AddNode
        AddNode
        AddNode
        AddNode
        addb  WEIGHT,x          ; the last link is not needed
Ended   rts

; Wrong when a node lies in page zero: it tests only the high byte of a link.
Wrong   clrb
        ldy   #NODES
        leax  ,x
        beq   done@
node@   addb  WEIGHT,x
        lda   NEXT,x
        beq   done@
        ldx   NEXT,x
        leay  -1,y
        bne   node@
done@   rts
