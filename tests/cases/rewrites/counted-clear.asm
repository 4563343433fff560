; Clears the first Y bytes of the screen, for any count up to all 6,144.
Screen  equ   $0E00
        org   $4000
Task    ldx   #Screen
Loop    clr   ,x+
        leay  -1,y
        bne   Loop
        rts

; Works down from the end: an odd byte, then words.
Fast    tfr   y,d
        ldu   #Screen
        leau  d,u
        ldx   #0
        lsrb
        bcc   test@
        clr   ,-u
        bra   test@
word@   pshu  x
test@   cmpu  #Screen
        bne   word@
        rts

; Wrong only for a count of 1: it clears a word before it tests for the end.
Wrong   tfr   y,d
        ldu   #Screen
        leau  d,u
        ldx   #0
        lsrb
        bcc   word@
        clr   ,-u
word@   pshu  x
        cmpu  #Screen
        bhi   word@
        rts
