; Returns in B the highest of eight bytes at X. It steps an address in its own code, as a 6502
; programmer would.
        org   $4000
Task    stx   Fetch+1
        ldy   #8
        clrb
Fetch   lda   >0
        pshs  a
        cmpb  ,s+
        bhs   Step
        tfr   a,b
Step    inc   Fetch+2
        bne   Count
        inc   Fetch+1
Count   leay  -1,y
        bne   Fetch
        rts

; Keeps the byte at offset \1 from X, if it is higher than B.
Higher  macro
        cmpb  \1,x
        bhs   keep@
        ldb   \1,x
keep@
        endm

Fast    ldb   ,x
        Higher 1
        Higher 2
        Higher 3
        Higher 4
        Higher 5
        Higher 6
        Higher 7
        rts

; Wrong when the bytes cross into another page: it steps only the low byte of the address.
Wrong   stx   fetch@+1
        ldy   #8
        clrb
fetch@  lda   >0
        pshs  a
        cmpb  ,s+
        bhs   step@
        tfr   a,b
step@   inc   fetch@+2
        leay  -1,y
        bne   fetch@
        rts
