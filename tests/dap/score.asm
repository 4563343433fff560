        org   $3F00       ; address, cycles
Start   orcc  #$50        ; 3F00 3
        ldb   #3          ; 3F02 2
Loop    jsr   >Bump       ; 3F04 8
        decb              ; 3F07 2
        bne   Loop        ; 3F08 3
Done    bra   Done        ; 3F0A 3

Bump    ldx   >Score      ; 3F0C 6
        leax  10,x        ; 3F0F 5
        stx   >Score      ; 3F11 6
        rts               ; 3F14 5

Score   fdb   0           ; 3F15
        end   Start
