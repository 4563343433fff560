; The box test, as published.

; BoxesOverlap: do two upright rectangles overlap? Edges that touch are a hit.
; Four tests each look for a gap, and the first to find one returns.
; In:       Boxes = x, y, width, height of the first, then of the second
;           x+width and y+height below 256, since the sums have eight bits
; Out:      C set for a hit
; Clobbers: A, flags H N Z V
; Cycles:   23, 38, 53 or 68 for a miss at each test, 68 for a hit (with RTS, without the call)
BoxesOverlap
        lda   <FirstX             ; 4
        adda  <FirstWidth         ; 4
        cmpa  <SecondX            ; 4
        blo   apart@              ; 3  the first ends left of the second
        lda   <SecondX            ; 4
        adda  <SecondWidth        ; 4
        cmpa  <FirstX             ; 4
        blo   apart@              ; 3  the second ends left of the first
        lda   <FirstY             ; 4
        adda  <FirstHeight        ; 4
        cmpa  <SecondY            ; 4
        blo   apart@              ; 3  the first ends above the second
        lda   <SecondY            ; 4
        adda  <SecondHeight       ; 4
        cmpa  <FirstY             ; 4
        blo   apart@              ; 3  the second ends above the first
        orcc  #CARRY              ; 3
        rts                       ; 5
apart@  andcc #~CARRY             ; 3
        rts                       ; 5

; For the window's collision view.
;! check BoxesOverlap hit CC.C
;!   pair [FirstX], [FirstY], [FirstWidth], [FirstHeight] and [SecondX], [SecondY], [SecondWidth], [SecondHeight]
