; The box test, tuned.

; BoxesOverlapFast: BoxesOverlap's answer in about half its worst time.
; One subtraction tells which box starts first on an axis, and how far apart they start. Only
; that box's size then matters, so each axis needs one test and not two.
; In:       Boxes, as for BoxesOverlap. No sum can overflow, so any values will do.
; Out:      C set for a hit
; Clobbers: A, B, flags H N Z V
; Cycles:   24 for a miss across, otherwise 35 or 37 (with RTS, without the call)
BoxesOverlapFast
        ldd   <FirstX             ; 5  and FirstY
        suba  <SecondX            ; 4
        blo   left@               ; 3
        cmpa  <SecondWidth        ; 4
        bhi   done@               ; 3  higher leaves C clear
        subb  <SecondY            ; 4
        blo   above@              ; 3
        coma                      ; 2  the cheapest way to set C,
        sbcb  <SecondHeight       ; 4  so that an equal distance borrows too
done@   rts                       ; 5
left@   adda  <FirstWidth         ; 4  a negative distance carries if the size makes it up
        bcc   done@               ; 3
        subb  <SecondY            ; 4  the same lines again save a branch
        blo   above@              ; 3
        coma                      ; 2
        sbcb  <SecondHeight       ; 4
        rts                       ; 5
above@  addb  <FirstHeight        ; 4
        rts                       ; 5

; For the window's collision view.
;! check BoxesOverlapFast hit CC.C
;!   pair [FirstX], [FirstY], [FirstWidth], [FirstHeight] and [SecondX], [SecondY], [SecondWidth], [SecondHeight]
