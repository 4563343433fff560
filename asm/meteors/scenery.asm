; The stars, the ground and the city.

BUILDING_ROWS   equ   GROUND_Y-CITY_Y
RUBBLE_ROWS     equ   1

SetUpScenery
        ldx   #ORIGIN+GROUND_Y*ROW_BYTES
        lda   #PAINT_ORANGE
ground@ sta   ROW_BYTES,x
        sta   ,x+
        cmpx  #ORIGIN+(GROUND_Y+1)*ROW_BYTES
        blo   ground@
        ldu   #Stars
        ldy   #FRAME_BUFFER
star@   jsr   Random              ; one in every four rows
        andb  #4*ROW_BYTES-1
        leax  b,y
        stx   ,u
        jsr   Random
        andb  #7
        ldx   #StarPixels
        lda   b,x
        sta   2,u
        sta   [,u]
        leay  4*ROW_BYTES,y
        leau  3,u
        cmpu  #Stars+STARS*3
        blo   star@
        ldd   #104*256+SKY_TOP+14
        ldx   #Moon
        jmp   FlipSprite

StarPixels
        fcb   %11000000,%00110000,%00001100,%00000010,%01000000,%00010000,%00000100,%00000001

; Twinkle: each star in turn goes out for seven fields.
Twinkle ldb   <Clock
        incb
        andb  #6
        bne   done@               ; only the first and last of every eight
        lda   <Clock
        anda  #~7
        ldb   #3*256/8
        mul
        ldx   #Stars
        leax  a,x
        lda   [,x]
        eora  2,x
        sta   [,x]
done@   rts

; WreckBuilding: knocks down the building under the explosion at U, or else the nearest one.
; Meteors that land while there is no ship to stop them do no harm.
WreckBuilding
        lda   <PlayerDead
        bne   done@
        lda   <CityLeft
        beq   done@
        lda   ENEMY_X,u
        adda  #BLAST_WIDTH/2
        lsra
        lsra
        lsra
        ldx   #Standing
        clr   ,-s                 ; the step, which grows and changes sides
look@   cmpa  #BUILDINGS
        bhs   further@
        tst   a,x
        bne   wreck@
further@
        inc   ,s
        ldb   ,s
        bitb  #1
        bne   step@
        negb
step@   pshs  b
        adda  ,s+
        bra   look@
wreck@  leas  1,s
        clr   a,x
        dec   <CityLeft
        ldx   #CrashTune
        jmp   PlayInGame
done@   rts

; Rebuild: puts back up to B buildings.
Rebuild ldx   #Standing
look@   lda   ,x+
        bne   next@
        inc   -1,x
        inc   <CityLeft
        decb
        beq   done@
next@   cmpx  #Standing+BUILDINGS
        blo   look@
done@   rts

; DrawCity: a building rises or falls a row at a time. Each field looks at every other one.
DrawCity
        ldb   <Clock
        andb  #1
        ldu   #Standing
        leau  b,u
next@   lda   RowsShown-Standing,u
        ldb   ,u
        beq   fall@
        cmpa  #BUILDING_ROWS
        beq   same@
        inca
        sta   RowsShown-Standing,u
        bsr   FindRow
        ldd   ,y
        bra   store@
fall@   cmpa  #RUBBLE_ROWS
        bls   same@
        dec   RowsShown-Standing,u
        bsr   FindRow
        ldd   #0
store@  std   ,x
same@   leau  2,u
        cmpu  #Standing+BUILDINGS
        blo   next@
        rts

; FindRow: U -> a building's flag, A = a row, from 1 at the ground.
; Out:      X -> that row on the screen, Y -> its art
FindRow nega
        adda  #BUILDING_ROWS
        pshs  a
        ldb   #ROW_BYTES
        mul
        addd  #ORIGIN+CITY_Y*ROW_BYTES
        tfr   d,x
        tfr   u,d
        subd  #Standing
        aslb
        abx
        ldy   #Skyline
        ldy   b,y
        puls  b
        aslb
        leay  b,y
        rts

Skyline fdb   House,Tower,Flats,Dome,Tower,House,Flats,Tower
        fdb   Dome,Flats,House,Tower,Flats,Dome,Tower,House
