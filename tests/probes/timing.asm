; Cartridge. Measures video and SAM timing from the inside and leaves one word per
; measurement at $0200. tests/cli/probes.rs lists the right values.

results equ     $0200
scratch equ     $0300
ramloop equ     $0310
irqs    equ     $0302

        org     $C000
start   orcc    #$50
        lds     #$3F00
        ldu     #results
        lda     #$34            ; both sync flags on the falling edge, interrupts off
        sta     $FF01
        sta     $FF03

        ldx     #spin           ; a copy of the counting loop that runs from RAM
        ldy     #ramloop
copy    lda     ,x+
        sta     ,y+
        cmpx    #spinend
        bne     copy

        lbsr    spin            ; 0: slow rate
        stx     ,u++
        sta     $FFD7
        lbsr    spin            ; 1: address-dependent rate, code in ROM
        stx     ,u++
        jsr     ramloop         ; 2: address-dependent rate, code in RAM
        stx     ,u++
        sta     $FFD6
        sta     $FFD9
        lbsr    spin            ; 3: fast rate
        stx     ,u++
        sta     $FFD8

        bsr     field           ; 4: line pulses in one field
        bsr     lines
        stx     ,u++

        bsr     field           ; 5: line pulses from field sync falling to rising
        lda     #$36
        sta     $FF03
        bsr     lines
        stx     ,u++
        lda     #$34
        sta     $FF03

        lda     #$7E            ; 6: loop passes left over while 8 field interrupts are served
        sta     $010C
        ldx     #handler
        stx     $010D
        lda     #8
        sta     irqs
        bsr     field
        lda     #$35
        sta     $FF03
        ldx     #0
        andcc   #$EF
busy    leax    1,x
        lda     irqs
        bne     busy
        orcc    #$50
        stx     ,u++
done    bra     done

handler lda     $FF02
        dec     irqs
        rti

; Returns just after field sync falls, with its flag cleared.
field   lda     $FF02
fwait   lda     $FF03
        bpl     fwait
        lda     $FF02
        rts

; X = line pulses until the field flag is next set.
lines   ldx     #0
        lda     $FF00
lpoll   lda     $FF03
        bmi     ldone
        lda     $FF01
        bpl     lpoll
        lda     $FF00
        leax    1,x
        bra     lpoll
ldone   rts

; X = passes of a read-modify-write loop in 8 fields. Position independent.
spin    lda     $FF02
swait   lda     $FF03
        bpl     swait
        lda     $FF02
        ldx     #0
        ldb     #8
spass   leax    1,x
        inc     scratch
        lda     $FF03
        bpl     spass
        lda     $FF02
        decb
        bne     spass
        rts
spinend
