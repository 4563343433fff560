//! The host's keys as the machine's keys and right joystick.

use cyclescope_machine::{Input, Joystick, Key};
use winit::keyboard::{Key as HostKey, NamedKey, PhysicalKey};

/// A tap between two fields would be lost, so every press lasts at least this long.
const MIN_HOLD_FIELDS: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Action {
    /// A key, and whether its character needs SHIFT down or up, whatever the host's is.
    Key(Key, Option<bool>),
    /// An arrow key, which also pushes the stick.
    Arrow(Key),
    Fire,
}

struct Press {
    host_key: PhysicalKey,
    action: Action,
    fields_held: u32,
    released: bool,
}

/// What the machine's controls are doing.
#[derive(Clone, PartialEq)]
struct Held {
    keys: Vec<Key>,
    fire: bool,
    stick: (u8, u8),
}

pub(crate) struct Keyboard {
    presses: Vec<Press>,
    reported: Held,
}

impl Keyboard {
    pub(crate) fn new() -> Self {
        Self {
            presses: Vec::new(),
            reported: Held { keys: Vec::new(), fire: false, stick: (32, 32) },
        }
    }

    pub(crate) fn press(&mut self, host_key: PhysicalKey, meaning: &HostKey) {
        if let Some(action) = action(meaning) {
            self.presses.retain(|press| press.host_key != host_key);
            self.presses.push(Press { host_key, action, fields_held: 0, released: false });
        }
    }

    pub(crate) fn release(&mut self, host_key: PhysicalKey) {
        for press in self.presses.iter_mut().filter(|press| press.host_key == host_key) {
            press.released = true;
        }
    }

    /// For when the window loses the focus, and will hear of no releases.
    pub(crate) fn release_all(&mut self) {
        self.presses.clear();
    }

    /// What changes at the start of the next field.
    pub(crate) fn next_field(&mut self) -> Vec<Input> {
        self.presses.retain(|press| !press.released || press.fields_held < MIN_HOLD_FIELDS);
        for press in &mut self.presses {
            press.fields_held = press.fields_held.saturating_add(1);
        }
        let new = self.held();
        let old = std::mem::replace(&mut self.reported, new.clone());
        let only_in = |these: &Held, those: &Held, down| -> Vec<_> {
            let keys = these.keys.iter().filter(|key| !those.keys.contains(key));
            keys.map(|&key| Input::Key(key, down)).collect()
        };
        let mut inputs = [only_in(&old, &new, false), only_in(&new, &old, true)].concat();
        inputs.extend((new.fire != old.fire).then_some(Input::Button(Joystick::Right, new.fire)));
        inputs.extend((new.stick != old.stick).then_some(Input::Stick(
            Joystick::Right,
            new.stick.0,
            new.stick.1,
        )));
        inputs
    }

    fn held(&self) -> Held {
        let mut held = Self::new().reported;
        let mut shift = None;
        for press in &self.presses {
            match press.action {
                Action::Fire => held.fire = true,
                Action::Key(Key::SHIFT, _) => shift = shift.or(Some(true)),
                Action::Key(key, needs_shift) => {
                    held.keys.push(key);
                    shift = needs_shift.or(shift);
                }
                Action::Arrow(key) => {
                    held.keys.push(key);
                    match key.name() {
                        "LEFT" => held.stick.0 = 0,
                        "RIGHT" => held.stick.0 = 63,
                        "UP" => held.stick.1 = 0,
                        _ => held.stick.1 = 63,
                    }
                }
            }
        }
        if shift == Some(true) {
            held.keys.insert(0, Key::SHIFT);
        }
        held
    }
}

fn action(meaning: &HostKey) -> Option<Action> {
    let key = |name| Key::from_name(name).map(|key| Action::Key(key, None));
    let arrow = |name| Key::from_name(name).map(Action::Arrow);
    match meaning {
        HostKey::Character(text) => {
            let character = text.chars().next()?;
            let (key, shifted) = Key::for_character(character)?;
            Some(Action::Key(key, (!character.is_ascii_alphabetic()).then_some(shifted)))
        }
        HostKey::Named(NamedKey::ArrowUp) => arrow("UP"),
        HostKey::Named(NamedKey::ArrowDown) => arrow("DOWN"),
        HostKey::Named(NamedKey::ArrowLeft) => arrow("LEFT"),
        HostKey::Named(NamedKey::ArrowRight) => arrow("RIGHT"),
        HostKey::Named(NamedKey::Backspace) => key("LEFT"),
        HostKey::Named(NamedKey::Space) => key("SPACE"),
        HostKey::Named(NamedKey::Enter) => key("ENTER"),
        HostKey::Named(NamedKey::Home) => key("CLEAR"),
        HostKey::Named(NamedKey::Escape) => key("BREAK"),
        HostKey::Named(NamedKey::Shift) => key("SHIFT"),
        HostKey::Named(NamedKey::Control | NamedKey::Alt) => Some(Action::Fire),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use winit::keyboard::KeyCode;

    use super::*;

    fn key(name: &str, down: bool) -> Input {
        Input::Key(Key::from_name(name).unwrap(), down)
    }

    #[test]
    fn a_tap_of_an_arrow_holds_the_key_and_the_stick_for_three_fields() {
        let mut keyboard = Keyboard::new();
        keyboard.press(KeyCode::ArrowLeft.into(), &NamedKey::ArrowLeft.into());
        keyboard.release(KeyCode::ArrowLeft.into());
        let fields: Vec<_> = (0..4).map(|_| keyboard.next_field()).collect();
        let stick = |x| Input::Stick(Joystick::Right, x, 32);
        assert_eq!(
            fields,
            [
                vec![key("LEFT", true), stick(0)],
                vec![],
                vec![],
                vec![key("LEFT", false), stick(32)]
            ]
        );
    }

    #[test]
    fn shift_follows_the_character_and_not_the_host() {
        let mut keyboard = Keyboard::new();
        keyboard.press(KeyCode::ShiftLeft.into(), &NamedKey::Shift.into());
        keyboard.press(KeyCode::Semicolon.into(), &HostKey::Character(":".into()));
        assert_eq!(keyboard.next_field(), [key(":", true)]);
        keyboard.release_all();
        keyboard.press(KeyCode::Equal.into(), &HostKey::Character("=".into()));
        assert_eq!(keyboard.next_field(), [key(":", false), key("SHIFT", true), key("-", true)]);
    }
}
