; Adds the signed byte in B to a 16-bit position.
PosX    equ   $3000
        org   $4000
Task    clra
        tstb
        bpl   Plus
        coma
Plus    addd  PosX
        std   PosX
        rts

; SEX copies B's sign into every bit of A.
Fast    sex
        addd  PosX
        std   PosX
        rts

; Wrong only for B = $80, which it takes for +128.
Wrong   clra
        cmpb  #$80
        bls   plus@
        coma
plus@   addd  PosX
        std   PosX
        rts
