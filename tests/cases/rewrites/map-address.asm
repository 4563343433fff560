; Returns in X the address of row A, column B in a map of 40 columns.
Map     equ   $2010
        org   $4000
Task    pshs  b
        tfr   a,b
        clra
        aslb
        rola
        aslb
        rola
        aslb
        rola
        pshs  d
        aslb
        rola
        aslb
        rola
        addd  ,s++
        addb  ,s+
        adca  #0
        addd  #Map
        tfr   d,x
        rts

; ABX adds the column, which leaves B free for MUL.
Fast    ldx   #Map
        abx
        ldb   #40
        mul
        leax  d,x
        rts

; Wrong when adding the column carries out of the low byte, as at row 6, column 16.
Wrong   pshs  b
        ldb   #40
        mul
        addb  ,s+
        addd  #Map
        tfr   d,x
        rts
