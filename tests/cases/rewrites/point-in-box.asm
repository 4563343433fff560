; Sets the carry if the point (A,B) lies in a fixed rectangle, and clears it if not.
LEFT    equ   40
RIGHT   equ   199
TOP     equ   24
BOTTOM  equ   163
        org   $4000
Task    cmpa  #LEFT
        blo   Outside
        cmpa  #RIGHT
        bhi   Outside
        cmpb  #TOP
        blo   Outside
        cmpb  #BOTTOM
        bhi   Outside
        orcc  #1
        rts
Outside andcc #$FE
        rts

; A point before the box wraps to a high number, so one unsigned compare tests both edges.
Fast    suba  #LEFT
        cmpa  #RIGHT-LEFT+1
        bhs   done@
        subb  #TOP
        cmpb  #BOTTOM-TOP+1     ; the borrow is the answer
done@   rts

; Wrong only on the bottom edge, which is inside the box.
Wrong   suba  #LEFT
        cmpa  #RIGHT-LEFT+1
        bhs   done@
        subb  #TOP
        cmpb  #BOTTOM-TOP
done@   rts
