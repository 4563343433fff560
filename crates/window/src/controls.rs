//! What the machine's keys and joysticks are doing, and the input that gets them there.

use cyclescope_machine::{Input, Joystick, Key};
use cyclescope_runner::Session;

const PORTS: [Joystick; 2] = [Joystick::Right, Joystick::Left];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stick {
    pub(crate) x: u8,
    pub(crate) y: u8,
    pub(crate) fire: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Held {
    pub(crate) keys: Vec<Key>,
    /// The right joystick, and the left.
    pub(crate) sticks: [Stick; 2],
}

impl Default for Stick {
    fn default() -> Self {
        Self { x: 32, y: 32, fire: false }
    }
}

impl Stick {
    /// Merges two sticks. An axis that is centred here takes its value from `other`.
    pub(crate) fn or(self, other: Self) -> Self {
        let axis = |own, others| if own == Self::default().x { others } else { own };
        Self { x: axis(self.x, other.x), y: axis(self.y, other.y), fire: self.fire || other.fire }
    }
}

impl Held {
    /// What the machine sees held, less what the session's script holds. A restored state can leave
    /// keys down that the user is not pressing.
    pub(crate) fn by_user(session: &Session) -> Self {
        let scripted = Self::after(session.played().events().iter().map(|&(_, input)| input));
        let is_scripted = |input: &Input| match *input {
            Input::Key(key, _) => scripted.keys.contains(&key),
            Input::Button(port, _) => scripted.sticks[port as usize].fire,
            Input::Stick(port, x, y) => {
                let stick = scripted.sticks[port as usize];
                (stick.x, stick.y) == (x, y)
            }
            _ => false,
        };
        Self::after(session.machine().held().into_iter().filter(|input| !is_scripted(input)))
    }

    /// What is held once all these inputs have been made.
    fn after(inputs: impl Iterator<Item = Input>) -> Self {
        let mut held = Self::default();
        for input in inputs {
            match input {
                Input::Key(key, down) => {
                    held.keys.retain(|&own| own != key);
                    held.keys.extend(down.then_some(key));
                }
                Input::Button(port, down) => held.sticks[port as usize].fire = down,
                Input::Stick(port, x, y) => {
                    let stick = &mut held.sticks[port as usize];
                    stick.x = x;
                    stick.y = y;
                }
                _ => {}
            }
        }
        held
    }

    pub(crate) fn changes_from(&self, old: &Self) -> Vec<Input> {
        let only_in = |these: &Self, those: &Self, down| -> Vec<_> {
            let keys = these.keys.iter().filter(|key| !those.keys.contains(key));
            keys.map(|&key| Input::Key(key, down)).collect()
        };
        let mut inputs = [only_in(old, self, false), only_in(self, old, true)].concat();
        for ((port, new), old) in PORTS.into_iter().zip(self.sticks).zip(old.sticks) {
            inputs.extend((new.fire != old.fire).then_some(Input::Button(port, new.fire)));
            inputs.extend(
                ((new.x, new.y) != (old.x, old.y)).then_some(Input::Stick(port, new.x, new.y)),
            );
        }
        inputs
    }
}
