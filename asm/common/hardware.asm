; The registers of the Color Computer and the Dragon.

; PIA0: keyboard, joystick buttons and the two sync interrupts, on IRQ.
KEY_ROWS        equ   $FF00       ; low for a pressed key; bit 7 is the joystick comparator
LINE_CONTROL    equ   $FF01       ; bit 7: a line has ended
KEY_COLUMNS     equ   $FF02       ; reading it clears the field flag
FIELD_CONTROL   equ   $FF03       ; bit 7: the picture has ended

; PIA1: sound, the video mode and the cartridge interrupt, on FIRQ.
DAC             equ   $FF20       ; bits 7-2
DAC_CONTROL     equ   $FF21
VDG_MODE        equ   $FF22       ; bits 7-3; bit 2 senses the RAM chips
SOUND_CONTROL   equ   $FF23       ; bit 7: a cartridge wants to start

; Values for a control register.
PIA_DATA        equ   $34         ; data register selected, C2 an output and low
PIA_INTERRUPT   equ   $01
PIA_RISING      equ   $02         ; the flag is set by a rising edge
PIA_C2          equ   $08         ; a multiplexer select line, or sound enable

; The SAM. Writing an even address clears a bit, and the next address sets it.
SAM_V0          equ   $FFC0       ; V2-V0: how the video address counts
SAM_V1          equ   $FFC2
SAM_V2          equ   $FFC4
SAM_F0          equ   $FFC6       ; F6-F0: the screen's address, in units of 512
SAM_M0          equ   $FFDA       ; M1-M0: 16K chips, 64K chips
SAM_M1          equ   $FFDC

; Bits of CC.
CARRY           equ   $01
IRQ_MASK        equ   $10
FIRQ_MASK       equ   $40

; The games' screen: 256x192, where a pair of bits is one NTSC pixel.
ROW_BYTES       equ   32
SCREEN_BYTES    equ   192*ROW_BYTES
FRAME_BUFFER    equ   $0400
PAINT_BLUE      equ   $55
PAINT_ORANGE    equ   $AA
PAINT_WHITE     equ   $FF
