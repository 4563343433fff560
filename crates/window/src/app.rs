//! The event loop. It runs fields on time, routes events and draws frames.

use std::time::{Duration, Instant};

use cyclescope_host::{Gamepads, Speaker};
use cyclescope_runner::Ending;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;
use winit::window::{Fullscreen, Window, WindowId};

use crate::controller::Controller;
use crate::controls::Stick;
use crate::error::WindowError;
use crate::key_routing::{self, KeyPress};
use crate::pace::Pace;
use crate::panels::Panels;
use crate::platform::{self, display_error};
use crate::program::Program;
use crate::renderer::Renderer;
use crate::window_host::WindowHost;

/// How often the program's files are looked at.
const WATCH_PERIOD: Duration = Duration::from_millis(250);
/// How often the progress of a replay or a count is drawn.
const PROGRESS_PERIOD: Duration = Duration::from_millis(50);
const _: () = assert!(Speaker::RATE == crate::SOUND_RATE);

struct App<'a> {
    controller: Controller<'a>,
    panels: Panels,
    renderer: Option<Renderer>,
    /// `None` unless fields are played in real time.
    pace: Option<Pace>,
    speaker: Option<Speaker>,
    gamepads: Gamepads,
    modifiers: ModifiersState,
    title: String,
    next_check: Instant,
    /// When the panels want to be drawn again, for a tip or an animation.
    next_draw: Option<Instant>,
    /// A frame has been asked for. Fast-forwarding waits until it is drawn, or none would ever be.
    awaits_frame: bool,
    error: Option<WindowError>,
}

/// Plays a program at the machine's true speed until the window closes, and says how it ended.
/// `program` is then the last that was loaded, at the end of its history. Call it once, from the
/// main thread.
pub fn show(program: &mut Program, host: &mut dyn WindowHost) -> Result<Ending, WindowError> {
    let event_loop = platform::event_loop()?;
    let mut app = App::new(Controller::new(program, host));
    let result = event_loop.run_app(&mut app).map_err(display_error);
    let ending = app.close();
    result.and(ending)
}

impl<'a> App<'a> {
    fn new(controller: Controller<'a>) -> Self {
        Self {
            controller,
            panels: Panels::default(),
            renderer: None,
            pace: None,
            speaker: None,
            gamepads: Gamepads::new(),
            modifiers: ModifiersState::empty(),
            title: String::new(),
            next_check: Instant::now(),
            next_draw: None,
            awaits_frame: false,
            error: None,
        }
    }

    fn close(mut self) -> Result<Ending, WindowError> {
        let ending = self.controller.close();
        self.error.map_or(Ok(ending), Err)
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), WindowError> {
        let [width, height] = self.controller.layout.size;
        let geometry = self.controller.geometry();
        let attributes = Window::default_attributes()
            .with_title("cyclescope")
            .with_inner_size(LogicalSize::new(width, height))
            .with_min_inner_size(LogicalSize::new(geometry.width as u32, geometry.height as u32));
        let window = event_loop.create_window(attributes).map_err(display_error)?;
        self.renderer = Some(Renderer::new(event_loop, window)?);
        match Speaker::open() {
            Ok(speaker) => self.speaker = Some(speaker),
            Err(error) => self.controller.warn(&error.to_string()),
        }
        Ok(())
    }

    fn draw(&mut self) {
        let Self { renderer: Some(renderer), panels, controller, .. } = self else { return };
        let revision = (controller.revision, controller.layout.clone());
        let delay = renderer.draw(
            controller.geometry(),
            &panels.screen_pixels(controller),
            |ui, screen| panels.show(ui, controller, screen),
        );
        self.next_draw = Instant::now().checked_add(delay);
        self.awaits_frame = false;
        if revision != (controller.revision, controller.layout.clone()) {
            renderer.request_redraw();
        }
        let window = renderer.window();
        let title = format!("{} - cyclescope", controller.program.name);
        if self.title != title {
            window.set_title(&title);
            self.title = title;
        }
        if std::mem::take(&mut panels.toggles_full_screen) {
            window.set_fullscreen(
                window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
            );
        }
    }

    fn request_redraw(&self) {
        if let Some(renderer) = &self.renderer {
            renderer.request_redraw();
        }
    }

    /// Handles a key, and returns whether the panels get it too. They must not get the machine's
    /// keys, or Space would press a button.
    fn key(&mut self, event: &KeyEvent, is_synthetic: bool) -> bool {
        if !event.state.is_pressed() {
            self.controller.keyboard.release(event.physical_key);
            return true;
        }
        if self.renderer.as_ref().is_some_and(Renderer::may_move_focus) {
            // A value that was clicked gets its editor in the second frame.
            self.draw();
            self.draw();
        }
        let Some(renderer) = &self.renderer else { return false };
        let press = KeyPress {
            physical: event.physical_key,
            logical: &event.logical_key,
            modifiers: self.modifiers,
            is_new: !event.repeat && !is_synthetic,
        };
        renderer.request_redraw();
        key_routing::route(&press, renderer.context(), &mut self.controller, &mut self.panels)
    }

    fn play(&mut self) {
        let pads = self.gamepads.poll();
        self.controller.pads = pads.map(|pad| {
            pad.map_or_else(Stick::default, |pad| Stick { x: pad.x, y: pad.y, fire: pad.fire })
        });
        let model = self.controller.session().machine().model();
        let due = self
            .pace
            .get_or_insert_with(|| Pace::new(model, Instant::now()))
            .fields_due(Instant::now());
        for _ in 0..due {
            if self.controller.is_paced() {
                let samples = self.controller.play_field();
                if let Some(speaker) =
                    self.speaker.as_mut().filter(|_| self.controller.layout.sound)
                {
                    speaker.play(&samples);
                }
                self.request_redraw();
            }
        }
    }

    fn check_files_and_sound(&mut self) {
        self.next_check = Instant::now() + WATCH_PERIOD;
        if self.controller.look_for_changes() {
            self.request_redraw();
        }
        if let Some(trouble) = self.speaker.as_ref().and_then(Speaker::trouble) {
            self.speaker = None;
            self.controller.warn(&trouble.to_string());
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.renderer.is_none()
            && let Err(error) = self.open(event_loop)
        {
            self.error = Some(error);
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match &event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return event_loop.exit(),
            WindowEvent::RedrawRequested if event_loop.exiting() => return,
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. }
                if !self.key(event, *is_synthetic) =>
            {
                return;
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::Focused(false) => self.controller.keyboard.release_all(),
            _ => {}
        }
        if let Some(renderer) = &mut self.renderer {
            renderer.handle(&event);
            let window = renderer.window();
            if matches!(event, WindowEvent::Resized(_))
                && window.fullscreen().is_none()
                && !window.is_maximized()
            {
                self.controller.layout.size =
                    window.inner_size().to_logical::<f32>(window.scale_factor()).into();
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.controller.is_over() || self.controller.is_told_to_close() {
            return event_loop.exit();
        } else if self.renderer.is_none() {
            return event_loop.set_control_flow(ControlFlow::Wait);
        }
        if Instant::now() >= self.next_check {
            // A hidden window gets no frames, and must still run.
            self.awaits_frame = false;
            self.check_files_and_sound();
        }
        if self.controller.catch_up() {
            let soon = Instant::now() + PROGRESS_PERIOD;
            self.next_draw = Some(self.next_draw.map_or(soon, |due| due.min(soon)));
        }
        if self.next_draw.take_if(|due| Instant::now() >= *due).is_some() {
            self.request_redraw();
        }
        let model = self.controller.session().machine().model();
        self.pace.take_if(|pace| !self.controller.is_paced() || pace.model != model);
        if self.controller.is_paced() {
            self.play();
        } else if self.controller.is_moving() && !std::mem::replace(&mut self.awaits_frame, true) {
            self.controller.run_unpaced();
            self.request_redraw();
        }
        let count_due = self.controller.debugger().is_count_behind().then(Instant::now);
        let due = [self.pace.as_ref().map(Pace::next_field), self.next_draw, count_due];
        event_loop.set_control_flow(ControlFlow::WaitUntil(
            due.into_iter().flatten().fold(self.next_check, Instant::min),
        ));
    }

    /// The surface must be dropped while its window system is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.renderer = None;
    }
}
