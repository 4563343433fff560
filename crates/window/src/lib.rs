//! The window: the machine's screen, beside a live table of what each routine costs.

mod app;
mod canvas;
mod keyboard;
mod pace;
mod panels;
mod platform;
mod renderer;

use cyclescope_machine::Artifacts;
use cyclescope_measure::Run;

/// How to show a run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The program's name, for the title bar.
    pub name: String,
    /// The television's colours in 256x192.
    pub artifacts: Artifacts,
    /// Close when the run ends, instead of waiting for the user.
    pub close_at_end: bool,
}

/// Why there is no window, with the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no display to open it on.
    #[error("no display was found")]
    NoDisplay,
    /// The system lacks the library that this Debian package has.
    #[error("a system library is missing (Debian and Ubuntu: install {0})")]
    MissingLibrary(&'static str),
    /// The window system refused, for this reason.
    #[error("the display cannot open a window ({0})")]
    Display(String),
    /// Nothing can draw in it.
    #[error("no Vulkan or OpenGL driver works (Debian and Ubuntu: install mesa-vulkan-drivers)")]
    NoDriver,
}

/// Plays a run at the machine's true speed until the window closes. Call it once, from the main
/// thread. After an error the run can carry on headless.
pub fn show(run: &mut Run, options: &Options) -> Result<(), WindowError> {
    let event_loop = platform::event_loop()?;
    let mut app = app::App::new(run, options);
    event_loop.run_app(&mut app).map_err(platform::display_error)?;
    app.into_result()
}
