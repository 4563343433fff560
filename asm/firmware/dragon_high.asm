; The Dragon's entry points above CODE. Each contract is with the code that it jumps to.

        fill  HALT,DRAGON_RESET-*
Reset
        jmp   StartUp

        fill  HALT,DRAGON_PRINT_CHARACTER-*
PrintCharacter
        jmp   WriteDevice

        fill  HALT,DRAGON_CLEAR_SCREEN-*
ClearScreen
        ldb   #BLANK              ; two bytes, and on into FillScreen
FillScreen
        jmp   PaintScreen

        fill  HALT,DRAGON_SOUND_OFF-*
SoundOff
        bra   SoundOn+3           ; there is no room for a JMP
SoundOn
        jmp   EnableSound
        jmp   DisableSound

        fill  HALT,DRAGON_POLL_KEY-*
PollKey
        jmp   ScanKeyboard

        fill  HALT,DRAGON_PRINT_TO_SCREEN-*
PrintToScreen
        jmp   WriteScreen

        fill  HALT,DRAGON_SELECT_SOUND-*
SelectSound
        jmp   SetMultiplexer

        fill  HALT,DRAGON_READ_JOYSTICKS-*
ReadJoysticks
        jmp   MeasureJoysticks
