; Sprites, which the assembler turns into code.
;
; A sprite is flipped onto the screen with EOR, so flipping it again erases it and brings back
; whatever it covered. It is a table of four routines, one for each pixel of a byte.

; FlipSprite: X -> a sprite, A = x, B = y.
; Clobbers: A, B, X
FlipSprite
        pshs  a,x
        anda  #3
        asla
        ldx   a,x
        stx   1,s                 ; the RTS goes there
        lda   #ROW_BYTES
        mul
        adda  #ORIGIN/256
        tfr   d,x
        puls  b
        lsrb
        lsrb
        abx
        rts

; The colours in a row of art: none, blue, orange and white.
_       equ   0
B       equ   1
O       equ   2
W       equ   3

; sprite ART: a sprite from the macro ART, which is a list of `row` lines.
sprite  macro
        fdb   at0@,at1@,at2@,at3@
at0@    shifted \1,256
at1@    shifted \1,64
at2@    shifted \1,16
at3@    shifted \1,4
        endm

; aligned ART: a sprite whose x is always a multiple of four.
aligned macro
        fdb   at0@
at0@    shifted \1,256
        endm

; shifted ART,SCALE: code that flips the art at X. SCALE places a row within three bytes.
shifted macro
SCALE   set   \2
OFFSET  set   0
        \1
        rts
        endm

; row PIXEL,...: code that flips eight pixels, and touches only the bytes that hold them.
row     macro
BITS    set   ((((((\1*4+\2)*4+\3)*4+\4)*4+\5)*4+\6)*4+\7)*4+\8
BITS    set   BITS*SCALE
        ifeq  OFFSET-128          ; keep the offsets within eight bits
        leax  256,x
OFFSET  set   -128
        endc
        ifne  BITS/65536
        flip2 OFFSET,BITS/256
        flip1 OFFSET+2,BITS&255
        else
        flip2 OFFSET+1,BITS
        endc
OFFSET  set   OFFSET+ROW_BYTES
        endm

; flip2 OFFSET,WORD and flip1 OFFSET,BYTE: the shortest code that flips those bits.
flip2   macro
        ifne  ((\2)/256)*((\2)&255)
        ldd   \1,x
        eora  #(\2)/256
        eorb  #(\2)&255
        std   \1,x
        else
        flip1 \1,(\2)/256
        flip1 \1+1,(\2)&255
        endc
        endm

flip1   macro
        ifne  \2
        lda   \1,x
        eora  #\2
        sta   \1,x
        endc
        endm

; pixels PIXEL,...: eight pixels as two bytes of data.
pixels  macro
        fdb   ((((((\1*4+\2)*4+\3)*4+\4)*4+\5)*4+\6)*4+\7)*4+\8
        endm
