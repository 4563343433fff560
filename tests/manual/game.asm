; The reader's own program, as the manual imagines it: a cartridge with the labels that it names.

Lives   equ   $20

        org   $C000
Start   lds   #$0400
        lda   #3
        sta   <Lives
        lda   #$35                ; the field's interrupt is masked, so it only ends SYNC
        sta   $FF03
Main    lda   $FF02
        sync
        bsr   Draw
        bne   Main
        bsr   Die
        bra   Main

Draw    inc   $0400
        rts

Die     dec   <Lives
        rts
