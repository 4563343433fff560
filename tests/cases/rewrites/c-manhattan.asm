; Returns in D the sum of the absolute differences of two points, given as four ints on the stack.
        org   $4000
Task    pshs  u
        leau  ,s
        leas  -4,s
        ldd   8,u
        pshs  b,a
        ldd   4,u
        subd  ,s++
        std   -4,u
        ldd   10,u
        pshs  b,a
        ldd   6,u
        subd  ,s++
        std   -2,u
        ldd   -4,u
        cmpd  #0
        lbge  L1
        ldd   -4,u
        coma
        comb
        addd  #1
        std   -4,u
L1      ldd   -2,u
        cmpd  #0
        lbge  L2
        ldd   -2,u
        coma
        comb
        addd  #1
        std   -2,u
L2      ldd   -2,u
        pshs  b,a
        ldd   -4,u
        addd  ,s++
        lbra  L3
L3      leas  ,u
        puls  u
        rts

; With no frame, the arguments are at these offsets from S.
FIRST_X equ   2
FIRST_Y equ   4
SECOND_X equ   6
SECOND_Y equ   8

; Adds the distance down to D, and returns. The difference itself is never stored.
AddDown macro
        ldx   FIRST_Y,s
        cmpx  SECOND_Y,s
        bmi   above@
        addd  FIRST_Y,s
        subd  SECOND_Y,s
        rts
above@  addd  SECOND_Y,s
        subd  FIRST_Y,s
        rts
        endm

Fast    ldd   FIRST_X,s
        subd  SECOND_X,s
        bpl   down@
        nega                    ; these three negate D
        negb
        sbca  #0
down@   AddDown

; Wrong when the distance across is a negative multiple of 256: NEGB does not borrow then.
Wrong   ldd   FIRST_X,s
        subd  SECOND_X,s
        bpl   down@
        nega
        negb
        deca
down@   AddDown
