; Boxes that bounce off the walls and off each other, and flash when they collide.
; The arrow keys steer the first one.
;
; It runs from RAM. -D CARTRIDGE=1 builds it as a cartridge.
;
; The screen is SG12: 64 blocks by 96 in eight colours, two blocks to a byte. Text can share
; it, since a character is just a byte that is repeated down the six rows of its cell.

        include "common/hardware.asm"

PAGE_SIZE       equ   96*ROW_BYTES
PAGE_A          equ   $0400       ; one page is drawn while the other is shown
PAGE_B          equ   PAGE_A+PAGE_SIZE
ARENA_WIDTH     equ   64
ARENA_HEIGHT    equ   88
ARENA_OFFSET    equ   8*ROW_BYTES ; below the title
HITS_COLUMN     equ   28

; A block's byte is a colour, plus the halves that are lit.
EMPTY           equ   $80
GREEN           equ   $80
YELLOW          equ   $90
BLUE            equ   $A0
RED             equ   $B0
WHITE           equ   $C0
CYAN            equ   $D0
MAGENTA         equ   $E0
ORANGE          equ   $F0
LEFT_HALF       equ   $0A
RIGHT_HALF      equ   $05
BOTH_HALVES     equ   $0F

FLASH_FIELDS    equ   6

; A box has the same three fields for each axis, so that one routine serves both.
POSITION        equ   0           ; blocks, then 256ths of a block
SPEED           equ   2           ; the same, each field
SIZE            equ   4           ; a height is a multiple of four
ACROSS          equ   0
DOWN            equ   5
COLOUR          equ   10
FLASH           equ   11          ; fields left to show white
DRAWN_BEFORE    equ   12          ; where it is on the shown page,
DRAWN_HERE      equ   14          ; and on the page that is being drawn
BOX_BYTES       equ   16
BOX_COUNT       equ   6

        org   $20
        include "collision/box_block.asm"
Page            rmb   2           ; the page that is being drawn
Hits            rmb   2           ; in decimal
Columns         rmb   1           ; how many are left to draw
BoxList         rmb   BOX_COUNT*BOX_BYTES
BoxListEnd

        ifdef CARTRIDGE
        org   $C000
        else
        org   $2000
        endc

Start   orcc  #IRQ_MASK|FIRQ_MASK
        lds   #PAGE_A
        lbsr  SetUp
MainLoop
        bsr   Steer
        lbsr  MoveBoxes
        lbsr  CollideBoxes
        lbsr  EraseBoxes
        lbsr  DrawBoxes
        lbsr  DrawHits
        bsr   ShowPage
        bra   MainLoop

; ShowPage: waits for the picture to end, shows the page just drawn, and turns to the other.
ShowPage
        lda   KEY_COLUMNS         ; forget a field that has already ended
        sync                      ; IRQ is masked, so it only ends the wait
        ldb   <Page
        lsrb                      ; F6-F0
        ldx   #SAM_F0
bit@    clra
        lsrb
        rola
        sta   a,x
        leax  2,x
        cmpx  #SAM_F0+14
        blo   bit@
        ldd   #PAGE_A+PAGE_B
        subd  <Page
        std   <Page
        rts

; Steer: an arrow key sets the first box's speed on its axis.
Steer   ldx   #Arrows
key@    lda   ,x
        sta   KEY_COLUMNS
        lda   KEY_ROWS
        coma
        bita  #$28                ; the arrows' row on a CoCo, and on a Dragon
        beq   next@
        ldb   1,x
        ldy   2,x
        ldu   #BoxList+SPEED
        sty   b,u
next@   leax  4,x
        cmpx  #Arrows+16
        blo   key@
        rts

Arrows  fcb   ~$08,DOWN           ; column and axis, then speed
        fdb   -200
        fcb   ~$10,DOWN
        fdb   200
        fcb   ~$20,ACROSS
        fdb   -100
        fcb   ~$40,ACROSS
        fdb   100

MoveBoxes
        ldu   #BoxList
box@    leax  ACROSS,u
        lda   #ARENA_WIDTH
        bsr   MoveAlongAxis
        leax  DOWN,u
        lda   #ARENA_HEIGHT
        bsr   MoveAlongAxis
        leau  BOX_BYTES,u
        cmpu  #BoxListEnd
        blo   box@
        rts

; MoveAlongAxis: X -> an axis, A = the arena's size on it. At a wall, turns round instead.
MoveAlongAxis
        suba  SIZE,x
        pshs  a
        ldd   POSITION,x
        addd  SPEED,x
        cmpa  ,s+                 ; below zero is a large number too
        bhi   wall@
        std   POSITION,x
        rts
wall@   ldd   #0
        subd  SPEED,x
        std   SPEED,x
        rts

; CollideBoxes: tests every pair once. The first of a pair is stored once for all its rivals.
CollideBoxes
        ldu   #BoxList
first@  lda   ACROSS+POSITION,u
        ldb   DOWN+POSITION,u
        std   <FirstX
        lda   ACROSS+SIZE,u
        ldb   DOWN+SIZE,u
        std   <FirstWidth
        leay  BOX_BYTES,u
second@ lda   ACROSS+POSITION,y
        ldb   DOWN+POSITION,y
        std   <SecondX
        lda   ACROSS+SIZE,y
        ldb   DOWN+SIZE,y
        std   <SecondWidth
        bsr   BoxesOverlap
        bcc   next@
        bsr   Bounce
next@   leay  BOX_BYTES,y
        cmpy  #BoxListEnd
        blo   second@
        leau  BOX_BYTES,u
        cmpu  #BoxListEnd-BOX_BYTES
        blo   first@
        rts

        include "collision/boxes_overlap.asm"
        include "collision/boxes_overlap_fast.asm"

; Bounce: the boxes at U and Y overlap. They met on the axis where the overlap is thinner. If
; they are still closing there, they trade speeds, as equal masses do.
Bounce  pshs  u,y
        leau  DOWN,u
        leay  DOWN,y
        bsr   Overlap
        pshs  a,u,y
        ldy   5,s
        ldu   7,s
        bsr   Overlap
        asla                      ; a block is twice as wide as it is high
        cmpa  ,s+
        blo   axis@
        ldy   ,s
        ldu   2,s
axis@   leas  4,s
        ldd   SPEED,u
        cmpd  SPEED,y
        ble   done@
        ldx   SPEED,y
        std   SPEED,y
        stx   SPEED,u
        lda   #FLASH_FIELDS
        ldx   ,s
        sta   FLASH,x
        ldx   2,s
        sta   FLASH,x
        lda   <Hits+1
        adda  #1
        daa
        sta   <Hits+1
        lda   <Hits
        adca  #0
        daa
        sta   <Hits
done@   puls  u,y,pc

; Overlap: U and Y -> the same axis of two boxes. Returns their overlap in A, and swaps them if
; need be, so that U's is the one to the left or above.
Overlap lda   POSITION,u
        adda  SIZE,u
        suba  POSITION,y
        ldb   POSITION,y
        addb  SIZE,y
        subb  POSITION,u
        pshs  b
        cmpa  ,s+
        bls   done@
        tfr   b,a
        exg   u,y
done@   rts

; EraseBoxes: blanks each box where it was drawn on this page, two fields ago.
EraseBoxes
        ldu   #BoxList
box@    ldy   DRAWN_HERE,u
        ldb   ACROSS+SIZE,u
        lsrb
        incb                      ; an odd position straddles one more byte
        stb   <Columns
        lda   #EMPTY
        bsr   FillColumns
        leau  BOX_BYTES,u
        cmpu  #BoxListEnd
        blo   box@
        rts

DrawBoxes
        ldu   #BoxList
box@    bsr   DrawBox
        leau  BOX_BYTES,u
        cmpu  #BoxListEnd
        blo   box@
        rts

; DrawBox: U -> a box, whose width is even.
DrawBox lda   DOWN+POSITION,u
        ldb   #ROW_BYTES
        mul
        addd  <Page
        addd  #ARENA_OFFSET
        tfr   d,y
        ldb   ACROSS+POSITION,u
        lsrb
        leay  b,y
        ldx   DRAWN_BEFORE,u      ; the pages are about to change places
        stx   DRAWN_HERE,u
        sty   DRAWN_BEFORE,u
        ldb   ACROSS+SIZE,u
        lsrb
        stb   <Columns
        lda   COLOUR,u
        tst   FLASH,u
        beq   edge@
        dec   FLASH,u
        lda   #WHITE
edge@   ldb   ACROSS+POSITION,u
        lsrb
        ora   #BOTH_HALVES        ; C is still the position's low bit
        bcc   FillColumns
        anda  #~LEFT_HALF
        bsr   MergeColumn
        ora   #BOTH_HALVES
        dec   <Columns
        bsr   FillColumns
        anda  #~RIGHT_HALF

; MergeColumn: like FillColumn, but keeps lit any half that another box has drawn.
MergeColumn
        ldb   DOWN+SIZE,u
        pshs  d
        leax  ,y+
        ldb   #ROW_BYTES
row@    lda   ,x
        anda  #BOTH_HALVES
        ora   ,s
        sta   ,x
        abx
        dec   1,s
        bne   row@
        puls  d,pc

; FillColumns: FillColumn, as many times as Columns says.
FillColumns
        bsr   FillColumn
        dec   <Columns
        bne   FillColumns
        rts

; FillColumn: stores A down the height of the box at U, from Y, and moves Y one byte right.
FillColumn
        leax  2*ROW_BYTES,y       ; so that four rows are within short offsets
        ldb   DOWN+SIZE,u
rows@   sta   -2*ROW_BYTES,x
        sta   -ROW_BYTES,x
        sta   ,x
        sta   ROW_BYTES,x
        leax  4*ROW_BYTES,x
        subb  #4
        bne   rows@
        leay  1,y
        rts

DrawHits
        ldy   <Page
        leay  HITS_COLUMN,y
        lda   <Hits
        bsr   DrawDigits
        lda   <Hits+1

; DrawDigits: draws the two decimal digits in A at Y.
DrawDigits
        tfr   a,b
        lsra
        lsra
        lsra
        lsra
        ora   #'0
        bsr   DrawCharacter
        tfr   b,a
        anda  #$0F
        ora   #'0

; DrawCharacter: stores the character in A at Y, and moves Y one right.
DrawCharacter
        anda  #$3F                ; bright on dark
        leax  3*ROW_BYTES,y
        sta   -3*ROW_BYTES,x
        sta   -2*ROW_BYTES,x
        sta   -ROW_BYTES,x
        sta   ROW_BYTES,x
        sta   2*ROW_BYTES,x
        sta   ,x
        leay  1,y
        rts

SetUp   ldx   #PAGE_A
        ldd   #EMPTY*$0101
clear@  std   ,x++
        cmpx  #PAGE_B+PAGE_SIZE
        blo   clear@
        ldy   #PAGE_A
        bsr   DrawTitle
        ldy   #PAGE_B
        sty   <Page
        bsr   DrawTitle
        ldx   #FirstBoxes
        ldu   #BoxList
box@    ldb   #FLASH
byte@   lda   ,x+
        sta   ,u+
        decb
        bne   byte@
        clr   ,u+
        ldd   #PAGE_A+ARENA_OFFSET ; somewhere harmless to erase
        std   ,u++
        std   ,u++
        cmpu  #BoxListEnd
        blo   box@
        clr   <Hits
        clr   <Hits+1
        sta   SAM_V2+1            ; two lines a row, under the VDG's text mode, make SG12
        lda   #PIA_DATA+PIA_INTERRUPT
        sta   FIELD_CONTROL
        rts

; DrawTitle: Y -> a page.
DrawTitle
        ldu   #Title
next@   lda   ,u+
        bsr   DrawCharacter
        cmpu  #Title+ROW_BYTES
        blo   next@
        rts

Title   fcc   "BOXES   ARROWS STEER   HITS 0000"

; Position, speed and size across; the same down; colour.
FirstBoxes
        fdb   4*256,90
        fcb   6
        fdb   4*256,110
        fcb   12,GREEN
        fdb   28*256,-70
        fcb   10
        fdb   6*256,150
        fcb   8,YELLOW
        fdb   52*256,-110
        fcb   4
        fdb   20*256,-90
        fcb   20,ORANGE
        fdb   6*256,60
        fcb   8
        fdb   56*256,-170
        fcb   16,BLUE
        fdb   30*256,120
        fcb   4
        fdb   44*256,70
        fcb   8,MAGENTA
        fdb   48*256,-50
        fcb   8
        fdb   68*256,-130
        fcb   12,RED

        ifdef CARTRIDGE
        fill  $FF,$E000-*         ; an 8K ROM
        endc

; For the window: each box, where a block is 4 by 2 pixels.
;! units 4, 2 from 0, 16
;! box 4*[@+ACROSS], 16+2*[@+DOWN], 4*[@+ACROSS+SIZE], 2*[@+DOWN+SIZE] for BOX_COUNT at BoxList step BOX_BYTES as box
;! picture Page A: PAGE_A
;! picture Page B: PAGE_B

        end   Start
