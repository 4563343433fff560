//! Installing from Git and from the package archives. Both builds leave out the window, for time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Finished, Scratch, in_repository};

#[track_caller]
fn succeed(command: &mut Command) {
    let finished = Finished::from(command.output().unwrap());
    assert_eq!(finished.status, Some(0), "{command:?}: {}", finished.stderr);
}

/// Apart from the other tests' own, whose binary a build here would replace.
fn target_directory() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("install")
}

fn cargo(directory: &Path, words: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(words.split(' ')).current_dir(directory);
    command.env("CARGO_TARGET_DIR", target_directory()).env("CARGO_PROFILE_DEV_OPT_LEVEL", "0");
    command
}

/// The binary in `bin/` must give the same report of each example and spec as the one under test.
fn check_installed(scratch: &Scratch) {
    let installed = |words: &str| {
        let mut command = Command::new(scratch.path("bin/cyclescope"));
        command.args(words.split(' ')).current_dir(scratch.path(""));
        Finished::from(command.output().unwrap())
    };
    let mut commands = Vec::new();
    for row in installed("examples work").stdout.lines() {
        let source = row.split(' ').next().unwrap();
        let name = Path::new(source).file_stem().unwrap().to_str().unwrap();
        commands.extend([name, source].map(|image| format!("run {image} --headless --frames 60")));
    }
    for spec in fs::read_dir(in_repository("asm/specs")).unwrap().map(Result::unwrap) {
        let is_replay = fs::read_to_string(spec.path()).unwrap().contains("replay = true");
        let limit = if is_replay { "--frames 100" } else { "--time-limit 600" };
        commands.push(format!("compare work/specs/{} {limit}", spec.file_name().display()));
    }
    assert!(commands.len() >= 11, "{commands:?}");
    for words in commands {
        let Finished { status, stdout, stderr } = installed(&words);
        assert_eq!(
            (status, stdout),
            (Some(0), scratch.succeed(&words).stdout),
            "{words}: {stderr}"
        );
    }
}

#[test]
#[ignore = "needs Git and the package registry, and builds the program again"]
fn a_binary_from_git_runs_every_example() {
    let (scratch, repository) = (Scratch::new(), Scratch::new());
    // A repository of its own, so that what is tested need not be committed yet.
    for words in ["init", "add --all", "commit --no-gpg-sign --message=test"] {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@invalid"]).args(words.split(' '));
        git.env("GIT_DIR", repository.path("")).env("GIT_WORK_TREE", in_repository(""));
        succeed(git.current_dir(in_repository("")));
    }
    let url = format!("file://{}", repository.path("").display());
    let install = "install --locked --debug --no-default-features --root . cyclescope --git";
    succeed(cargo(&scratch.path(""), install).arg(url));
    check_installed(&scratch);
}

#[test]
#[ignore = "needs tar and the package registry, and builds the program again"]
fn a_binary_from_the_archives_runs_every_example() {
    let (scratch, sources) = (Scratch::new(), Scratch::new());
    let package = "package --workspace --locked --allow-dirty --no-verify --target-dir";
    succeed(cargo(&in_repository(""), package).arg(sources.path("")));

    let version = env!("CARGO_PKG_VERSION");
    let mut patches = "[patch.crates-io]\n".to_owned();
    for archive in fs::read_dir(sources.path("package")).unwrap().map(Result::unwrap) {
        let file = archive.file_name().into_string().unwrap();
        let Some(name) = file.strip_suffix(&format!("-{version}.crate")) else { continue };
        assert!(archive.metadata().unwrap().len() < 500_000, "{file} is bulky");
        succeed(Command::new("tar").arg("-xzf").arg(archive.path()).current_dir(sources.path("")));
        let licence = sources.read(&format!("{name}-{version}/LICENSE"));
        assert!(licence == fs::read(in_repository("LICENSE")).unwrap(), "{file}");
        if name != "cyclescope" {
            patches += &format!("{name}.path = '{name}-{version}'\n");
        }
    }
    sources.write(".cargo/config.toml", patches);

    // The patches change the lock file. An update of our own packages keeps the other versions.
    let root = sources.path(&format!("cyclescope-{version}"));
    succeed(&mut cargo(&root, "update --workspace"));
    let install = "install --locked --debug --no-default-features --path . --root";
    succeed(cargo(&root, install).arg(scratch.path("")));
    check_installed(&scratch);
}
