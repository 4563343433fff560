//! `man`: one page for the program, with a section for each command.

use std::io::{self, Write};

use anyhow::Result;
use clap::Command;
use clap_mangen::Man;

use super::Outcome;
use crate::terminal;

type Part = fn(&Man, &mut dyn Write) -> io::Result<()>;

pub(crate) fn man(program: Command) -> Result<Outcome> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let front = Man::new(program.clone()).title("CYCLESCOPE");
    // The library's list of commands is left out, since it refers to a page for each.
    let mut page = render(&front, Man::render_title)?;
    for part in [
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        page += &render(&front, part)?;
    }
    for command in program.get_subcommands() {
        page += &section(command)?;
    }
    terminal::report(&page)?;
    Ok(Outcome::Fine)
}

/// What would be a command's own page, with its headings a level down.
fn section(command: &Command) -> Result<String> {
    let own_page = Man::new(command.clone());
    let mut section = format!(".SH \"CYCLESCOPE {}\"\n", command.get_name().to_uppercase());
    section +=
        &render(&own_page, Man::render_description_section)?.replace(".SH DESCRIPTION\n", "");
    for part in [Man::render_synopsis_section, Man::render_options_section] {
        section += &render(&own_page, part)?.replace("\n.SH ", "\n.SS ");
    }
    Ok(section)
}

fn render(page: &Man, part: Part) -> Result<String> {
    let mut roff = Vec::new();
    part(page, &mut roff)?;
    Ok(String::from_utf8(roff)?)
}
