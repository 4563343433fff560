//! The window in egui's own harness, on a real machine whose files are in memory.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use cyclescope_assembler::{Loader, Options};
use cyclescope_debugger::{Debugger, FileAccess, Playthrough, Sources};
use cyclescope_expr::Expr;
use cyclescope_image::{Image, LoadOptions, assemble_file};
use cyclescope_machine::{Artifacts, Machine, Model, Picture};
use cyclescope_measure::Plan;
use cyclescope_runner::{Rom, Session, Setup};
use egui::{Key, Modifiers, TextureId};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use winit::keyboard::{Key as HostKey, ModifiersState, NamedKey, NativeKeyCode, PhysicalKey};

use crate::controller::{Controller, Mode};
use crate::job::{Job, JobKind};
use crate::key_routing::{self, KeyPress};
use crate::layout::Pane;
use crate::panels::Panels;
use crate::program::{Choice, Program};
use crate::window_host::WindowHost;

/// Each field starts with `Work`, about 100 scan lines of it, and then waits for the next.
pub(super) const PROGRAM: &str = " org $3000
Start orcc #$50
 lda #$37
 sta $FF03
 lda #$7F
 sta $FF02
Loop lda $FF02
 sync
 bsr Work
 bsr Plot
 bra Loop
Work ldx #712
wait@ leax -1,x
 bne wait@
 rts
Plot inc $0421
 lda $FF00
 bita #8
 bne Out
 inc Spaces
Out rts
Spaces fcb 0
;! box 8, 12, 8, 12 if [$0421]
;! picture Changes: $400 against $600
";

pub(super) const CAVERN: &str = "asm/cavern.asm";

/// Files in memory, over the repository's, and a token that each job holds while it runs.
#[derive(Clone, Default)]
pub(super) struct Files(Rc<RefCell<HashMap<PathBuf, Vec<u8>>>>, Arc<()>);

impl Loader for Files {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let in_repository =
            || std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path));
        self.0.borrow().get(path).cloned().map_or_else(in_repository, Ok)
    }
}

impl FileAccess for Files {
    fn read(&self, path: &Path) -> Result<Vec<u8>, String> {
        Loader::read(self, path).map_err(|error| error.to_string())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        self.0.borrow_mut().insert(path.into(), bytes.into());
        Ok(())
    }

    fn screenshot(&self, path: &Path, picture: &Picture) -> Result<(), String> {
        self.write(path, &picture.to_rgba(Artifacts::Off))
    }
}

impl Files {
    pub(super) fn running_jobs(&self) -> usize {
        Arc::strong_count(&self.1) - Rc::strong_count(&self.0)
    }

    fn load_with(
        &self,
        path: &Path,
        defines: &[(String, i32)],
        model: Model,
    ) -> Result<Program, String> {
        let firmware =
            assemble_file(Path::new("asm/firmware/firmware.asm"), &Options::default(), self)
                .unwrap();
        let mut options = LoadOptions::default();
        options.assembler.defines = defines.into();
        let image = Image::load(path, &options, self).map_err(|error| error.to_string())?;
        let session = Session::start(&Setup::new(model, Rom::firmware(&firmware)), image).unwrap();
        let sources = Sources::new(&session, &|path| Loader::read(self, path).ok());
        let mut debugger = Debugger::new(session, sources, None);
        let mut plan = Plan::default();
        plan.views = true;
        plan.timeline = true;
        debugger.start_count(Some(plan));
        let mut program = Program::new(path.display().to_string(), debugger, Artifacts::Off);
        program.path = Some(path.into());
        Ok(program)
    }
}

impl WindowHost for Files {
    fn files(&self) -> &dyn FileAccess {
        self
    }

    fn is_told_to_close(&self) -> bool {
        false
    }

    fn load(&mut self, other: Option<&Path>) -> Result<Program, String> {
        self.load_with(other.unwrap_or(Path::new("t.asm")), &[], Model::Coco2)
    }

    /// Only `cavern` has methods.
    fn load_choice(&mut self, choice: &Choice) -> Result<Program, String> {
        match choice {
            Choice::Program(path, name) => self.load(Some(name.as_ref().map_or(path, Path::new))),
            Choice::Machine(model) => self.load_with(Path::new("t.asm"), &[], *model),
            Choice::Defines(defines) => self.load_with(Path::new(CAVERN), defines, Model::Coco2),
            Choice::Patch(_) => unreachable!("no job here makes a patch"),
        }
    }

    fn examples(&self) -> Vec<(&str, &str)> {
        vec![(CAVERN, "")]
    }

    fn stored_programs(&self, path: &Path) -> Vec<String> {
        Vec::from_iter(
            ["t.asm", CAVERN].into_iter().filter(|_| path == "two.dsk").map(String::from),
        )
    }

    /// It runs until it is cancelled. The real jobs are tested on the real window.
    fn job(&self, _: JobKind, _: u16) -> Job {
        let running = Arc::clone(&self.1);
        Box::new(move |is_cancelled| {
            while !is_cancelled.load(Ordering::Relaxed) {
                std::thread::yield_now();
            }
            drop(running);
            Err("cancelled".into())
        })
    }

    fn keep_recording(&self, _: &str, playthrough: &Playthrough) -> Option<String> {
        self.write(Path::new("aside.txt"), playthrough.recording().to_string().as_bytes()).err()
    }

    fn exists(&self, path: &Path) -> bool {
        self.0.borrow().contains_key(path)
    }

    fn has_changed(&mut self) -> bool {
        true
    }

    fn kept_file(&self, name: &str) -> Option<PathBuf> {
        Some(Path::new("kept").join(name))
    }

    fn unused_path(&self, extension: &str) -> PathBuf {
        format!("new.{extension}").into()
    }

    fn start_gif(&mut self, _: &Path, _: &Machine) -> Result<(), String> {
        Err("error: the disk is full".into())
    }

    fn finish_gif(&mut self) -> Result<(), String> {
        unreachable!("none was started")
    }

    fn warn(&self, _: &str) {}

    fn field_played(&mut self, _: &Picture, _: &[f32]) {}
}

pub(super) struct Window {
    pub(super) harness: Harness<'static, (Controller<'static>, Panels)>,
    pub(super) files: Files,
    modifiers: ModifiersState,
}

impl Window {
    pub(super) fn new(open: &[Pane]) -> Self {
        let files = Files::default();
        files.write(Path::new("t.asm"), PROGRAM.as_bytes()).unwrap();
        let host = Box::leak(Box::new(files.clone()));
        let mut controller = Controller::new(Box::leak(Box::new(host.load(None).unwrap())), host);
        controller.layout.open.extend(open);
        let harness = Harness::builder().with_size([1700.0, 1000.0]).build_ui_state(
            |ui, (controller, panels): &mut (Controller, Panels)| {
                panels.show(ui, controller, TextureId::default())
            },
            (controller, Panels::default()),
        );
        crate::panels::set_style(&harness.ctx);
        Self { harness, files, modifiers: ModifiersState::empty() }
    }

    pub(super) fn on(path: &str) -> Self {
        let mut window = Self::new(&[]);
        window.controller().open(Path::new(path));
        window.finish();
        window
    }

    pub(super) fn on_source(source: &str) -> Self {
        let mut window = Self::new(&[]);
        window.files.write(Path::new("own.asm"), source.replace(" / ", "\n ").as_bytes()).unwrap();
        window.controller().open(Path::new("own.asm"));
        window.finish();
        window
    }

    #[track_caller]
    pub(super) fn expect(&self, texts: &[&str]) {
        let squeezed = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
        let nodes = self.harness.query_all_by(|_| true).map(|own| own.accesskit_node());
        let shown =
            Vec::from_iter(nodes.filter_map(|own| Some(squeezed(&own.label().or(own.value())?))));
        for text in texts {
            assert!(shown.iter().any(|own| own.contains(text)), "`{text}` is not in {shown:#?}");
        }
    }

    pub(super) fn paused_after(fields: u32, open: &[Pane]) -> Self {
        let mut window = Self::new(open);
        window.play(fields);
        window.click("Pause");
        window
    }

    pub(super) fn controller(&mut self) -> &mut Controller<'static> {
        &mut self.harness.state_mut().0
    }

    pub(super) fn play(&mut self, fields: u32) {
        for _ in 0..fields {
            if self.controller().is_paced() {
                self.controller().play_field();
            }
        }
        self.finish();
    }

    pub(super) fn finish(&mut self) {
        self.harness.run_steps(2);
        while self.controller().catch_up() {
            std::thread::yield_now();
        }
        while self.controller().mode == Mode::Rewinding {
            self.controller().run_unpaced();
        }
        self.harness.run_steps(4);
    }

    #[track_caller]
    pub(super) fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.finish();
    }

    pub(super) fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.finish();
    }

    /// Presses a key of the host, which the machine or the panels get as in the real window.
    pub(super) fn hold(&mut self, name: &str) {
        let (physical, logical) = host_key(name);
        let press =
            KeyPress { physical, logical: &logical, modifiers: self.modifiers, is_new: true };
        let context = self.harness.ctx.clone();
        let (controller, panels) = self.harness.state_mut();
        if key_routing::route(&press, &context, controller, panels)
            && let Some(key) = Key::from_name(name)
        {
            let ctrl = self.modifiers.control_key();
            let shift = self.modifiers.shift_key();
            self.harness.key_press_modifiers(Modifiers { ctrl, shift, ..Modifiers::NONE }, key);
        }
        self.modifiers |= modifier(name);
        self.finish();
    }

    pub(super) fn let_go(&mut self, name: &str) {
        self.modifiers -= modifier(name);
        self.controller().keyboard.release(host_key(name).0);
    }

    /// Presses keys such as `Ctrl+F6` in turn and lets them go, with `fields` between any two.
    pub(super) fn chord(&mut self, names: &str, fields: u32) {
        for name in names.split('+') {
            self.hold(name);
            self.play(fields);
        }
        names.rsplit('+').for_each(|name| self.let_go(name));
    }

    /// Saves the source, and waits for the new version.
    pub(super) fn save(&mut self, source: &str) {
        self.files.write(Path::new("t.asm"), source.as_bytes()).unwrap();
        assert!(self.controller().look_for_changes());
        self.finish();
    }

    /// All the input in history, an event after each comma.
    pub(super) fn recording(&mut self) -> String {
        let script = self.controller().program.debugger.playthrough().recording().to_string();
        Vec::from_iter(script.lines().skip(1)).join(", ")
    }

    /// The field that history ends in.
    pub(super) fn last_field(&mut self) -> u64 {
        let (first, last) = self.controller().debugger().ticks().into_inner();
        (last - first) / Model::Coco2.ticks_per_field()
    }

    pub(super) fn calls(&mut self, name: &str) -> u64 {
        let routines = &self.controller().loaded.profile.as_ref().unwrap().routines;
        routines.iter().find(|own| own.name == name).map_or(0, |own| own.calls)
    }

    /// Clicks something, types, and presses Enter.
    #[track_caller]
    pub(super) fn enter(&mut self, label: &str, text: &str) {
        self.click(label);
        self.harness.event(egui::Event::Text(text.into()));
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// Presses the button at a share of the way across and down something.
    pub(super) fn click_within(&mut self, label: &str, share: [f32; 2]) {
        let place = self.harness.get_by_label(label).rect().lerp_inside(egui::Vec2::from(share));
        self.harness.hover_at(place);
        self.harness.drag_at(place);
        self.harness.drop_at(place);
        self.finish();
    }

    #[track_caller]
    pub(super) fn value(&mut self, text: &str) -> i128 {
        let session = self.controller().session();
        Expr::parse(text, session).unwrap().evaluate(session).unwrap()
    }

    pub(super) fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    pub(super) fn pixels(&mut self) -> Vec<u8> {
        let (controller, panels) = self.harness.state_mut();
        panels.screen_pixels(controller)
    }
}

fn host_key(name: &str) -> (PhysicalKey, HostKey) {
    use NamedKey::*;
    let named =
        [Shift, Alt, Tab, Space, Escape, End, Pause, ArrowRight, F1, F2, F3, F5, F6, F10, F11, F12];
    let logical = match named.into_iter().find(|own| format!("{own:?}") == name) {
        Some(named) => named.into(),
        None if name == "Ctrl" => Control.into(),
        None => {
            assert_eq!(name.len(), 1, "the harness has no key {name}");
            HostKey::Character(name.into())
        }
    };
    let code =
        name.bytes().fold(0u32, |code, byte| code.wrapping_mul(31).wrapping_add(byte.into()));
    (NativeKeyCode::Xkb(code).into(), logical)
}

fn modifier(name: &str) -> ModifiersState {
    match name {
        "Ctrl" => ModifiersState::CONTROL,
        "Shift" => ModifiersState::SHIFT,
        _ => ModifiersState::empty(),
    }
}
