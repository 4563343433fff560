; The game's variables: the rest of page zero, then the lists. All start as zero.

Clock           rmb   1           ; counts fields
Mode            rmb   1
OverTimer       rmb   1           ; until the demo returns, in fours of fields
Held            rmb   1           ; the real controls, a field ago
Controls        rmb   1           ; what the ship obeys: those, or the autopilot

PlayerX         rmb   1
PlayerDead      rmb   1
DeadTimer       rmb   1           ; fields until the next ship
RunUp           rmb   1           ; fields for which the ship has been moving
Lives           rmb   1           ; with the ship in play
BulletActive    rmb   1
BulletX         rmb   1
BulletY         rmb   1

Score           rmb   2           ; in tens
HighScore       rmb   2
Wave            rmb   1
ToLaunch        rmb   1           ; meteors still to come in this wave
LaunchTimer     rmb   1
BusySlots       rmb   1           ; meteors and explosions, as TendEnemies last counted
CityLeft        rmb   1           ; buildings that stand

StatusDue       rmb   1           ; the parts of the status line to redraw
Message         rmb   2           ; the bottom line's next letter,
MessageColumn   rmb   1           ; and where it goes
BannerWanted    rmb   2
BannerShown     rmb   2
BannerLetters   rmb   1           ; how much of BannerShown is drawn
PageZeroEnd

        org   FRAME_BUFFER+SCREEN_BYTES
Enemies         rmb   MAX_ENEMIES*ENEMY_BYTES
EnemyOrder      rmb   MAX_ENEMIES*2 ; the slots' addresses, highest on the screen first
EnemyOrderEnd
Standing        rmb   BUILDINGS   ; not 0 for a building that stands
RowsShown       rmb   BUILDINGS   ; how far it has risen or fallen
Stars           rmb   STARS*3     ; an address and a pixel
ListsEnd
