; The scan that follows a pixel hit. It needs boxes_overlap.asm.

; BoxScan: what is the player touching? It looks at pickups, drops, the ball and the bird, and
; the first hit ends the scan. So touching a pickup and an enemy at once does not kill.
; The boxes are generous, since it normally runs only once a pixel check has found a touch.
; In:       PlayerX, PlayerY, the object lists and their counts
; Out:      C set for a hit, with U -> the object and A = its kind
; Clobbers: A, B, X, U, Boxes, flags H N Z V
; Cycles:   195 in an empty room. A pickup or drop that is missed adds 62 to 107, by
;           BoxesOverlap's exit (with RTS, without the call)
BoxScan ldd   <PlayerX
        std   <FirstX
        ldd   #PLAYER_WIDTH*256+PLAYER_HEIGHT
        std   <FirstWidth
        ldu   #Pickups
        ldb   <PickupCount
        ldx   #8*256+10           ; width and height
        bsr   ScanList
        bcs   done@
        ldu   #Drops
        ldb   <DropCount
        ldx   #4*256+6
        bsr   ScanList
        bcs   done@
        ldu   #Ball
        ldb   #1
        ldx   #8*256+8
        bsr   ScanList
        bcs   done@
        ldu   #Bird
        ldb   #1
        ldx   #8*256+6
        bra   ScanList
done@   rts

; ScanList: BoxScan, for the B objects at U whose size is in X.
ScanList
        stx   <SecondWidth
        tstb
        beq   none@
object@ lda   OBJECT_KIND,u
        beq   next@
        ldx   OBJECT_X,u
        stx   <SecondX
        jsr   BoxesOverlap
        bcs   hit@
next@   leau  OBJECT_BYTES,u
        decb
        bne   object@
none@   andcc #~CARRY
        rts
hit@    lda   OBJECT_KIND,u       ; LDA keeps C
        rts

; For the window's collision view.
;! check BoxScan hit CC.C
