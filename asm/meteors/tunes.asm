; The sounds, in the form that common/sound.asm plays.

; PlayInGame: PlayTune, except that the demo is silent.
PlayInGame
        lda   <Mode
        lbne  PlayTune
        rts

ShotTune
        fcb   14,18,24,32,42,0
HitTune fcb   NOISE+15,NOISE+31,NOISE+31,NOISE+63,NOISE+63,NOISE+63,NOISE+127,0
CrashTune
        fcb   NOISE+63,110,NOISE+127,116,NOISE+127,122,NOISE+127,127
        fill  NOISE+127,10
        fcb   0
DeathTune
        fcb   20,NOISE+15,28,NOISE+15,38,NOISE+31,50,NOISE+31,64,NOISE+63,80,NOISE+63,100
        fill  NOISE+63,10
        fill  NOISE+127,20
        fcb   0
WaveTune
        fill  66,5
        fill  52,5
        fill  44,5
        fill  33,12
        fcb   0
OverTune
        fill  66,12
        fill  74,12
        fill  83,12
        fill  88,12
        fill  111,24
        fcb   0
