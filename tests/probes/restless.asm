; Keeps every kind of state changing: both interrupts, waits, clock rates, video modes and input.
        org   $3000
Start   orcc  #$50
        lds   #$2F00
        lda   #$7E
        sta   $010C
        ldx   #Handler
        stx   $010D
        clr   $FF02               ; any key now shows at $FF00
        lda   #$35
        sta   $FF03               ; an interrupt for each field
        andcc #$EF
Loop    bsr   Stir
        bita  #$3E
        bne   Loop
        cwai  #$EF
        bsr   Stir
        anda  #1
        ldx   #$FFD6
        sta   a,x                 ; slow, or fast in ROM
        lda   Seed
        anda  #$F8
        sta   $FF22
        lda   Seed+1
        anda  #1
        ora   #$34
        sta   $FF01               ; and now and then one for each line
        sync
        bra   Loop

; Stir: mixes the keys into a random number, and leaves its mark on the screen.
Stir    ldd   Seed
        bsr   Shift
        addb  $FF00
        std   Seed
        anda  #1
        tfr   d,x
        inc   $0400,x
        lda   Seed+1
        rts

Shift   aslb
        rola
        bcc   done@
        eorb  #$2D
done@   rts

Handler lda   $FF02
        lda   $FF00
        inc   Count
        rti

Seed    fdb   1
Count   fcb   0
        end   Start
