; Does action number A, from 0 to 5, to the object at X.
XPOS    equ   0
YPOS    equ   1
SHOTS   equ   2
        org   $4000
Task    cmpa  #0
        beq   Left
        cmpa  #1
        beq   Right
        cmpa  #2
        beq   Up
        cmpa  #3
        beq   Down
        cmpa  #4
        beq   Fire
        cmpa  #5
        beq   Reload
        rts
Left    dec   XPOS,x
        rts
Right   inc   XPOS,x
        rts
Up      dec   YPOS,x
        rts
Down    inc   YPOS,x
        rts
Fire    tst   SHOTS,x
        beq   Empty
        dec   SHOTS,x
Empty   rts
Reload  lda   #6
        sta   SHOTS,x
        rts

; Every action is reached in the same time.
Fast    ldu   #Actions
        asla
        jmp   [a,u]
Actions fdb   Left,Right,Up,Down,Fire,Reload

; Wrong only for firing with no shots left: its table leads past that test.
Wrong   ldu   #Slipped
        asla
        jmp   [a,u]
Slipped fdb   Left,Right,Up,Down,Fire+4,Reload
