; Takes the node at X out of a doubly linked ring, and clears its links. Nodes lie at multiples of
; 8.
NEXT    equ   0
PREVIOUS equ   2
        org   $4000
Task    ldu   PREVIOUS,x
        ldd   NEXT,x
        std   NEXT,u
        ldu   NEXT,x
        ldd   PREVIOUS,x
        std   PREVIOUS,u
        clr   NEXT,x
        clr   NEXT+1,x
        clr   PREVIOUS,x
        clr   PREVIOUS+1,x
        rts

; Reads each link once, and clears words.
Fast    ldu   NEXT,x
        ldd   PREVIOUS,x
        stu   [PREVIOUS,x]
        std   PREVIOUS,u
        ldd   #0
        std   NEXT,x
        std   PREVIOUS,x
        rts

; Wrong only when the node is its own neighbour: it clears the links first, and then sets them.
Wrong   ldu   NEXT,x
        ldy   PREVIOUS,x
        ldd   #0
        std   NEXT,x
        std   PREVIOUS,x
        stu   NEXT,y
        sty   PREVIOUS,u
        rts
