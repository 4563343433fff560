; Limit: holds A to at most 200.
Limit   cmpa  #200
        blo   done@
        lda   #200
done@   rts
