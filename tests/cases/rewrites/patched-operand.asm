; Exclusive-ors a pattern into the 32 bytes of a screen row at X.
Pattern equ   $3000
        org   $4000
Task    ldb   #32
Loop    lda   ,x
        eora  Pattern
        sta   ,x+
        decb
        bne   Loop
        rts

; Writes the pattern and the row's end into the loop's own instructions.
Fast    lda   Pattern
        sta   FlipA+1
        sta   FlipB+1
SetEnd  leau  32,x
        stu   AtEnd+1
Flip    ldd   ,x
FlipA   eora  #$FF
FlipB   eorb  #$FF
        std   ,x++
AtEnd   cmpx  #0
        bne   Flip
        rts

; Wrong only for a pattern of 0: it leaves the operands as the last call had them.
Wrong   lda   Pattern
        beq   SetEnd
        bra   Fast
