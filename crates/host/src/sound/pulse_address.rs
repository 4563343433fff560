//! Where the sound server listens, by the rules of PulseAudio's own clients.
//!
//! The `pulseaudio` crate knows only `unix:PATH`, and looks in the wrong place under
//! `PULSE_RUNTIME_PATH`.

use std::path::PathBuf;
use std::{env, fs};

/// The first of these that is not empty holds the `{id}` of a server on this machine.
const ID_FILES: [&str; 3] =
    ["/etc/machine-id", "/var/lib/dbus/machine-id", "/proc/sys/kernel/hostname"];

/// The sockets to try, in order. A server on the network is left to ALSA's plug-in.
pub(super) fn sockets() -> Vec<PathBuf> {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    if let Some(servers) = variable("PULSE_SERVER") {
        return servers.split_whitespace().filter_map(socket_of).collect();
    }
    let usual = variable("XDG_RUNTIME_DIR").map(|folder| PathBuf::from(folder).join("pulse"));
    let folder = variable("PULSE_RUNTIME_PATH").map(PathBuf::from).or(usual);
    Vec::from_iter(folder.map(|folder| folder.join("native")))
}

/// Reads `[{ID}][unix:]PATH`.
fn socket_of(server: &str) -> Option<PathBuf> {
    let address = match server.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        Some((id, address)) => is_this_machine(id).then_some(address)?,
        None => server,
    };
    address.strip_prefix("unix:").or(address.starts_with('/').then_some(address)).map(PathBuf::from)
}

fn is_this_machine(id: &str) -> bool {
    let mut texts = ID_FILES.iter().filter_map(|file| fs::read_to_string(file).ok());
    texts.find(|own| !own.trim().is_empty()).is_some_and(|own| own.trim() == id)
}
