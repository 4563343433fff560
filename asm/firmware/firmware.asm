; The firmware: what machine-code programs expect of the BASIC ROM, without BASIC.
; It fills $8000-$BFFF. -D DRAGON=1 builds it for the Dragon.
;
; Programs come in at the addresses in entries.asm. Most hold only a JMP to the code at CODE.
; Unless a contract says otherwise, a routine works with any DP, leaves the flags undefined and
; preserves every other register.

        ifndef DRAGON
DRAGON          equ   0
        endc

        include "../common/hardware.asm"
        include "variables.asm"
        include "entries.asm"

HALT            equ   $14         ; fills the gaps, so that a stray jump stops there
CODE            equ   $9800       ; neither family has an entry point from here to POINTERS
POINTERS        equ   $A000

        org   $8000
        ifne  DRAGON
        include "dragon_low.asm"
        endc

        fill  HALT,CODE-*
        include "start.asm"
        include "interrupts.asm"
        include "keyboard.asm"
        include "screen.asm"
        include "print.asm"
        include "sound.asm"
        include "joysticks.asm"
        ifne  DRAGON
        include "random.asm"
        endc

; For JSR [$A000] and the like. Each of the cassette's pointers leads to itself, which is no entry
; point, so a call through it stops with the address that the program named.
        fill  HALT,POINTERS-*
        fdb   PollKey,PrintCharacter
        fdb   POINTERS+4,POINTERS+6,POINTERS+8
        fdb   ReadJoysticks
        fdb   POINTERS+12

        ifne  DRAGON
        include "dragon_high.asm"
        else
        include "coco.asm"
        endc

        fill  HALT,$BFF0-*
        fdb   0,SWI3_SLOT,SWI2_SLOT,FIRQ_SLOT,IRQ_SLOT,SWI_SLOT,NMI_SLOT,Reset
