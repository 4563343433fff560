; Takes two steps of a random generator to choose the column and row of a star.
Seed    equ   $3000
StarX   equ   $3004
StarY   equ   $3005
        org   $4000
Task    jsr   Random
        anda  #31
        sta   StarX
        jsr   Random
        anda  #15
        sta   StarY
        rts
Random  lda   Seed
        lsra
        bcc   Keep
        eora  #$B8
Keep    sta   Seed
        rts

; Both steps are inlined, the first in A and the second in B.
Fast    lda   Seed
        lsra
        bcc   second@
        eora  #$B8
second@ tfr   a,b
        lsrb
        bcc   store@
        eorb  #$B8
store@  stb   Seed
        anda  #31
        andb  #15
        std   StarX             ; and StarY
        rts

; Wrong only for a seed of 0: BHI tests Z as well as the carry.
Wrong   lda   Seed
        lsra
        bhi   second@
        eora  #$B8
second@ tfr   a,b
        lsrb
        bcc   store@
        eorb  #$B8
store@  stb   Seed
        anda  #31
        andb  #15
        std   StarX
        rts
