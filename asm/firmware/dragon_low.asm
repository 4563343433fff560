; The Dragon's entry points below CODE. Each contract is with the code that it jumps to.

        fill  HALT,DRAGON_POLL_KEY_8006-*
PollKey_8006
        jmp   ScanKeyboard

        fill  HALT,DRAGON_PRINT_TO_SCREEN_800C-*
PrintToScreen_800C
        jmp   WriteScreen

        fill  HALT,DRAGON_READ_JOYSTICKS_8012-*
ReadJoysticks_8012
        jmp   MeasureJoysticks

        fill  HALT,DRAGON_WAIT_KEY-*
WaitKey
        jmp   AwaitKey

        fill  HALT,DRAGON_PRINT_STRING-*
PrintString
        jmp   WriteString

        fill  HALT,DRAGON_PRINT_NUMBER-*
PrintNumber
        jmp   WriteNumber

        fill  HALT,DRAGON_RANDOM-*
Random
        jmp   StirSeed
