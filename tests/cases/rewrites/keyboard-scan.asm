; Reads the eight columns of the keyboard into a table, with a 1 for each key that is down.
ROWS    equ   $FF00             ; bit 7 is the joystick's comparator
COLUMNS equ   $FF02             ; a 0 selects a column
Keys    equ   $3000
        org   $4000
Task    ldx   #Keys
        ldb   #$FE
Loop    stb   COLUMNS
        lda   ROWS
        coma
        anda  #$7F
        sta   ,x+
        orcc  #1
        rolb
        bcs   Loop
        rts

; Reads into D the column whose bit is \1, and the next. X -> ROWS.
ReadTwo macro
        ldd   #~(\1*$102)&$FFFF
        sta   COLUMNS-ROWS,x
        lda   ,x
        stb   COLUMNS-ROWS,x
        ldb   ,x
        endm

; Stores D as the two columns from number \1.
StoreTwo macro
        ora   #$80
        orb   #$80
        coma
        comb
        std   Keys+\1
        endm

Fast    ldx   #ROWS
        ReadTwo $01
        StoreTwo 0
        ReadTwo $04
        StoreTwo 2
        ReadTwo $10
        StoreTwo 4
        ReadTwo $40
        StoreTwo 6
        rts

; Wrong only when every key of a column is up and the comparator is low. It skips the masking
; up to $80, and not up to $7F.
Wrong   ldx   #Keys
        ldb   #$FE
column@ stb   COLUMNS
        lda   ROWS
        coma
        cmpa  #$80
        bls   store@
        anda  #$7F
store@  sta   ,x+
        orcc  #1
        rolb
        bcs   column@
        rts
