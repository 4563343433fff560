; The cavern, with a wrong strip check beside its two right ones.
        org   $7F00             ; past the end of the game

; Wrong when the player's top row is the last of a page, which is one Y in eight. It steps down
; to the first strip with no carry.
Wrong   ldd   <PlayerAddress
        addb  #ROW_BYTES
        subd  #ROW_BYTES        ; StripCheckFast adds this again
        tfr   d,x
        jmp   StripCheckFast+2  ; past its load of X

        include "../../../asm/cavern.asm"
