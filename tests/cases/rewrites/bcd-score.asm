; Adds the two decimal digits in A to a score of six.
Score   equ   $3000
        org   $4000
Task    ldx   #Score+3
        ldb   #3
        andcc #$FE
Loop    adca  ,-x
        daa
        sta   ,x
        lda   #0                ; CLRA would clear the carry
        decb
        bne   Loop
        rts

; Stops as soon as there is no carry. DAA would not change a byte of valid digits.
Fast    adda  Score+2
        daa
        sta   Score+2
        bcc   done@
        lda   Score+1
        adda  #1
        daa
        sta   Score+1
        bcc   done@
        lda   Score
        adda  #1
        daa
        sta   Score
done@   rts

; Wrong only when the score passes a multiple of 100,000: INC makes $0A of $09.
Wrong   adda  Score+2
        daa
        sta   Score+2
        bcc   done@
        lda   Score+1
        adda  #1
        daa
        sta   Score+1
        bcc   done@
        inc   Score
done@   rts
