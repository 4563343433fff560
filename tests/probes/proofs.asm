; Routines that are hard to tell apart by samples, or hard to prove equal.
        org   $3000

; Same32 and Planted: X + Y in D. Planted is wrong for one of the 2^32 inputs.
Planted cmpx  #$C0DE
        bne   Same32
        cmpy  #$6809
        bne   Same32
        leax  1,x
Same32  tfr   y,d
        pshs  x
        addd  ,s++
        rts

; Multiply and ShiftAdd: A times B in D.
Multiply
        mul
        rts

ShiftAdd
        pshs  a
        ldx   #8
        clra
        lsrb
bit@    bcc   shift@
        adda  ,s                  ; the carry is the sum's ninth bit
shift@  rora
        rorb                      ; the product comes in as the multiplier goes out
        leax  -1,x
        bne   bit@
        leas  1,s
        rts

; AnyBelow: C set if any of 15 bytes at Left is below its partner at Right.
AnyBelow
        ldx   #Left
        ldb   #15
pair@   lda   ,x+
        cmpa  Right-Left-1,x
        blo   done@
        decb
        bne   pair@
done@   rts

; AnyOver: C set if any of the 30 bytes at Left is over A.
AnyOver ldx   #Left
        ldb   #30
byte@   cmpa  ,x+
        blo   done@
        decb
        bne   byte@
done@   rts

Left    rmb   15
Right   rmb   15
