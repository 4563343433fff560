; Where things are on the screen, and in an enemy's record.

; X counts NTSC pixels, four to a byte. Y counts rows from 16 above the screen, so that a meteor
; can slide into view: until then it is drawn in the unused memory before FRAME_BUFFER.
SKY_WIDTH       equ   128
SKY_TOP         equ   16
ORIGIN          equ   FRAME_BUFFER-SKY_TOP*ROW_BYTES
BANNER_Y        equ   60
SHIP_Y          equ   160
CITY_Y          equ   172
GROUND_Y        equ   184
STATUS_Y        equ   189
MESSAGE_Y       equ   199

SHIP_WIDTH      equ   7
SHIP_HEIGHT     equ   10
BULLET_WIDTH    equ   1
BULLET_HEIGHT   equ   6
BLAST_WIDTH     equ   8
BLAST_HEIGHT    equ   14

BUILDINGS       equ   16
STARS           equ   32
STACK_TOP       equ   $2000

; A slot holds a meteor, then its explosion, and is then free.
MAX_ENEMIES     equ   10
ENEMY_ACTIVE    equ   0
ENEMY_BLAST     equ   1           ; fields of explosion left
ENEMY_X         equ   2           ; whole pixels, then 256ths
ENEMY_Y         equ   4
ENEMY_DRIFT     equ   6           ; added to X each field
ENEMY_FALL      equ   8           ; added to Y
ENEMY_WIDTH     equ   10
ENEMY_HEIGHT    equ   11
ENEMY_SPRITE    equ   12
ENEMY_POINTS    equ   14          ; in tens
ENEMY_SPLITS    equ   15          ; not 0 if it breaks in two when shot
ENEMY_BYTES     equ   16

; Values of Mode.
MODE_DEMO       equ   0
MODE_PLAYING    equ   1
MODE_OVER       equ   2

; Bits of StatusDue.
STATUS_LIVES    equ   $01
STATUS_SCORE    equ   $02
STATUS_WAVE     equ   $04
STATUS_HIGH     equ   $08
