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

/// Where the number that starts at `at` ends. Each byte has seven bits, and a mark if more follow.
fn end_of_number(payload: &[u8], at: usize) -> usize {
    at + 1 + payload[at..].iter().take_while(|&&byte| byte >= 0x80).count()
}

/// Makes one of the chips' numbers nearly the largest of some width.
fn inflate_a_number(payload: &mut Vec<u8>, random: &mut Rng) {
    // Past two names, each with a number, to the lengths of the session and of its machine.
    let past = |at: usize| end_of_number(payload, at + 1 + usize::from(payload[at]));
    let lengths = past(past(0));
    let at = random.usize(lengths + 6..HEAD_BYTES);
    let (bytes, top) = random.choice([(2, 3), (4, 15), (6, 0x3F), (8, 0x7F), (9, 1)]).unwrap();
    let (old, new) = (at..end_of_number(payload, at), [vec![0xFF; bytes], vec![top]].concat());
    for length in payload[lengths..][..6].chunks_mut(3) {
        let value = length.iter().rev().fold(0, |sum, &byte| sum << 7 | usize::from(byte & 0x7F));
        let value = value + new.len() - old.len();
        length.copy_from_slice(&[
            value as u8 | 0x80,
            (value >> 7) as u8 | 0x80,
            (value >> 14) as u8,
        ]);
    }
    payload.splice(old, new);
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
        match random.bool() {
            true => inflate_a_number(&mut payload, &mut random),
            false => (0..random.u8(1..5)).for_each(|_| damage(&mut payload, &mut random)),
        }
        let (file, mut debugger) = (file_of(&payload), open());
        if SavedState::parse(&file).and_then(|state| debugger.restore(&state)).is_err() {
            refused += 1;
            return;
        }
        debugger.set_field_limit(1);
        debugger.record_sound(Some(48_000));
        let mut console = Console::new(&debugger);
        let commands = "bt;info pia;info vdg;who pixel 9 9;step;field 2;rs;trace;rc;next;bt";
        for command in commands.split(';') {
            console.execute(&mut debugger, command, OneFile::default().host()).unwrap();
        }
        ran += 1;
    });
    println!("{refused} were refused, and {ran} ran");
    assert!(refused > 0 && ran > 0);
}
