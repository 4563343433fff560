//! `compare --against`, on the example games in a Git repository of their own.

use std::path::Path;
use std::process::Command;

use crate::compare_builds::{edited, names, report};
use crate::support::{Scratch, assert_mentions, in_repository};

fn git(scratch: &Scratch, words: &str) -> String {
    let mut command = Command::new("git");
    command.args([
        "-c",
        "user.name=A",
        "-c",
        "user.email=a@example.com",
        "-c",
        "commit.gpgsign=false",
    ]);
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    let output = command.args(words.split(' ')).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "git {words}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn copy_folder(scratch: &Scratch, folder: &Path) {
    for entry in in_repository("").join(folder).read_dir().unwrap().map(Result::unwrap) {
        let path = folder.join(entry.file_name());
        match entry.path().is_dir() {
            true => copy_folder(scratch, &path),
            false => scratch.write(path.to_str().unwrap(), std::fs::read(entry.path()).unwrap()),
        }
    }
}

fn repository() -> Scratch {
    let scratch = Scratch::new();
    copy_folder(&scratch, Path::new("asm"));
    commit_everything(&scratch);
    scratch
}

pub(crate) fn commit_everything(scratch: &Scratch) {
    for words in ["init -q", "add .", "commit -qm first"] {
        git(scratch, words);
    }
}

#[track_caller]
fn edit(scratch: &Scratch, name: &str, from: &str, to: &str) {
    let text = String::from_utf8(scratch.read(name)).unwrap();
    scratch.write(name, edited(&text, &[(from, to)]));
}

#[test]
#[ignore = "needs Git"]
fn an_edit_in_an_include_is_found_and_the_work_tree_is_left_alone() {
    let scratch = repository();
    assert!(names(&report(&scratch, "asm/cavern.asm --against HEAD")["changed"]).is_empty());

    // The sum is below 64, so ABX adds it as LEAX does.
    let old = "        ldx   #FRAME_BUFFER\n        leax  a,x\n        lda   #ROW_BYTES\n";
    let new = " ldx #FRAME_BUFFER\n exg a,b\n abx\n ldb #ROW_BYTES\n";
    edit(&scratch, "asm/cavern/sprites.asm", old, new);
    let status = git(&scratch, "status --porcelain");
    for options in ["", "-D CARTRIDGE=1", "--replay --frames 60"] {
        let found = report(&scratch, &format!("asm/cavern.asm --against HEAD {options}"));
        assert_eq!(
            (names(&found["changed"]), &found["agree"]),
            (vec!["FindAddress"], &true.into())
        );
        assert_eq!(found["changed"][0]["saved"]["worst"], 5 - (8 + 3));
    }
    assert_eq!(report(&scratch, "asm/cavern.asm:FindAddress --against HEAD")["agree"], true);
    let words = "asm/cavern.asm --against HEAD --lockstep MainLoop --pin [Noise] --frames 200";
    assert_eq!(report(&scratch, words)["agree"], true);
    assert_eq!(git(&scratch, "status --porcelain"), status);

    edit(&scratch, "asm/cavern/sprites.asm", " abx\n", " abx\n abx\n");
    git(&scratch, "commit -qam second");
    let found = scratch.find("compare asm/cavern.asm --against HEAD~1", &["FindAddress", "differ"]);
    assert_mentions(&found.stdout, &["compare asm/cavern.asm:FindAddress --against"]);
    assert_eq!(report(&scratch, &words.replace("HEAD", "HEAD~1"))["agree"], false);
}

#[test]
#[ignore = "needs Git"]
fn a_renamed_routine_and_a_deleted_include_are_followed() {
    let scratch = repository();
    git(&scratch, "mv asm/common/machine.asm asm/common/setup.asm");
    edit(&scratch, "asm/meteors.asm", "common/machine.asm", "common/setup.asm");
    edit(&scratch, "asm/meteors.asm", "SetUpMachine", "Prepare");
    edit(&scratch, "asm/common/setup.asm", "\nSetUpMachine\n", "\nPrepare nop\n");
    let found = report(&scratch, "asm/meteors.asm --against HEAD");
    assert_eq!((names(&found["changed"]), &found["agree"]), (vec!["Prepare"], &true.into()));
    assert_eq!(found["renamed"][0]["old"], "SetUpMachine");
    assert_eq!(report(&scratch, "asm/meteors.asm:Prepare --against HEAD")["agree"], true);
}

#[test]
fn a_game_that_has_only_moved_has_not_changed() {
    let scratch = Scratch::new();
    copy_folder(&scratch, Path::new("asm"));
    for game in ["asm/cavern.asm", "asm/meteors.asm"] {
        scratch.write("asm/moved.asm", scratch.read(game));
        edit(&scratch, "asm/moved.asm", "\nStart ", "\n rmb 77\nStart ");
        let found = report(&scratch, &format!("{game} asm/moved.asm"));
        assert_eq!(
            (names(&found["changed"]), &found["agree"]),
            (vec![], &true.into()),
            "{found:#}"
        );
        assert_mentions(found["verdict"].as_str().unwrap(), &["matched by name"]);
    }
}

#[test]
#[ignore = "needs Git"]
fn mistakes_are_explained() {
    let scratch = repository();
    scratch.write("fresh.asm", " rts\n");
    for (words, expected) in [
        ("asm/cavern.asm --against nowhere", "no such revision"),
        ("asm/cavern.asm --against --output=made", "no such revision"),
        ("fresh.asm --against HEAD", "fresh.asm was not in that revision"),
        ("cavern --against HEAD", "cavern is not a file"),
        ("asm/cavern.asm asm/meteors.asm --against HEAD", "name just one"),
    ] {
        scratch.refuse(&format!("compare {words}"), &[expected]);
    }
    assert_eq!(git(&scratch, "status --porcelain"), "?? fresh.asm\n");
    std::fs::remove_dir_all(scratch.path(".git")).unwrap();
    scratch.refuse("compare fresh.asm --against HEAD", &["no Git work tree"]);
}
