; The Color Computer's entry points. Each contract is with the code that it jumps to.

        fill  HALT,COCO_RESET-*
Reset
        jmp   StartUp

        fill  HALT,COCO_POLL_KEY-*
PollKey
        jmp   ScanKeyboard

        fill  HALT,COCO_POLL_KEY_A1CB-*
PollKey_A1CB
        jmp   ScanKeyboard

        fill  HALT,COCO_PRINT_CHARACTER-*
PrintCharacter
        jmp   WriteDevice

        fill  HALT,COCO_PRINT_TO_SCREEN-*
PrintToScreen
        jmp   WriteScreen

        fill  HALT,COCO_CLEAR_SCREEN-*
ClearScreen
        ldb   #BLANK              ; two bytes, and on into FillScreen
FillScreen
        jmp   PaintScreen

        fill  HALT,COCO_SOUND_OFF-*
SoundOff
        bra   SoundOn+3           ; there is no room for a JMP
SoundOn
        jmp   EnableSound
        jmp   DisableSound

        fill  HALT,COCO_SELECT_SOUND-*
SelectSound
        jmp   SetMultiplexer

        fill  HALT,COCO_READ_JOYSTICKS-*
ReadJoysticks
        jmp   MeasureJoysticks

        fill  HALT,COCO_WAIT_KEY-*
WaitKey
        jmp   AwaitKey

        fill  HALT,COCO_PRINT_STRING-*
PrintString
        jmp   WriteString

        fill  HALT,COCO_PRINT_NUMBER-*
PrintNumber
        jmp   WriteNumber
