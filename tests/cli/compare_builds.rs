//! `compare` on builds whose addresses have moved, for one routine and for whole programs.
//!
//! Cycle counts are the data sheet's.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

/// A text, and what replaces it.
type Edit<'a> = (&'a str, &'a str);

/// `Step` is called through a table, and `Lookup` reaches its data through a pointer in data.
pub(crate) const GAME: &str = "
 org $20
Page
Left rmb 1
Top rmb 1
Index rmb 1
Action rmb 2
PageEnd
 org $4000
Start orcc #$50 / lds #$3F00 / jsr Clear
Loop sync / jsr Bump / jsr Lookup / sta Score / jsr Choose / jsr [Action] / jsr Place / std $400 / bra Loop
Clear ldx #Page
wipe@ clr ,x+ / cmpx #PageEnd / blo wipe@ / lda #$35 / sta $FF03 / rts

Bump lda Index / adda #1 / sta Index / nop / lda $FF02 / lda Index / rts
Lookup anda #3 / ldx Pointer / lda a,x / bsr Twice / rts
Twice asla / rts
Choose ldx Actions / stx Action / rts
Step inc Left / rts
Place ldd Left / rts
Scale andb #3 / ldx #Factors / ldb b,x / stb Score / rts
Pointer fdb Squares
Actions fdb Step
Squares fcb 0,1,4,9
Factors fcb 3,5,7,9
Score fcb 0
 end Start
";

/// `old.asm`, and `new.asm` with some replacements.
#[track_caller]
pub(crate) fn builds(old: &str, edits: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("old.asm", old.replace(" / ", "\n "));
    scratch.write("new.asm", edited(old, edits).replace(" / ", "\n "));
    scratch
}

#[track_caller]
pub(crate) fn edited(text: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(text.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "no `{from}`");
        text.replace(from, to)
    })
}

#[track_caller]
pub(crate) fn report(scratch: &Scratch, words: &str) -> Value {
    let finished = scratch.run(&format!("compare {words} --json"));
    let report: Value = serde_json::from_str(&finished.stdout).expect(&finished.stderr);
    assert_eq!(finished.status, Some((report["agree"] != true).into()), "{report:#}");
    report
}

pub(crate) fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|own| own["name"].as_str().unwrap()).collect()
}

/// It moves everything after `Bump`, and leaves every register as it was.
pub(crate) const SHORTER: (&str, &str) = ("sta Index / nop", "sta Index");
const LONGER: (&str, &str) = ("Bump lda Index", "Bump nop / lda Index");

#[test]
fn a_routine_is_compared_by_name_with_its_tables_pointers_and_callees() {
    for method in ["--method exhaustive", "--method prove", "--replay --frames 20"] {
        let words = format!("old.asm:Lookup new.asm:Lookup {method}");
        let same = report(&builds(GAME, &[LONGER]), &words);
        assert_eq!(same["agree"], true, "{method}");
        assert_mentions(same["verdict"].as_str().unwrap(), &["by name"]);
        for edit in [("0,1,4,9", "0,1,5,9"), ("fdb Squares", "fdb Factors"), ("asla", "inca")] {
            assert_eq!(
                report(&builds(GAME, &[LONGER, edit]), &words)["agree"],
                false,
                "{edit:?} {method}"
            );
        }
    }
    let scratch = builds(GAME, &[LONGER]);
    assert_eq!(report(&scratch, "old.asm:Choose new.asm:Choose")["agree"], true);
    assert_eq!(report(&scratch, "old.asm:Scale new.asm:Scale --output [Score]")["agree"], true);
    assert_eq!(report(&scratch, "old.asm:Lookup new.asm:Lookup --after Lookup")["agree"], true);
    assert_eq!(
        report(&scratch, "old.asm:Loop..Loop new.asm:Loop..Loop --replay --frames 9")["agree"],
        true
    );
}

#[test]
fn a_moved_routine_costs_what_it_does_in_its_own_build() {
    let old = "
 org $20
Near rmb 1
 org $4000
Table fcb 1,2,3,4
Exit rts
Helper inca / nop / nop / rts
Work rts
Next nop / rts
Far fcb 0
 stx Far
";
    let far_is_near = [("Near rmb 1", "Near rmb 1\nFar rmb 1"), ("Far fcb 0\n", "")];
    for (code, edits, [best, worst, bytes]) in [
        ("bsr Helper / rts", &[][..], [7 + 11 + 5, 23, 3]),
        ("bsr Helper / rts", &[("Helper inca", "Helper nop / inca")], [7 + 13 + 5, 25, 3]),
        ("nop / bra Exit", &[], [2 + 3 + 5, 10, 4]),
        ("tsta / beq Exit / nop / rts", &[], [2 + 3 + 5, 12, 6]),
        ("lda <Table,pcr / rts", &[], [5 + 5, 10, 4]),
        ("inca / inca", &[], [2 + 2 + 2 + 5, 11, 4]),
        ("lda <Far / rts", &far_is_near, [4 + 5, 9, 3]),
    ] {
        let work = format!("Work {code}");
        let scratch = builds(old, &[&[("Work rts", &*work), ("$4000", "$4010")], edits].concat());
        for method in ["exhaustive", "sample --samples 2000"] {
            let words = format!("old.asm:Work new.asm:Work --vary A --output B --method {method}");
            let new = &report(&scratch, &words)["routines"][1];
            assert_eq!(
                json!([new["best"], new["worst"], new["bytes"]]),
                json!([best, worst, bytes]),
                "{code} {method}"
            );
        }
    }
}

#[test]
fn whole_programs_name_what_changed() {
    let swapped = ("Index rmb 1\nAction rmb 2", "Action rmb 2\nIndex rmb 1");
    let added = [("Twice asla", "Twice bsr Extra / rts\nExtra asla")];
    let table_and_code =
        [("ldb b,x / stb", "ldb b,x / incb / decb / decb / stb"), ("3,5,7,9", "4,6,8,10")];
    let rows: [(&[Edit], &[&str], bool); 13] = [
        (&[], &[], true),
        (&[("$4000", "$4123")], &[], true),
        (&[swapped], &[], true),
        (&[("Twice", "Double"), ("Index", "Count"), ("Squares", "Powers")], &[], true),
        (&[("Twice asla / rts", "Unused clra / rts\nTwice asla / rts")], &[], true),
        (&[("Scale andb #3 / ldx #Factors / ldb b,x / stb Score / rts\n", "")], &[], true),
        (&[LONGER], &["Bump"], true),
        (&[SHORTER, ("Step inc", "Step nop / inc")], &["Bump", "Step"], true),
        (&added, &["Twice"], true),
        (&table_and_code, &["Scale"], true),
        (&[LONGER, ("Step inc Left", "Step inc Top")], &["Bump", "Step"], false),
        (&[("3,5,7,9", "3,5,7,8")], &["Scale"], false),
        (&[("fdb Step", "fdb Place")], &["Choose"], false),
    ];
    for (edits, changed, agree) in rows {
        let report = report(&builds(GAME, edits), "old.asm new.asm");
        assert_eq!(
            (names(&report["changed"]), &report["agree"]),
            (changed.into(), &agree.into()),
            "{edits:?} {report:#}"
        );
        assert_eq!((&report["method"], &report["unplaced"]), (&json!("changed"), &json!([])));
    }
    let report = report(&builds(GAME, &[LONGER]), "old.asm new.asm");
    assert_eq!(
        report["changed"][0]["saved"],
        json!({"bytes": -1, "best": -2, "mean": -2.0, "worst": -2})
    );
}

#[test]
fn a_constant_changes_each_routine_that_uses_it() {
    let old = format!("MASK equ 3\n{}", GAME.replace("#3", "#MASK").replace("#MASK5", "#35"));
    let report = report(&builds(&old, &[("equ 3", "equ 1")]), "old.asm new.asm");
    assert_eq!(names(&report["changed"]), ["Lookup", "Scale"]);
    assert_eq!(report["agree"], false);
}

/// In each, the new build really behaves otherwise, though it would not in the old one's layout.
#[test]
fn what_moving_could_hide_is_never_equal() {
    let program = |code: &str, data: &str| {
        format!(
            " org $4000\nStart jsr Work / sta $400 / rts\nWork {code} / rts\n\n{data}\n end Start\n"
        )
    };
    let (pair, parted) = ("First rmb 1\nSecond rmb 1", "First rmb 1\nGap rmb 1\nSecond rmb 1");
    let aligned = " org $4100\nTable fcb 1,2,3,4";
    let crossing = " org $41FE\nTable fcb 1,2,3,4";
    let (rows, more_rows) =
        ("Table fcb 1,2\nRow fcb 3,0", "Table fcb 1,2\nNew fcb 9,9\nRow fcb 3,0");
    for (code, old, new, cause) in [
        ("ldd First / tfr b,a / tst Second", pair, parted, "not laid out"),
        ("ldx #First / lda 1,x / tst Second", pair, parted, "not laid out"),
        (
            "ldx #First / bsr Get / rts\nGet lda 1,x",
            pair,
            "Second rmb 1\nFirst rmb 1",
            "not laid out",
        ),
        (
            "clra / ldx #First\nsum@ adda ,x+ / cmpx #End / blo sum@",
            "First rmb 1\nSecond rmb 1\nEnd",
            "First rmb 1\nGap rmb 1\nSecond rmb 1\nEnd",
            "steps from",
        ),
        (
            "ldx #First\nclr@ clr ,x+ / cmpx #End / blo clr@ / lda Second",
            "First rmb 1\nSecond rmb 1\nEnd",
            "First rmb 1\nEnd\nSecond rmb 1",
            "between other things",
        ),
        ("anda #3 / ldx #Table / lda a,x", rows, more_rows, "not laid out"),
        ("ldx #Table\nnext@ adda ,x / tst ,x+ / bne next@", rows, more_rows, "not laid out"),
        (
            "lda #End-Table",
            "Table fcb 1,2\nRow fcb 3,0\nEnd",
            "Table fcb 1,2\nNew fcb 9,9\nRow fcb 3,0\nEnd",
            "distance",
        ),
        ("andb #3 / lda #Table/256 / tfr d,x / lda ,x", aligned, crossing, "one byte"),
        ("ldd #Table / addb #3 / tfr d,x / lda ,x", aligned, crossing, "one byte"),
        ("ldd #Table / ldb #3 / tfr d,x / lda ,x", aligned, crossing, "one byte"),
        ("ldx #Table+1 / stx $50 / inc $51 / lda [$50]", aligned, crossing, "one byte"),
        ("ldx #Table&$FF00 / lda ,x", aligned, crossing, "computes with"),
        ("lda $4101", aligned, crossing, "as a number"),
        ("ldx #$4100 / lda 1,x", aligned, crossing, "as a number"),
        ("lda <Flag", " org $FF\nFlag rmb 1", " org $FF\n rmb 1\nFlag rmb 1", "another page"),
        (
            "ldx Pointer / lda ,x",
            "Pointer fdb Table\n align 256\nTable fcb 1",
            "Pointer fdb Table\nTable fcb 1",
            "aligned",
        ),
    ] {
        let (old, new) = (program(code, old), program(code, new));
        let scratch = builds(&old, &[(&old, &new)]);
        let whole = report(&scratch, "old.asm new.asm");
        assert_eq!(whole["agree"], false, "{code}");
        assert_mentions(&whole["unplaced"].to_string(), &[cause]);
        scratch.refuse("compare old.asm:Work new.asm:Work --replay", &[cause, "--lockstep"]);
        let alone = scratch.run("compare old.asm:Work new.asm:Work --samples 1000");
        assert_ne!(alone.status, Some(0), "{code}: {}", alone.stdout);
    }
}

#[test]
fn a_change_that_no_call_shows_is_a_finding() {
    let tune =
        GAME.replace("Score fcb", "Play ldx #Tune / stx Action / rts\nTune fcb 1,2,0\nScore fcb");
    let patched = GAME.replace("Twice asla", "Arm sta Twice+1 / rts\nTwice ldb #2 / mul");
    for (old, edit, name, cause) in [
        (GAME, ("Score fcb 0", "Score fcb 7"), "Score", "first value"),
        (GAME, ("jsr Choose / ", ""), "Start", "never returns"),
        (GAME, ("end Start", "end Clear"), "Clear", "starts at"),
        (GAME, (" end", " org $500\nTitle fcc /HI/\n end"), "Title", "no code names it"),
        (&tune, ("1,2,0", "1,3,0"), "Tune", "passes its address on"),
        (&patched, ("Twice ldb #2", "Twice ldb #3"), "Twice", "writes to its code"),
    ] {
        let report = report(&builds(old, &[edit]), "old.asm new.asm");
        assert_eq!(
            (names(&report["unplaced"])[0], &report["agree"]),
            (name, &false.into()),
            "{report:#}"
        );
        assert_mentions(&report["unplaced"].to_string(), &[cause]);
    }
}

#[test]
fn a_program_that_grows_over_its_buffer_is_a_finding() {
    let old = " org $4000\nWipe ldx #$400A / clr ,x / rts\nLast inca / rts\n";
    for (nops, agree) in [(2, true), (3, false)] {
        let longer = format!("Last {}inca", "nop / ".repeat(nops));
        assert_eq!(
            report(&builds(old, &[("Last inca", &longer)]), "old.asm new.asm")["agree"],
            agree
        );
    }
}

#[test]
fn a_routine_that_fails_on_wild_inputs_is_replayed() {
    let old = GAME.replace("Twice asla", "Twice cmpa #200\nhang@ beq hang@ / asla");
    let words = "old.asm new.asm --max-cycles 2000";
    let found = report(&builds(&old, &[("Twice cmpa", "Twice nop / cmpa")]), words);
    let comparison = &found["changed"][0]["comparison"];
    assert_eq!((&found["agree"], &comparison["method"]), (&json!(true), &json!("replayed")));
    assert_mentions(comparison["no_proof"].as_str().unwrap(), &["old routine itself fails"]);
    assert_eq!(report(&builds(&old, &[("beq hang", "bhs hang")]), words)["agree"], false);
}

#[test]
fn an_offset_table_moves_with_its_routines() {
    let old = " org $4000\nGo anda #2 / ldx #Table / ldd a,x / jmp d,x\nTable fdb One-Table,Two-Table\nOne lda #1 / rts\nTwo lda #2 / rts\n";
    let report = report(&builds(old, &[("One lda", "One nop / lda")]), "old.asm new.asm");
    assert_eq!(
        (names(&report["changed"]), &report["agree"]),
        (vec!["One"], &true.into()),
        "{report:#}"
    );
}

#[test]
fn binaries_are_matched_by_their_maps() {
    for (edit, agree) in [(LONGER, true), (("adda #1", "inca / inca / inca"), false)] {
        let scratch = builds(GAME, &[edit]);
        for name in ["old", "new"] {
            scratch.succeed(&format!(
                "asm {name}.asm -o {name}.bin --map {name}.map --list {name}.lst"
            ));
        }
        let report = report(&scratch, "old.bin new.bin");
        assert_eq!(
            (names(&report["changed"]), &report["agree"]),
            (vec!["Bump"], &agree.into()),
            "{report:#}"
        );
        assert_mentions(report["verdict"].as_str().unwrap(), &["equal a label"]);
    }
}

#[test]
fn a_difference_can_be_reproduced_and_names_stay_text() {
    let scratch = builds(GAME, &[LONGER, ("asla", "inca")]);
    let whole = report(&scratch, "old.asm new.asm");
    let command = whole["changed"][1]["comparison"]["counterexample"]["command"].as_str().unwrap();
    let words = command.strip_prefix("cyclescope ").unwrap().replace('\'', "");
    assert_mentions(&scratch.find(&words, &["differ"]).stdout, &["1 of 1 input"]);

    std::fs::rename(scratch.path("new.asm"), scratch.path("<b>.asm")).unwrap();
    scratch.find("compare old.asm <b>.asm --html page.html", &["Twice"]);
    let page = String::from_utf8(scratch.read("page.html")).unwrap();
    assert!(page.contains("&lt;b&gt;.asm") && !page.contains("<b>"), "{page}");
}
