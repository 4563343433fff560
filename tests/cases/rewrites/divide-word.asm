; Divides D by a byte of up to 127 that is above A. Returns the quotient in B and the remainder in
; A.
Divisor equ   $3000
        org   $4000
Task    ldx   #8
Loop    aslb
        rola
        cmpa  Divisor
        blo   Next
        suba  Divisor
        incb
Next    leax  -1,x
        bne   Loop
        rts

; One bit of the quotient. ROLB takes in the borrow as it gives out the dividend's next bit.
Step    macro
        rola
        cmpa  ,x
        blo   less@
        suba  ,x
less@   rolb
        endm

Fast    ldx   #Divisor
        aslb
        Step
        Step
        Step
        Step
        Step
        Step
        Step
        Step
        comb                    ; each borrow stood for a 0
        rts

; Wrong when the doubled remainder passes 127, which needs a divisor over 64: BLT is signed.
Wrong   ldx   #8
bit@    aslb
        rola
        cmpa  Divisor
        blt   next@
        suba  Divisor
        incb
next@   leax  -1,x
        bne   bit@
        rts
