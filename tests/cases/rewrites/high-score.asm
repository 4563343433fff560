; Copies a 16-bit score over the best score if it is higher.
        org   $4000
Score   rmb   2
Best    rmb   2
Task    lda   Score
        cmpa  Best
        bhi   Higher
        blo   Done
        lda   Score+1
        cmpa  Best+1
        bls   Done
Higher  lda   Score
        sta   Best
        lda   Score+1
        sta   Best+1
Done    rts

; One 16-bit compare. CMPX is a cycle faster than CMPD.
Fast    ldx   Score
        cmpx  Best
        bls   done@
        stx   Best
done@   rts

; Wrong when the high bytes are equal and the low bytes lie on either side of $80: BLE is signed.
Wrong   ldd   Score
        cmpa  Best
        bhi   store@
        blo   done@
        cmpb  Best+1
        ble   done@
store@  std   Best
done@   rts
