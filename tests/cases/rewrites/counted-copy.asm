; Copies Y bytes, up to 48, from a picture at U to the screen at X.
        org   $4000
Task    lda   ,u+
        sta   ,x+
        leay  -1,y
        bne   Task
        rts

; Copies an odd byte first, and then words.
Fast    tfr   y,d
        lsra
        rorb
        tfr   d,y
        bcc   word@
        lda   ,u+
        sta   ,x+
        leay  ,y
        beq   done@
word@   pulu  d
        std   ,x++
        leay  -1,y
        bne   word@
done@   rts

; Wrong only for a count of 33. It tests just five bits for a count of 1.
Wrong   tfr   y,d
        decb
        andb  #31
        bne   Fast
        lda   ,u+
        sta   ,x+
        rts
