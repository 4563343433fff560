; Paints one of four colours into the masked pixels of each byte in a screen row.
Row     equ   $0E00
Colour  equ   $3000
Mask    equ   $3001
        org   $4000
Task    ldx   #Row
        ldy   #32
Loop    lda   Colour
        anda  #3
        ldb   #$55
        mul
        andb  Mask
        pshs  b
        lda   Mask
        coma
        anda  ,x
        ora   ,s+
        sta   ,x+
        leay  -1,y
        bne   Loop
        rts

; Paints the two bytes at X.
TintTwo macro
        ldd   ,x
        anda  ,y
        andb  ,y
        addd  ,s                ; no bit is set in both, so this is an OR
        std   ,x++
        endm

; Works out the paint once, and then does four bytes in each pass.
Fast    ldd   Colour            ; and Mask
        comb
        pshs  b
        leay  ,s                ; Y -> the bits to keep
        anda  #3
        ldb   #$55
        mul
        andb  Mask
        tfr   b,a
        pshs  d                 ; S -> the paint, twice
        ldx   #Row
four@   TintTwo
        TintTwo
        cmpx  #Row+32
        bne   four@
        puls  a,x,pc

; Wrong only for a mask of $FF. It means to skip an empty mask, but tests its complement.
Wrong   lda   Mask
        coma
        bne   Fast
        rts
