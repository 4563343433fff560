//! States whose contents are changed and whose checksum is right: each is refused, or runs.

use cyclescope_debugger::{Console, Debugger, Motion, SavedState, Sources};
use fastrand::Rng;
use miniz_oxide::inflate;

use crate::game::Game;
use crate::random_cartridges::OneFile;
use crate::support::for_seeds;

const HEADER: &[u8] = b"cyclescope state, version 1\n";
/// The chips come before the memory and the pictures, and the counts and calls after them.
const HEAD_BYTES: usize = 260;
const TAIL_BYTES: usize = 40;

/// Changes a byte, or makes a number far larger or smaller without moving what follows it.
fn damage(payload: &mut [u8], random: &mut Rng) {
    let at = match random.u8(..8) {
        0 => payload.len() - 1 - random.usize(..TAIL_BYTES),
        _ => random.usize(..HEAD_BYTES),
    };
    let more_follows = payload[at] & 0x80;
    payload[at] = match random.u8(..4) {
        0 => random.u8(..),
        1 => more_follows,
        2 => more_follows | 0x7F,
        _ => more_follows | random.u8(..0x80),
    };
}

/// In DEFLATE's stored blocks, which take no time to make.
fn file_of(payload: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for block in payload.chunks(0xFFFF).chain([&[][..]]) {
        let length = block.len() as u16;
        packed.push(block.is_empty().into());
        packed.extend([&length.to_le_bytes(), &(!length).to_le_bytes(), block].concat());
    }
    [HEADER, &crc32fast::hash(&packed).to_be_bytes(), &packed].concat()
}

#[test]
fn a_state_with_changed_contents_is_refused_or_runs() {
    let start = Game::load("tests/probes/restless.asm", &[]).session;
    let open = || Debugger::new(start.clone(), Sources::default(), None);
    let mut original = open();
    let payloads = [0, 700, 3100, 9000].map(|lines| {
        original.go(&Motion::Scanlines(lines), &|| false);
        inflate::decompress_to_vec(&original.save()[HEADER.len() + 4..]).unwrap()
    });
    let (mut refused, mut ran) = (0, 0);
    for_seeds(100, |seed| {
        let mut random = Rng::with_seed(seed);
        let mut payload = payloads[random.usize(..payloads.len())].clone();
        (0..random.u8(1..5)).for_each(|_| damage(&mut payload, &mut random));
        let (file, mut debugger) = (file_of(&payload), open());
        if SavedState::parse(&file).and_then(|state| debugger.restore(&state)).is_err() {
            refused += 1;
            return;
        }
        debugger.set_patience(1);
        debugger.record_sound(Some(48_000));
        let mut console = Console::new(&debugger);
        let commands = "bt;info pia;info vdg;who pixel 9 9;step;field 2;rs;trace;rc;next;bt";
        for command in commands.split(';') {
            console.execute(&mut debugger, command, &OneFile::default()).unwrap();
        }
        ran += 1;
    });
    println!("{refused} were refused, and {ran} ran");
    assert!(refused > 0 && ran > 0);
}
