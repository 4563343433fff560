; Draws a fixed sprite of 2 bytes by 8 rows over the background at X, from pairs of mask and image
; bytes.
        org   $4000
Task    ldu   #Alien
        ldb   #8
Loop    lda   ,x
        anda  ,u+
        ora   ,u+
        sta   ,x
        lda   1,x
        anda  ,u+
        ora   ,u+
        sta   1,x
        leax  32,x
        decb
        bne   Loop
        rts
Alien   fcb   $FC,$03,$3F,$C0
        fcb   $F0,$06,$0F,$90
        fcb   $C0,$1A,$03,$A4
        fcb   $00,$62,$00,$89
        fcb   $00,$5A,$00,$A5
        fcb   $C0,$1D,$03,$74
        fcb   $CF,$30,$F3,$0C
        fcb   $3F,$00,$FC,$00

; Draws the word \3 through the mask \2, at offset \1 from X.
Masked  macro
        ldd   \1,x
        anda  #\2/256
        andb  #\2&$FF
        addd  #\3               ; no bit is set in both, so this is an OR
        std   \1,x
        endm

STEP    equ   $89

; The picture is in the instructions, and each row does only the work that it needs.
Fast    ldd   ,x
        ora   #$03              ; these set every bit that the mask would clear
        orb   #$C0
        std   ,x
        Masked 32,$F00F,$0690
        Masked 64,$C003,$1AA4
        ldd   #$6200+STEP       ; two rows hide the background
        std   96,x
        abx                     ; keeps the other offsets within a byte
        ldd   #$5AA5
        std   128-STEP,x
        Masked 160-STEP,$C003,$1D74
        ldd   192-STEP,x
        ora   #$30
        orb   #$0C
        std   192-STEP,x
        ldd   224-STEP,x
        anda  #$3F              ; the last row only clears
        andb  #$FC
        std   224-STEP,x
        rts

; Wrong when a row's left byte is 0 and its right one shows through: it tests only the left for
; a blank background.
Wrong   ldu   #Alien
row@    ldd   ,x
        tsta
        bne   mask@
        clrb
mask@   anda  ,u
        andb  2,u
        ora   1,u
        orb   3,u
        std   ,x
        leax  32,x
        leau  4,u
        cmpu  #Alien+32
        bne   row@
        rts
