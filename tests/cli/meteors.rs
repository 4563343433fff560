//! The shoot-em-up's collision routines against a model, and the game under scripted input.

use std::collections::HashSet;

use cyclescope_runner::Script;
use fastrand::Rng;

use crate::game::Game;
use crate::support::{MACHINES, Scratch, in_repository, routine};

const SLOTS: usize = 10;
const SHIP_Y: u8 = 160;
const FIELD_CYCLES: u64 = 262 * 57;
const RTS: u8 = 0x39;
const RTS_CYCLES: u64 = 5;
const VERSIONS: [&str; 2] = ["BulletHitsEnemies", "BulletHitsEnemiesSeparate"];
const DEMO: u8 = 0;
const PLAYING: u8 = 1;
const OVER: u8 = 2;

/// X, Y, width and height.
type Rectangle = [u8; 4];

/// Whether two rectangles share a point, edges included, and the cycles to find that out.
fn overlap(first: Rectangle, second: Rectangle) -> (bool, u64) {
    let ends_before = |a: Rectangle, b: Rectangle, axis: usize| a[axis] + a[axis + 2] < b[axis];
    let gaps = [0, 1].map(|at| [ends_before(first, second, at), ends_before(second, first, at)]);
    let gap = gaps.as_flattened().iter().position(|gap| *gap);
    (gap.is_none(), 23 + 15 * gap.unwrap_or(3) as u64)
}

fn pass(game: &mut Game, passes: usize) {
    for _ in 0..passes {
        game.run_to("MainLoop");
    }
}

/// Plays script events, parted by commas, at once.
fn input(game: &mut Game, events: &str) {
    let field = game.session.field();
    let lines = String::from_iter(events.split(", ").map(|event| format!("{field} {event}\n")));
    game.session.play(Script::parse(lines.as_bytes()).unwrap());
}

fn demo(defines: &[(&str, i32)]) -> Game {
    let mut game = Game::load("asm/meteors.asm", defines);
    pass(&mut game, 3);
    game
}

/// A game that a key has started, with a ship at x = 60 under an empty sky that stays empty.
fn quiet_game(defines: &[(&str, i32)]) -> Game {
    let mut game = demo(defines);
    input(&mut game, "press A");
    pass(&mut game, 2);
    input(&mut game, "release A");
    pass(&mut game, 80);
    game.poke("LaunchTimer", &[255]);
    // The banner would go while a test was looking at the sky.
    game.poke("BannerWanted", &game.symbol("NoBanner").to_be_bytes());
    pass(&mut game, 20);
    let state = ["Mode", "PlayerDead", "BusySlots", "PlayerX"].map(|name| game.byte(name));
    assert_eq!(state, [PLAYING, 0, 0, 60]);
    game
}

fn slot(index: usize) -> String {
    format!("Enemies+{index}*ENEMY_BYTES")
}

/// Fills a slot with a meteor worth 30, which falls this many rows a field.
fn poke_enemy(game: &mut Game, index: usize, [x, y, width, height]: Rectangle, fall: u8) {
    let [high, low] = game.symbol("MediumRock").to_be_bytes();
    game.poke(&slot(index), &[1, 0, x, 0, y, 0, 0, 0, fall, 0, width, height, high, low, 3, 0]);
}

/// Puts a meteor of 6 by 10 on the screen, between two passes of the main loop.
fn place(game: &mut Game, index: usize, x: u8, y: u8, fall: u8) {
    poke_enemy(game, index, [x, y, 6, 10], fall);
    let mut copy = game.clone();
    copy.call("FlipEnemy", &[&format!("U={}", slot(index))]);
    game.poke("FRAME_BUFFER", &screen(&copy));
}

fn screen(game: &Game) -> Vec<u8> {
    game.bytes("FRAME_BUFFER", 6144)
}

fn active(game: &Game) -> Vec<bool> {
    game.bytes("Enemies", SLOTS * 16).chunks(16).map(|record| record[0] != 0).collect()
}

/// The game's variables, screen and lists. Noise is left out, since it follows the spare time.
fn memory(game: &Game) -> Vec<u8> {
    let mut bytes = game.bytes("0", game.symbol("ListsEnd").into());
    bytes[usize::from(game.symbol("Noise"))] = 0;
    bytes
}

/// The game with its slots in their first order, and these routines cut down to an RTS.
fn bench(cut: &[&str]) -> Game {
    let mut game = quiet_game(&[]);
    game.call("SetUpEnemies", &[]);
    cut.iter().for_each(|name| game.poke(name, &[RTS]));
    game
}

/// Fills some of the slots with meteors around a point.
fn scatter(game: &mut Game, rng: &mut Rng, x: u8, y: u8, fall: u8) -> Vec<Option<Rectangle>> {
    let mut one = |index| {
        let enemy = [rng.u8(x - 24..x + 20), rng.u8(y - 30..y + 20), rng.u8(3..9), rng.u8(7..15)];
        poke_enemy(game, index, enemy, fall);
        let is_active = rng.bool();
        game.poke(&slot(index), &[is_active.into()]);
        is_active.then_some(enemy)
    };
    (0..SLOTS).map(&mut one).collect()
}

#[test]
fn both_bullet_routines_hit_what_the_model_hits_and_leave_the_same_memory() {
    let (start, mut rng, mut hits) = (bench(&[]), Rng::with_seed(1), 0);
    for case in 0..300 {
        let mut game = start.clone();
        let (x, y, fall, flying) = (rng.u8(30..90), rng.u8(50..120), rng.u8(0..4), case % 8 != 0);
        game.poke("BulletActive", &[flying.into(), x, y]);
        let enemies = scatter(&mut game, &mut rng, x, y, fall);
        let moved = Vec::from_iter(
            enemies.iter().map(|enemy| enemy.map(|[x, y, w, h]| [x, y + fall, w, h])),
        );
        let touches = |enemy| flying && overlap([x, y, 1, 6], enemy).0;
        let hit = moved.iter().position(|enemy| enemy.is_some_and(touches));
        hits += usize::from(hit.is_some());

        let [inside, separate] = VERSIONS.map(|name| {
            let mut game = game.clone();
            game.call(name, &["S=STACK_TOP-2"]);
            game
        });
        assert!(memory(&inside) == memory(&separate), "case {case}");
        assert_eq!(inside.byte("BulletActive") != 0, flying && hit.is_none(), "case {case}");
        for (index, enemy) in moved.iter().enumerate() {
            let record = inside.bytes(&slot(index), 5);
            assert_eq!(record[0] != 0, enemy.is_some() && hit != Some(index), "case {case}");
            if let Some([x, y, ..]) = enemy.filter(|_| hit != Some(index)) {
                assert_eq!((record[2], record[4]), (x, y), "case {case}");
            }
        }
    }
    assert!((40..260).contains(&hits), "{hits}");
}

/// The numbers on a routine's `Cycles:` lines, in order.
fn stated_cycles<const N: usize>(file: &str, name: &str) -> [u64; N] {
    let source = std::fs::read_to_string(in_repository(&format!("asm/collision/{file}"))).unwrap();
    let header = source.split_once(&format!("; {name}:")).unwrap().1;
    let lines = header.split_once("; Cycles:").unwrap().1.split_once(name).unwrap().0;
    let numbers = lines.split([' ', ',', '\n']).filter_map(|word| word.parse().ok());
    Vec::from_iter(numbers).try_into().unwrap()
}

#[test]
fn the_bullet_routines_take_their_stated_cycles() {
    let file = "bullet_hits_enemies.asm";
    let [base, per_enemy, per_test, per_hit] = stated_cycles(file, VERSIONS[0]);
    let [base2, per_enemy2, second_pass, per_slot2, per_test2, per_hit2] =
        stated_cycles(file, VERSIONS[1]);
    let start = bench(&["MoveEnemy", "FlipEnemy", "FlipBullet", "EnemyShot"]);
    let (mut rng, mut exits) = (Rng::with_seed(2), HashSet::new());
    for case in 0..200 {
        let (mut game, flying) = (start.clone(), case % 8 != 0);
        game.poke("BulletActive", &[flying.into(), 60, 80]);
        let enemies = scatter(&mut game, &mut rng, 60, 80, 0);
        let count = enemies.iter().flatten().count() as u64;
        let mut expected = [base + count * per_enemy, base2 + count * per_enemy2];
        let mut callees = count * RTS_CYCLES;
        expected[1] += u64::from(flying) * second_pass;
        for enemy in enemies.iter().filter(|_| flying) {
            expected[1] += per_slot2;
            let Some(enemy) = *enemy else { continue };
            let (hit, cycles) = overlap([60, 80, 1, 6], enemy);
            exits.insert((hit, cycles));
            expected[0] += per_test + u64::from(hit) * per_hit;
            expected[1] += per_test2 + u64::from(hit) * per_hit2;
            callees += cycles + u64::from(hit) * 3 * RTS_CYCLES;
            if hit {
                break;
            }
        }
        let measured = VERSIONS.map(|name| game.clone().call(name, &[]).cycles - callees);
        assert_eq!(measured, expected, "case {case}");
    }
    assert_eq!(exits.len(), 5);
}

#[test]
fn enemy_hits_player_matches_the_model_and_its_stated_cycles() {
    let [if_dead, base, per_slot, per_enemy, per_test, per_hit] =
        stated_cycles("enemy_hits_player.asm", "EnemyHitsPlayer");
    let (start, mut rng, mut hits) = (bench(&["FlipEnemy", "PlayerHit"]), Rng::with_seed(3), 0);
    for case in 0..300 {
        let (mut game, x, dead) = (start.clone(), rng.u8(30..90), case % 8 == 0);
        game.poke("PlayerX", &[x, dead.into()]);
        let mut enemies = scatter(&mut game, &mut rng, x, SHIP_Y, 0);
        let (mut cycles, mut killed) = (if dead { if_dead } else { base }, false);
        for entry in enemies.iter_mut().filter(|_| !dead) {
            cycles += per_slot + entry.map_or(0, |_| per_enemy);
            let Some(enemy) = entry.filter(|[_, y, _, h]| y + h >= SHIP_Y) else { continue };
            let (hit, test) = overlap([x, SHIP_Y, 7, 10], enemy);
            cycles += per_test + test;
            if hit {
                (*entry, killed) = (None, true);
                cycles += per_hit + 2 * RTS_CYCLES;
                break;
            }
        }
        assert_eq!(game.call("EnemyHitsPlayer", &[]).cycles, cycles, "case {case}");
        assert_eq!(active(&game), Vec::from_iter(enemies.iter().map(Option::is_some)));
        assert_eq!(
            ["Lives", "StatusDue", "PlayerDead"].map(|name| game.byte(name)),
            [3 - u8::from(killed), killed.into(), (dead || killed).into()],
            "case {case}"
        );
        hits += usize::from(killed);
    }
    assert!((40..260).contains(&hits), "{hits}");
}

#[test]
fn the_page_gives_the_cost_of_each_version() {
    let page = std::fs::read_to_string(in_repository("docs/meteors.md")).unwrap();
    let rows = page.lines().filter_map(|line| {
        let cells = line.split('|').filter_map(|cell| cell.trim().parse().ok());
        <[u64; 3]>::try_from(Vec::from_iter(cells)).ok()
    });
    let (rows, start) = (Vec::from_iter(rows), bench(&["MoveEnemy"]));
    assert_eq!(rows.len(), 4);
    for [count, inside, separate] in rows {
        let mut game = start.clone();
        game.poke("BulletActive", &[1, 10, 80]);
        (0..count as usize).for_each(|index| poke_enemy(&mut game, index, [60, 80, 6, 10], 0));
        let measured = VERSIONS.map(|name| game.call(name, &[]).cycles - count * RTS_CYCLES);
        assert_eq!(measured, [inside, separate], "{count} enemies");
    }
}

#[test]
fn a_shot_leaves_the_box_test_at_each_exit_and_touching_edges_hit() {
    let mut start = quiet_game(&[]);
    input(&mut start, "press SPACE");
    pass(&mut start, 6);
    input(&mut start, "release SPACE");
    // Where the bullet, of 1 by 6, is after its next move.
    let (x, y) = (start.byte("BulletX"), start.byte("BulletY") - 7);
    for (name, enemy_x, enemy_y, cycles, hit) in [
        ("clear to the right", x + 2, y, 23, false),
        ("clear to the left", x - 7, y, 38, false),
        ("clear below", x, y + 7, 53, false),
        ("clear above", x, y - 11, 68, false),
        ("touching on the right", x + 1, y, 68, true),
        ("touching on the left", x - 6, y, 68, true),
        ("touching below", x, y + 6, 68, true),
        ("touching above", x, y - 10, 68, true),
    ] {
        let mut game = start.clone();
        place(&mut game, 0, enemy_x, enemy_y, 0);
        game.run_to("BoxesOverlap");
        let (entered, s) =
            (game.session.machine().cycle(), game.session.machine().cpu().registers.s);
        let caller = game.word(&s.to_string());
        game.run_to(&caller.to_string());
        assert_eq!(game.session.machine().cycle() - entered, cycles, "{name}");
        pass(&mut game, 1);
        assert_eq!((active(&game)[0], game.word("Score")), (!hit, 3 * u16::from(hit)), "{name}");
    }
}

#[test]
fn a_hit_erases_both_sprites_and_clears_the_flag() {
    for defines in [&[][..], &[("SEPARATE", 1)]] {
        let mut game = quiet_game(defines);
        game.poke("Twinkle", &[RTS]);
        let empty = screen(&game);
        place(&mut game, 4, 61, 40, 1);
        input(&mut game, "press SPACE");
        game.run_to("ShootDown");
        assert!(screen(&game) != empty);
        game.run_to("ChooseControls");
        assert!(screen(&game) == empty);
        assert_eq!((active(&game)[4], game.byte("BulletActive")), (false, 0));
    }
}

#[test]
fn the_meteor_that_kills_is_removed_and_a_dead_player_is_not_killed_twice() {
    let mut game = quiet_game(&[]);
    let icons = |game: &Game| {
        game.bytes("STATUS_LINE+5*ROW_BYTES+LIVES_COLUMN", 5).iter().filter(|at| **at != 0).count()
    };
    // Both come down on the ship in the same field.
    place(&mut game, 0, 56, SHIP_Y - 13, 1);
    place(&mut game, 1, 64, SHIP_Y - 13, 1);
    pass(&mut game, 2);
    assert_eq!((game.byte("PlayerDead"), icons(&game)), (0, 3));
    game.run_to("TendEnemies");
    assert_eq!(["Lives", "PlayerDead", "StatusDue"].map(|name| game.byte(name)), [2, 1, 1]);
    pass(&mut game, 6);
    assert_eq!(active(&game).iter().filter(|is| **is).count(), 1);
    assert_eq!((game.byte("Lives"), icons(&game)), (2, 2));
    pass(&mut game, 90);
    assert_eq!((game.byte("Lives"), game.byte("PlayerDead")), (2, 0));
}

#[test]
fn a_meteor_kills_if_it_touches_the_ship_and_otherwise_wrecks_a_building() {
    let start = quiet_game(&[]);
    for (x, kills) in [(53, false), (54, true), (67, true), (68, false)] {
        let mut game = start.clone();
        place(&mut game, 0, x, SHIP_Y - 20, 1);
        pass(&mut game, 30);
        let expected = if kills { (2, 16) } else { (3, 15) };
        assert_eq!((game.byte("Lives"), game.byte("CityLeft")), expected, "x = {x}");
    }
}

#[test]
fn a_big_meteor_splits_in_two() {
    let mut game = quiet_game(&[]);
    place(&mut game, 0, 61, 60, 0);
    game.poke("Enemies+ENEMY_SPLITS", &[1]);
    input(&mut game, "press SPACE");
    game.run_to("ShootDown");
    pass(&mut game, 1);
    assert_eq!(active(&game)[..4], [false, true, true, false]);
}

#[test]
fn the_keyboard_and_the_joystick_both_steer_and_fire() {
    let start = quiet_game(&[]);
    for (events, x, fires) in [
        ("press LEFT", 0, 0),
        ("press RIGHT", 121, 0),
        ("press SPACE", 60, 1),
        ("joystick right 0 32", 0, 0),
        ("joystick right 63 32, press FIRE-RIGHT", 121, 1),
    ] {
        let mut game = start.clone();
        input(&mut game, events);
        pass(&mut game, 5);
        assert_eq!(game.byte("BulletActive"), fires, "{events}");
        pass(&mut game, 40);
        assert_eq!(game.byte("PlayerX"), x, "{events}");
    }
}

#[test]
fn the_last_ship_or_building_ends_the_game_and_a_key_starts_another() {
    for (last, x) in [("Lives", 60), ("CityLeft", 10)] {
        let mut game = quiet_game(&[]);
        place(&mut game, 0, 61, 100, 0);
        input(&mut game, "press SPACE");
        pass(&mut game, 30);
        input(&mut game, "release SPACE");
        pass(&mut game, 30);
        game.poke(last, &[1]);
        if last == "CityLeft" {
            game.poke("Standing+1", &[0; 15]);
        }
        place(&mut game, 0, x, SHIP_Y - 12, 1);
        pass(&mut game, 200);
        assert_eq!((game.byte("Mode"), game.word("Score")), (OVER, 3), "{last}");
        assert_eq!(game.word("BannerShown"), game.symbol("OverBanner"));

        let mut left_alone = game.clone();
        pass(&mut left_alone, 600);
        assert_eq!(left_alone.byte("Mode"), DEMO);

        input(&mut game, "press FIRE-RIGHT");
        pass(&mut game, 95);
        let state = ["Mode", "Lives", "CityLeft", "Wave", "PlayerDead"].map(|name| game.byte(name));
        assert_eq!(state, [PLAYING, 3, 16, 1, 0], "{last}");
        assert_eq!((game.word("Score"), game.word("HighScore")), (0, 3));
    }
}

#[test]
fn it_plays_itself_from_ram_and_hits_things_within_a_minute() {
    for machine in MACHINES {
        let profile = Scratch::new()
            .json(&format!("profile meteors --machine {machine} --after MainLoop --frames 3000"));
        let figure = |name, key| routine(&profile, name)[key].as_u64().unwrap();
        assert!(figure("BulletHitsEnemies", "address") < 0x7E00);
        assert!(figure("BulletHitsEnemies", "calls") >= 2999, "{machine} drops fields");
        assert!(figure("ShootDown", "calls") > 20, "{machine}");
    }
}

#[test]
fn both_versions_play_the_same_game() {
    let [mut inside, mut separate] = [demo(&[]), demo(&[("SEPARATE", 1)])];
    separate.run_to(VERSIONS[1]);
    inside.run_to(VERSIONS[0]);
    for _ in 0..20 {
        pass(&mut inside, 100);
        pass(&mut separate, 100);
        assert!(memory(&inside) == memory(&separate));
    }
    assert!(inside.word("Score") > 0);
}

/// A game in its hardest wave, whose player sweeps to and fro firing and never runs out.
fn play_a_late_wave(defines: &[(&str, i32)], mut one_pass: impl FnMut(&mut Game)) -> Game {
    let (mut game, mut rng) = (quiet_game(defines), Rng::with_seed(4));
    game.poke("Wave", &[30]);
    let started = game.session.field();
    for count in 0..6000 {
        if count % 30 == 0 {
            let x = [0, 32, 63][rng.usize(..3)];
            input(&mut game, &format!("press SPACE, joystick right {x} 32"));
            game.poke("Lives", &[3]);
            game.poke("ToLaunch", &[40]);
            game.poke("Standing", &[1; 16]);
            game.poke("CityLeft", &[16]);
        }
        one_pass(&mut game);
    }
    assert_eq!(game.byte("Mode"), PLAYING);
    assert!(game.session.field() - started <= 6001, "fields were dropped");
    game
}

#[test]
fn a_long_fight_leaves_nothing_behind_in_the_sky() {
    // With no ship and no banner, at the same point in the stars' twinkling.
    let empty_sky = |mut game: Game| {
        game.poke("Lives", &[0]);
        game.poke("CityLeft", &[0]);
        game.run_to("EndGame");
        pass(&mut game, 1);
        game.poke("BannerWanted", &game.symbol("NoBanner").to_be_bytes());
        game.poke("OverTimer", &[255]);
        pass(&mut game, 500);
        game.run_to("MainLoop if [Clock]==0");
        game.bytes("FRAME_BUFFER", 156 * 32)
    };
    let after = empty_sky(play_a_late_wave(&[], |game| pass(game, 1)));
    assert!(after == empty_sky(quiet_game(&[])));
}

#[test]
fn no_field_is_dropped_in_the_hardest_wave() {
    for defines in [&[][..], &[("SEPARATE", 1)]] {
        let (mut worst, mut busiest) = (0, 0);
        play_a_late_wave(defines, |game| {
            // Digits cost more to draw the higher they are.
            game.poke("Score", &59_900_u16.to_be_bytes());
            game.run_to("MoveBullet");
            let started = game.session.machine().cycle();
            pass(game, 1);
            worst = worst.max(game.session.machine().cycle() - started);
            busiest = busiest.max(game.byte("BusySlots"));
        });
        println!("{defines:?}: the worst field takes {worst} cycles, with up to {busiest} slots");
        assert!(worst < FIELD_CYCLES - 200, "{worst}");
        assert!(busiest >= 8, "{busiest}");
    }
}

#[test]
fn the_meteors_and_the_ship_are_redrawn_ahead_of_the_beam() {
    play_a_late_wave(&[], |game| {
        game.run_to("MoveBullet");
        let started = game.session.machine().cycle();
        // The picture starts 70 lines after it ended, and Y counts from 16 rows above it.
        let check = |game: &Game, y: u8| {
            let beam = 57 * (70 + u64::from(y.saturating_sub(16)));
            let taken = game.session.machine().cycle() - started;
            assert!(taken < beam, "row {y} at cycle {taken} of field {}", game.session.field());
        };
        for _ in active(game).iter().filter(|is| **is) {
            game.run_to("MoveEnemy");
            let registers = game.session.machine().cpu().registers;
            let y = game.byte(&format!("{}+ENEMY_Y", registers.u));
            let caller = game.word(&registers.s.to_string());
            game.run_to(&caller.to_string());
            check(game, y);
        }
        game.run_to("EnemyHitsPlayer");
        check(game, SHIP_Y);
        pass(game, 1);
    });
}
