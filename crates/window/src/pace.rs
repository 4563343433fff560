//! Keeping the machine at its true speed.

use std::time::{Duration, Instant};

use cyclescope_machine::Model;

/// After a longer stall, such as a laptop's sleep, the lost time is not made up.
const MAX_BACKLOG: Duration = Duration::from_millis(500);

pub(crate) struct Pace {
    pub(crate) model: Model,
    field: Duration,
    next_field: Instant,
}

impl Pace {
    pub(crate) fn new(model: Model, now: Instant) -> Self {
        let seconds = model.ticks_per_field() as f64 / model.ticks_per_second() as f64;
        Self { model, field: Duration::from_secs_f64(seconds), next_field: now }
    }

    pub(crate) fn next_field(&self) -> Instant {
        self.next_field
    }

    /// How many fields have fallen due since the last call.
    pub(crate) fn fields_due(&mut self, now: Instant) -> u32 {
        if now > self.next_field + MAX_BACKLOG {
            self.next_field = now;
        }
        let mut fields = 0;
        while self.next_field <= now {
            self.next_field += self.field;
            fields += 1;
        }
        fields
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_wake_ups_give_the_true_field_rate() {
        // 59.92 and 49.97 fields a second, and one at the start.
        for (model, fields) in [(Model::Coco2, 5993), (Model::Dragon64, 4997)] {
            let start = Instant::now();
            let mut pace = Pace::new(model, start);
            let wake_ups = (0..=100_000).filter(|ms| ms % 40 == 0 || ms % 7 == 0);
            let due = wake_ups.map(|ms| pace.fields_due(start + Duration::from_millis(ms)));
            assert_eq!(due.sum::<u32>(), fields);
            assert_eq!(pace.fields_due(start + Duration::from_secs(3600)), 1, "after a sleep");
        }
    }
}
