; The rooms. In a map, a letter is a tile:
;
;   #  rock     / \  its slopes, only for show    v  a stalactite, which drips
;   =  ledge    |    rope                         +  both
;   ~  acid     k    the key                      $  a money bag      *  a diamond
;
; Column c is at X = 4c, and a player who stands on row r has Y = 8r. A room may have
; MAX_PICKUPS pickups and MAX_DROPS stalactites. variables.asm has the fields before the map.

; These put DoorColumn on a whole byte, next to the wall.
LEFT_DOOR       equ   8
RIGHT_DOOR      equ   109

FirstRoom
        fdb   name@,FirstRoute
        fcb   PAINT_BLUE
        fcb   8,160               ; the start
        fcb   36,80,120,34,64     ; the ball: left, right, base, rise, speed
        fcb   0,0,0,0,0           ; the bird
        fcb   RIGHT_DOOR,56,1     ; the door, its key's bit,
        fdb   RainRoom            ; where it leads
        fcb   0                   ; and the lives that it gives
        fcc   "################################"
        fcc   "########/ \######/ \############"
        fcc   "##/ |       \##/      v  \######"
        fcc   "#   |        v               \##"
        fcc   "#   |            *             #"
        fcc   "#   |                          #"
        fcc   "#   |    $                     #"
        fcc   "#===+=======   ======   ########"
        fcc   "#   |                   \#######"
        fcc   "#   |                      | \##"
        fcc   "#   |                      |   #"
        fcc   "#   |                      |   #"
        fcc   "#   |                      |   #"
        fcc   "#k  |                      |   #"
        fcc   "######################=====+===#"
        fcc   "######/  \####/   \#/      |   #"
        fcc   "##/        v    *          |   #"
        fcc   "#                          |   #"
        fcc   "#                          |   #"
        fcc   "#      $                   |  ##"
        fcc   "##########~~~######~~~##########"
        fcc   "################################"
name@   fcn   "THE WAY IN"

RainRoom
        fdb   name@,RainRoute
        fcb   PAINT_BLUE
        fcb   8,56
        fcb   0,0,0,0,0
        fcb   0,0,0,0,0
        fcb   LEFT_DOOR,160,2
        fdb   RoostRoom
        fcb   0
        fcc   "################################"
        fcc   "######/  v\###/v  \###/v\#######"
        fcc   "###/        \/      v      | \##"
        fcc   "#/                         |   #"
        fcc   "#            *             |   #"
        fcc   "#                          |   #"
        fcc   "#                  $       |   #"
        fcc   "########   ######=====   ==+===#"
        fcc   "#######/    \v  v          |   #"
        fcc   "#####/v                    |   #"
        fcc   "###/                       |   #"
        fcc   "##                         |   #"
        fcc   "##k                        |  ##"
        fcc   "####====   ====   ====   ==+=###"
        fcc   "###/                       |  \#"
        fcc   "##/                        |   #"
        fcc   "#             *            |   #"
        fcc   "#                          |   #"
        fcc   "#                          |   #"
        fcc   "#                          | $ #"
        fcc   "#######~~~###~~~###~~~##########"
        fcc   "################################"
name@   fcn   "ACID RAIN"

RoostRoom
        fdb   name@,RoostRoute
        fcb   PAINT_ORANGE
        fcb   110,152
        fcb   0,0,0,0,0
        fcb   24,100,52,20,112
        fcb   RIGHT_DOOR,64,4
        fdb   StairRoom
        fcb   1
        fcc   "################################"
        fcc   "########/ \#######/  v\#########"
        fcc   "##/|   v     \#/           \####"
        fcc   "#  |                          \#"
        fcc   "#  |                           #"
        fcc   "#  |             k             #"
        fcc   "#  |                           #"
        fcc   "#  |         $                 #"
        fcc   "#==+=####~~~####~~~####~~~######"
        fcc   "#  | ###########################"
        fcc   "#  | \##########################"
        fcc   "#  |    |  v |  v |    |   \####"
        fcc   "#  |    |    |    |    |      \#"
        fcc   "#  |    |    |    |    |       #"
        fcc   "#  |    |    |    |    |       #"
        fcc   "#  |    | *  |    | $  |       #"
        fcc   "#  |    |    |    |    |       #"
        fcc   "#  |    |    |    |    |       #"
        fcc   "#* |                           #"
        fcc   "######                    ######"
        fcc   "######~~~~~~~~~~~~~~~~~~~~######"
        fcc   "################################"
name@   fcn   "THE ROOST"

StairRoom
        fdb   name@,StairRoute
        fcb   PAINT_BLUE
        fcb   8,64
        fcb   40,88,168,32,96
        fcb   90,114,94,10,72
        fcb   RIGHT_DOOR,48,8
        fdb   DeepRoom
        fcb   0
        fcc   "################################"
        fcc   "#######/ v \########/ v  \######"
        fcc   "###/         \####/           \#"
        fcc   "#/            ####             #"
        fcc   "#             ####             #"
        fcc   "#          *  ####             #"
        fcc   "#             ####       ==#####"
        fcc   "#             ####          \###"
        fcc   "######   =====####  ====     v\#"
        fcc   "#####/        ####             #"
        fcc   "###/v         ####===          #"
        fcc   "#             ####             #"
        fcc   "#k            ####    ===      #"
        fcc   "####===   ====####           * #"
        fcc   "##/           \##/         ====#"
        fcc   "#              v               #"
        fcc   "#                     ===      #"
        fcc   "#                              #"
        fcc   "#                          #####"
        fcc   "#$                        ######"
        fcc   "####~~~#########################"
        fcc   "################################"
name@   fcn   "THE LONG STAIR"

DeepRoom
        fdb   name@,DeepRoute
        fcb   PAINT_ORANGE
        fcb   6,48
        fcb   86,110,168,30,72
        fcb   24,96,36,12,128
        fcb   RIGHT_DOOR,160,16
        fdb   FirstRoom
        fcb   1
        fcc   "################################"
        fcc   "#####/  | v  |    | v  | \######"
        fcc   "##/     |    |    |    |    | \#"
        fcc   "#       |    |    |    |    |  #"
        fcc   "#       |    | *  |    |    |  #"
        fcc   "#       |    |    |    |    |  #"
        fcc   "#####                       |  #"
        fcc   "#####~~~~~~~~~~~~~~~~~~~~#==+==#"
        fcc   "##########################  |  #"
        fcc   "##/|  \#/v   \###/  v   \/  |  #"
        fcc   "#  |                        |  #"
        fcc   "#  |                        |  #"
        fcc   "#  |          k             |$ #"
        fcc   "#==+=###~~~########~~~##########"
        fcc   "#  | \##########################"
        fcc   "#  |   v     v     v           #"
        fcc   "#  |                           #"
        fcc   "#  |                           #"
        fcc   "#  |                           #"
        fcc   "#* |                           #"
        fcc   "######~~~###~~~###~~~###########"
        fcc   "################################"
name@   fcn   "THE DEEP"
