; Setting the machine up for a game, and a source of chance.

; SetUpMachine: shows FRAME_BUFFER in 256x192, and readies the other routines in this folder.
; Interrupts must be masked, and stay so: the field's end only wakes SYNC.
; Clobbers: A, B
SetUpMachine
        lda   #PIA_DATA-$04       ; the direction register, to make the sound bit an output
        sta   SOUND_CONTROL
        lda   #$F8+SOUND_BIT
        sta   VDG_MODE
        lda   #PIA_DATA
        sta   SOUND_CONTROL
        sta   LINE_CONTROL
        ora   #PIA_INTERRUPT
        sta   FIELD_CONTROL
        lda   #$F8                ; buff on black, which NTSC colours
        sta   VDG_MODE
        sta   SAM_V1+1
        sta   SAM_V2+1
        ldd   #$6809
        std   <RandomSeed
        ldd   #0
        std   <Tune
        coma
        sta   <TextPaint
        rts

; Random: a multiply-with-carry generator.
; Out:      B = the next byte
; Clobbers: A
Random  lda   <RandomSeed+1
        ldb   #249
        mul
        addb  <RandomSeed
        adca  #0
        std   <RandomSeed
        rts
