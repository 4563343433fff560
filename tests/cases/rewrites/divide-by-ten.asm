; Divides A by ten. Returns the quotient in B and the remainder in A.
        org   $4000
Task    ldb   #-1
Loop    incb
        suba  #10
        bcc   Loop
        adda  #10
        rts

; With the quotient in A and the dividend pushed, works out the remainder and returns.
Finish  macro
        pshs  a
        ldb   #-10
        mul
        addb  1,s
        tfr   b,a
        ldb   ,s++
        rts
        endm

; 205/2048 is near enough to a tenth for every byte.
Fast    pshs  a
        ldb   #205
        mul
        lsra
        lsra
        lsra
        Finish

; Wrong first at 69, and more often after: 26/256 is not near enough.
Wrong   pshs  a
        ldb   #26
        mul
        Finish
