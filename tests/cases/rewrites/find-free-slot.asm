; Looks through twelve objects at X for one that is not in use. Returns it in X with the carry
; clear, or the end of the list with the carry set.
KIND    equ   0                 ; 0 if the slot is free
SIZE    equ   10
SLOTS   equ   12
        org   $4000
Task    ldb   #SLOTS
Loop    tst   KIND,x
        beq   Found
        leax  SIZE,x
        decb
        bne   Loop
        orcc  #1
        rts
Found   andcc #$FE
        rts

; Leaves if the slot at X is free, and steps on if not.
TrySlot macro
        lda   KIND,x
        beq   Free
        abx
        endm

; Unrolled. Neither LDA nor ABX changes the carry.
Fast    clra
        ldb   #SIZE
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        TrySlot
        coma                    ; sets the carry
Free    rts

; Wrong only when the last slot is the one that is free: it stops one short.
Wrong   ldb   #SLOTS-1
        clra
slot@   lda   KIND,x
        beq   done@
        leax  SIZE,x
        decb
        bne   slot@
        leax  SIZE,x
        coma
done@   rts
