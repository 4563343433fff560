; The sounds, in the form that common/sound.asm plays.

JumpTune
        fcb   90,80,70,62,55,49,44,0
TreasureTune
        fcb   44,44,44,33,33,33,22,22,22,22,22,0
KeyTune fcb   66,66,66,52,52,52,44,44,44,33,33,33,44,44,44,33,33,33,33,33,33,0
DoorTune
        fcb   88,88,88,88,66,66,66,66,52,52,52,52,44,44,44,44,33,33,33,33,33,33,33,33,0
DeathTune
        fcb   NOISE+15,NOISE+15,NOISE+15,NOISE+31,NOISE+31,NOISE+31,NOISE+63,NOISE+63
        fcb   30,34,38,42,48,54,60,68,76,84,94,104,116
        fcb   NOISE+63,NOISE+63,NOISE+127,NOISE+127,NOISE+127,NOISE+127,0
OverTune
        fill  66,12
        fill  78,12
        fill  88,12
        fill  118,24
        fcb   0
