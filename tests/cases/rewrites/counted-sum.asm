; Returns in D three times X, by adding 3 in a loop that counts X down.
        org   $4000
Task    ldd   #0
Loop    addd  #3
        leax  -1,x
        bne   Loop
        rts

; Doubles X, and adds it once more.
Fast    tfr   x,d
        aslb
        rola
        leax  d,x
        tfr   x,d
        rts

; Wrong when X's low byte is $80. It skips the carry if ASLB gives 0, as it does for $80 too.
Wrong   tfr   x,d
        asla
        aslb
        beq   add@
        adca  #0
add@    leax  d,x
        tfr   x,d
        rts
