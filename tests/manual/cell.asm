; The routine that the README optimizes.

MAP     equ   $2000

        org   $3000
Cell    tfr   a,b                 ; A = the row
        clra
        aslb
        rola
        aslb
        rola
        aslb
        rola
        aslb
        rola
        aslb
        rola
        addd  #MAP
        tfr   d,x                 ; X -> its first cell
        rts
