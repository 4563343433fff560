; ORs a sprite of one byte by six rows from U into the screen at X, moved right by B bits.
ROWS    equ   6
        org   $4000
Task    lda   #ROWS
        pshs  d                 ; the rows left, and the shift
Row     lda   ,u+
        clrb
        pshs  d
        ldb   3,s
        beq   Put
Shift   lsr   ,s
        ror   1,s
        decb
        bne   Shift
Put     puls  d
        ora   ,x
        orb   1,x
        std   ,x
        leax  32,x
        dec   ,s
        bne   Row
        puls  d,pc

; Draws row \1. Multiplying by the byte at Y shifts the picture into both halves of D.
ShiftedRow macro
        lda   \1,u
        ldb   ,y
        mul
        ora   32*\1-64,x
        orb   32*\1-63,x
        std   32*\1-64,x
        endm

PlainRow macro
        lda   \1,u
        ora   32*\1-64,x
        sta   32*\1-64,x
        endm

Fast    leax  64,x              ; keeps the offsets within a byte
        tstb
        bne   Shifted           ; no byte is the factor for a shift of 0
        PlainRow 0
        PlainRow 1
        PlainRow 2
        PlainRow 3
        PlainRow 4
        PlainRow 5
        rts
Shifted ldy   #Factors-1
        leay  b,y
        ShiftedRow 0
        ShiftedRow 1
        ShiftedRow 2
        ShiftedRow 3
        ShiftedRow 4
        ShiftedRow 5
        rts

        fcb   0                 ; 256, cut to a byte
Factors fcb   128,64,32,16,8,4,2

; Wrong only for a shift of 0, where it draws nothing.
Wrong   leax  64,x
        jmp   Shifted
