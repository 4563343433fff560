//! Building the program with another collision method, and costing them all on the same input.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

use super::state::Controller;
use crate::background::Background;
use crate::collisions::MethodCost;
use crate::program::Choice;

impl Controller<'_> {
    pub(crate) fn choose_method(&mut self, chosen: usize) {
        let methods = &self.loaded.annotations.methods;
        let choices =
            Vec::from_iter(methods.iter().map(|own| Choice::Defines(own.defines.clone())));
        // The chosen one comes last as well, so that the host keeps to it.
        let programs =
            choices.iter().chain([&choices[chosen]]).map(|own| self.host.load_choice(own));
        let mut programs = match programs.collect::<Result<Vec<_>, _>>() {
            Ok(programs) => programs,
            Err(error) => return self.load_error = Some(error),
        };
        let played = self.program.debugger.playthrough();
        if let Some(program) = programs.pop() {
            self.take_version(program, false);
        }
        self.method_costs.clear();
        self.costing = Some(Background::start(move |flag| {
            let is_cancelled = || flag.load(Ordering::Relaxed);
            let progress =
                |_| if is_cancelled() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
            let costs = programs.into_iter().map(|mut program| {
                played.play_input_in(&mut program.debugger, &progress);
                MethodCost::of(&mut program.debugger, &is_cancelled)
            });
            costs.collect()
        }));
    }

    /// Takes the costs if they are ready. Returns whether they were being worked out.
    pub(super) fn finish_costing(&mut self) -> bool {
        let was_under_way = self.costing.is_some();
        if let Some(costing) = self.costing.take_if(|own| own.is_finished()) {
            self.method_costs = costing.finish();
        }
        was_under_way
    }
}
