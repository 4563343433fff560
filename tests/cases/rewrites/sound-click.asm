; Sends eight samples from X to the DAC, keeping the serial line idle.
DAC     equ   $FF20             ; the top six bits
IDLE    equ   $02               ; the serial line
        org   $4000
Task    ldb   #8
Loop    lda   ,x+
        anda  #$FC
        ora   #IDLE
        sta   DAC
        decb
        bne   Loop
        rts

; Returns in D the two samples at offset \1 from X, ready for the DAC.
GetTwo  macro
        ldd   \1,x
        anda  #$FC
        andb  #$FC
        addd  #IDLE*$101
        endm

; The same writes in the same order. The pitch is higher, which only --timed counts.
Fast    ldu   #DAC
        GetTwo 0
        sta   ,u
        stb   ,u
        GetTwo 2
        sta   ,u
        stb   ,u
        GetTwo 4
        sta   ,u
        stb   ,u
        GetTwo 6
        sta   ,u
        stb   ,u
        rts

; Wrong when the two samples of a pair are alike: it leaves out the second write.
Wrong   ldy   #4
two@    GetTwo 0
        sta   DAC
        pshs  a
        cmpb  ,s+
        beq   next@
        stb   DAC
next@   leax  2,x
        leay  -1,y
        bne   two@
        rts
