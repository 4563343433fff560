; Sprites are ORed into the frame buffer, and erased by copying from the clean one.
;
; All are erased before any is drawn, or one would cut a hole in another, which a pixel check
; would take for a touch. Only one picture is shown, so this races the beam: the loops are
; unrolled, and the pickups, which are mostly still there, come last.

TO_CLEAN        equ   CLEAN_BUFFER-FRAME_BUFFER
MIDDLE          equ   4*ROW_BYTES ; from here, eight rows are within one-byte offsets

; In these, \1 is a row. X -> the frame buffer, plus MIDDLE.
; U -> the same place in the clean buffer to erase, or the picture to draw.
EraseRow macro
        ldd   \1*ROW_BYTES-MIDDLE,u
        std   \1*ROW_BYTES-MIDDLE,x
        lda   \1*ROW_BYTES-MIDDLE+2,u
        sta   \1*ROW_BYTES-MIDDLE+2,x
        endm

DrawRow macro
        ldd   \1*3,u
        ora   \1*ROW_BYTES-MIDDLE,x
        orb   \1*ROW_BYTES-MIDDLE+1,x
        std   \1*ROW_BYTES-MIDDLE,x
        lda   \1*3+2,u
        ora   \1*ROW_BYTES-MIDDLE+2,x
        sta   \1*ROW_BYTES-MIDDLE+2,x
        endm

EraseDropRow macro
        lda   \1*ROW_BYTES-MIDDLE,u
        sta   \1*ROW_BYTES-MIDDLE,x
        endm

DrawDropRow macro
        lda   DropPicture+\1
        ora   \1*ROW_BYTES-MIDDLE,x
        sta   \1*ROW_BYTES-MIDDLE,x
        endm

DrawPickupRow macro
        pulu  d
        ora   \1*ROW_BYTES-MIDDLE,x
        orb   \1*ROW_BYTES-MIDDLE+1,x
        std   \1*ROW_BYTES-MIDDLE,x
        endm

EraseObjects
        ldx   <PlayerAddress
        beq   taken@
        bsr   EraseTall
taken@  ldx   <Taken
        beq   ball@
        bsr   EraseTall
        clr   <Taken
        clr   <Taken+1
ball@   ldx   Ball+OBJECT_DRAWN
        beq   bird@
        bsr   EraseSprite
bird@   ldx   Bird+OBJECT_DRAWN
        lbeq  EraseDrops
        bsr   EraseSprite
        lbra  EraseDrops

; EraseTall: EraseSprite, for sixteen rows.
EraseTall
        bsr   EraseSprite
        leax  8*ROW_BYTES-MIDDLE,x

; EraseSprite: restores three bytes by eight rows at X.
EraseSprite
        leax  MIDDLE,x
        leau  TO_CLEAN,x
        EraseRow 0
        EraseRow 1
        EraseRow 2
        EraseRow 3
        EraseRow 4
        EraseRow 5
        EraseRow 6
        EraseRow 7
        rts

EraseDrops
        ldb   <DropCount
        beq   done@
        ldy   #Drops
drop@   ldx   OBJECT_DRAWN,y
        beq   next@
        leax  MIDDLE,x
        leau  TO_CLEAN,x
        EraseDropRow 0
        EraseDropRow 1
        EraseDropRow 2
        EraseDropRow 3
        EraseDropRow 4
        EraseDropRow 5
next@   leay  OBJECT_BYTES,y
        decb
        bne   drop@
done@   rts

DrawObjects
        jsr   DrawDrops           ; they hang from the roof, where the beam comes first
        ldy   #Bird
        bsr   DrawPatrol
        bsr   DrawPlayer
        ldy   #Ball
        bsr   DrawPatrol
        jmp   DrawPickups

; FindCopy: returns in D the copy of pose B that is shifted for an x of A.
FindCopy
        addb  #Sprites/256
        exg   a,b
        rorb                      ; x's low two bits become the top two
        rorb
        rorb
        andb  #3*COPY_BYTES
        rts

; FindAddress: returns in X the frame buffer's byte for an x of A and a y of B.
FindAddress
        lsra
        lsra
        ldx   #FRAME_BUFFER
        leax  a,x
        lda   #ROW_BYTES
        mul
        leax  d,x
        rts

; DrawPatrol: Y -> the ball or the bird.
DrawPatrol
        lda   OBJECT_KIND,y
        beq   done@
        ldd   OBJECT_X,y
        bsr   FindAddress
        stx   OBJECT_DRAWN,y
        ldu   OBJECT_PICTURE,y
        bra   DrawSprite
done@   rts

; DrawPlayer: also leaves PlayerAddress, PlayerSprite and PlayerMask for the pixel checks.
DrawPlayer
        lda   <PlayerX
        ldb   <Pose
        bsr   FindCopy
        std   <PlayerSprite
        tfr   d,u
        addb  #MASK_OFFSET
        std   <PlayerMask
        ldd   <PlayerX
        bsr   FindAddress
        stx   <PlayerAddress
        bsr   DrawSprite
        leax  8*ROW_BYTES-MIDDLE,x
        leau  8*3,u

; DrawSprite: ORs three bytes by eight rows from U into the frame buffer at X.
DrawSprite
        leax  MIDDLE,x
        DrawRow 0
        DrawRow 1
        DrawRow 2
        DrawRow 3
        DrawRow 4
        DrawRow 5
        DrawRow 6
        DrawRow 7
        rts

DrawDrops
        lda   <DropCount
        beq   done@
        sta   <Count
        ldu   #Drops
drop@   ldx   #0
        stx   OBJECT_DRAWN,u
        lda   OBJECT_KIND,u
        beq   next@
        ldd   OBJECT_X,u
        jsr   FindAddress
        stx   OBJECT_DRAWN,u
        leax  MIDDLE,x
        DrawDropRow 0
        DrawDropRow 1
        DrawDropRow 2
        DrawDropRow 3
        DrawDropRow 4
        DrawDropRow 5
next@   leau  OBJECT_BYTES,u
        dec   <Count
        bne   drop@
done@   rts

; DrawPickups: they never move, but erasing another sprite may have cut into one.
DrawPickups
        lda   <PickupCount
        beq   done@
        sta   <Count
        ldy   #Pickups
pickup@ lda   OBJECT_KIND,y
        beq   next@
        bsr   DrawPickup
next@   leay  OBJECT_BYTES,y
        dec   <Count
        bne   pickup@
done@   rts

; DrawPickup: Y -> the pickup, A = its kind.
DrawPickup
        ldb   #PICKUP_BYTES
        mul
        addd  #KeyPicture-KIND_KEY*PICKUP_BYTES
        tfr   d,u
        ldd   OBJECT_X,y
        jsr   FindAddress
        stx   OBJECT_DRAWN,y
        leax  MIDDLE,x
        DrawPickupRow 0
        DrawPickupRow 1
        DrawPickupRow 2
        DrawPickupRow 3
        DrawPickupRow 4
        DrawPickupRow 5
        DrawPickupRow 6
        DrawPickupRow 7
        DrawPickupRow 8
        DrawPickupRow 9
        rts
