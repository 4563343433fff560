//! The timetable of a field: which VDG line each scan line is, and when the sync signals change.
//!
//! A field starts as FS rises. The VDG always makes 262 lines; PAL boards stop it twice a field,
//! just after HS falls, and insert blank ones.

use std::ops::Range;

use crate::model::{LINE_TICKS, Model, next_after};

pub(crate) const VDG_LINES: u16 = 262;
/// The lines that show RAM.
pub(crate) const ACTIVE_LINES: Range<u16> = 38..230;
/// The lines in a picture, with its border.
pub(crate) const SHOWN_LINES: Range<u16> = 14..254;
const HS_PULSE_TICKS: u64 = 64;
const FS_FALLS_AT_LINE: u16 = 230;

#[derive(Clone, Copy)]
pub(crate) struct Raster {
    model: Model,
    /// The VDG line at which the board stops it, and for how many scan lines.
    padding: [(u16, u16); 2],
}

impl Raster {
    pub(crate) fn new(model: Model) -> Self {
        let padding = match model {
            Model::CocoPal => [(16, 24), (256, 26)],
            Model::Dragon32 | Model::Dragon64 => [(0, 25), (254, 25)],
            _ => [(0, 0); 2],
        };
        Self { model, padding }
    }

    pub(crate) fn field_ticks(self) -> u64 {
        self.model.ticks_per_field()
    }

    /// Ticks from the start of the field until the VDG draws this line.
    pub(crate) fn start_of(self, vdg_line: u16) -> u64 {
        let inserted: u16 =
            self.padding.iter().filter(|(at, _)| *at <= vdg_line).map(|(_, lines)| lines).sum();
        u64::from(vdg_line + inserted) * LINE_TICKS
    }

    /// How many lines from this one on follow each other with no pause, and are alike in whether
    /// they are shown and whether they show RAM.
    pub(crate) fn alike_lines_from(self, vdg_line: u16) -> u16 {
        let edges = [SHOWN_LINES.start, ACTIVE_LINES.start, ACTIVE_LINES.end, SHOWN_LINES.end];
        let ends = edges.into_iter().chain(self.padding.map(|(at, _)| at));
        ends.filter(|&end| end > vdg_line).fold(VDG_LINES, u16::min) - vdg_line
    }

    /// The first rising or falling edge of FS after `tick`.
    pub(crate) fn next_fs_edge(self, tick: u64, rising: bool) -> u64 {
        let phase = if rising { 0 } else { self.start_of(FS_FALLS_AT_LINE) };
        next_after(tick, self.field_ticks(), phase)
    }

    /// The first rising or falling edge of HS, as the PIA sees it, after `tick`.
    pub(crate) fn next_hs_edge(self, tick: u64, rising: bool) -> u64 {
        let pulse_ends = rising != (self.model == Model::CocoPal);
        let edge = next_after(tick, LINE_TICKS, if pulse_ends { HS_PULSE_TICKS } else { 0 });
        if self.model != Model::Dragon64 {
            return edge;
        }
        // Here the pulse that stops the VDG lasts until it runs again.
        let phase = edge % self.field_ticks();
        for (at, lines) in self.padding {
            let resumes = self.start_of(at);
            let stops = resumes - u64::from(lines) * LINE_TICKS;
            if phase > stops && phase <= resumes {
                return edge - phase
                    + resumes
                    + if pulse_ends { HS_PULSE_TICKS } else { LINE_TICKS };
            }
        }
        edge
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_board_has_its_pulses_and_its_lines_of_field_sync() {
        for (model, pulses, lines_low) in [
            (Model::Coco2, 262, 32),
            (Model::CocoPal, 312, 58),
            (Model::Dragon32, 312, 57),
            (Model::Dragon64, 262, 57),
        ] {
            let raster = Raster::new(model);
            for rising in [false, true] {
                let edges =
                    std::iter::successors(Some(0), |&at| Some(raster.next_hs_edge(at, rising)));
                let count = edges.skip(1).take_while(|&at| at <= raster.field_ticks()).count();
                assert_eq!(count, pulses, "{model:?}");
            }
            let falls = raster.next_fs_edge(0, false);
            assert_eq!(raster.next_fs_edge(falls, true) - falls, lines_low * 912, "{model:?}");
        }
    }
}
