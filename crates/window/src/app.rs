//! The event loop's side of things: running fields on time, and routing events.

use std::time::Instant;

use cyclescope_machine::Picture;
use cyclescope_measure::Run;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use crate::canvas::Canvas;
use crate::keyboard::Keyboard;
use crate::pace::Pace;
use crate::panels::{self, View};
use crate::platform::display_error;
use crate::renderer::Renderer;
use crate::{Options, WindowError};

/// Figures that change every field cannot be read.
const TABLE_REFRESH_FIELDS: u64 = 15;
const BARS_HEIGHT: f32 = 56.0;

pub(crate) struct App<'a> {
    run: &'a mut Run,
    options: &'a Options,
    renderer: Option<Renderer>,
    keyboard: Keyboard,
    pace: Pace,
    paused: bool,
    table: Option<Vec<[String; 8]>>,
    table_field: u64,
    error: Option<WindowError>,
}

impl<'a> App<'a> {
    pub(crate) fn new(run: &'a mut Run, options: &'a Options) -> Self {
        Self {
            options,
            renderer: None,
            keyboard: Keyboard::new(),
            pace: Pace::new(run.session().machine().model(), Instant::now()),
            paused: false,
            table: run.profile().map(|profile| profile.table()),
            table_field: 0,
            error: None,
            run,
        }
    }

    pub(crate) fn into_result(self) -> Result<(), WindowError> {
        self.error.map_or(Ok(()), Err)
    }

    fn is_running(&self) -> bool {
        !self.paused && self.run.ending().is_none()
    }

    fn open(&mut self, event_loop: &ActiveEventLoop) -> Result<(), WindowError> {
        let table = if self.table.is_some() { panels::TABLE_WIDTH } else { 0.0 };
        let (width, height) = (Picture::WIDTH as f32, Picture::HEIGHT as f32);
        let attributes = Window::default_attributes()
            .with_title(format!("{} - cyclescope", self.options.name))
            .with_inner_size(LogicalSize::new(2.0 * width + table, 2.0 * height + BARS_HEIGHT))
            .with_min_inner_size(LogicalSize::new(width, height));
        let window = event_loop.create_window(attributes).map_err(display_error)?;
        self.renderer = Some(Renderer::new(Canvas::new(event_loop, window)?)?);
        self.pace.restart(Instant::now());
        Ok(())
    }

    fn draw(&mut self) -> Result<(), WindowError> {
        let field = self.run.fields();
        if field >= self.table_field + TABLE_REFRESH_FIELDS || !self.is_running() {
            (self.table, self.table_field) =
                (self.run.profile().map(|profile| profile.table()), field);
        }
        let (session, was_paused) = (self.run.session(), self.paused);
        let mut status = format!("{}   field {field}", session.machine().model().name());
        let trouble = self.run.ending().and_then(|ending| session.explain(ending));
        if let Some(trouble) = trouble.or_else(|| self.run.notice()) {
            status = format!("{status}   {trouble}");
        }
        let rgba = session.machine().picture().to_rgba(self.options.artifacts);
        let Some(renderer) = &mut self.renderer else { return Ok(()) };
        renderer.draw(&rgba, |ui, screen| {
            panels::show(
                ui,
                &View { screen, status: &status, table: self.table.as_deref() },
                &mut self.paused,
            );
        })?;
        if self.paused != was_paused {
            self.pause_changed();
        }
        Ok(())
    }

    fn pause_changed(&mut self) {
        self.pace.restart(Instant::now());
        self.request_redraw();
    }

    fn request_redraw(&self) {
        if let Some(renderer) = &self.renderer {
            renderer.request_redraw();
        }
    }

    fn key(&mut self, event: &KeyEvent) {
        if !event.state.is_pressed() {
            self.keyboard.release(event.physical_key);
        } else if matches!(event.logical_key, Key::Named(NamedKey::F8 | NamedKey::Pause)) {
            self.paused = !self.paused;
            self.pause_changed();
        } else {
            self.keyboard.press(event.physical_key, &event.logical_key);
        }
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Result<(), WindowError>) {
        if let Err(error) = result {
            self.error = Some(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for App<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.renderer.is_none() {
            let result = self.open(event_loop);
            self.exit_on_error(event_loop, result);
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match &event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested if !event_loop.exiting() => {
                let result = self.draw();
                self.exit_on_error(event_loop, result);
            }
            // The keys are the machine's: SPACE must not press whichever button has the focus.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => {
                if !event.repeat && !is_synthetic {
                    self.key(event);
                }
            }
            event => {
                if *event == WindowEvent::Focused(false) {
                    self.keyboard.release_all();
                }
                if let Some(renderer) = &mut self.renderer {
                    renderer.handle(event);
                }
            }
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if !self.is_running() || self.renderer.is_none() {
            return event_loop.set_control_flow(ControlFlow::Wait);
        }
        for _ in 0..self.pace.fields_due(Instant::now()) {
            for input in self.keyboard.next_field() {
                self.run.session_mut().apply(input);
            }
            self.run.advance(1);
            self.request_redraw();
        }
        if self.run.ending().is_some() && self.options.close_at_end {
            event_loop.exit();
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.pace.next_field()));
    }

    /// The surface must go while its window system is still connected.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.renderer = None;
    }
}
