//! A whole look on the CPU: onto the grid, through the plan, back over the frame, and blended.

use std::array::from_fn;

use scumble_pictures::{Sample, stretched_place};

use super::{Detail, Grid, Placement, Scaling, finish_over, scaled_depth};
use crate::{Controls, Extras, Frame, Guided, Pixels, Style};

/// A way to run a plan on the CPU.
pub trait Engine {
    /// The plan's output at each pixel of a picture.
    fn changes(&self, style: &Style, picture: Guided, placement: Placement, controls: Controls) -> Vec<[f32; 4]>;

    /// Calls `work` with the index and the values of each row, in any order.
    fn for_each_row<T: Send>(&self, values: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync);
}

/// The pixels that a style makes of a frame.
pub fn apply(engine: &impl Engine, style: &Style, frame: &Frame, controls: Controls, extras: Extras) -> Pixels {
    let blend = Blend { frame, strength: controls.strength, extras };
    let guide = extras.guide_for(frame);
    let scaling = Scaling::of(style.network().plan());
    let Some(grid) = Grid::new(scaling, controls, frame.size()) else {
        let changes = engine.changes(style, Guided { frame, guide: guide.as_deref() }, frame.whole().into(), controls);
        return blend.pixels(engine, |x, y, _| changes[y * frame.width + x]);
    };

    let detail = Detail::of(style);
    let style = scaling.subdivided(style);
    let mut phases = Vec::new();
    for index in 0..grid.phases * grid.phases {
        let phase = [index % grid.phases, index / grid.phases];
        let picture = learned_pixels(engine, frame, &grid, phase, controls.depth_scale);
        let guide = guide.as_deref().map(|guide| learned_guide(guide, &grid, phase));
        let guided = Guided { frame: &picture, guide: guide.as_ref() };
        let mut changes =
            engine.changes(&style, guided, grid.placement(phase), Controls { depth_scale: 1.0, ..controls });
        engine.for_each_row(&mut changes, picture.width, |y, row| {
            for (x, change) in row.iter_mut().enumerate() {
                *change = beyond_detail(picture.pixels.unit(y * picture.width + x), *change, &detail);
            }
        });
        phases.push(changes);
    }

    let [columns, rows] =
        [0, 1].map(|axis| Vec::from_iter((0..frame.size()[axis]).map(|pixel| CubicTaps::new(&grid, axis, pixel))));
    blend.pixels(engine, |x, y, before| {
        let spread = rows[y].interpolate(|row| {
            columns[x].interpolate(|column| {
                phases[row.phase * grid.phases + column.phase][row.pixel * grid.size[0] + column.pixel]
            })
        });
        let linear = detail.change(before);
        from_fn(|channel| spread[channel] + linear[channel])
    })
}

/// Along an axis, the frame's pixels under a box, each with its share of it. Beyond the frame, its edge repeats.
fn box_taps(centre: f32, width: f32, side: usize) -> Vec<(usize, f32)> {
    let low = centre - width / 2.0;
    let high = low + width;
    let share = |pixel: isize| (high.min(pixel as f32 + 1.0) - low.max(pixel as f32)) / (high - low);
    let pixels = low.floor() as isize..high.ceil() as isize;
    pixels.map(|pixel| (pixel.clamp(0, side as isize - 1) as usize, share(pixel))).collect()
}

/// One phase of a grid. Depth is only interpolated, since a mean across an edge is the depth of nothing.
fn learned_pixels(engine: &impl Engine, frame: &Frame, grid: &Grid, phase: [usize; 2], depth_scale: f32) -> Frame {
    let [width, height] = grid.size;
    let boxes = |box_width: f32| {
        [0, 1].map(|axis| {
            let taps = |pixel| box_taps(grid.centre(axis, phase[axis], pixel), box_width, frame.size()[axis]);
            Vec::from_iter((0..grid.size[axis]).map(taps))
        })
    };

    let [columns, rows] = boxes(grid.box_width());
    let mut colours = vec![[0; 4]; width * height];
    engine.for_each_row(&mut colours, width, |y, row| {
        for (colour, column) in row.iter_mut().zip(&columns) {
            *colour = mean(column, &rows[y], frame.width, |index| frame.pixels.unit(index)).map(u16::from_unit);
        }
    });

    let depth = frame.depth.as_ref().map(|depths| {
        let [columns, rows] = boxes(1.0);
        let mut values = vec![0.0; width * height];
        engine.for_each_row(&mut values, width, |y, row| {
            for (value, column) in row.iter_mut().zip(&columns) {
                [*value] = mean(column, &rows[y], frame.width, |index| [scaled_depth(depths[index], depth_scale)]);
            }
        });
        values
    });
    Frame { width, height, pixels: Pixels::Sixteen(colours), depth }
}

/// The same for a guide. It takes the pixel under each centre, since a mean of two objects' ids is the id of neither.
fn learned_guide(guide: &Frame, grid: &Grid, phase: [usize; 2]) -> Frame {
    let [columns, rows] = [0, 1].map(|axis| {
        // A centre often lies between two pixels, and rounding must not decide which it gets.
        let under_centre = |pixel| (grid.centre(axis, phase[axis], pixel) + 0.01) as usize;
        Vec::from_iter((0..grid.size[axis]).map(|pixel| under_centre(pixel).min(guide.size()[axis] - 1)))
    });
    guide.picked(&columns, &rows)
}

/// The mean under a box of a picture `stride` pixels wide.
#[inline]
fn mean<const N: usize>(
    columns: &[(usize, f32)],
    rows: &[(usize, f32)],
    stride: usize,
    read: impl Fn(usize) -> [f32; N],
) -> [f32; N] {
    let mut sums = [0.0; N];
    for &(y, row_share) in rows {
        for &(x, column_share) in columns {
            for (sum, value) in sums.iter_mut().zip(read(y * stride + x)) {
                *sum += row_share * column_share * value;
            }
        }
    }
    sums
}

/// What is spread of a learned pixel's change: all that shows, less its linear part.
fn beyond_detail(before: [f32; 4], change: [f32; 4], detail: &Detail) -> [f32; 4] {
    let linear = detail.change(before);
    let colour = |channel: usize| change[channel].clamp(-before[channel], 1.0 - before[channel]) - linear[channel];
    [colour(0), colour(1), colour(2), change[3].clamp(-1.0, 1.0)]
}

/// A column or row of the fine picture, as one of a phase.
#[derive(Clone, Copy)]
struct Tap {
    phase: usize,
    pixel: usize,
}

/// The four fine columns or rows round one of the frame's.
struct CubicTaps {
    taps: [Tap; 4],
    /// How far it lies from the second to the third.
    fraction: f32,
}

impl CubicTaps {
    fn new(grid: &Grid, axis: usize, pixel: usize) -> Self {
        let at = grid.fine_at(axis, pixel);
        let taps = [-1, 0, 1, 2].map(|step| {
            let fine = (at.floor() as isize + step).clamp(0, grid.fine_size[axis] as isize - 1) as usize;
            Tap { phase: fine % grid.phases, pixel: fine / grid.phases }
        });
        Self { taps, fraction: at - at.floor() }
    }

    /// Catmull and Rom's curve, kept between the middle two values so that hard edges don't ring.
    #[inline]
    fn interpolate(&self, read: impl Fn(Tap) -> [f32; 4]) -> [f32; 4] {
        let t = self.fraction;
        if t == 0.0 {
            return read(self.taps[1]);
        }
        let values = self.taps.map(read);
        from_fn(|channel| {
            let [a, b, c, d] = values.map(|value| value[channel]);
            let curve = b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)));
            curve.max(b.min(c)).min(b.max(c))
        })
    }
}

/// What makes colours of changes.
struct Blend<'a> {
    frame: &'a Frame,
    strength: f32,
    extras: Extras<'a>,
}

impl Blend<'_> {
    /// `change` is given a column, a row and the frame's colour there.
    fn pixels(&self, engine: &impl Engine, change: impl Fn(usize, usize, [f32; 4]) -> [f32; 4] + Sync) -> Pixels {
        match self.frame.pixels {
            Pixels::Eight(_) => Pixels::Eight(self.samples(engine, change)),
            Pixels::Sixteen(_) => Pixels::Sixteen(self.samples(engine, change)),
        }
    }

    fn samples<T: Sample>(
        &self,
        engine: &impl Engine,
        change: impl Fn(usize, usize, [f32; 4]) -> [f32; 4] + Sync,
    ) -> Vec<[T; 4]> {
        let frame = self.frame;
        let mut samples = vec![[T::default(); 4]; frame.area()];
        engine.for_each_row(&mut samples, frame.width, |y, row| {
            for (x, sample) in row.iter_mut().enumerate() {
                let before = frame.pixels.unit(y * frame.width + x);
                let change = change(x, y, before);
                let under = self.extras.under.map_or(before, |under| self.stretched(under, x, y));
                let strength = self.strength * self.extras.mask.map_or(1.0, |mask| self.stretched(mask, x, y)[0]);
                *sample = from_fn(|c| T::from_unit(finish_over(under[c], before[c], change[c], strength)));
            }
        });
        samples
    }

    /// The nearest pixel of a picture that is stretched over the frame.
    #[inline]
    fn stretched(&self, picture: &Frame, x: usize, y: usize) -> [f32; 4] {
        let column = stretched_place(x, self.frame.width, picture.width);
        let row = stretched_place(y, self.frame.height, picture.height);
        picture.pixels.unit(row * picture.width + column)
    }
}
