; A rewrite of old.asm, which also serves as a patch.
New
Limit   cmpa  #200
        bhi   over@
        rts
over@   lda   #200
        rts
