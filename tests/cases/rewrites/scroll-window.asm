; Scrolls the top four rows of the text screen up by one, and blanks the fourth.
Screen  equ   $0400
BLANK   equ   $60
        org   $4000
Task    ldx   #Screen
        ldu   #Screen+32
        ldb   #96
Copy    lda   ,u+
        sta   ,x+
        decb
        bne   Copy
        lda   #BLANK
        ldb   #32
Fill    sta   ,x+
        decb
        bne   Fill
        rts

; Moves seven bytes from U to just below S, then steps S on for the next seven.
Move7   macro
        pulu  d,dp,x,y
        pshs  d,dp,x,y
        leas  14,s
        endm

; The whole job, once CC, DP and the last word of text have been pushed.
Scroll  macro
        sts   Screen+126        ; that word's place keeps S, as it will be blanked
        ldu   #Screen+32
        lds   #Screen+7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        Move7
        pulu  d,dp,x,y
        pshs  d,dp,x,y
        pulu  a,x               ; 91 bytes are done
        sta   Screen+91
        stx   Screen+92
        lds   Screen+126
        puls  cc,dp,x
        stx   Screen+94
        ldd   #BLANK*$101
        ldx   #BLANK*$101
        leay  ,x
        ldu   #Screen+128
        pshu  d,x,y
        pshu  d,x,y
        pshu  d,x,y
        pshu  d,x,y
        pshu  d,x,y
        pshu  d
        rts
        endm

; Borrows S and DP to move the text, so it masks interrupts meanwhile.
Fast    ldx   Screen+126
        pshs  cc,dp,x
        orcc  #$50
        Scroll

; Wrong only if an FIRQ comes, which would push its frame onto the screen. It masks IRQ alone.
Wrong   ldx   Screen+126
        pshs  cc,dp,x
        orcc  #$10
        Scroll
