; Returns in A the absolute difference of two unsigned bytes.
PlayerX equ   $3000
EnemyX  equ   $3008
        org   $4000
Task    lda   PlayerX
        cmpa  EnemyX
        bhs   Right
        lda   EnemyX
        suba  PlayerX
        bra   Done
Right   suba  EnemyX
Done    rts

; Subtracts once, and negates the result if that borrowed.
Fast    lda   PlayerX
        suba  EnemyX
        bhs   done@
        nega
done@   rts

; Wrong when they are over 128 apart: the sign bit is not the borrow.
Wrong   lda   PlayerX
        suba  EnemyX
        bpl   done@
        nega
done@   rts
