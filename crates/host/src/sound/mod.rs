//! The speaker, which queues samples for the sound thread.

#[cfg(target_os = "linux")]
mod alsa;
mod buffer;
mod dc_blocker;
mod error;
mod feeder;
#[cfg(not(target_os = "linux"))]
mod portable;
#[cfg(target_os = "linux")]
mod pulse;
#[cfg(target_os = "linux")]
mod pulse_address;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

pub use error::SoundError;
use feeder::{Output, Shared};

const OPEN_TIMEOUT: Duration = Duration::from_secs(2);
/// Long enough to play what is queued and fade out.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(300);

/// The default sound output. Dropping it waits a moment for the sound to fade out.
pub struct Speaker {
    shared: Arc<Shared>,
    /// Gets the result of opening the device, and is disconnected when the sound thread ends.
    thread: Receiver<Result<(), SoundError>>,
}

impl Speaker {
    /// Samples a second that `play` takes.
    pub const RATE: u32 = buffer::SAMPLE_RATE;

    /// Opens the default output, giving up after two seconds.
    pub fn open() -> Result<Self, SoundError> {
        let shared = Arc::new(Shared::default());
        let (opened, thread) = mpsc::channel();
        let speaker = Self { shared: Arc::clone(&shared), thread };
        let run = move || match open_output(&shared) {
            Ok(mut output) => {
                let _ = opened.send(Ok(()));
                shared.feed(output.as_mut());
            }
            Err(error) => {
                let _ = opened.send(Err(error));
            }
        };
        thread::Builder::new()
            .name("sound".into())
            .spawn(run)
            .map_err(|error| SoundError(format!("cannot start a thread: {error}")))?;
        let unanswered = |_| SoundError("the sound device does not answer".into());
        speaker.thread.recv_timeout(OPEN_TIMEOUT).map_err(unanswered)??;
        Ok(speaker)
    }

    /// Queues mono samples from 0.0 to 1.0, without waiting for the device.
    ///
    /// Call it about once a field, paced by the wall clock. The sound fades out when calls stop
    /// and fades in when they resume.
    pub fn play(&mut self, samples: &[f32]) {
        self.shared.push(samples);
    }

    /// Set if the device or server has gone since `open`.
    pub fn trouble(&self) -> Option<SoundError> {
        self.shared.trouble()
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.shared.close();
        let _ = self.thread.recv_timeout(CLOSE_TIMEOUT);
    }
}

#[cfg(target_os = "linux")]
fn open_output(_: &Arc<Shared>) -> Result<Box<dyn Output>, SoundError> {
    let no_server = match pulse::Pulse::open() {
        Ok(pulse) => return Ok(Box::new(pulse)),
        Err(reason) => reason,
    };
    match alsa::Alsa::open() {
        Ok(alsa) => Ok(Box::new(alsa)),
        Err(no_card) => Err(SoundError(format!("{no_server}, and {no_card}"))),
    }
}

#[cfg(not(target_os = "linux"))]
fn open_output(shared: &Arc<Shared>) -> Result<Box<dyn Output>, SoundError> {
    Ok(Box::new(portable::Portable::open(shared)?))
}
