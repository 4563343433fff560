; Prints the string at X on the text screen at U, and moves U on. A 0 ends the string, which has at
; most 31 letters.
NORMAL  equ   $40               ; the bit for dark on light
        org   $4000
Task    lda   ,x+
        cmpa  #0
        beq   Done
        ora   #NORMAL
        sta   ,u+
        bra   Task
Done    rts

; Two letters in each pass, with the test at the bottom.
Fast    ldd   ,x++
        tsta
        beq   done@
two@    ora   #NORMAL
        tstb
        beq   last@
        orb   #NORMAL
        std   ,u++
        ldd   ,x++
        tsta
        bne   two@
done@   rts
last@   sta   ,u+
        rts

; Wrong when the string holds a graphics block, which is over 127: BLE stops there too.
Wrong   lda   ,x+
        ble   done@
        ora   #NORMAL
        sta   ,u+
        bra   Wrong
done@   rts
