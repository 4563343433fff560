//! `contract`.

use serde_json::json;

use crate::support::{Scratch, assert_mentions};

const VARIABLES: &str = " org $40\nSpeed rmb 1\nTemp rmb 2\n org $3000";

#[test]
fn a_contract_lists_what_any_path_reads_writes_and_clobbers() {
    for (body, reads, writes, clobbers) in [
        ("ldd ,x / addb <Speed / std ,x", "X [Speed] [X]:2", "[X]:2", "A B H N Z V C"),
        ("pshs a,x,cc / lda #1 / ldx #2 / puls a,x,cc", "", "", ""),
        ("pshs x / puls y", "X", "", "Y"),
        ("exg a,b / exg a,b", "A B", "", ""),
        ("stx <Temp / ldy <Temp", "X", "[Temp]:2", "Y N Z V"),
        ("bcc Skip / stx <Temp\nSkip ldy <Temp", "X CC.C [Temp]:2", "[Temp]:2", "Y N Z V"),
        ("lda 2,s", "[S+2]", "", "A N Z V"),
        ("ldb #4\nRow sta ,u / leau 32,u / decb / bne Row", "A U", "[U]:97", "B U N Z V"),
        ("nop\nRow sta ,u+ / decb / bne Row", "A B U", "[U...]", "B U N Z V"),
        ("sta [Temp]", "A [Temp]:2", "[*]", "N Z V"),
        ("bsr Inner / rts\nInner inc <Speed", "[Speed]", "[Speed]", "N Z V"),
    ] {
        let scratch = Scratch::with_source(&format!("{VARIABLES}\nDraw {body} / rts"));
        let contract = scratch.json("contract t.asm:Draw");
        let words = |key: &str| {
            let names = contract[key].as_array().unwrap().iter().map(|own| own.as_str().unwrap());
            Vec::from_iter(names).join(" ")
        };
        let found = [words("reads"), words("writes"), words("clobbers").replace("CC.", "")];
        assert_eq!(found, [reads, writes, clobbers], "{body}");
    }
}

#[test]
fn the_header_has_the_hardware_and_what_callers_use_and_can_be_assembled() {
    let source = format!(
        "{VARIABLES}\nPoll lda $FF00 / sta <Temp / sta <Speed / sta $FF20 / lsra / rts
Start clrb / bsr Poll / adcb <Speed / bra Start\n end Start"
    );
    let scratch = Scratch::with_source(&source);
    let contract = scratch.json("contract t.asm:Poll");
    assert_eq!(contract["hardware"], json!(["[0xFF00]", "[0xFF20]"]));
    assert_eq!(contract["live"], json!(["B", "CC.C", "[Speed]"]));
    assert_eq!(contract["callers"], json!([0x300D]));
    let header = scratch.succeed("contract t.asm:Poll").stdout;
    assert_mentions(&header, &["; Hardware: reads [0xFF00]", "; Live:     B, CC.C, [Speed]"]);
    Scratch::with_source(&(header + &source)).succeed("asm t.asm -o t.bin");
}

#[test]
fn a_region_has_what_is_live_at_each_exit() {
    let scratch = Scratch::with_source(
        " org $3000\nTest ldd $500 / bmi Hit\nMiss sta $FF20 / bra Test\nHit stb $FF20 / bra Test\n end Test",
    );
    assert_eq!(
        scratch.json("contract t.asm:Test..Miss,Hit")["exits"],
        json!([{ "exit": 0x3005, "live": ["A"] }, { "exit": 0x300A, "live": ["B"] }])
    );
}

#[test]
fn code_that_cannot_be_followed_may_do_anything() {
    let contract = Scratch::with_source(" org $3000\nGo jmp ,x").json("contract t.asm:Go");
    assert_eq!([&contract["writes"][0], &contract["clobbers"][0]], ["[*]", "A"]);
    assert_mentions(contract["notes"][0].as_str().unwrap(), &["$3000", "computed jump"]);
}

#[test]
fn a_spec_runs_from_any_folder_and_takes_a_rival() {
    let scratch = Scratch::with_source(
        " org $3000\nOld tfr a,b / inca / rts\nNew inca / rts\nBad deca / rts
Start bsr Old / sta $FF20 / bra Start\n end Start",
    );
    scratch.write("specs/keep", "");
    scratch.succeed("contract t.asm:Old --spec specs/old.toml");
    assert_eq!(scratch.json("compare specs/old.toml")["inputs"], "256");
    let spec = String::from_utf8(scratch.read("specs/old.toml")).unwrap();
    for (rival, status) in [("New", 0), ("Bad", 1)] {
        scratch.write("specs/both.toml", format!("{spec}[[routine]]\nentry = \"{rival}\"\n"));
        assert_eq!(scratch.run("compare specs/both.toml").status, Some(status), "{rival}");
    }
    scratch.write("specs/both.toml", format!("{spec}[outputs]\nsum = {{ place = \"A\" }}\n"));
    scratch.refuse("compare specs/both.toml", &["both.toml", "`live` chooses the outputs"]);
}

#[test]
fn mistakes_are_named() {
    let scratch = Scratch::with_source(&format!("{VARIABLES}\nDraw rts"));
    scratch.refuse("contract t.asm", &["IMAGE:ENTRY"]);
    scratch.refuse("contract t.asm:Drew", &["Draw"]);
    scratch.refuse("contract t.asm:Speed", &["no code at $0040"]);
    scratch.refuse("contract t.asm:Draw --spec t.asm", &["t.asm"]);
}
