//! Output to a PulseAudio or PipeWire server, over its socket.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
use pulseaudio::protocol::{self, Command, CommandReply, ProtocolError};

use super::buffer::SAMPLE_RATE;
use super::error::SoundError;
use super::feeder::{Output, Shared};
use super::pulse_address;

const TIMEOUT: Duration = Duration::from_secs(1);
const SAMPLE_BYTES: usize = size_of::<f32>();
const BYTES_A_MILLISECOND: u32 = SAMPLE_RATE / 1000 * SAMPLE_BYTES as u32;
/// What the server and its device hold between them.
const LATENCY_BYTES: u32 = 25 * BYTES_A_MILLISECOND;
const BLOCK_BYTES: u32 = 5 * BYTES_A_MILLISECOND;
/// No reply is ever matched to its command, so one tag serves all.
const TAG: u32 = 0;

pub(super) struct Pulse {
    socket: BufReader<UnixStream>,
    version: u16,
    channel: u32,
    /// Bytes that the server has asked for and not yet had.
    owed: usize,
}

impl Pulse {
    pub(super) fn open() -> Result<Self, String> {
        const PACKAGES: &str = "Debian package pipewire-pulse or pulseaudio";
        let mut reason = format!("no sound server is running ({PACKAGES})");
        for path in pulse_address::sockets().iter().filter(|path| path.exists()) {
            match Self::connect(path) {
                Ok(pulse) => return Ok(pulse),
                Err(error) => {
                    let path = path.display();
                    reason = format!("the sound server at {path} ({PACKAGES}) failed: {error}");
                }
            }
        }
        Err(reason)
    }

    fn connect(path: &Path) -> Result<Self, ProtocolError> {
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(TIMEOUT))?;
        socket.set_write_timeout(Some(TIMEOUT))?;
        let socket = BufReader::new(socket);
        let mut pulse = Self { socket, version: protocol::MAX_VERSION, channel: 0, owed: 0 };

        let server: protocol::AuthReply = pulse.ask(&Command::Auth(credentials()))?;
        pulse.version = pulse.version.min(server.version);
        let mut client = protocol::Props::new();
        client.set(protocol::Prop::ApplicationName, c"cyclescope");
        let _: protocol::SetClientNameReply = pulse.ask(&Command::SetClientName(client))?;
        let stream: protocol::CreatePlaybackStreamReply =
            pulse.ask(&Command::CreatePlaybackStream(stream_parameters()))?;
        pulse.channel = stream.channel;
        pulse.write(&vec![0; stream.requested_bytes as usize])?;
        Ok(pulse)
    }

    fn send(&mut self, command: &Command) -> Result<(), ProtocolError> {
        protocol::write_command_message(self.socket.get_mut(), TAG, command, self.version)
    }

    fn ask<R: CommandReply>(&mut self, command: &Command) -> Result<R, ProtocolError> {
        self.send(command)?;
        Ok(protocol::read_reply_message(&mut self.read_packet()?.as_slice(), self.version)?.1)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), ProtocolError> {
        if bytes.is_empty() {
            return Ok(());
        }
        protocol::write_memblock(self.socket.get_mut(), self.channel, bytes, 0)
    }

    /// Reads a packet whole, so that one which is only partly understood leaves nothing behind.
    fn read_packet(&mut self) -> Result<Vec<u8>, ProtocolError> {
        let mut packet = vec![0; protocol::DESCRIPTOR_SIZE];
        self.socket.read_exact(&mut packet)?;
        let length = protocol::read_descriptor(&mut packet.as_slice())?.length;
        self.socket.by_ref().take(length.into()).read_to_end(&mut packet)?;
        Ok(packet)
    }

    /// Takes one message. True if more may be due, false after a reply or a second of quiet.
    fn receive(&mut self) -> Result<bool, ProtocolError> {
        // A suspended device asks for nothing, which is no failure.
        if let Err(error) = self.socket.fill_buf() {
            let quiet = matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted);
            return if quiet { Ok(false) } else { Err(error.into()) };
        }
        match protocol::read_command_message(&mut self.read_packet()?.as_slice(), self.version) {
            Ok((_, Command::Request(request))) => self.owed += request.length as usize,
            Ok((_, Command::Reply)) => return Ok(false),
            Ok((_, Command::Error(error))) => return Err(ProtocolError::ServerError(error)),
            Ok((_, Command::PlaybackStreamKilled(_))) => {
                return Err(io::Error::other("it closed the stream").into());
            }
            // The rest are notices, such as a move to another device.
            Ok(_) | Err(_) => {}
        }
        Ok(true)
    }

    fn cork(&mut self, cork: bool) -> Result<(), SoundError> {
        let parameters = protocol::CorkStreamParams { channel: self.channel, cork };
        self.send(&Command::CorkPlaybackStream(parameters)).map_err(gone)?;
        while self.receive().map_err(gone)? {}
        Ok(())
    }
}

impl Output for Pulse {
    fn feed(&mut self, source: &Shared) -> Result<(), SoundError> {
        if self.owed < SAMPLE_BYTES {
            self.receive().map_err(gone)?;
        }
        let mut samples = vec![0.0; self.owed.min(BLOCK_BYTES as usize) / SAMPLE_BYTES];
        source.pull(&mut samples, SAMPLE_RATE);
        let bytes: Vec<u8> = samples.into_iter().flat_map(f32::to_le_bytes).collect();
        self.owed -= bytes.len();
        self.write(&bytes).map_err(gone)
    }

    fn stop(&mut self) -> Result<(), SoundError> {
        self.cork(true)
    }

    fn start(&mut self) -> Result<(), SoundError> {
        self.cork(false)
    }

    fn check(&mut self) -> Result<(), SoundError> {
        self.cork(true)
    }
}

fn gone(error: ProtocolError) -> SoundError {
    SoundError(format!("the sound server has gone ({error})"))
}

fn credentials() -> protocol::AuthParams {
    // PipeWire keeps no cookie, but PulseAudio insists on one of this length.
    const COOKIE_BYTES: usize = 256;
    let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
    protocol::AuthParams {
        version: protocol::MAX_VERSION,
        supports_shm: false,
        supports_memfd: false,
        cookie: cookie.unwrap_or_else(|| vec![0; COOKIE_BYTES]),
    }
}

fn stream_parameters() -> protocol::PlaybackStreamParams {
    const SERVER_DECIDES: u32 = u32::MAX;
    let mut props = protocol::Props::new();
    props.set(protocol::Prop::MediaName, c"Emulated sound");
    protocol::PlaybackStreamParams {
        sample_spec: protocol::SampleSpec {
            format: protocol::SampleFormat::Float32Le,
            channels: 1,
            sample_rate: SAMPLE_RATE,
        },
        channel_map: protocol::ChannelMap::mono(),
        buffer_attr: BufferAttr {
            max_length: SERVER_DECIDES,
            target_length: LATENCY_BYTES,
            pre_buffering: SERVER_DECIDES,
            minimum_request_length: BLOCK_BYTES,
            fragment_size: SERVER_DECIDES,
        },
        flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
        props,
        ..Default::default()
    }
}
