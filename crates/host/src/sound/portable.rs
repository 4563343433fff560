//! Output through cpal, on every system but Linux.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::error::SoundError;
use super::feeder::{Output, Shared};

/// cpal's own thread does the feeding, so ours only looks in this often.
const WATCH_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Portable {
    stream: cpal::Stream,
    failures: Receiver<cpal::Error>,
    shared: Arc<Shared>,
    is_playing: bool,
}

impl Portable {
    pub(super) fn open(shared: &Arc<Shared>) -> Result<Self, SoundError> {
        let device = cpal::default_host()
            .default_output_device()
            .ok_or_else(|| SoundError("there is no output device".into()))?;
        let config = device.default_output_config().map_err(failed)?.config();
        let channels = usize::from(config.channels).max(1);
        let rate = config.sample_rate;

        let source = Arc::clone(shared);
        let mut mono = Vec::new();
        let fill = move |out: &mut [f32], _: &cpal::OutputCallbackInfo| {
            mono.resize(out.len() / channels, 0.0);
            source.pull(&mut mono, rate);
            for (frame, &sample) in out.chunks_mut(channels).zip(&mono) {
                frame.fill(sample);
            }
        };
        let (report, failures) = mpsc::channel();
        let on_error = move |error: cpal::Error| {
            use ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
            let plays_on = matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun);
            if !plays_on {
                let _ = report.send(error);
            }
        };
        let stream = device.build_output_stream(config, fill, on_error, None).map_err(failed)?;
        stream.play().map_err(failed)?;
        Ok(Self { stream, failures, shared: Arc::clone(shared), is_playing: true })
    }

    /// On Windows a stream does not follow the default device. It fails, and must be built again.
    fn recover(&mut self, error: cpal::Error) -> Result<(), SoundError> {
        if !matches!(error.kind(), ErrorKind::StreamInvalidated | ErrorKind::DeviceNotAvailable) {
            return Err(failed(error));
        }
        let is_playing = self.is_playing;
        *self = Self { is_playing, ..Self::open(&self.shared)? };
        if is_playing { Ok(()) } else { self.stream.pause().map_err(failed) }
    }
}

impl Output for Portable {
    fn feed(&mut self, _: &Shared) -> Result<(), SoundError> {
        std::thread::sleep(WATCH_INTERVAL);
        self.check()
    }

    fn stop(&mut self) -> Result<(), SoundError> {
        self.is_playing = false;
        self.stream.pause().or_else(|error| self.recover(error))
    }

    fn start(&mut self) -> Result<(), SoundError> {
        self.is_playing = true;
        self.stream.play().or_else(|error| self.recover(error))
    }

    fn check(&mut self) -> Result<(), SoundError> {
        self.failures.try_recv().map_or(Ok(()), |error| self.recover(error))
    }
}

fn failed(error: cpal::Error) -> SoundError {
    SoundError(format!("the sound device failed: {error}"))
}
