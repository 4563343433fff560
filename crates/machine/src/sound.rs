//! The sound output, averaged into samples while they are being recorded.
//!
//! It has no registers of its own. The PIAs drive it with a selected source, such as the 6-bit DAC,
//! and with a single-bit output. `peripherals.rs` lists the pins.

const FULL_SCALE_MILLIVOLTS: f32 = 5000.0;

/// What the PIAs put on the sound circuit.
#[derive(Clone, Copy)]
pub(crate) struct SoundPins {
    /// The selected source, 0 to 63, or `None` while sound is disabled.
    pub(crate) source: Option<u8>,
    /// The single-bit output, or `None` while its pin is an input.
    pub(crate) single_bit: Option<bool>,
}

#[derive(Clone, Default)]
pub(crate) struct Sound {
    millivolts: u64,
    single_bit_high: bool,
    recording: Option<Recording>,
}

/// The samples being collected. Time is counted in ticks times the sample rate, so that a sample
/// lasts a whole number of units.
#[derive(Clone)]
struct Recording {
    rate: u64,
    sample_length: u64,
    tick: u64,
    filled: u64,
    sum: u64,
    samples: Vec<f32>,
}

impl Sound {
    pub(crate) fn set_pins(&mut self, pins: SoundPins, tick: u64) {
        self.catch_up(tick);
        let high = pins.single_bit == Some(true);
        if let Some(source) = pins.source {
            let (floor, range) = match pins.single_bit {
                None => (200, 4500),
                Some(false) => (180, 2840),
                Some(true) => (1300, 3400),
            };
            self.millivolts = floor + range * u64::from(source) / 63;
        } else if high != self.single_bit_high {
            // Otherwise a capacitor holds the level, or games that mute to read a stick would buzz.
            self.millivolts = if high { 3900 } else { 0 };
        }
        self.single_bit_high = high;
    }

    /// The output in millivolts, and the single bit.
    pub(crate) fn level(&self) -> (u16, bool) {
        (self.millivolts as u16, self.single_bit_high)
    }

    pub(crate) fn restore(&mut self, (millivolts, single_bit_high): (u16, bool), tick: u64) {
        self.millivolts = millivolts.into();
        self.single_bit_high = single_bit_high;
        if let Some(recording) = &mut self.recording {
            recording.tick = tick;
        }
    }

    pub(crate) fn record(&mut self, rate: Option<u32>, ticks_per_second: u64, tick: u64) {
        self.recording = rate.map(|rate| Recording {
            rate: rate.into(),
            sample_length: ticks_per_second,
            tick,
            filled: 0,
            sum: 0,
            samples: Vec::new(),
        });
    }

    pub(crate) fn take_samples(&mut self, tick: u64) -> Vec<f32> {
        self.catch_up(tick);
        self.recording
            .as_mut()
            .map(|recording| std::mem::take(&mut recording.samples))
            .unwrap_or_default()
    }

    fn catch_up(&mut self, tick: u64) {
        let Some(recording) = &mut self.recording else { return };
        let mut time = tick.saturating_sub(recording.tick) * recording.rate;
        recording.tick = recording.tick.max(tick);
        while time > 0 {
            let part = time.min(recording.sample_length - recording.filled);
            recording.sum += part * self.millivolts;
            recording.filled += part;
            time -= part;
            if recording.filled == recording.sample_length {
                let mean = recording.sum / recording.sample_length;
                recording.samples.push(mean as f32 / FULL_SCALE_MILLIVOLTS);
                recording.filled = 0;
                recording.sum = 0;
            }
        }
    }
}
