//! Optimizing one routine: rounds of search on all cores, with a proof of the best beside them.
//!
//! A round is a fixed amount of work, so a search that ends before its time limit always gives the
//! same result.

use std::time::Duration;

use cyclescope_compare::{Case, CompareError, Comparison, FoundInputs, Others, Report};
use cyclescope_image::Contents;
use cyclescope_text::decode;
use fastrand::Rng;
use rayon::prelude::*;

use crate::candidate::Candidate;
use crate::code::routine::Routine;
use crate::code::task::{Goal, Room, Task};
use crate::effort::{Costs, Effort, Improvement, Outcome, Progress};
use crate::prepare::{Prepared, baseline, needs_its_time, prepare};
use crate::program::Program;
use crate::proof::{Judge, Rejection};
use crate::rules::deeds::REMOVED;
use crate::steps::{folded_constants, step_lines};
use crate::testing::suite::{Suite, Wish};
use crate::testing::tester::{Tester, score};
use crate::tidy::tested;
use crate::walker::{Find, Round, Walker, recheck};

/// About how many instructions each core runs in a round, which is a tenth of a second.
const ROUND_WORK: u64 = 8_000_000;
/// The search ends after this many rounds with no gain, for each second of its time limit.
const PATIENCE_PER_SECOND: f64 = 3.5;
/// The proof of a routine with calls this short is quick enough for every round.
const QUICK_CYCLES: u64 = 300;
/// After this many proofs that ran out of time, the search ends.
const MAX_UNPROVED: usize = 3;
/// How many mistakes a rule may then make before it is banned. Otherwise it may make none.
const QUICK_MISTAKES: usize = 5;
const MAX_FINDS: usize = 40;

struct Search<'a, 'p> {
    judge: Judge<'a, 'p>,
    task: Task,
    suite: Suite,
    before: Costs,
    start: Candidate,
    walkers: Vec<Walker>,
    /// Each was the best in its time. The best is last.
    finds: Vec<Find>,
    /// The routines that have had their proof, whatever came of it.
    judged: Vec<Routine>,
    proved: Option<Proved>,
    /// For each counterexample, the number of the rule that it showed to be wrong.
    blamed: Vec<usize>,
    /// Why the proofs that failed for another reason than a difference did.
    failures: Vec<String>,
    /// Why what follows the routine has to stay in place.
    cannot_move: Option<String>,
    slowest_proof: Duration,
    random: Rng,
}

struct Proved {
    candidate: Candidate,
    /// The room that it was laid out in, and the program's bytes with it.
    room: Room,
    contents: Contents,
    after: Costs,
    comparison: Comparison,
    report: Report,
}

/// How much a candidate has grown, the program's bytes with it, and its proof.
type Verdict = Result<(isize, Contents, Comparison, Report), Rejection>;

/// Looks for a better version of a comparison's first routine, which must be the program's.
/// If it finds and proves one, the program gets it.
pub fn optimize(
    program: &mut Program,
    comparison: &Comparison,
    effort: &Effort,
    progress: &dyn Fn(Progress),
) -> Result<Outcome, CompareError> {
    let start = (effort.clock)();
    let mut comparison = comparison.clone();
    comparison.contenders.truncate(1);
    comparison.others = Others::Free;
    comparison.is_cancelled = Some(effort.is_cancelled);
    let name = comparison.contenders[0].name.clone();
    let left_alone =
        |before, reason| Ok(Outcome { name: name.clone(), before, result: Err(reason) });
    if let Some(reason) = needs_its_time(program, &comparison)?.filter(|_| !comparison.is_timed) {
        return left_alone(None, reason);
    }
    let deadline = start + effort.time_limit / 2;
    let (report, before) = match baseline(&comparison, effort, deadline)? {
        Ok(proved) => proved,
        Err(reason) => return left_alone(None, reason),
    };
    let slowest_proof = 2 * ((effort.clock)() - start);
    let Prepared { task, listing, suite, comparisons } =
        match prepare(program, &comparison, &report, effort, deadline) {
            Ok(prepared) => prepared,
            Err(reason) => return left_alone(Some(before), reason),
        };
    let judge =
        Judge { program, comparisons: &comparisons, listing: &listing, name: &name, effort };
    let Some(mut search) = Search::new(judge, task, suite, before, slowest_proof) else {
        return left_alone(
            Some(before),
            "it does something that the optimizer cannot follow".into(),
        );
    };
    search.run(start, progress);
    let result = search.finish().map(|(changed, improvement)| {
        *program = changed;
        Box::new(improvement)
    });
    Ok(Outcome { name, before: Some(before), result })
}

impl<'a, 'p> Search<'a, 'p> {
    fn new(
        judge: Judge<'a, 'p>,
        mut task: Task,
        suite: Suite,
        before: Costs,
        slowest_proof: Duration,
    ) -> Option<Self> {
        let cleaned = |task: &Task| {
            let mut tester = Tester::new(task, &suite, suite.few.clone());
            let (routine, figures) = (task.original.clone(), tester.confirm(&task.original)?);
            let saved = if task.goal == Goal::Worst {
                before.worst as f64 - f64::from(figures.worst)
            } else {
                0.0
            };
            let mut start = Candidate {
                routine,
                figures,
                steps: vec![("shortened jumps and branches".into(), saved)],
                history: Vec::new(),
            };
            let (routine, _) = tested(task.original.clone(), &mut tester)?;
            let figures = tester.confirm(&routine)?;
            start.take_step(routine, figures, (REMOVED.into(), None), task.goal);
            Some(start)
        };
        // Liveness can be misled, by code that looks at its caller's frame.
        let start = cleaned(&task).or_else(|| {
            task.is_volatile.fill(true);
            cleaned(&task)
        })?;
        let mut random = Rng::with_seed(judge.effort.seed);
        let walkers =
            (0..rayon::current_num_threads().max(2)).map(|_| Walker::new(random.fork())).collect();
        let finds = Vec::from_iter(
            (start.figures.excess == 0).then(|| Find { trail: vec![start.clone()] }),
        );
        let (judged, failures) = Default::default();
        Some(Self {
            judge,
            task,
            suite,
            before,
            start,
            walkers,
            finds,
            judged,
            proved: None,
            blamed: Vec::new(),
            failures,
            cannot_move: None,
            slowest_proof,
            random,
        })
    }

    fn run(&mut self, start: Duration, progress: &dyn Fn(Progress)) {
        let Effort { clock, is_cancelled, time_limit, goal, .. } = *self.judge.effort;
        let patience = (PATIENCE_PER_SECOND * time_limit.as_secs_f64()).ceil() as u64;
        let (end, mut last_gain, mut next_proof) = (start + time_limit, 0, 4);
        for round in 0.. {
            let figures = [Some(&self.before), self.proved.as_ref().map(|own| &own.after)]
                .map(|own| own.unwrap_or(&self.before).of_goal(goal));
            progress(Progress {
                name: self.judge.name,
                share: (clock() - start).div_duration_f64(time_limit),
                figures,
            });
            let search_end = end.saturating_sub((self.slowest_proof * 3 / 2).min(time_limit / 2));
            let is_over = round > last_gain + patience
                || clock() > search_end
                || self.failures.len() >= MAX_UNPROVED;
            if is_over || is_cancelled() {
                break;
            }
            let due = self.unjudged().pop().filter(|own| round >= next_proof && self.is_best(own));
            let goal_before = self.best_of_goal();
            let verdict =
                self.run_round(due.as_ref(), search_end, end.min(clock() + time_limit / 3));
            if self.best_of_goal() < goal_before {
                last_gain = round;
            }
            if let Some((candidate, verdict)) = due.zip(verdict) {
                let is_wrong = matches!(verdict, Err(Rejection::Wrong(..)));
                next_proof = round
                    + if self.before.worst < QUICK_CYCLES {
                        1
                    } else if is_wrong {
                        3
                    } else {
                        8 + round
                    };
                self.take_verdict(candidate, verdict);
            }
        }
        // The best comes first. If that has no proof, one that came earlier may have.
        let (mut has_failed, end) = (false, end + time_limit / 10);
        while let (mut left, false) = (self.unjudged(), is_cancelled() || clock() > end) {
            left.truncate(if has_failed { left.len().div_ceil(2) } else { left.len() });
            let Some(candidate) = left.pop() else { break };
            let verdict = self.verdict(
                &candidate,
                if left.is_empty() { end } else { end - (end.saturating_sub(clock())) / 4 },
            );
            has_failed = matches!(verdict.0, Err(Rejection::Unproved(_)));
            self.take_verdict(candidate, verdict.0);
        }
    }

    fn best_of_goal(&self) -> f64 {
        self.finds.last().map_or(f64::MAX, |own| own.candidate().figures.of_goal(self.task.goal))
    }

    fn is_best(&self, candidate: &Candidate) -> bool {
        self.finds.last().is_some_and(|own| own.candidate().routine == candidate.routine)
    }

    /// The candidates that would be worth a proof, with the best last.
    fn unjudged(&self) -> Vec<Candidate> {
        let to_beat = self.proved.as_ref().map_or(u64::MAX, |own| own.candidate.figures.score);
        let is_gain = |own: &&Candidate| {
            self.task.goal == Goal::Mean
                || own.figures.of_goal(self.task.goal) < self.original_figure()
        };
        let all = self.finds.iter().map(Find::candidate).filter(is_gain);
        all.filter(|own| own.figures.score < to_beat && !self.judged.contains(&own.routine))
            .cloned()
            .collect()
    }

    /// The goal's figure for the original, as the tests count it.
    fn original_figure(&self) -> f64 {
        if self.task.goal == Goal::Size {
            self.task.room.extent.len() as f64
        } else {
            self.before.of_goal(self.task.goal)
        }
    }

    /// Walks on all cores, while any proof that is due is made on this one.
    fn run_round(
        &mut self,
        due: Option<&Candidate>,
        search_end: Duration,
        proof_end: Duration,
    ) -> Option<Verdict> {
        let Effort { clock, is_cancelled, .. } = *self.judge.effort;
        let should_stop = move || clock() > search_end || is_cancelled();
        let (mut walkers, mut found) = (std::mem::take(&mut self.walkers), Vec::new());
        let round = Round {
            task: &self.task,
            suite: &self.suite,
            start: &self.start,
            best: self.finds.last(),
            work: ROUND_WORK
                * if due.is_some() && self.before.worst >= QUICK_CYCLES { 4 } else { 1 },
            should_stop: &should_stop,
        };
        let verdict = rayon::in_place_scope(|scope| {
            scope.spawn(|_| {
                found = walkers.par_iter_mut().filter_map(|walker| walker.walk(&round)).collect()
            });
            due.map(|candidate| self.verdict(candidate, proof_end))
        });
        self.walkers = walkers;
        self.finds.append(&mut found);
        self.finds.sort_by_key(|own| std::cmp::Reverse(own.candidate().figures.score));
        let (verdict, time) = verdict?;
        self.slowest_proof = self.slowest_proof.max(time);
        Some(verdict)
    }

    fn verdict(&self, candidate: &Candidate, deadline: Duration) -> (Verdict, Duration) {
        let start = (self.judge.effort.clock)();
        let verdict = self.judge.build(&self.task, &candidate.routine, &[]).and_then(|built| {
            let (comparison, report) =
                self.judge.prove(&self.task, &candidate.routine, &built, deadline)?;
            Ok((built.growth, built.program.session().image().contents.clone(), comparison, report))
        });
        (verdict, (self.judge.effort.clock)() - start)
    }

    fn take_verdict(&mut self, candidate: Candidate, verdict: Verdict) {
        self.judged.push(candidate.routine.clone());
        let room = &mut self.task.room;
        match verdict {
            Ok((growth, contents, comparison, report)) => {
                self.take_proof(candidate, growth, contents, comparison, report)
            }
            Err(Rejection::Wrong(index, case, found)) => {
                self.add_trials(index, case, &found, &candidate.routine);
                self.blame(&candidate);
                self.finds.retain(|own| own.candidate().routine != candidate.routine);
            }
            Err(Rejection::CannotMove(cause)) => {
                room.may_move = false;
                self.cannot_move = Some(cause);
                self.judged.clear();
                self.recheck();
            }
            // A branch elsewhere may no longer reach over it.
            Err(Rejection::Unbuilt(_)) if candidate.figures.bytes > room.extent.len() => {
                room.max_bytes = room.extent.len().midpoint(candidate.figures.bytes);
                self.recheck();
            }
            Err(Rejection::Unbuilt(cause)) => {
                let cause = cause.lines().next().unwrap_or_default().trim_start_matches("error: ");
                self.failures.push(format!("it could not be built: {cause}"));
            }
            Err(Rejection::Unproved(cause)) => self.failures.push(cause),
        }
    }

    fn take_proof(
        &mut self,
        candidate: Candidate,
        growth: isize,
        contents: Contents,
        comparison: Comparison,
        report: Report,
    ) {
        let goal = self.task.goal;
        let [Some(before), Some(after)] = [0, 1].map(|index| Costs::of(&report.costs[index]))
        else {
            return;
        };
        let after = Costs { bytes: self.before.bytes.saturating_add_signed(growth), ..after };
        let slowest =
            report.costs[1].worst.clone().filter(|own| own.0 > candidate.figures.worst.into());
        let (found, routine) = (report.found.clone(), candidate.routine.clone());
        let rank =
            |own: &Costs| (own.of_goal(goal), score(goal, own.worst as u32, own.mean, own.bytes));
        let before = Costs { bytes: self.before.bytes, ..before };
        if after.of_goal(goal) < before.of_goal(goal)
            && self.proved.as_ref().is_none_or(|own| rank(&after) < rank(&own.after))
        {
            // Sampled means can be set side by side only if they are of the same samples.
            self.before = before;
            self.proved = Some(Proved {
                candidate,
                room: self.task.room.clone(),
                contents,
                after,
                comparison,
                report,
            });
        }
        if let Some((_, case)) = slowest {
            self.add_trials(0, case, &found, &routine);
        }
    }

    /// Bans the rule that made a candidate wrong, if its mistakes are costing too many proofs.
    fn blame(&mut self, candidate: &Candidate) {
        let mut tester = Tester::new(&self.task, &self.suite, self.suite.few.clone());
        let first_wrong = candidate.history.iter().find(|own| tester.try_quickly(&own.1).is_none());
        let Some(&(Some(maker), _)) = first_wrong else { return };
        self.blamed.push(maker);
        let allowed = if self.before.worst < QUICK_CYCLES { QUICK_MISTAKES } else { 0 };
        if self.blamed.iter().filter(|&&own| own == maker).count() > allowed {
            self.task.banned.push(maker);
        }
    }

    fn add_trials(&mut self, comparison: usize, case: Case, found: &FoundInputs, rival: &Routine) {
        let Self { judge, task, suite, random, .. } = self;
        let gather = |sampler: &mut cyclescope_compare::Sampler| {
            suite.gather(
                task,
                sampler,
                Wish { named: &[case], found, rival: Some(rival), is_own_entry: comparison == 0 },
                random,
            )
        };
        if judge.comparisons[comparison].with_sampler(gather).is_ok() {
            self.task.live_at_return |= self.suite.compared();
            self.recheck();
        }
    }

    /// Brings every candidate up to date with the tests and the room.
    fn recheck(&mut self) {
        let mut tester = Tester::new(&self.task, &self.suite, self.suite.few.clone());
        self.walkers.iter_mut().for_each(|walker| walker.recheck(&mut tester));
        for find in &mut self.finds {
            recheck(&mut find.trail, &mut tester);
            while find.trail.pop_if(|own| own.figures.excess > 0).is_some() {}
        }
        self.finds.retain(|own| !own.trail.is_empty());
        self.finds.drain(..self.finds.len().saturating_sub(MAX_FINDS));
        self.finds.sort_by_key(|own| std::cmp::Reverse(own.candidate().figures.score));
        self.finds.dedup_by(|left, right| left.candidate().routine == right.candidate().routine);
        while self.finds.pop_if(|own| !tester.passes(&own.candidate().routine, true)).is_some() {}
        for candidate in [Some(&mut self.start), self.proved.as_mut().map(|own| &mut own.candidate)]
            .into_iter()
            .flatten()
        {
            candidate.figures = tester.confirm(&candidate.routine).unwrap_or(candidate.figures);
        }
    }

    /// The steps become comments, so the text is assembled once more and must give the proved bytes.
    fn finish(mut self) -> Result<(Program<'p>, Improvement), String> {
        let Some(Proved { candidate, room, contents, after, comparison, report }) =
            self.proved.take()
        else {
            let goal = ["faster at worst", "faster on average", "shorter"][self.task.goal as usize];
            return Err(match (self.failures.pop(), self.cannot_move) {
                _ if (self.judge.effort.is_cancelled)() => {
                    "it was interrupted before anything was proved".into()
                }
                (Some(cause), _) => format!("something {goal} was found, but {cause}"),
                (None, Some(cause)) => format!(
                    "nothing {goal} was found that fits in its place, and the rest cannot move: {cause}"
                ),
                (None, None) => format!("nothing {goal} was found"),
            });
        };
        self.task.room = room;
        let goal = self.task.goal;
        let steps = step_lines(
            &candidate.steps,
            self.before.of_goal(goal) - after.of_goal(goal),
            &self.task,
            self.judge.listing,
        );
        let heading = format!(
            "Optimized from {} cycles at worst to {}, and from {} bytes to {}:",
            self.before.worst, after.worst, self.before.bytes, after.bytes
        );
        let listed = steps.iter().map(|step| format!("  {step}"));
        let folded = folded_constants(&self.task, &candidate.routine);
        let notes = Vec::from_iter([heading].into_iter().chain(listed).chain(folded));
        let built = self.judge.build(&self.task, &candidate.routine, &notes).ok();
        let built = built
            .filter(|own| own.program.session().image().contents == contents)
            .ok_or("its text could not be assembled again")?;
        let source = String::from_iter(built.printed.lines.iter().map(|line| decode(line) + "\n"));
        Ok((built.program, Improvement { after, steps, source, comparison, report }))
    }
}
