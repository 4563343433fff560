; The pixel check on strips, tuned.

; StripCheckFast: StripCheck's answer, in one pass with no buffer and no loop.
; Four pointers are needed and there are three, so X reaches both pictures.
; In:       as for StripCheck
; Out:      C set if ((clean | sprite) ^ frame) & mask is anywhere not zero
; Clobbers: A, B, X, Y, U, flags N Z V
; Cycles:   404 with no hit, and no more with one (with RTS, without the call)

; \1 is the strip's number, and X -> its row of the frame buffer.
TestStrip macro
        ldd   CLEAN_BUFFER-FRAME_BUFFER,x
        ora   9*(\1-2),u
        orb   9*(\1-2)+1,u
        eora  ,x
        eorb  1,x
        anda  3*\1,y
        bne   StripHit
        andb  3*\1+1,y
        bne   StripHit
        lda   CLEAN_BUFFER-FRAME_BUFFER+2,x
        ora   9*(\1-2)+2,u
        eora  2,x
        anda  3*\1+2,y
        bne   StripHit
        endm

StripCheckFast
        ldx   <PlayerAddress
        ldu   <PlayerSprite
        ldy   <PlayerMask
        leau  3+2*9,u             ; the middle strip, to keep the offsets short
        leax  ROW_BYTES,x
        TestStrip 0
        leax  3*ROW_BYTES,x
        TestStrip 1
        bra   StripsGoOn
StripHit                          ; in the middle, so that short branches reach it
        coma                      ; sets C
        rts
StripsGoOn
        leax  3*ROW_BYTES,x
        TestStrip 2
        leax  3*ROW_BYTES,x
        TestStrip 3
        leax  3*ROW_BYTES,x
        TestStrip 4
        clra                      ; clears C
        rts

; For the window's collision view.
;! check StripCheckFast hit CC.C
;!   pixels [PlayerAddress]:2 size 3, PLAYER_HEIGHT clean CLEAN_BUFFER-FRAME_BUFFER
;!   sprite [PlayerSprite]:2
;!   strips 1 step 3 mask [PlayerMask]:2
