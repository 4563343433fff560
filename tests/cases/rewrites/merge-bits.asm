; Replaces the bits of a flag byte that a mask selects with those of A.
Flags   equ   $3000
Mask    equ   $3001
        org   $4000
Task    anda  Mask
        pshs  a
        lda   Mask
        coma
        anda  Flags
        ora   ,s+
        sta   Flags
        rts

Fast    eora  Flags             ; the bits that differ,
        anda  Mask              ; of those that may change,
        eora  Flags             ; are flipped
        sta   Flags
        rts

; Wrong when the merge should clear the last bits that are set. It means to leave early when
; nothing changes, but compares the changes with the flags, and not with 0.
Wrong   eora  Flags
        anda  Mask
        cmpa  Flags
        beq   done@
        eora  Flags
        sta   Flags
done@   rts
