; What a pickup is worth. It needs Random, from common/machine.asm.

; CollectPickup: takes a pickup out of the room. A key scores 200 and opens its door, a money
; bag scores 300 and a diamond 400, each plus a random 0 to 127.
; In:       U -> the pickup
; Out:      D = the points, which are added to Score; it stops at 65535
; Clobbers: RandomSeed, flags
; Cycles:   116, or 129 for a key (with RTS, without the call)
CollectPickup
        jsr   Random
        andb  #127
        clra
        pshs  d
        lda   OBJECT_KIND,u
        clr   OBJECT_KIND,u
        cmpa  #KIND_KEY
        bne   score@
        ldb   OBJECT_OPENS,u
        orb   <OpenDoors
        stb   <OpenDoors
score@  ldb   #100
        mul
        addd  ,s
        std   ,s
        addd  <Score
        bcc   done@
        ldd   #$FFFF
done@   std   <Score
        puls  d,pc
