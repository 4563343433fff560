; Doors.

; DoorCheck: is the player at an open door? There is no box: X and Y must both be the door's.
; In:       PlayerX, PlayerY, Doors, DoorCount, OpenDoors
; Out:      C set if so, with U -> the door
; Clobbers: A, B, X, U, flags N Z V
; Cycles:   25, and 19 for each door that is elsewhere (with RTS, without the call)
DoorCheck
        ldu   <Doors
        ldx   <PlayerX            ; and PlayerY
        ldb   <DoorCount
        beq   none@
door@   cmpx  DOOR_X,u
        bne   next@
        lda   <OpenDoors
        coma                      ; sets C too
        anda  DOOR_NEEDS,u
        beq   done@
next@   leau  DOOR_BYTES,u
        decb
        bne   door@
none@   andcc #~CARRY
done@   rts

; DoorColumn: a door is drawn away from where it is, so that the player seems to step into it:
; 8 screen pixels to the left on the left wall, and 14 to the right on the right wall.
; In:       U -> the door
; Out:      B = its left edge, in screen pixels
DoorColumn
        ldb   DOOR_X,u
        aslb
        bmi   right@
        subb  #8
        rts
right@  addb  #14
        rts

; For the window's collision view.
;! check DoorCheck hit CC.C
