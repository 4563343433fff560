//! Which symbol files and settings a program gets. `Slow` takes 16 cycles and `Fast` 7, and
//! new.asm has them in the other order.

use std::fs::File;
use std::time::{Duration, SystemTime};

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

/// As lwasm writes it, with nothing to say which build it is from.
fn map(output: &str, fast: &str, slow: &str) -> String {
    format!("Symbol: Fast ({output}) = {fast}\nSymbol: Slow ({output}) = {slow}\n")
}

fn old_map(output: &str) -> String {
    map(output, "3006", "3008")
}

fn new_map(output: &str) -> String {
    map(output, "3008", "3006")
}

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy("tests/cases/defaults/old.asm");
    scratch.copy("tests/cases/symbols/new.asm");
    scratch
}

/// Gives each file its time, in milliseconds from some moment.
fn date(scratch: &Scratch, files: &[(&str, u64)]) {
    for &(name, time) in files {
        let time = SystemTime::UNIX_EPOCH + Duration::from_millis(1_700_000_000_000 + time);
        File::options().write(true).open(scratch.path(name)).unwrap().set_modified(time).unwrap();
    }
}

#[track_caller]
fn assert_slow_is_slow(scratch: &Scratch, image: &str) {
    assert_eq!(scratch.json(&format!("call {image}:Slow"))["cycles"], 16, "{image}");
}

#[track_caller]
fn assert_is_not_used(scratch: &Scratch, image: &str, reason: &str) {
    let finished = scratch.run(&format!("profile {image} --budget Slow=10"));
    assert_eq!(finished.status, Some(2), "{}", finished.stderr);
    assert_mentions(&finished.stderr, &[reason, "unknown symbol `Slow`"]);
}

#[test]
fn a_map_or_a_list_from_an_earlier_build_is_not_used() {
    for (name, text) in
        [("game.map", old_map("game.bin")), ("game.sym", "Fast EQU $3006\nSlow EQU $3008\n".into())]
    {
        let scratch = project();
        scratch.succeed("asm new.asm -o game.bin");
        scratch.write(name, text);
        date(&scratch, &[(name, 0), ("game.bin", 2_100)]);
        assert_is_not_used(&scratch, "game.bin", &format!("ignoring {name}: it is older"));
        assert_eq!(
            scratch.json(&format!("info game.bin --symbols {name}"))["symbols"]["Slow"],
            0x3008
        );
    }
}

#[test]
fn an_old_map_with_a_new_time_is_known_by_the_routines_that_moved() {
    let scratch = Scratch::new();
    scratch.succeed("examples .");
    for game in ["cavern", "meteors"] {
        let is_ignored = || scratch.succeed("info game.rom").stderr.contains("ignoring game.map");
        scratch.succeed(&format!("asm {game}.asm -D CARTRIDGE=1 -o game.rom --map game.map"));
        // Without its checksums the map is as lwasm writes it.
        let map = String::from_utf8(scratch.read("game.map")).unwrap();
        let map = Vec::from_iter(map.lines().filter(|line| !line.contains("crc32_"))).join("\n");
        scratch.write("game.map", &map);
        assert!(!is_ignored(), "{game}");

        let source = String::from_utf8(scratch.read(&format!("{game}.asm"))).unwrap();
        scratch.write("edited.asm", source.replacen("\nMainLoop", "\n nop\nMainLoop", 1));
        scratch.succeed("asm edited.asm -D CARTRIDGE=1 -o game.rom");
        scratch.write("game.map", &map);
        assert!(is_ignored(), "{game}");
    }
}

#[test]
fn a_map_that_is_a_little_older_than_its_program_gets_a_notice() {
    let scratch = project();
    scratch.succeed("asm new.asm -o game.bin");
    scratch.write("game.map", old_map("game.bin"));
    for (binary, is_doubted) in [(5, false), (700, true)] {
        date(&scratch, &[("game.map", 0), ("game.bin", binary)]);
        assert_eq!(scratch.succeed("info game.bin").stderr.contains("out of date"), is_doubted);
    }
}

#[test]
fn our_own_map_is_judged_by_its_checksums_at_any_age() {
    let scratch = project();
    scratch.succeed("asm old.asm -o game.bin --map game.map");
    date(&scratch, &[("game.map", 0), ("game.bin", 60_000)]);
    assert_slow_is_slow(&scratch, "game.bin");
    scratch.succeed("asm new.asm -o game.bin");
    date(&scratch, &[("game.bin", 0)]);
    assert_is_not_used(&scratch, "game.bin", "ignoring game.map: its checksum");
}

#[test]
fn a_map_from_the_same_build_is_used_in_whatever_order_the_files_were_written() {
    let scratch = project();
    scratch.succeed("asm new.asm -o game.bin");
    scratch.write("game.map", new_map("game.bin"));
    for (map, binary) in [(0, 0), (5, 0), (0, 5), (0, 2_000), (60_000, 0)] {
        date(&scratch, &[("game.map", map), ("game.bin", binary)]);
        assert_slow_is_slow(&scratch, "game.bin");
    }
    // A tape that was made from the binary later.
    scratch.succeed("asm new.asm -o game.cas");
    date(&scratch, &[("game.map", 0), ("game.bin", 0), ("game.cas", 60_000)]);
    assert_slow_is_slow(&scratch, "game.cas");
    scratch.succeed("asm old.asm -o game.s19");
    date(&scratch, &[("game.s19", 0)]);
    assert_is_not_used(&scratch, "game.s19", "it belongs to game.bin");
}

#[test]
fn a_linkers_map_that_was_copied_in_with_its_old_time_is_used_if_its_sections_fit() {
    let scratch = project();
    scratch.succeed("asm new.asm -o game.bin");
    let copy_in = |length: &str| {
        let section = format!("Section: code (game.o) load at 3000, length {length}\n");
        scratch.write("game.map", section + &new_map("game.o"));
        date(&scratch, &[("game.map", 0)]);
    };
    for length in ["0009", "000B"] {
        copy_in(length);
        assert_is_not_used(&scratch, "game.bin", "it is older");
    }
    copy_in("000A");
    assert_slow_is_slow(&scratch, "game.bin");
    // The program is linked again, after the map came.
    let file = File::options().write(true).open(scratch.path("game.bin")).unwrap();
    file.set_modified(SystemTime::now() + Duration::from_secs(60)).unwrap();
    assert_is_not_used(&scratch, "game.bin", "it is older");
}

#[test]
fn a_list_that_was_written_by_hand_is_used_at_any_age() {
    let scratch = project();
    scratch.succeed("asm new.asm -o game.bin");
    scratch.write("game.equ", "; My notes\nSlow equ $3006\n");
    date(&scratch, &[("game.equ", 0)]);
    assert_slow_is_slow(&scratch, "game.bin");
}

#[test]
fn a_listing_that_is_nearly_right_loses_to_the_map() {
    // The two builds differ in two bytes of sixty, and in the last pair only in operands.
    for (old, new) in [("inca", "mul"), ("ldb #1", "ldb #2")] {
        let source = |first: [&str; 2], second: [&str; 2]| {
            let padding = " nop\n".repeat(56);
            format!(" org $3000\n{}\n rts\n{}\n rts\n{padding}", first.join(" "), second.join(" "))
        };
        let scratch = Scratch::new();
        scratch.write("old.asm", source(["One", old], ["Two", new]));
        scratch.write("new.asm", source(["Two", new], ["One", old]));
        scratch.succeed("asm old.asm -o game.bin --list game.lst");
        scratch.succeed("asm new.asm -o game.bin --map game.map");
        assert_eq!(scratch.json("info game.bin")["symbols"]["Two"], 0x3000);
        assert_mentions(&scratch.succeed("info game.bin").stderr, &["ignoring game.lst"]);
    }
}

#[test]
fn a_map_that_was_written_with_an_old_listing_is_as_old() {
    let scratch = project();
    scratch.succeed("asm old.asm -o game.bin --list game.lst");
    scratch.succeed("asm new.asm -o game.bin");
    let start = "Symbol: Done (game.bin) = 3004\nSymbol: Start (game.bin) = 3000\n";
    for (map, is_used) in [(old_map("game.bin"), false), (new_map("game.bin"), true)] {
        scratch.write("game.map", map + start);
        date(&scratch, &[("game.lst", 0), ("game.map", 0), ("game.bin", 0)]);
        if is_used {
            assert_slow_is_slow(&scratch, "game.bin");
        } else {
            assert_is_not_used(&scratch, "game.bin", "it was written with game.lst");
        }
    }
}

#[test]
fn a_map_loses_to_a_listing_that_is_right() {
    let scratch = project();
    scratch.succeed("asm new.asm -o game.bin --list game.lst");
    scratch.write("game.map", old_map("game.bin") + "Symbol: Gone (game.bin) = 3004\n");
    assert_slow_is_slow(&scratch, "game.bin");
    assert_eq!(scratch.json("info game.bin")["symbols"].get("Gone"), None);
}

#[test]
fn the_settings_symbols_serve_only_their_own_program() {
    let scratch = project();
    scratch.write("cyclescope.toml", "symbols = \"old.map\"\n");
    for name in ["old", "new"] {
        scratch.succeed(&format!("asm {name}.asm -o {name}.bin"));
    }
    scratch.write("old.map", old_map("old.bin"));
    assert_slow_is_slow(&scratch, "old.bin");
    assert_slow_is_slow(&scratch, "new.asm");
    assert_is_not_used(&scratch, "new.bin", "ignoring old.map: it belongs to old.bin");
    scratch.write("new.map", new_map("new.bin"));
    assert_slow_is_slow(&scratch, "new.bin");
    std::fs::remove_file(scratch.path("old.bin")).unwrap();
    assert_slow_is_slow(&scratch, "new.bin");
}

#[test]
fn the_settings_addresses_serve_only_the_files_that_they_fit() {
    let scratch = project();
    scratch.succeed("asm new.asm -o new.bin");
    scratch.succeed("asm new.asm -o bare.bin --format raw");
    let found = |image: &str| {
        let info = scratch.json(&format!("info {image}"));
        json!([info["format"], info["entry"]])
    };
    scratch.write("cyclescope.toml", "load = 0x3000\nexec = 0x3002\n");
    assert_eq!(found("new.bin"), json!(["decb", 0x3000]));
    assert_eq!(found("bare.bin"), json!(["raw", 0x3002]));
    assert_eq!(found("new.bin --load 0x3000"), json!(["raw", 0x3002]));
    scratch.write("cyclescope.toml", "exec = 0x5000\n");
    assert_eq!(found("new.bin"), json!(["decb", 0x3000]));
}

#[test]
fn equates_may_be_expressions() {
    let scratch = project();
    scratch.copy("tests/cases/symbols/equates.sym");
    scratch.succeed("asm old.asm -o old.bin");
    let symbols = scratch.json("info old.bin --symbols equates.sym")["symbols"].take();
    for name in ["Spaced", "Twice", "Basic", "Early"] {
        assert_eq!(symbols[name], 0x3008, "{name}");
    }
}
