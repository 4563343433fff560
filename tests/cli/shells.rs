//! `completions` and `man`.

use std::process::Command;

use crate::support::{Finished, Scratch, assert_mentions};

/// Each command that `--help` lists, with the long options in its own help.
fn commands(scratch: &Scratch) -> Vec<(String, Vec<String>)> {
    let help = scratch.succeed("--help").stdout;
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next()).filter(|name| *name != "help");
    let commands = Vec::from_iter(names.map(|name| {
        let help = scratch.succeed(&format!("{name} --help")).stdout;
        let rows = help.lines().filter(|row| row.starts_with("  -") || row.starts_with("      --"));
        let options = rows.filter_map(|row| row.split(' ').find(|word| word.starts_with("--")));
        (name.to_owned(), options.map(str::to_owned).collect())
    }));
    assert!(commands.len() >= 12, "{help}");
    commands
}

/// What another program prints in the scratch folder, which must be without complaint.
#[track_caller]
fn output_of(scratch: &Scratch, program: &str, arguments: &[&str]) -> String {
    let mut command = Command::new(program);
    command.args(arguments).current_dir(scratch.path("")).env("HOME", scratch.path(""));
    let finished = Finished::from(command.env("MANWIDTH", "100").output().unwrap());
    assert_eq!((finished.status, finished.stderr.as_str()), (Some(0), ""), "{arguments:?}");
    finished.stdout
}

#[test]
fn each_shells_script_has_every_command_and_option() {
    let scratch = Scratch::new();
    let commands = commands(&scratch);
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = scratch.succeed(&format!("completions {shell}")).stdout;
        for word in commands.iter().flat_map(|(name, options)| options.iter().chain([name])) {
            assert!(script.contains(word.trim_start_matches('-')), "{shell} lacks {word}");
        }
    }
    scratch.refuse("completions csh", &["csh", "bash"]);
}

#[test]
fn the_man_page_has_a_section_for_each_command_with_its_options() {
    let scratch = Scratch::new();
    let page = scratch.succeed("man").stdout.replace("\\-", "-");
    for (name, options) in commands(&scratch) {
        let heading = format!("\"CYCLESCOPE {}\"", name.to_uppercase());
        let section = page.split("\n.SH ").find(|section| section.starts_with(&heading));
        assert!(options.contains(&"--help".into()), "{name}");
        assert_mentions(section.expect(&heading), &Vec::from_iter(options.iter().map(|o| &o[..])));
    }
}

#[test]
#[ignore = "needs man"]
fn man_renders_the_page_without_warnings() {
    let scratch = Scratch::new();
    scratch.write("cyclescope.1", scratch.succeed("man").stdout);
    let page = output_of(&scratch, "man", &["--warnings", "-l", "cyclescope.1"]);
    assert_mentions(&page, &["\nCYCLESCOPE COMPARE\n", "--frames <N>"]);
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_options_and_values() {
    const TAB: &str = r#"source cyclescope.bash
        read -r -a specification < <(complete -p cyclescope)
        COMP_WORDS=(cyclescope "$@") COMP_CWORD=$#
        "${specification[-2]}" cyclescope "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    let scratch = Scratch::new();
    scratch.write("cyclescope.bash", scratch.succeed("completions bash").stdout);
    for (typed, expected) in
        [("pro", "profile"), ("compare --va", "--vary"), ("run --machine dr", "dragon32 dragon64")]
    {
        let arguments = Vec::from_iter(["-c", TAB, "bash"].into_iter().chain(typed.split(' ')));
        assert_eq!(output_of(&scratch, "bash", &arguments).trim_end(), expected, "{typed}");
    }
}
