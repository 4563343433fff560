//! `Speaker` with no device, and with a private PulseAudio server.
#![cfg(target_os = "linux")]

use std::f64::consts::TAU;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use std::{env, thread};

use cyclescope_host::Speaker;

const FOLDER: &str = "CYCLESCOPE_SOUND_TEST_FOLDER";
const RATE: f64 = Speaker::RATE as f64;
const PITCH: f64 = 440.0;
const AMPLITUDE: f64 = 0.25;
const FIELD: usize = 800;
const FIELDS: usize = 90;
/// A busy machine can starve any player, but a fault of ours would spoil every take.
const TAKES: usize = 12;

/// Runs `test` in a copy of this process whose environment leads only into a temporary folder.
fn in_private_folder(socket: &str, test: impl FnOnce(&Path)) {
    with_variable("PULSE_SERVER", &format!("unix:FOLDER/{socket}"), test);
}

/// The same, with this variable saying where the server is. `FOLDER` stands for the folder.
fn with_variable(name: &str, value: &str, test: impl FnOnce(&Path)) {
    if let Some(folder) = env::var_os(FOLDER) {
        return test(&PathBuf::from(folder));
    }
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    fs::write(folder.join("alsa.conf"), "").unwrap();
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"])
        .env_clear()
        .env("PATH", env::var_os("PATH").unwrap())
        .envs([FOLDER, "HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder)))
        .env(name, value.replace("FOLDER", &folder.to_string_lossy()))
        .env("ALSA_CONFIG_PATH", folder.join("alsa.conf"))
        .env("DBUS_SYSTEM_BUS_ADDRESS", format!("unix:path={}", folder.join("absent").display()))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    println!("{report}");
    assert!(output.status.success() && report.contains("1 passed"));
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn wait_until(what: &str, mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

fn client(program: &str, socket: &Path) -> Command {
    let mut command = Command::new(program);
    command.arg(format!("--server=unix:{}", socket.display()));
    command
}

fn start_server(socket: &Path) -> Running {
    let protocol = "--load=module-native-protocol-unix auth-anonymous=1 socket=";
    let server = Command::new("pulseaudio")
        .args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"])
        .args(["--realtime=no", "--high-priority=no", "--disable-shm=yes", "--log-level=error"])
        .arg("--load=module-null-sink sink_name=out rate=48000 channels=1 norewinds=1")
        .arg(format!("{protocol}{}", socket.display()))
        .spawn();
    let server = Running(server.expect("this test needs Debian's pulseaudio"));
    let answers = || client("pactl", socket).arg("info").output().unwrap().status.success();
    wait_until("the server answers", answers);
    server
}

fn is_stopped(socket: &Path) -> bool {
    let streams = client("pactl", socket).args(["list", "sink-inputs"]).output().unwrap();
    !String::from_utf8_lossy(&streams.stdout).contains("Corked: no")
}

/// Plays a tone, paced by the wall clock with jitter, and returns what reached the sink.
fn record_take(speaker: &mut Speaker, socket: &Path) -> Vec<f64> {
    let path = socket.with_file_name("take.raw");
    let recorder = client("parec", socket)
        .args(["--device=out.monitor", "--format=s16le", "--channels=1", "--rate=48000"])
        .arg("--latency-msec=20")
        .stdout(File::create(&path).unwrap())
        .spawn();
    let _recorder = Running(recorder.expect("this test needs Debian's pulseaudio-utils"));
    let bytes_recorded = || fs::metadata(&path).unwrap().len();
    wait_until("recording starts", || bytes_recorded() > 0);

    let sample = |index| (0.6 + AMPLITUDE * (TAU * PITCH * index as f64 / RATE).sin()) as f32;
    let tone: Vec<f32> = (0..FIELD * FIELDS).map(sample).collect();
    let mut random = fastrand::Rng::with_seed(6809);
    let start = Instant::now();
    for (index, field) in tone.chunks(FIELD).enumerate() {
        let due = Duration::from_secs_f64((index as f64 + random.f64()) * FIELD as f64 / RATE);
        thread::sleep(due.saturating_sub(start.elapsed()));
        speaker.play(field);
    }
    wait_until("the output stops", || is_stopped(socket));
    let played = bytes_recorded();
    wait_until("the recording catches up", || bytes_recorded() > played + 20_000);
    let bytes = fs::read(&path).unwrap();
    bytes.as_chunks().0.iter().map(|&pair| f64::from(i16::from_le_bytes(pair)) / 32768.0).collect()
}

fn judge(take: &[f64]) -> Result<String, String> {
    let loud = |sample: &f64| sample.abs() > AMPLITUDE / 2.0;
    let first = take.iter().position(loud).ok_or("silence")?;
    let tone = &take[first..=take.iter().rposition(loud).unwrap()];
    let rises: Vec<_> = (1..tone.len()).filter(|&i| tone[i - 1] < 0.0 && tone[i] >= 0.0).collect();
    let longest_cycle = rises.windows(2).map(|pair| pair[1] - pair[0]).max().ok_or("no tone")?;
    let pitch = (rises.len() - 1) as f64 * RATE / (rises[rises.len() - 1] - rises[0]) as f64;
    let lost_cycles = PITCH * (FIELD * FIELDS) as f64 / RATE - rises.len() as f64;
    let step = take.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    let clean = (pitch / PITCH - 1.0).abs() < 0.01
        && (longest_cycle as f64) < 1.1 * RATE / PITCH
        && lost_cycles.abs() < 5.0
        && step < 1.15 * AMPLITUDE * TAU * PITCH / RATE;
    let figures = format!(
        "{pitch:.1} Hz, longest cycle {longest_cycle}, {lost_cycles} lost, largest step {step:.4}"
    );
    if clean { Ok(figures) } else { Err(figures) }
}

fn plays_cleanly_then_reports_the_server_gone(socket: &Path) {
    let server = start_server(socket);
    let mut speaker = Speaker::open().unwrap();
    // Two clean takes, so that at least one follows a pause.
    let clean_takes = (0..TAKES)
        .map(|_| judge(&record_take(&mut speaker, socket)))
        .inspect(|verdict| println!("{verdict:?}"))
        .filter(Result::is_ok);
    assert_eq!(clean_takes.take(2).count(), 2);
    assert!(speaker.trouble().is_none());

    drop(server);
    wait_until("the loss is noticed", || {
        speaker.play(&[0.5; FIELD]);
        speaker.trouble().is_some()
    });
    assert!(speaker.trouble().unwrap().to_string().contains("has gone"));
}

#[test]
fn no_device_is_an_error_that_names_a_package() {
    in_private_folder("absent", |_| {
        let error = Speaker::open().err().expect("there is no device").to_string();
        println!("{error}");
        assert!(error.contains("Debian package pipewire-pulse or pulseaudio"));
    });
}

#[test]
#[ignore = "needs Debian's pulseaudio and pulseaudio-utils"]
fn a_tone_reaches_a_sound_server() {
    in_private_folder("server", |folder| {
        plays_cleanly_then_reports_the_server_gone(&folder.join("server"));
    });
}

#[test]
#[ignore = "needs Debian's pulseaudio, pulseaudio-utils and libasound2-plugins"]
fn a_tone_goes_through_alsa_when_no_server_is_found() {
    in_private_folder("absent", |folder| {
        // The server stands in for a sound card, at a socket that only ALSA is told of.
        let socket = folder.join("server");
        let device = format!("pcm.default {{ type pulse server \"unix:{}\" }}", socket.display());
        fs::write(folder.join("alsa.conf"), device).unwrap();
        plays_cleanly_then_reports_the_server_gone(&socket);
    });
}

#[test]
#[ignore = "needs PulseAudio"]
fn it_finds_the_server_just_where_pactl_does() {
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let settings = [
        ("PULSE_RUNTIME_PATH", "FOLDER".into()),
        ("PULSE_SERVER", "FOLDER/native".into()),
        ("PULSE_SERVER", format!("{{{}}}unix:FOLDER/native", host.trim())),
        ("PULSE_SERVER", format!("{{{}}}unix:FOLDER/native", machine.trim())),
        ("PULSE_SERVER", "{elsewhere}unix:FOLDER/native".into()),
        ("PULSE_SERVER", "unix:FOLDER/absent FOLDER/native".into()),
    ];
    // The copy of this process has one of the settings already.
    let count = if env::var_os(FOLDER).is_some() { 1 } else { settings.len() };
    for (name, value) in &settings[..count] {
        with_variable(name, value, |folder| {
            let _server = start_server(&folder.join("native"));
            let by_pactl = Command::new("pactl").arg("info").output().unwrap().status.success();
            assert_eq!(Speaker::open().is_ok(), by_pactl, "{:?}", env::var("PULSE_SERVER"));
        });
    }
}
