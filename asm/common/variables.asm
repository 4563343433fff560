; What the routines in this folder keep in page zero. Include it among the variables there.

RandomSeed      rmb   2
Tune            rmb   2           ; the next note, or 0 in silence
TextPaint       rmb   1           ; PAINT_WHITE, PAINT_BLUE or PAINT_ORANGE
Noise           rmb   1
