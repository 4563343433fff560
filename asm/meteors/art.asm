; The pictures. A pixel is twice as wide as it is high.

ShipArt macro
        row   _,_,_,W,_,_,_,_
        row   _,_,_,W,_,_,_,_
        row   _,_,W,W,W,_,_,_
        row   _,_,W,B,W,_,_,_
        row   O,_,W,B,W,_,O,_
        row   W,_,W,W,W,_,W,_
        row   W,B,W,W,W,B,W,_
        row   W,W,W,W,W,W,W,_
        row   W,B,_,W,_,B,W,_
        row   _,O,_,_,_,O,_,_
        endm
Ship    sprite ShipArt

BulletArt macro
        row   W,_,_,_,_,_,_,_
        row   W,_,_,_,_,_,_,_
        row   W,_,_,_,_,_,_,_
        row   W,_,_,_,_,_,_,_
        row   O,_,_,_,_,_,_,_
        row   O,_,_,_,_,_,_,_
        endm
Bullet  sprite BulletArt

BigRockArt macro
        row   _,_,_,W,W,_,_,_
        row   _,_,W,W,O,O,_,_
        row   _,W,W,O,O,O,O,_
        row   _,W,O,O,_,O,O,_
        row   W,W,O,O,_,O,O,O
        row   W,O,O,O,O,O,O,O
        row   W,O,O,O,O,O,_,O
        row   W,O,_,O,O,O,O,O
        row   O,O,_,_,O,O,O,O
        row   O,O,O,O,O,O,_,O
        row   _,O,O,O,O,O,O,_
        row   _,O,O,O,_,O,O,_
        row   _,_,O,O,O,O,_,_
        row   _,_,_,O,O,_,_,_
        endm
BigRock sprite BigRockArt

MediumRockArt macro
        row   _,_,W,W,_,_,_,_
        row   _,W,W,B,B,_,_,_
        row   W,W,B,B,B,_,_,_
        row   W,B,B,_,B,B,_,_
        row   W,B,B,B,B,B,_,_
        row   B,B,B,B,B,B,_,_
        row   B,B,_,B,B,B,_,_
        row   _,B,B,B,B,_,_,_
        row   _,B,B,B,B,_,_,_
        row   _,_,B,B,_,_,_,_
        endm
MediumRock sprite MediumRockArt

SmallRockArt macro
        row   _,W,W,_,_,_,_,_
        row   W,W,O,O,_,_,_,_
        row   W,O,O,O,_,_,_,_
        row   W,O,_,O,_,_,_,_
        row   O,O,O,O,_,_,_,_
        row   O,O,O,O,_,_,_,_
        row   _,O,O,_,_,_,_,_
        endm
SmallRock sprite SmallRockArt

CometArt macro
        row   _,B,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,B,_,_,_,_,_,_
        row   _,B,_,_,_,_,_,_
        row   B,_,B,_,_,_,_,_
        row   _,B,_,_,_,_,_,_
        row   B,B,B,_,_,_,_,_
        row   B,W,B,_,_,_,_,_
        row   B,W,B,_,_,_,_,_
        row   W,W,W,_,_,_,_,_
        row   W,W,W,_,_,_,_,_
        row   W,W,W,_,_,_,_,_
        row   _,W,_,_,_,_,_,_
        endm
Comet   sprite CometArt

Blast1Art macro
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,_,_,W,W,_,_,_
        row   _,_,W,W,W,W,_,_
        row   _,_,W,W,W,W,_,_
        row   _,W,W,W,W,W,W,_
        row   _,_,W,W,W,W,_,_
        row   _,_,W,W,W,W,_,_
        row   _,_,_,W,W,_,_,_
        endm
Blast1  aligned Blast1Art

Blast2Art macro
        row   _,_,_,_,_,_,_,_
        row   _,O,_,O,O,_,O,_
        row   _,_,O,W,W,O,_,_
        row   _,O,W,W,W,W,O,_
        row   _,O,W,W,W,W,O,_
        row   O,W,W,_,_,W,W,O
        row   O,W,W,_,_,W,W,O
        row   O,W,W,_,_,W,W,O
        row   _,O,W,W,W,W,O,_
        row   _,O,W,W,W,W,O,_
        row   _,_,O,W,W,O,_,_
        row   _,O,_,O,O,_,O,_
        endm
Blast2  aligned Blast2Art

Blast3Art macro
        row   O,_,_,W,_,_,_,O
        row   _,_,O,O,O,_,O,_
        row   _,O,O,_,_,O,_,_
        row   _,O,_,_,_,_,O,_
        row   O,_,_,_,_,_,_,W
        row   W,O,_,_,_,_,O,_
        row   O,_,_,_,_,_,_,O
        row   _,_,_,_,_,_,O,O
        row   O,_,_,_,_,_,_,O
        row   _,O,_,_,_,_,O,_
        row   _,O,O,_,_,O,_,_
        row   _,_,O,_,O,O,_,O
        row   O,_,_,_,W,_,_,_
        endm
Blast3  aligned Blast3Art

Blast4Art macro
        row   _,B,_,_,_,O,_,_
        row   _,_,_,_,_,_,_,_
        row   O,_,_,_,_,_,_,B
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,O
        row   B,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   _,_,_,_,_,_,_,_
        row   O,_,_,_,_,_,_,O
        row   _,_,_,_,_,_,_,_
        row   _,_,B,_,_,_,_,_
        row   _,_,_,_,_,_,B,_
        endm
Blast4  aligned Blast4Art

MoonArt macro
        row   _,_,_,W,W,_,_,_
        row   _,_,_,_,W,W,_,_
        row   _,_,_,_,_,W,W,_
        row   _,_,_,_,_,W,W,_
        row   _,_,_,_,_,B,W,W
        row   _,_,_,_,_,_,W,W
        row   _,_,_,_,_,_,W,W
        row   _,_,_,_,_,_,W,W
        row   _,_,_,_,_,B,W,W
        row   _,_,_,_,_,W,W,_
        row   W,_,_,_,B,W,W,_
        row   _,W,W,W,W,W,_,_
        row   _,_,W,W,W,_,_,_
        endm
Moon    aligned MoonArt

House
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,W,_,_,_,_
        pixels _,_,W,W,W,_,_,_
        pixels _,W,W,W,W,W,_,_
        pixels _,B,B,B,B,B,_,_
        pixels _,B,O,B,O,B,_,_
        pixels _,B,B,B,B,B,_,_
        pixels B,B,B,_,B,B,B,_

Tower
        pixels _,_,_,O,_,_,_,_
        pixels _,_,_,W,_,_,_,_
        pixels _,_,B,B,B,_,_,_
        pixels _,_,B,W,B,_,_,_
        pixels _,_,B,B,B,_,_,_
        pixels _,B,B,B,B,B,_,_
        pixels _,B,W,B,_,B,_,_
        pixels _,B,B,B,B,B,_,_
        pixels _,B,_,B,W,B,_,_
        pixels _,B,B,B,B,B,_,_
        pixels _,B,W,B,W,B,_,_
        pixels B,B,B,_,B,B,B,_

Flats
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels W,W,W,W,_,_,_,_
        pixels B,B,B,B,_,_,_,_
        pixels B,W,B,B,_,_,_,_
        pixels B,B,B,B,W,W,W,_
        pixels B,B,W,B,B,B,B,_
        pixels B,B,B,B,B,W,B,_
        pixels B,W,B,B,B,B,B,_
        pixels B,B,B,B,B,W,B,_
        pixels B,_,B,B,_,B,B,_

Dome
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,_,_,_,_,_
        pixels _,_,_,W,_,_,_,_
        pixels _,_,_,W,_,_,_,_
        pixels _,_,O,O,O,_,_,_
        pixels _,O,O,O,O,O,_,_
        pixels _,O,O,O,O,O,_,_
        pixels W,W,W,W,W,W,W,_
        pixels B,_,B,_,B,_,B,_
        pixels B,_,B,_,B,_,B,_
        pixels B,_,B,_,B,_,B,_
        pixels B,B,_,B,B,_,B,_

LifeIcon
        fcb   %00000000
        fcb   %00110000
        fcb   %00110000
        fcb   %00110000
        fcb   %01110100
        fcb   %11111100
        fcb   %10001000
