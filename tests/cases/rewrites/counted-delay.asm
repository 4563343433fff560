; Counts X down to 0, from any of its 65,536 values.
        org   $4000
Task    leax  -1,x
        bne   Task
        rts

; Equal but for time, which a real delay would have to keep.
Fast    ldx   #0
        rts

; Wrong only for X = 0, which Task takes for 65,536. This returns at once, with X = 1.
Wrong   leax  ,x
        bne   Fast
        leax  1,x
        rts
