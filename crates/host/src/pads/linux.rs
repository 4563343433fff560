//! Finds and reads Linux's event devices.
//!
//! Opening or closing one can take longer than a field, so a thread does both. It works only when
//! asked, and so sleeps while nothing polls.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use evdev::raw_stream::RawDevice;

use super::evdev_layout;
use super::pad::Pad;

const SCAN_INTERVAL: Duration = Duration::from_secs(1);

/// The inode of the device's node, which is new each time a pad is plugged in.
pub(super) type Id = u64;

enum Task {
    Scan,
    Close(Box<RawDevice>),
}

pub(super) struct Devices {
    open: Vec<(Id, Box<RawDevice>)>,
    tasks: Sender<Task>,
    found: Receiver<(Id, Box<RawDevice>)>,
    next_scan: Instant,
}

impl Devices {
    pub(super) fn new() -> Self {
        let (tasks, to_do) = mpsc::channel();
        let (report, found) = mpsc::channel();
        // Without the thread there are no pads, which is all that a failure here can mean.
        let _ = thread::Builder::new().name("gamepads".into()).spawn(move || work(to_do, report));
        Self { open: Vec::new(), tasks, found, next_scan: Instant::now() }
    }

    pub(super) fn read(&mut self) -> Vec<(Id, Pad)> {
        if Instant::now() >= self.next_scan {
            self.next_scan = Instant::now() + SCAN_INTERVAL;
            let _ = self.tasks.send(Task::Scan);
        }
        let mut pads = Vec::new();
        for (id, device) in std::mem::take(&mut self.open).into_iter().chain(self.found.try_iter())
        {
            if let Some(pad) = state(&device) {
                pads.push((id, pad));
                self.open.push((id, device));
            } else {
                let _ = self.tasks.send(Task::Close(device));
            }
        }
        pads
    }
}

/// The kernel keeps each device's state, so no events need reading and none are lost in a pause.
fn state(device: &RawDevice) -> Option<Pad> {
    let axes: Vec<_> = device.get_absinfo().ok()?.collect();
    Some(evdev_layout::pad(&device.get_key_state().ok()?, &axes))
}

fn work(tasks: Receiver<Task>, found: Sender<(Id, Box<RawDevice>)>) {
    let mut seen = HashMap::new();
    for task in tasks {
        match task {
            Task::Close(device) => drop(device),
            Task::Scan => {
                let open = |path: &Path| RawDevice::open(path).ok().map(Box::new);
                for (id, device) in open_new(Path::new("/dev/input"), &mut seen, open) {
                    if evdev_layout::is_pad(
                        device.supported_keys(),
                        device.supported_absolute_axes(),
                    ) {
                        let _ = found.send((id, device));
                    }
                }
            }
        }
    }
}

/// Opens each event device once. A failure is tried again, since permission comes after the node.
fn open_new<T>(
    folder: &Path,
    seen: &mut HashMap<PathBuf, Id>,
    open: impl Fn(&Path) -> Option<T>,
) -> Vec<(Id, T)> {
    let mut nodes: Vec<(Id, PathBuf)> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"event"))
        .filter_map(|entry| Some((entry.metadata().ok()?.ino(), entry.path())))
        .collect();
    nodes.sort();
    seen.retain(|path, id| nodes.iter().any(|node| (&node.0, &node.1) == (id, path)));
    let mut opened = Vec::new();
    for (id, path) in nodes {
        if !seen.contains_key(&path)
            && let Some(device) = open(&path)
        {
            seen.insert(path, id);
            opened.push((id, device));
        }
    }
    opened
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_is_opened_once_each_time_it_appears() {
        let folder = tempfile::tempdir().unwrap();
        let node = folder.path().join("event3");
        let mut seen = HashMap::new();
        let mut scan =
            |permitted: bool| open_new(folder.path(), &mut seen, |_| permitted.then_some(())).len();
        fs::write(folder.path().join("mouse0"), "").unwrap();
        assert_eq!(scan(true), 0, "no event device");
        fs::write(&node, "").unwrap();
        assert_eq!(scan(false), 0, "no permission yet");
        assert_eq!(scan(true), 1, "plugged in");
        assert_eq!(scan(true), 0, "already open");
        fs::rename(folder.path().join("mouse0"), &node).unwrap();
        assert_eq!(scan(true), 1, "swapped between scans");
    }
}
