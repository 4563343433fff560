; The firmware: what machine-code programs expect of the BASIC ROM, without BASIC.
; It fills $8000-$BFFF. -D DRAGON=1 builds it for the Dragon.

        ifndef DRAGON
DRAGON          equ   0
        endc

        include "../common/hardware.asm"
        include "variables.asm"

HALT            equ   $14         ; fills the gaps, so that a stray jump stops there

        org   $8000
        fill  HALT,$B000-*
        include "start.asm"
        include "interrupts.asm"

        fill  HALT,$BFF0-*
        fdb   0,SWI3_SLOT,SWI2_SLOT,FIRQ_SLOT,IRQ_SLOT,SWI_SLOT,NMI_SLOT,Reset
