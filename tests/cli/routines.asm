; Every routine of the pixel method, with nothing to call them.

        include "common/hardware.asm"
        org   $20
        include "common/variables.asm"
        include "collision/box_block.asm"
        include "collision/pixel_block.asm"
        org   $0200
        include "collision/object_lists.asm"
        org   $4000
        include "collision/boxes_overlap.asm"
        include "collision/boxes_overlap_fast.asm"
        include "collision/sprite_check.asm"
        include "collision/strip_check.asm"
        include "collision/strip_check_fast.asm"
        include "collision/box_scan.asm"
        include "collision/collect_pickup.asm"
        include "collision/door_check.asm"
        include "common/machine.asm"
        include "common/controls.asm"
        include "common/sound.asm"
        include "common/text.asm"
