; Sound, made in the time that a game has left over in each field.
;
; A tune is a byte for each field, and ends with 0. A byte is half a wave, in units of
; 13 cycles: 20 is high and 120 is low. With NOISE added, each half wave has a random length.

SOUND_BIT       equ   $02
NOISE           equ   $80

; PlayTune: X -> a tune, which replaces any that is playing.
PlayTune
        stx   <Tune
        rts

; WaitForField: returns as the picture ends, and plays one note meanwhile. If the picture has
; already ended it returns at once, so a late field is made up by the next.
; Clobbers: A, B, X
WaitForField
        ldx   <Tune
        beq   silent@
        ldb   ,x+
        bne   note@
        ldx   #0
        stx   <Tune
silent@ sync
        lda   KEY_COLUMNS
        rts
note@   stx   <Tune
wave@   lda   VDG_MODE
        eora  #SOUND_BIT
        sta   VDG_MODE
        ldb   -1,x
        bpl   half@
        lda   <Noise              ; not Random, or sound would change the game
        ldb   #109
        mul
        incb
        stb   <Noise
        lsrb
        andb  -1,x
        andb  #$7F
        incb
half@   lda   FIELD_CONTROL
        bmi   silent@
        decb
        bne   half@
        bra   wave@
