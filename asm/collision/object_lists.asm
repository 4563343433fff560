; The objects that BoxScan looks through, and the pixel checks' working space.

MAX_PICKUPS     equ   5
MAX_DROPS       equ   10

Pickups         rmb   MAX_PICKUPS*OBJECT_BYTES
Drops           rmb   MAX_DROPS*OBJECT_BYTES
Ball            rmb   OBJECT_BYTES
Bird            rmb   OBJECT_BYTES
CollisionBuffer rmb   SPRITE_BYTES
