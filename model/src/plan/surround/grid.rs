//! The grid of learned pixels on which a plan runs when it is scaled, or its marks have been moved.
//!
//! A learned pixel stands for a square of the frame that is `scale` pixels wide. The plan runs unchanged on a picture
//! of those, and its change is spread back over the frame. One such picture would give a change no finer than the learned
//! size. So the plan runs on several *phases*: pictures that lie a fraction of a learned pixel apart. Interleaved, they
//! make the *fine* picture, which has up to as many pixels as the frame.

use std::borrow::Cow;

use super::Placement;
use crate::{
    Controls, Style,
    plan::{Given, Plan, Source, Wave},
};

/// What a plan allows of its grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scaling {
    /// Whether a scale changes anything. A grade has no size.
    pub has_size: bool,
    /// Whether it has waves, noise or grain, which an offset moves.
    pub has_marks: bool,
    /// Along an axis. Levels and noise have nothing that is finer than a learned pixel, and so get one phase.
    pub most_phases: usize,
    /// Cells grow marks on their levels, so their whole grid moves with the marks. It repeats after so many learned
    /// pixels, and is that much larger than the frame. For any other plan this is 0.
    pub slack: usize,
    /// The parts into which the [given pixel](Given::Pixel) is divided, so that waves can lie between learned pixels.
    pub pixel_parts: u32,
}

impl Scaling {
    const MOST_PHASES: usize = 4;
    const WAVE_PARTS: u32 = 256;

    /// That of a plan.
    pub fn of(plan: &Plan) -> Self {
        let has_marks = plan.needs(Given::Pixel);
        let has_noise = plan.sources().any(|(_, it)| it.needs(Given::Pixel) && !matches!(it, Source::Waves(_)));
        Self {
            has_size: has_marks || plan.radius() > 0,
            has_marks,
            most_phases: if has_noise || plan.halvings() > 0 { 1 } else { Self::MOST_PHASES },
            slack: if plan.has_cells() { plan.halo().alignment } else { 0 },
            pixel_parts: if has_marks && !has_noise { Self::WAVE_PARTS } else { 1 },
        }
    }

    /// The style to run on a grid: the same, with the waves' frequencies for each part of a pixel.
    pub fn subdivided(self, style: &Style) -> Cow<'_, Style> {
        if self.pixel_parts == 1 {
            return Cow::Borrowed(style);
        }
        let divide = |wave: &Wave| Wave::from_turns(wave.turns().map(|turns| turns / f64::from(self.pixel_parts)));
        let waves = Vec::from_iter(style.network().waves().iter().map(divide));
        let network = style.network().with_waves(&waves).expect("it has as many waves as before");
        let mut subdivided = Style::new(network, style.quantised().to_vec()).expect("it has the same shape");
        subdivided.notes = style.notes.clone();
        Cow::Owned(subdivided)
    }
}

/// How a plan's learned pixels lie over one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// Along an axis.
    pub phases: usize,
    /// That of each phase.
    pub size: [usize; 2],
    /// What is used of the fine picture.
    pub(super) fine_size: [usize; 2],
    scale: f32,
    /// In the frame's pixels: from one fine pixel to the next, and where the first begins.
    spacing: f32,
    origin: [f32; 2],
    offset: [f32; 2],
    pixel_parts: u32,
    frame: [usize; 2],
}

impl Grid {
    /// `None` if the plan runs on the frame's own pixels.
    pub fn new(scaling: Scaling, controls: Controls, frame: [usize; 2]) -> Option<Self> {
        let [scale, _, right, down] = controls.view();
        let offset = if scaling.has_marks { [right, down] } else { [0.0; 2] };
        let is_moved = offset != [0.0; 2];
        if !scaling.has_size || (scale == 1.0 && !is_moved) {
            return None;
        }
        let phases = if controls.at_learned_size { 1 } else { (scale as usize).clamp(1, scaling.most_phases) };
        let spacing = scale / phases as f32;
        // The small numbers here keep what is rounded away from whole numbers, at which a GPU might round the other way.
        let slack = if is_moved { scaling.slack } else { 0 };
        let fine_size = frame.map(|side| ((side as f32 / spacing - 0.01).ceil() as usize).max(1) + slack);
        let period = slack as f32 * scale;
        let origin = offset.map(|moved| if slack > 0 { moved - period * (moved / period - 0.001).ceil() } else { 0.0 });
        let size = fine_size.map(|side| side.div_ceil(phases));
        Some(Self { phases, size, fine_size, scale, spacing, origin, offset, pixel_parts: scaling.pixel_parts, frame })
    }

    /// That of the box under which a learned pixel is the frame's mean. The frame's pixels are means themselves, so a box
    /// as wide as the scale would be softer than a frame that was drawn at the learned size.
    pub(super) fn box_width(&self) -> f32 {
        (self.scale - 0.8).max(1.0)
    }

    /// Where a phase's column or row has its centre, in the frame's pixels.
    pub(super) fn centre(&self, axis: usize, phase: usize, pixel: usize) -> f32 {
        self.origin[axis] + ((pixel * self.phases + phase) as f32 + 0.5) * self.spacing
    }

    /// The fine column or row at the centre of one of the frame's.
    pub(super) fn fine_at(&self, axis: usize, pixel: usize) -> f32 {
        (pixel as f32 + 0.5 - self.origin[axis]) / self.spacing - 0.5
    }

    /// What the sources are given in the phase that is so many across and down.
    pub(super) fn placement(&self, phase: [usize; 2]) -> Placement {
        let first_pixel = |axis: usize| {
            let within_pixel = (phase[axis] as f32 + 0.5) / self.phases as f32 - 0.5;
            let first = within_pixel + (self.origin[axis] - self.offset[axis]) / self.scale;
            (self.pixel_parts as f32 * first + 0.501).floor() as i32 as u32
        };
        Placement {
            cut: [0; 2],
            first_pixel: [0, 1].map(first_pixel),
            pixel_step: self.pixel_parts,
            first_uv: [0, 1].map(|axis| 2.0 * self.centre(axis, phase[axis], 0) / self.frame[axis] as f32 - 1.0),
            uv_step: self.frame.map(|side| 2.0 * self.scale / side as f32),
        }
    }
}
