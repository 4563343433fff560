//! Cartridges that are recognised by their checksum. The images here are our own code, with four
//! bytes chosen to give them that checksum.

use crate::support::{Scratch, assert_mentions, routine};

const POLYNOMIAL: u32 = 0xEDB8_8320;

/// Calls $C37C for ever, in an 8K cartridge with this CRC-32.
fn lookalike(crc: u32) -> Vec<u8> {
    let mut rom = vec![0x39; 8192 - 4];
    rom[..5].copy_from_slice(&[0xBD, 0xC3, 0x7C, 0x20, 0xFB]);
    let forward = |state: u32, _| (state >> 1) ^ ((state & 1) * POLYNOMIAL);
    let backward = |state: u32, _| ((state ^ ((state >> 31) * POLYNOMIAL)) << 1) | (state >> 31);
    let reached = rom.iter().fold(!0, |state, &byte| (0..8).fold(state ^ u32::from(byte), forward));
    rom.extend((reached ^ (0..32).fold(!crc, backward)).to_le_bytes());
    rom
}

#[test]
fn version_1_1_gets_its_names_after_the_users_own() {
    let scratch = Scratch::new();
    scratch.write("game.rom", lookalike(0x0229_C319));
    assert_eq!(
        routine(&scratch.json("profile game.rom --frames 1"), "PlayerTouchesBox")["address"],
        0xC37C
    );
    let info = scratch.json("info game.rom");
    assert_eq!(
        (info["title"].as_str(), &info["symbols"]["CleanBuffer"]),
        (Some("Downland 1.1"), &0x1C00.into())
    );
    scratch.write("game.sym", "Mine equ $C37C");
    assert_eq!(routine(&scratch.json("profile game.rom --frames 1"), "Mine")["address"], 0xC37C);
}

#[test]
fn version_1_0_is_only_named_and_another_checksum_is_nothing() {
    let scratch = Scratch::new();
    scratch.write("old.rom", lookalike(0xA923_F5A2));
    let finished = scratch.succeed("profile old.rom --frames 1");
    assert_mentions(&finished.stderr, &["Downland 1.0"]);
    assert_mentions(&finished.stdout, &["$C37C"]);
    scratch.write("other.rom", lookalike(0x0229_C318));
    assert_eq!(scratch.succeed("profile other.rom --frames 1").stderr, "");
}

#[test]
fn version_1_1_gets_its_regions_and_slack_unasked() {
    let scratch = Scratch::new();
    scratch.write("game.rom", lookalike(0x0229_C319));
    // From here the lookalike holds only RTS, which takes 5 cycles.
    let profile = scratch.json("profile game.rom --exec 0xC1E6 --frames 1");
    assert_eq!(routine(&profile, "BoxScan")["region"], true);
    assert_eq!(routine(&profile, "WaitInMainLoop")["calls"], 1);
    assert!(profile["slack"].as_u64().unwrap() >= 5);
}
