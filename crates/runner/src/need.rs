//! What a program needs that is not here, and how to say so.

use cyclescope_machine::Model;

pub(crate) const NO_DISK: &str = "a disk controller, which is not emulated";
pub(crate) const NO_COCO3: &str = "a CoCo 3, which is not emulated";
pub(crate) const NO_6309: &str = "a 6309, which is not emulated";

/// Something that a program needs and this machine lacks.
/// [`Session::explain`](crate::Session::explain) names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub(crate) sign: Sign,
    /// The address of the instruction that needed it, if one did.
    pub(crate) instruction: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    BasicCall(u16),
    OtherFamilyCall(u16),
    DiskCall(u16),
    DiskAccess(u16),
    DiskWait(u16),
    Coco3Call(u16),
    Coco3Wait,
    Hd6309(&'static str),
    Hd6309Opcode(u16),
}

impl Need {
    /// `describe` gives an address with its label and source line.
    pub(crate) fn message(self, model: Model, describe: impl Fn(u16) -> String) -> String {
        let who = self.instruction.map_or_else(
            || "the program".to_owned(),
            |address| format!("the instruction at {}", describe(address)),
        );
        match self.sign {
            Sign::BasicCall(address) => format!(
                "{who} called ${address:04X}, a part of BASIC that the firmware does not provide; \
                 give your own BASIC ROM with --rom"
            ),
            Sign::OtherFamilyCall(address) => {
                let (family, machine) =
                    if model.is_dragon() { ("CoCo", "coco2") } else { ("Dragon", "dragon32") };
                format!(
                    "{who} called ${address:04X}, an entry point of the {family}'s BASIC; \
                     try --machine {machine}"
                )
            }
            Sign::DiskCall(address) => format!(
                "{who} called ${address:04X}, in Disk BASIC or DragonDOS; it needs {NO_DISK}"
            ),
            Sign::DiskAccess(address) => {
                format!("{who} used ${address:04X}, so the program may need {NO_DISK}")
            }
            Sign::DiskWait(address) => {
                format!("{who} keeps waiting on ${address:04X}; it needs {NO_DISK}")
            }
            Sign::Coco3Call(address) => format!(
                "{who} called ${address:04X}, where this machine has no ROM; it needs {NO_COCO3}"
            ),
            Sign::Coco3Wait => {
                format!("{who} waits for an interrupt from the GIME; it needs {NO_COCO3}")
            }
            Sign::Hd6309(name) => {
                format!("{who} is the 6309's {name}; the program needs {NO_6309}")
            }
            Sign::Hd6309Opcode(opcode) => format!(
                "{who} has the 6309's opcode ${opcode:02X}, so the program may need {NO_6309}"
            ),
        }
    }
}
