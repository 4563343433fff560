//! Gamepads, seen as the machine's two joysticks.

mod controls;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod devices;
#[cfg(target_os = "linux")]
mod evdev_layout;
mod ports;

/// A gamepad as a joystick. The D-pad gives the extremes of the axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pad {
    /// From 0 at the left to 63; 32 at rest.
    pub x: u8,
    /// From 0 at the top to 63; 32 at rest.
    pub y: u8,
    /// Whether any face button is down.
    pub fire: bool,
}

/// The gamepads that are plugged in.
pub struct Gamepads {
    devices: devices::Devices,
    ports: ports::Ports<devices::Id>,
}

impl Gamepads {
    /// Never fails: with no devices or no permission there are simply no pads.
    pub fn new() -> Self {
        Self { devices: devices::Devices::new(), ports: ports::Ports::new() }
    }

    /// The first and second pad, without waiting. A pad keeps its place until it is pulled out.
    pub fn poll(&mut self) -> [Option<Pad>; 2] {
        self.ports.assign(&self.devices.read())
    }
}

impl Default for Gamepads {
    fn default() -> Self {
        Self::new()
    }
}
