; Low RAM, where BASIC keeps it and so where programs look for it.

DEVICE          equ   $6F         ; where text goes: 0 screen, $FF tape, $FE printer
WARM_FLAG       equ   $71         ; WARM if reset should jump through WARM_VECTOR
WARM_VECTOR     equ   $72
CURSOR          equ   $88
SWI3_SLOT       equ   $0100       ; each slot has room for a JMP
SWI2_SLOT       equ   $0103
SWI_SLOT        equ   $0106
NMI_SLOT        equ   $0109
IRQ_SLOT        equ   $010C
FIRQ_SLOT       equ   $010F
TIMER           equ   $0112       ; counts fields
SEED            equ   $0115       ; five bytes
        ifne  DRAGON
CASE_LOCK       equ   $0149       ; $FF for capitals
        else
CASE_LOCK       equ   $011A
        endc
ROLLOVER        equ   $0152       ; a byte a column, with a 0 for each key that is held
ALL_COLUMNS     equ   $0151       ; Dragon only: the same for the whole keyboard
JOYSTICKS       equ   $015A       ; right X, right Y, left X, left Y
HOOKS           equ   $015E
HOOKS_END       equ   $01A9
SCREEN          equ   $0400
SCREEN_END      equ   $0600
LINE_LENGTH     equ   32

WARM            equ   $55
BLANK           equ   $60         ; a space, as the VDG wants it
OPCODE_NOP      equ   $12
OPCODE_RTS      equ   $39
OPCODE_JMP      equ   $7E
