; Fills three screen rows at X with the byte in A.
BYTES   equ   3*32
        org   $4000
Task    ldb   #BYTES
Loop    sta   ,x+
        decb
        bne   Loop
        rts

; Points S at the end of the rows, fills them by pushes, and restores S from Y.
Blast   macro
        leay  ,s
        leas  BYTES,x
        tfr   d,x
        leau  ,x
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        pshs  d,x,u
        leas  ,y
        endm

; An interrupt would push its frame onto the screen, so both kinds are masked meanwhile.
Fast    pshs  cc
        orcc  #$50
        tfr   a,b
        Blast
        puls  cc,pc

; Wrong only if an interrupt comes.
WrongUnmasked
        tfr   a,b
        Blast
        rts

; Wrong only for A = $80. It clears B for a fill of 0, but ASLB gives 0 for $80 too.
WrongSign
        pshs  cc
        orcc  #$50
        tfr   a,b
        aslb
        beq   fill@
        tfr   a,b
fill@   Blast
        puls  cc,pc
