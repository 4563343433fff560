//! `optimize` on a whole program.

use serde_json::Value;

use crate::support::{Scratch, assert_mentions};

const GAME: &str = " org $3000
Start lds #$2F00 / orcc #$50 / lda #$35 / sta $FF03
Main lda $FF02 / sync / bsr Scroll / bsr Fill / bsr Beep / bsr Pause / inc Count / bra Main
Scroll ldx #$400 / ldb #16
Move lda 1,x / sta ,x+ / decb / bne Move / lda Count / sta ,x / rts
Fill ldx #$420 / ldb #12 / lda Count
Next sta ,x / leax 1,x / decb / bne Next / rts
Beep ldb #20
Wave lda $FF20 / eora #$FC / sta $FF20 / lda #0 / lda #0 / decb / bne Wave / rts
Pause ldx #100
Wait leax -1,x / bne Wait / rts
Count fcb 0
 end Start";

fn routine<'a>(report: &'a Value, name: &str) -> &'a Value {
    crate::support::routine(report, name)
}

#[test]
fn it_wins_cycles_in_a_field_and_keeps_what_is_timed() {
    let scratch = Scratch::with_source(GAME);
    let report = scratch.json("optimize t.asm --frames 60 --time-limit 2 --keep Fill -o new.asm");
    assert_eq!(routine(&report, "Scroll")["improved"], true, "{report:#}");
    for (name, reason) in [("Fill", "--keep"), ("Beep", "sound"), ("Pause", "delay")] {
        assert_mentions(routine(&report, name)["reason"].as_str().unwrap(), &[reason]);
    }
    assert_eq!(report["lockstep"]["agree"], true);

    let profiles =
        ["t", "new"].map(|name| scratch.json(&format!("profile {name}.asm --frames 60")));
    let saved = |name: &str| {
        let [old, new] = profiles.each_ref().map(|own| routine(own, name)["max"].as_i64().unwrap());
        old - new
    };
    assert_eq!(["Fill", "Beep", "Pause"].map(saved), [0; 3]);
    let worst = |when: &str| report["fields"][when]["worst"].as_i64().unwrap();
    assert!(saved("Scroll") > 100);
    assert_eq!(worst("before") - worst("after"), saved("Scroll"));
    assert_eq!(
        scratch.dump("t.asm --frames 60", "[0x400]:64"),
        scratch.dump("new.asm --frames 60", "[0x400]:64")
    );
}
