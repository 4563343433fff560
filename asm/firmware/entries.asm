; The addresses that programs call. Both builds know both lists: cyclescope reads the names that
; start with COCO_ and DRAGON_ to tell a service from a stray call, or from the other family's.

COCO_RESET                  equ   $A027
COCO_POLL_KEY               equ   $A1C1
COCO_POLL_KEY_A1CB          equ   $A1CB
COCO_PRINT_CHARACTER        equ   $A282
COCO_PRINT_TO_SCREEN        equ   $A30A
COCO_CLEAR_SCREEN           equ   $A928
COCO_FILL_SCREEN            equ   $A92A
COCO_SOUND_OFF              equ   $A974
COCO_SOUND_ON               equ   $A976
COCO_SELECT_SOUND           equ   $A9A2
COCO_READ_JOYSTICKS         equ   $A9DE
COCO_WAIT_KEY               equ   $ADFB
COCO_PRINT_STRING           equ   $B99C
COCO_PRINT_NUMBER           equ   $BDCC

DRAGON_POLL_KEY_8006        equ   $8006
DRAGON_PRINT_TO_SCREEN_800C equ   $800C
DRAGON_READ_JOYSTICKS_8012  equ   $8012
DRAGON_WAIT_KEY             equ   $852B
DRAGON_PRINT_STRING         equ   $90E5
DRAGON_PRINT_NUMBER         equ   $957A
DRAGON_RANDOM               equ   $978E
DRAGON_RESET                equ   $B3B4
DRAGON_PRINT_CHARACTER      equ   $B54A
DRAGON_CLEAR_SCREEN         equ   $BA77
DRAGON_FILL_SCREEN          equ   $BA79
DRAGON_SOUND_OFF            equ   $BAC3
DRAGON_SOUND_ON             equ   $BAC5
DRAGON_POLL_KEY             equ   $BBE5
DRAGON_PRINT_TO_SCREEN      equ   $BCAB
DRAGON_SELECT_SOUND         equ   $BD41
DRAGON_READ_JOYSTICKS       equ   $BD52
