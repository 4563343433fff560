; The pictures. A letter is a pixel: b blue, o orange, w white. UnpackArt turns them into bits.

; The player, facing right. Capitals are the pixels of the strip mask, on rows 1, 4, 7, 10 and
; 13. The first strip has only the hat, which is orange, so an orange diamond cannot change it.
Head    macro
        fcc   "...oo..."
        fcc   "..OOOO.."
        fcc   "..oooow."
        fcc   ".oooooo."
        fcc   "..BBBB.."
        fcc   "..bwww.."
        fcc   "...ww..."
        endm

PlayerArt
        Head                      ; standing
        fcc   "..BBBB.."
        fcc   ".bbbbbb."
        fcc   ".bbbbbb."
        fcc   ".WOOOOW."
        fcc   "..bbbb.."
        fcc   "..b..b.."
        fcc   "..B..B.."
        fcc   "..o..o.."
        fcc   "..oo.oo."

        Head                      ; in full stride
        fcc   "..BBB..."
        fcc   ".bbbbb.w"
        fcc   "b.bbbbb."
        fcc   "W.OOO..."
        fcc   "..bbbb.."
        fcc   ".bb..bb."
        fcc   "OB....B."
        fcc   "o.....oo"
        fcc   "......o."

        Head                      ; one leg passing the other
        fcc   "..BBB..."
        fcc   "..bbbb.."
        fcc   "..bbbb.."
        fcc   "..OOOW.."
        fcc   "..bbb..."
        fcc   "...bbb.."
        fcc   "..OBB..."
        fcc   "...o...."
        fcc   "...oo..."

        Head                      ; pushing off
        fcc   "..BBB..."
        fcc   ".bbbbb.."
        fcc   ".bbbbbw."
        fcc   ".WOOO..."
        fcc   "..bbbb.."
        fcc   "..b..bb."
        fcc   ".BB..B.."
        fcc   ".o...oo."
        fcc   ".oo....."

        Head                      ; jumping
        fcc   "W.BBB..W"
        fcc   "bbbbbbbb"
        fcc   "..bbb..."
        fcc   "..OOO..."
        fcc   "..bbbbb."
        fcc   "obb...b."
        fcc   "OB....OO"
        fcc   "........"
        fcc   "........"

        fcc   "...oo..."          ; climbing, from behind
        fcc   "..OOOO.."
        fcc   "..oooo.w"
        fcc   ".oooooob"
        fcc   "..BBBB.B"
        fcc   "..bbbb.b"
        fcc   "w..bb.bb"
        fcc   "BBBBBBB."
        fcc   ".bbbbb.."
        fcc   "..bbbb.."
        fcc   "..OOOO.."
        fcc   ".bbbbb.."
        fcc   ".b...b.."
        fcc   "OO...B.."
        fcc   ".....b.."
        fcc   ".....oo."

        fcc   "....oo.."          ; dead
        fcc   "...OOOO."
        fcc   "..oooooo"
        fcc   "........"
        fcc   "..WWWW.."
        fcc   ".wwwwww."
        fcc   ".w.ww.w."
        fcc   ".W.WW.W."
        fcc   ".wwwwww."
        fcc   "..wwww.."
        fcc   "..W..W.."
        fcc   "w......."
        fcc   ".ww...ww"
        fcc   "...WWW.."
        fcc   ".ww...ww"
        fcc   "w......."

BALL_ROWS       equ   8
BallArt fcc   "...ww..."          ; in the air
        fcc   "..wwoo.."
        fcc   ".wwoooo."
        fcc   ".wooooo."
        fcc   ".wwwwww."
        fcc   ".ooooow."
        fcc   "..ooow.."
        fcc   "...ww..."

        fcc   "........"          ; squashed
        fcc   "........"
        fcc   "..wwww.."
        fcc   ".wwoooo."
        fcc   "wwoooooo"
        fcc   "wwwwwwww"
        fcc   ".ooooow."
        fcc   "..wwww.."

BIRD_ROWS       equ   6
BirdArt fcc   "w......w"          ; wings up
        fcc   "ww....ww"
        fcc   ".ww..ww."
        fcc   "..wwww.."
        fcc   "...ww..."
        fcc   "...oo..."

        fcc   "........"          ; wings down
        fcc   "...ww..."
        fcc   ".wwwwww."
        fcc   "wwwwwwww"
        fcc   "w..oo..w"
        fcc   "w......w"

; The rest is drawn only on whole bytes. This names the place of what follows, once unpacked.
Picture macro
\1      equ   Pictures+(*-PictureArt)/4
        endm

PICKUP_ROWS     equ   10
PICKUP_BYTES    equ   2*PICKUP_ROWS
PictureArt
        Picture KeyPicture        ; the pickups are in the order of their kinds
        fcc   "..www..."
        fcc   ".ww.ww.."
        fcc   ".w...w.."
        fcc   ".ww.ww.."
        fcc   "..www..."
        fcc   "...w...."
        fcc   "...w...."
        fcc   "...www.."
        fcc   "...w...."
        fcc   "...www.."

        Picture BagPicture
        fcc   "..b.bb.."
        fcc   "...bb..."
        fcc   "...oo..."
        fcc   "..bbbb.."
        fcc   ".bbwwwb."
        fcc   "bbbwbbbb"
        fcc   "bbbwwwbb"
        fcc   "bbbbbwbb"
        fcc   "bbbwwwbb"
        fcc   ".bbbbbb."

        Picture DiamondPicture
        fcc   "...o...."
        fcc   "..ooo..."
        fcc   "..o.o..."
        fcc   ".o.ooo.."
        fcc   "o.ooooo."
        fcc   "ooooooo."
        fcc   ".ooooo.."
        fcc   "..ooo..."
        fcc   "..ooo..."
        fcc   "...o...."

DROP_ROWS       equ   6
        Picture DropPicture
        fcc   ".w.."
        fcc   ".w.."
        fcc   "www."
        fcc   "www."
        fcc   "www."
        fcc   ".w.."

        Picture LifePicture
        fcc   ".o.."
        fcc   "ooo."
        fcc   ".w.."
        fcc   "bbb."
        fcc   "bbb."
        fcc   "b.b."
        fcc   "o.o."

DOOR_ROWS       equ   24
        Picture ShutDoorPicture
        fcc   "...ww..."
        fcc   "..wwww.."
        fcc   ".ww..ww."
        fcc   ".w.oo.w."
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w......w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.o..o.w"
        fcc   "w.o..o.w"
        fcc   "w.o..o.w"
        fcc   "w.oo.o.w"
        fcc   "w.oo.o.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w......w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"
        fcc   "w.oooo.w"

        Picture OpenDoorPicture
        fcc   "...ww..."
        fcc   "..wwww.."
        fcc   ".ww..ww."
        fcc   ".w....w."
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w......w"
        fcc   "w..bb..w"
        fcc   "w......w"
        fcc   "w..bb..w"
        fcc   "w......w"
        fcc   "w.bbbb.w"
        fcc   "w......w"
        fcc   "w.bbbb.w"
        fcc   "w.bbbb.w"

; Tiles come in sheets of four, side by side. A texture repeats every four columns.
SHEET_BYTES     equ   4*TILE_ROWS
        Picture RockTexture       ; two sheets, which take the room's colour
        fcc   "wwww.wwwwww..www"
        fcc   "wwww.wwwwwww.www"
        fcc   "www..wwww.ww.www"
        fcc   "ww.w..wwwwww..ww"
        fcc   "...ww..wwww.w..."
        fcc   "w.wwww.....www.w"
        fcc   ".wwwwwww.wwwwww."
        fcc   ".www.www.wwwwww."
        fcc   ".wwwwwww.ww.www."
        fcc   "..wwwww..wwwwww."
        fcc   "w..www.w..wwww.."
        fcc   "ww....www..ww..w"
        fcc   "www.wwwwww....ww"
        fcc   "www.wwwwwww.wwww"
        fcc   "w.w.www.www.wwww"
        fcc   "www..wwwww..wwww"

        Picture CrustTexture      ; rock that can be walked on: a sheet for blue, one for orange
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "oooooooooooooooo"
        fcc   "oooooooooooooooo"
        fcc   "oo.ooooo.oo.oooo"
        fcc   "o...oo.o..o..oo."
        fcc   "..b......b......"
        fcc   ".bbbb.bb.bbb.bb."
        fcc   ".bbbbbbb.bbbbbb."
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "oooooooooooooooo"
        fcc   "oooooooooooooooo"
        fcc   "oo.ooooo.oo.oooo"
        fcc   "o...oo.o..o..oo."
        fcc   "..o......o......"
        fcc   ".oooo.oo.ooo.oo."
        fcc   ".ooooooo.oooooo."

        Picture AcidTexture
        fcc   "................"
        fcc   "................"
        fcc   ".w.....w....w..."
        fcc   "wwww..www..wwww."
        fcc   "bbwwwwwbwwwwbbww"
        fcc   "bbbbbbbbbbbbbbbb"
        fcc   "bwbbbbbbbwbbbbbb"
        fcc   "bbbbbwbbbbbbbwbb"

        Picture Fittings          ; a ledge, a rope, a rope through a ledge, and nothing
        fcc   "wwww.w..wwww...."
        fcc   "oooo.o..oooo...."
        fcc   "ooo..o..ooo....."
        fcc   ".o...w...w......"
        fcc   ".....w...w......"
        fcc   ".....o...o......"
        fcc   ".....o...o......"
        fcc   ".....w...w......"

        Picture Shapes            ; cut from a texture: whole, under /, under \, a stalactite
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwwwwwwwwwwwwww."
        fcc   "wwwwwww..wwwwww."
        fcc   "wwwwwww..wwwwww."
        fcc   "wwwwww....ww.w.."
        fcc   "wwwwww....ww.w.."
        fcc   "wwwww......w.w.."
        fcc   "wwwww......w.w.."

        Picture RoofShapes        ; rock with air below
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwwwwwwwwwwwwwww"
        fcc   "wwww.wwwwwww.www"
        fcc   "www..ww..wwww.ww"
        fcc   ".w....w...ww...w"
PICTURE_LETTERS equ   *-PictureArt

        ifgt  Pictures+PICTURE_LETTERS/4-Pickups
        error the art has outgrown Pictures
        endc
