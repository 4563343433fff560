//! The published behaviour of pixels-then-boxes collision, shown by playing `cavern`.

use std::collections::BTreeSet;

use cyclescope_runner::Script;

use crate::game::Game;
use crate::support::{MACHINES, Scratch, routine};

const FIELD_CYCLES: u64 = 262 * 57;
const ROOMS: [&str; 5] = ["FirstRoom", "RainRoom", "RoostRoom", "StairRoom", "DeepRoom"];
const KEY: u8 = 2;
const BAG: u8 = 3;
const DIAMOND: u8 = 4;
const ENEMY: u8 = 5;
/// Where the player starts in the first room, on a floor that is clear to both sides.
const START: [u8; 2] = [8, 160];

/// A game, stopped between two passes of its main loop.
#[derive(Clone)]
struct Cavern(Game);

impl Cavern {
    fn playing_itself(check: i32) -> Self {
        let mut cavern = Self(Game::load("asm/cavern.asm", &[("CHECK", check)]));
        cavern.0.run_to("MainLoop");
        cavern
    }

    /// A person's game, in the first room with its objects taken out.
    fn empty(check: i32) -> Self {
        let mut cavern = Self::playing_itself(check);
        cavern.input("0 press ENTER\n2 release ENTER");
        cavern.until(60, |cavern| cavern.is_in("Play"));
        for count in ["PickupCount", "DropCount", "Ball+OBJECT_KIND"] {
            cavern.0.poke(count, &[0]);
        }
        assert_eq!((cavern.0.byte("SelfPlay"), cavern.position()), (0, START));
        cavern
    }

    fn run(&mut self, fields: usize) {
        for _ in 0..fields {
            self.0.run_to("MainLoop");
        }
    }

    /// Returns the fields that it took.
    #[track_caller]
    fn until(&mut self, limit: usize, done: impl Fn(&Self) -> bool) -> usize {
        let fields = (1..=limit).find(|_| {
            self.run(1);
            done(self)
        });
        fields.expect("it did not happen in time")
    }

    /// Plays an input script whose fields count from the next one.
    fn input(&mut self, script: &str) {
        let next = self.0.session.field() + 1;
        let lines = script.lines().map(|line| {
            let (field, event) = line.split_once(' ').unwrap();
            format!("{} {event}\n", next + field.parse::<u64>().unwrap())
        });
        self.0.session.play(Script::parse(String::from_iter(lines).as_bytes()).unwrap());
    }

    fn is_in(&self, state: &str) -> bool {
        self.0.word("State") == self.0.symbol(state)
    }

    fn position(&self) -> [u8; 2] {
        [self.0.byte("PlayerX"), self.0.byte("PlayerY")]
    }

    fn score(&self) -> u16 {
        self.0.word("Score")
    }

    fn add_pickup(&mut self, kind: u8, [x, y]: [u8; 2]) {
        let index = self.0.byte("PickupCount");
        self.0.poke(&format!("Pickups+{index}*OBJECT_BYTES"), &[x, y, kind, 1]);
        self.0.poke("PickupCount", &[index + 1]);
    }

    /// It hangs there for 255 fields.
    fn add_drop(&mut self, [x, y]: [u8; 2]) {
        let index = self.0.byte("DropCount");
        self.0.poke(&format!("Drops+{index}*OBJECT_BYTES"), &[x, y, ENEMY]);
        self.0.poke(&format!("Drops+{index}*OBJECT_BYTES+DROP_WAIT"), &[255]);
        self.0.poke("DropCount", &[index + 1]);
    }

    /// Starts the room at this address.
    fn enter(&mut self, room: &str) {
        let registers = self.0.session.machine().cpu().registers;
        self.0.call("EnterRoom", &[&format!("X={room}")]);
        *self.0.session.machine_mut().registers_mut() = registers;
        self.until(30, |cavern| cavern.is_in("Play"));
    }
}

#[test]
fn with_no_hit_a_pixel_check_costs_the_same_for_any_objects_but_the_box_scan_grows() {
    for check in 0..4 {
        let costs = [0, 5, 10].map(|drops| {
            let mut cavern = Cavern::empty(check);
            for index in 0..drops {
                cavern.add_drop([40 + 8 * index, 90]);
            }
            cavern.0.run_to("FindTouch");
            cavern.0.run_to("DoorCheck")
        });
        if check == 0 {
            assert!(costs[0] < costs[1] && costs[1] < costs[2], "{costs:?}");
        } else {
            assert_eq!(costs, [costs[0]; 3], "CHECK={check}");
        }
    }
}

#[test]
fn an_enemy_kills_but_not_in_the_field_when_a_pickup_is_touched_too() {
    for check in 0..4 {
        let mut alone = Cavern::empty(check);
        let lives = alone.0.byte("Lives");
        alone.add_drop([12, 165]);
        let mut both = alone.clone();
        both.add_pickup(BAG, [8, 166]);
        alone.run(1);
        both.run(1);
        assert_eq!((alone.0.byte("Lives"), alone.score()), (lives - 1, 0), "CHECK={check}");
        assert_eq!((both.0.byte("Lives"), both.score() > 0), (lives, true), "CHECK={check}");
        both.run(1);
        assert_eq!(both.0.byte("Lives"), lives - 1, "the pickup has gone, and the drop has not");
    }
}

#[test]
fn boxes_alone_kill_at_a_distance_and_pixels_do_not() {
    let killed_at = [0, 1, 2, 3].map(|check| {
        let mut cavern = Cavern::empty(check);
        cavern.add_drop([28, 165]);
        cavern.input("0 press RIGHT");
        cavern.until(60, |cavern| cavern.is_in("Dying"));
        cavern.position()[0]
    });
    assert_eq!(killed_at[0], 28 - 8, "the boxes' edges touch");
    assert!(killed_at[1..].iter().all(|x| *x > killed_at[0]), "{killed_at:?}");
    assert_eq!(killed_at[1], killed_at[2]);
}

#[test]
fn the_diamond_registers_a_strip_later_than_the_bag_because_it_is_orange() {
    const BOTTOM_ROW: u8 = 152;
    // The player's row that the pickup's bottom row has reached when it registers.
    let depth = |check, kind, recolour: bool| {
        let mut cavern = Cavern::empty(check);
        if recolour {
            let orange = cavern.0.bytes("DiamondPicture", 20);
            assert!(orange.iter().all(|byte| byte & 0x55 == 0));
            cavern.0.poke("DiamondPicture", &Vec::from_iter(orange.iter().map(|byte| byte >> 1)));
        }
        cavern.add_pickup(kind, [START[0], BOTTOM_ROW - 9]);
        cavern.input("0 press SPACE");
        cavern.0.run_to("CollectPickup");
        BOTTOM_ROW - cavern.position()[1]
    };
    for check in [1, 2] {
        let bag = depth(check, BAG, false);
        assert!((1..4).contains(&bag), "the first strip is row 1, not {bag}");
        let diamond = depth(check, DIAMOND, false);
        assert!((4..7).contains(&diamond), "the second strip is row 4, not {diamond}");
        assert_eq!(depth(check, DIAMOND, true), bag);
    }
}

#[test]
fn each_pickup_scores_its_points_plus_up_to_127() {
    for (kind, points) in [(KEY, 200), (BAG, 300), (DIAMOND, 400)] {
        let mut cavern = Cavern::empty(1);
        let scores = BTreeSet::from_iter((0..1000).map(|_| {
            cavern.0.poke("Score", &[0, 0]);
            cavern.0.poke("PickupCount", &[0]);
            cavern.add_pickup(kind, [8, 166]);
            cavern.run(1);
            cavern.score()
        }));
        assert_eq!((scores.first(), scores.last()), (Some(&points), Some(&(points + 127))));
        assert_eq!(cavern.0.byte("OpenDoors") != 0, kind == KEY);
    }
}

#[test]
fn a_door_opens_only_with_its_key_and_at_its_exact_position() {
    let mut cavern = Cavern::empty(1);
    let [x, y] = cavern.0.bytes("[Doors]:2", 2)[..] else { unreachable!() };
    let leaves_from = |cavern: &Cavern, position: [u8; 2]| {
        let mut cavern = cavern.clone();
        cavern.0.poke("PlayerX", &position);
        cavern.run(1);
        cavern.is_in("DrawRoom")
    };
    assert!(!leaves_from(&cavern, [x, y]));

    cavern.add_pickup(KEY, [20, 166]);
    cavern.input("0 press RIGHT\n20 release RIGHT");
    cavern.run(30);
    assert!(leaves_from(&cavern, [x, y]));
    for near in [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]] {
        assert!(!leaves_from(&cavern, near), "{near:?}");
    }
    cavern.0.poke("OpenDoors", &[0xFE]);
    assert!(!leaves_from(&cavern, [x, y]), "the other rooms' keys do not fit");
}

#[test]
fn a_door_is_drawn_8_pixels_left_or_14_right_of_where_it_is() {
    for (room, offset) in [("FirstRoom", 14), ("RainRoom", -8)] {
        let mut cavern = Cavern::empty(1);
        cavern.enter(room);
        let door = cavern.0.bytes("[Doors]:2", 2);
        let picture = cavern.0.bytes("ShutDoorPicture", 48);
        let screen = cavern.0.bytes("FRAME_BUFFER", 6144);
        let found = (0..6144 - 24 * 32).find(|at| {
            picture.chunks(2).zip(screen[*at..].chunks(32)).all(|(row, line)| line.starts_with(row))
        });
        assert_eq!(found.unwrap() as i32 % 32 * 8, 2 * i32::from(door[0]) + offset, "{room}");
    }
}

#[test]
fn self_play_solves_every_room_for_ever_and_drops_no_field() {
    // From the picture's end to line 24, above which there is only rock.
    const BEAM_RETURNS: u64 = (70 + 24) * 57;
    for check in 0..4 {
        let mut cavern = Cavern::playing_itself(check);
        let mut rooms = vec![(0, cavern.0.word("Room"))];
        let mut first_score = None;
        for field in 1..10_000 {
            let mut busy = 0;
            if cavern.is_in("Play") {
                busy = cavern.0.run_to("DrawPickups");
                assert!(busy < BEAM_RETURNS, "sprites take {busy} cycles in field {field}");
            }
            busy += cavern.0.run_to("WaitForField");
            assert!(busy < FIELD_CYCLES - 100, "CHECK={check}: field {field} takes {busy} cycles");
            cavern.0.run_to("MainLoop");
            assert!(!cavern.is_in("Dying"), "CHECK={check}: field {field}");
            if cavern.score() > 0 {
                first_score.get_or_insert(field);
            }
            if cavern.0.word("Room") != rooms[rooms.len() - 1].1 {
                rooms.push((field, cavern.0.word("Room")));
            }
        }
        assert!(first_score.unwrap() < 3500 && rooms[1].0 < 3500);
        let laps = ROOMS.iter().cycle().take(11).map(|room| cavern.0.symbol(room));
        assert!(rooms.iter().take(11).map(|(_, room)| *room).eq(laps), "CHECK={check}: {rooms:?}");
    }
}

#[test]
fn random_play_drops_no_field_and_never_puts_the_player_in_rock() {
    let mut random = fastrand::Rng::with_seed(6809);
    for (check, room) in (0..4).flat_map(|check| ROOMS.map(|room| (check, room))) {
        let mut cavern = Cavern::empty(check);
        cavern.enter(room);
        cavern.input(&String::from_iter((0..600).map(|step| {
            let key = random.choice(["LEFT", "RIGHT", "UP", "DOWN", "SPACE"]).unwrap();
            format!("{} {} {key}\n", 5 * step, random.choice(["press", "release"]).unwrap())
        })));
        let mut places = BTreeSet::new();
        for _ in 0..3000 {
            cavern.0.poke("Lives", &[3]);
            let busy = cavern.0.run_to("WaitForField");
            assert!(busy < FIELD_CYCLES - 100, "CHECK={check}: {busy} cycles in {room}");
            cavern.0.run_to("MainLoop");
            if cavern.is_in("Play") {
                let [x, y] = cavern.position().map(usize::from);
                let map = cavern.0.bytes("[Room]:2+ROOM_MAP", 32 * 22);
                for (x, y) in [(x + 2, y), (x + 5, y), (x + 2, y + 15), (x + 5, y + 15)] {
                    assert_ne!(map[(y - 16) / 8 * 32 + x / 4], b'#', "{x},{y} in {room}");
                }
                places.insert((x, y));
            }
        }
        assert!(places.len() > 50, "the player hardly moved in {room}");
    }
}

#[test]
fn it_plays_itself_from_ram_within_a_second_on_every_machine() {
    for machine in MACHINES {
        let profile =
            Scratch::new().json(&format!("profile cavern --machine {machine} --frames 60"));
        assert!(routine(&profile, "StripCheck")["address"].as_u64().unwrap() < 0x8000);
        assert!(routine(&profile, "MovePlayer")["calls"].as_u64().unwrap() > 10, "{machine}");
    }
}

#[test]
fn the_keyboard_and_the_joystick_both_run_jump_and_climb() {
    let keys = ["LEFT", "RIGHT", "SPACE", "UP", "DOWN"].map(|key| format!("press {key}"));
    let stick = [
        "joystick right 0 32",
        "joystick right 63 32",
        "press FIRE-RIGHT",
        "joystick right 32 0",
        "joystick right 32 63",
    ];
    let (floor, rope) = ([16, 160], [14, 90]);
    let moves =
        [(floor, [-1, 0]), (floor, [1, 0]), (floor, [0, -1]), (rope, [0, -1]), (rope, [0, 1])];
    for events in [keys, stick.map(String::from)] {
        for (event, (from, expected)) in events.iter().zip(moves) {
            let mut cavern = Cavern::empty(1);
            cavern.0.poke("PlayerX", &from);
            cavern.0.poke("Motion", &[if from == rope { 2 } else { 0 }]);
            cavern.input(&format!("0 {event}"));
            cavern.run(12);
            let moved = [0, 1].map(|axis| cavern.position()[axis].cmp(&from[axis]) as i8);
            assert_eq!(moved, expected, "{event}");
        }
    }
}

#[test]
fn the_last_life_ends_the_game_and_then_a_key_restarts_it_or_it_plays_itself() {
    let mut cavern = Cavern::empty(1);
    let lives = cavern.0.byte("Lives");
    cavern.add_pickup(KEY, [20, 166]);
    // To the right is a pool of acid.
    cavern.input("0 press RIGHT");
    for left in (0..lives).rev() {
        cavern.until(200, |cavern| cavern.is_in("Dying"));
        assert_eq!(cavern.0.byte("Lives"), left);
        cavern.until(200, |cavern| !cavern.is_in("Dying"));
        assert_eq!(cavern.is_in("GameOver"), left == 0);
    }
    let score = cavern.score();
    assert!(score >= 200);
    cavern.clone().until(300, |cavern| cavern.0.byte("SelfPlay") != 0);

    cavern.input("0 release RIGHT\n10 press SPACE\n12 release SPACE\n90 press FIRE-RIGHT");
    assert!(cavern.until(200, |cavern| cavern.is_in("Play")) > 90, "a late jump is ignored");
    let fresh = ["SelfPlay", "OpenDoors", "Lives"].map(|name| cavern.0.byte(name));
    assert_eq!((fresh, cavern.score(), cavern.0.word("HighScore")), ([0, 0, lives], 0, score));
}

#[test]
fn the_last_door_gives_a_life_and_leads_to_a_faster_lap_with_its_doors_shut() {
    let mut cavern = Cavern::empty(1);
    let (lives, speed) = (cavern.0.byte("Lives"), cavern.0.byte("Ball+PATROL_SPEED"));
    cavern.enter("DeepRoom");
    cavern.0.poke("OpenDoors", &[0x1F]);
    cavern.0.poke("PlayerX", &cavern.0.bytes("[Doors]:2", 2));
    cavern.run(30);
    assert_eq!(cavern.0.word("Room"), cavern.0.symbol("FirstRoom"));
    assert_eq!((cavern.0.byte("Lives"), cavern.0.byte("OpenDoors")), (lives + 1, 0));
    assert!(cavern.0.byte("Ball+PATROL_SPEED") > speed);
}
