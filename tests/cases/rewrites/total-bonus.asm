; Adds twenty bytes into a 16-bit total, with the total and the loop count in memory.
Bonus   equ   $3000
        org   $4000
Total   rmb   2
Count   rmb   1
Task    ldd   #0
        std   Total
        ldx   #Bonus
        lda   #20
        sta   Count
Loop    ldb   ,x+
        clra
        addd  Total
        std   Total
        dec   Count
        bne   Loop
        rts

AddByte macro
        addb  ,x+
        adca  #0
        endm

; The total stays in D, and the pointer counts the passes.
Fast    clra
        clrb
        sta   Count             ; Task leaves it at 0
        ldx   #Bonus
four@   AddByte
        AddByte
        AddByte
        AddByte
        cmpx  #Bonus+20
        bne   four@
        std   Total
        rts

; Wrong when a bonus of 0 is added to a total whose low byte is 0: BHI takes that for a carry.
Wrong   clra
        clrb
        sta   Count
        ldx   #Bonus
byte@   addb  ,x+
        bhi   next@
        inca
next@   cmpx  #Bonus+20
        bne   byte@
        std   Total
        rts
