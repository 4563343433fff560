; The sound switch, and the multiplexer that sound shares with the joysticks.

; EnableSound (SoundOn): connects the selected source to the speaker.
; Clobbers: A
EnableSound
        lda   SOUND_CONTROL
        ora   #PIA_C2
        sta   SOUND_CONTROL
        rts

; DisableSound (SoundOff): disconnects it.
; Clobbers: A
DisableSound
        lda   SOUND_CONTROL
        anda  #~PIA_C2
        sta   SOUND_CONTROL
        rts

; SetMultiplexer (SelectSound): selects a sound source, and with it a joystick axis.
; In:       B = 0 DAC and right X, 1 tape and right Y, 2 cartridge and left X, 3 none and left Y
; Clobbers: A
SetMultiplexer
        lda   LINE_CONTROL
        anda  #~PIA_C2
        bitb  #1
        beq   low@
        ora   #PIA_C2
low@    sta   LINE_CONTROL
        lda   FIELD_CONTROL
        anda  #~PIA_C2
        bitb  #2
        beq   high@
        ora   #PIA_C2
high@   sta   FIELD_CONTROL
        rts
