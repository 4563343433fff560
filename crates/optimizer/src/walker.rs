//! One core's search: a venture or two, then tidying, again and again.

use fastrand::Rng;

use crate::candidate::Candidate;
use crate::code::task::Task;
use crate::rules::{RULES, VENTURES, Venture};
use crate::testing::suite::Suite;
use crate::testing::tester::{CYCLE, Figures, Tester};
use crate::testing::view::View;
use crate::tidy::{flatten, tested, tidy};

/// A walk ends after this many turns with no gain, and up to as many again.
const PATIENCE: u32 = 50;
const ATTEMPTS: usize = 6;

pub(crate) struct Walker {
    random: Rng,
    quick: Vec<usize>,
    /// The candidates that were the best of this walk in their time. The first is where it began.
    trail: Vec<Candidate>,
    current: Option<Candidate>,
    /// The score of the best that any walker has found.
    to_beat: u64,
    /// Whether the quick trials have lately let a wrong edit through.
    is_careful: bool,
    turns_left: u32,
    /// For this many more turns with no gain, ventures that spend the room to grow must wait.
    turns_before_growing: u32,
}

/// A candidate that fits and has passed all the tests, with those that led to it.
#[derive(Clone)]
pub(crate) struct Find {
    pub(crate) trail: Vec<Candidate>,
}

impl Find {
    pub(crate) fn candidate(&self) -> &Candidate {
        &self.trail[self.trail.len() - 1]
    }
}

/// What all walkers are given for a round.
pub(crate) struct Round<'a> {
    pub(crate) task: &'a Task,
    pub(crate) suite: &'a Suite,
    pub(crate) start: &'a Candidate,
    pub(crate) best: Option<&'a Find>,
    /// About how many instructions to run.
    pub(crate) work: u64,
    pub(crate) should_stop: &'a (dyn Fn() -> bool + Sync),
}

impl Walker {
    pub(crate) fn new(random: Rng) -> Self {
        Self {
            random,
            quick: Vec::new(),
            trail: Vec::new(),
            current: None,
            to_beat: u64::MAX,
            is_careful: false,
            turns_left: 0,
            turns_before_growing: 0,
        }
    }

    /// Forgets what no longer passes, after the tests or the room have changed.
    pub(crate) fn recheck(&mut self, tester: &mut Tester) {
        recheck(&mut self.trail, tester);
        self.current = self.trail.last().cloned();
    }

    /// Returns the best that it found, if that beats the round's best.
    pub(crate) fn walk(&mut self, round: &Round) -> Option<Find> {
        let missing =
            Vec::from_iter(round.suite.few.iter().filter(|own| !self.quick.contains(own)).copied());
        self.quick.splice(..0, missing);
        let mut tester = Tester::new(round.task, round.suite, std::mem::take(&mut self.quick));
        let mut best: Option<Find> = None;
        while tester.sandbox.work < round.work && !(round.should_stop)() {
            tester.sandbox.work += 1000;
            self.to_beat =
                best.as_ref().or(round.best).map_or(u64::MAX, |own| own.candidate().figures.score);
            let Some(candidate) = self.take_turn(round, &mut tester) else { continue };
            if candidate.figures.excess == 0 && candidate.figures.score < self.to_beat {
                let earlier =
                    self.trail.iter().filter(|own| own.routine != candidate.routine).cloned();
                best = Some(Find { trail: earlier.chain([candidate.clone()]).collect() });
            }
        }
        self.quick = tester.quick;
        best
    }

    /// Gives the candidate that it has moved on to, with its figures on all the tests.
    fn take_turn(&mut self, round: &Round, tester: &mut Tester) -> Option<Candidate> {
        let is_new_walk = self.turns_left == 0 || self.current.is_none();
        if is_new_walk {
            self.begin(round);
        }
        self.turns_left -= 1;
        self.turns_before_growing = self.turns_before_growing.saturating_sub(1);
        let mut candidate = self.current.clone()?;
        let Some(figures) = tester.try_quickly(&candidate.routine) else {
            // The quick trials have grown since it was taken.
            self.trail.retain(|own| tester.try_quickly(&own.routine).is_some());
            self.current = self.trail.last().cloned();
            return None;
        };
        candidate.figures = figures;
        let is_untouched = is_new_walk && candidate.steps.is_empty() && self.random.bool();
        if !is_untouched {
            if self.random.bool() {
                flatten(&mut candidate, tester);
            }
            self.venture(&mut candidate, tester)?;
            while self.random.u8(..3) == 0 {
                if self.random.bool() {
                    tidy(&mut candidate, tester, self.is_careful);
                }
                self.venture(&mut candidate, tester);
            }
        }
        let candidate = self.tidied(candidate, tester)?;
        if self.trail.last().is_none_or(|own| candidate.figures.score < own.figures.score) {
            let is_gain = self
                .trail
                .last()
                .is_none_or(|own| candidate.figures.score + CYCLE / 2 < own.figures.score);
            self.trail.push(candidate.clone());
            if is_gain {
                self.turns_left = self.turns_left.max(PATIENCE + self.random.u32(..PATIENCE));
                self.turns_before_growing += u32::from(self.turns_before_growing > 0) * 8;
            }
        }
        self.current = Some(candidate.clone());
        Some(candidate)
    }

    /// Gives the tidied candidate if it is worth moving on to. An edit that only more tests show to be
    /// wrong is not made again, so another attempt may do.
    fn tidied(&mut self, mut untidy: Candidate, tester: &mut Tester) -> Option<Candidate> {
        // A slower routine is sometimes taken, since it may lie on the way to a faster one.
        let allowance = -self.random.f32().ln();
        let current = self.current.as_ref()?;
        for attempt in 0..ATTEMPTS {
            let mut candidate = untidy.clone();
            tidy(&mut candidate, tester, self.is_careful || attempt > 0);
            let before = tester.try_quickly(&current.routine)?.score;
            let limit = before as f32 + (CYCLE + before / 64) as f32 * allowance;
            (current.routine != candidate.routine && candidate.figures.score as f32 <= limit)
                .then_some(())?;
            let is_right = |own: &Figures, tester: &mut Tester| {
                own.score >= self.to_beat || tester.passes(&candidate.routine, true)
            };
            if let Some(figures) =
                tester.confirm(&candidate.routine).filter(|own| is_right(own, tester))
            {
                self.is_careful = attempt > 0;
                return Some(Candidate { figures, ..candidate });
            }
            untidy.figures = tester.try_quickly(&untidy.routine)?;
        }
        None
    }

    /// Starts from the original, from the best so far, or from somewhere on the way to that.
    fn begin(&mut self, round: &Round) {
        self.trail = match (round.best, self.random.u8(..4)) {
            (Some(best), 0) => best.trail.clone(),
            (Some(best), 1 | 2) => best.trail[..=self.random.usize(..best.trail.len())].to_vec(),
            _ => vec![round.start.clone()],
        };
        self.current = self.trail.last().cloned();
        self.turns_left = PATIENCE;
        self.turns_before_growing =
            if self.random.bool() { self.random.u32(..PATIENCE / 2) } else { 0 };
    }

    /// Makes one venture that passes the quick tests.
    fn venture(&mut self, candidate: &mut Candidate, tester: &mut Tester) -> Option<()> {
        let view = View::new(&candidate.routine, tester);
        let may_grow = self.turns_before_growing == 0;
        let is_allowed = |own: &(usize, &Venture)| {
            (may_grow || !own.1.grows) && !tester.task.banned.contains(&own.0)
        };
        let ventures = Vec::from_iter((RULES.len()..).zip(&VENTURES).filter(is_allowed));
        let found = (0..12).find_map(|_| {
            let (number, venture) = weighted(&ventures, &mut self.random)?;
            (0..venture.attempts).find_map(|_| {
                tester.sandbox.work += 20 + view.lines.len() as u64;
                let rewrite = (venture.propose)(&view, tester, &mut self.random)?;
                let found = tested(rewrite.routine, tester).filter(|own| own.0 != *view.routine)?;
                Some((found, (rewrite.deed, Some(number))))
            })
        });
        let ((routine, figures), deed) = found?;
        candidate.take_step(routine, figures, deed, tester.task.goal);
        Some(())
    }
}

/// Keeps the candidates that still pass every test, with their figures now.
pub(crate) fn recheck(candidates: &mut Vec<Candidate>, tester: &mut Tester) {
    candidates.retain_mut(|own| {
        tester.confirm(&own.routine).map(|figures| own.figures = figures).is_some()
    });
}

fn weighted<'a>(
    ventures: &[(usize, &'a Venture)],
    random: &mut Rng,
) -> Option<(usize, &'a Venture)> {
    let chosen = random.u32(..ventures.iter().map(|own| own.1.weight).sum::<u32>().max(1));
    let mut total = 0;
    ventures.iter().copied().find(|own| {
        total += own.1.weight;
        total > chosen
    })
}
