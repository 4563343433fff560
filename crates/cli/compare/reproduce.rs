//! The command line that runs one input again.

/// Options with a value that choose the inputs or the report's form.
const LEFT_OUT: [&str; 5] = ["--vary", "--method", "--samples", "--seed", "--html"];

/// This run's own words, so that every option that shaped it is kept, and then `narrowing`.
pub(super) fn command(narrowing: Vec<String>) -> String {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = vec!["cyclescope".to_owned()];
    while let Some(word) = words.next() {
        let option = word.split('=').next().unwrap_or_default();
        if LEFT_OUT.contains(&word.as_str()) {
            words.next();
        } else if !LEFT_OUT.contains(&option) && word != "--json" {
            kept.push(word);
        }
    }
    Vec::from_iter(kept.iter().chain(&narrowing).map(|word| quoted(word))).join(" ")
}

fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "-_.,/:=+@".contains(letter);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
