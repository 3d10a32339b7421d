//! Drawing patches from the pool. `fused/gpu/draw.wgsl` draws the same ones on the GPU.

use std::{ops::Range, sync::Arc};

use scumble_cpu::{Bounds, Edges};
use scumble_model::plan::{MatrixId, Plan};
use scumble_pictures::{Rect, Sample};

use crate::{
    data::{Pool, Texel, Window},
    fused::GpuKernels,
    motion::{self, Moment},
};

/// What stays the same from step to step.
#[derive(Debug)]
pub(crate) struct Setup {
    pub pool: Arc<Pool>,
    pub plan: Arc<Plan>,
    /// Patches in a step.
    pub batch: usize,
    /// The most pixels that a patch has each way, without its context.
    pub patch: usize,
    /// The standard deviation of the noise that is added to the inputs' colour, with white as 1.
    pub steady_noise: f32,
    /// What the mean square of the flicker that the look adds counts for.
    pub flicker_weight: f32,
    pub learns_alpha: bool,
    /// Whether some patches are of the pool's pictures that have no partner.
    pub draws_unpartnered: bool,
    pub gpu: GpuKernels,
}

/// One patch in so many is of a picture that has no partner.
pub(crate) const UNPARTNERED_SHARE: usize = 16;

/// The most context round a patch of cells. Their far reach is mostly over grain, which any context has.
const CELL_MARGIN: usize = 32;

impl Setup {
    /// Patches of the pairs alone, with no noise, no motion and no alpha.
    pub fn new(pool: Arc<Pool>, plan: &Arc<Plan>, batch: usize, patch: usize) -> Self {
        Self {
            pool,
            plan: plan.clone(),
            batch,
            patch,
            steady_noise: 0.0,
            flicker_weight: 0.0,
            learns_alpha: false,
            draws_unpartnered: false,
            gpu: GpuKernels::default(),
        }
    }

    /// How many texels those patches are drawn from.
    pub fn unpartnered_texels(&self) -> usize {
        if self.draws_unpartnered { self.pool.unpartnered } else { 0 }
    }
}

/// What is done with a patch's outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Objective {
    Pixel,
    /// The pixel loss, with the pull of the texture loss added to its gradient.
    Texture,
    /// Each output's gradient is a random sign. The covariance of the weights' gradients is then the curvature of
    /// the pixel loss. CPU only.
    Curvature,
}

/// One step's patches.
#[derive(Clone, Debug)]
pub(crate) struct Draw {
    pub setup: Arc<Setup>,
    /// Decides every random choice.
    pub key: u32,
    /// Whether patches are also mirrored and transposed.
    pub symmetric: bool,
    /// The matrices before this one need no gradient.
    pub first_matrix: MatrixId,
    pub objective: Objective,
    pub trust: Trust,
    /// The size of the [noise](crate::fused::jitter) that stands for rounding.
    pub jitter: f32,
}

/// How firmly a look is held to the guessed target of a patch that has no partner.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trust {
    /// What its squared errors count for.
    pub weight: f32,
    /// What its slack is multiplied by.
    pub slack: f32,
}

impl Trust {
    /// For a look with this score, in dB, on the pairs that are held back. One that fits them exactly has found their
    /// rule, which says more of other colours than any guess. One that fits them badly has learned them by heart.
    pub fn at(psnr: f64) -> Self {
        let squared_error = 10_f32.powf(-psnr as f32 / 10.0);
        Self { weight: (50.0 * squared_error).min(1.0), slack: ((psnr as f32 - 24.0) / 12.0).clamp(0.05, 2.0) }
    }
}

/// A rectangle of a window, perhaps mirrored and transposed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    pub size: [usize; 2],
    pub edges: Edges,
    /// Decides its grain, and the random choices of its loss.
    pub key: u32,
    /// Whether its target is only a guess.
    pub is_unpartnered: bool,
    pub moment: Moment,
    /// The pool's texel at its top left.
    first_texel: usize,
    /// The picture's column and row at its top left.
    first_pixel: [u32; 2],
    across: Axis,
    down: Axis,
}

/// How a patch runs through its window in one direction.
#[derive(Clone, Copy, Debug)]
struct Axis {
    /// The window's column or row at which it starts.
    first: usize,
    length: usize,
    /// How many pixels of context come before it, and how many there are with its own.
    context_before: usize,
    context_length: usize,
    starts_at_edge: bool,
    ends_at_edge: bool,
    /// From one of its pixels to the next: the change in the pool's index, and in the picture's column and row.
    texel_step: isize,
    pixel_step: [i32; 2],
    first_uv: f32,
    uv_step: f32,
}

/// The PCG hash of Jarzynski and Olano (2020).
#[inline(always)]
pub(crate) fn hash(value: u32) -> u32 {
    let state = value.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
    let word = ((state >> ((state >> 28) + 4)) ^ state).wrapping_mul(277_803_737);
    (word >> 22) ^ word
}

/// The key of one of a seed's draws.
pub(crate) fn key(seed: u64, index: usize) -> u32 {
    let seed_hash = hash(hash((seed >> 32) as u32) ^ seed as u32);
    hash(seed_hash.wrapping_add(index as u32))
}

impl Draw {
    /// Upright patches for the pixel loss, which train every matrix.
    pub fn new(setup: Setup) -> Self {
        let setup = Arc::new(setup);
        Self {
            setup,
            key: 0,
            symmetric: false,
            first_matrix: MatrixId::FIRST,
            objective: Objective::Pixel,
            trust: Trust::default(),
            jitter: 0.0,
        }
    }

    /// One of its patches. It lies around one of the pool's anchors, if there are any. Otherwise each texel is as likely
    /// as any other to decide the window.
    pub fn patch(&self, index: usize) -> Patch {
        let pool = &self.setup.pool;
        let key = self.key.wrapping_add(4 * index as u32);
        let random = |choice: u32| hash(key.wrapping_add(choice)) as usize;
        let paired = pool.paired_texels().len();
        let unpartnered = self.setup.unpartnered_texels();
        let is_unpartnered = unpartnered > 0 && (random(1) / 8).is_multiple_of(UNPARTNERED_SHARE);
        let anchor = random(0).checked_rem(pool.anchors.len()).map(|choice| pool.anchors[choice] as usize);
        let anchor = anchor.filter(|_| !is_unpartnered);
        let any_texel = if is_unpartnered { paired + random(0) % unpartnered } else { random(0) % paired };
        let window = pool.window_holding(anchor.unwrap_or(any_texel));
        let offset = anchor.map(|texel| texel - window.start as usize);
        let column = offset.map(|offset| offset % window.size[0] as usize);
        let row = offset.map(|offset| offset / window.size[0] as usize);
        // From the lowest bit: whether to mirror the columns, to mirror the rows, and to transpose.
        let symmetry = if self.symmetric { random(1) % 8 } else { 0 };

        let across = Axis::choose(&self.setup, window, 0, column, random(2), symmetry & 1 != 0);
        let down = Axis::choose(&self.setup, window, 1, row, random(3), symmetry & 2 != 0);
        Patch { is_unpartnered, ..Patch::new(window, [across, down], symmetry & 4 != 0, hash(!key)) }
    }

    /// What the sum of squared errors is multiplied by, to give their mean over red, green and blue.
    pub fn scale(&self) -> f32 {
        let mut pixels = 0;
        for index in 0..self.setup.batch {
            pixels += self.counted_pixels(&self.patch(index));
        }
        1.0 / (3 * pixels.max(1)) as f32
    }

    /// How many of a patch's pixels have an error that counts.
    fn counted_pixels(&self, patch: &Patch) -> usize {
        let pool = &self.setup.pool;
        let valid = patch.valid(&self.setup.plan);
        if pool.anchors.is_empty() || self.setup.learns_alpha {
            return valid.width * valid.height;
        }
        let mut count = 0;
        for y in valid.y..valid.y + valid.height {
            count += (valid.x..valid.x + valid.width).filter(|&x| pool.texels[patch.texel(x, y)].is_visible()).count();
        }
        count
    }

    /// Copies a row of a patch at its moment, with the noise that makes a look steady.
    #[inline(always)]
    pub fn read_row(&self, patch: &Patch, y: usize, row: &mut [Texel]) {
        let texels = &self.setup.pool.texels;
        let index = |x: usize| patch.texel(x, y);
        for (x, texel) in row.iter_mut().enumerate() {
            *texel = texels[index(x)];
        }
        if patch.moment != Moment::Now {
            motion::move_row(texels, patch, y, row);
        }
        if self.setup.steady_noise > 0.0 {
            // Uniform noise from -√3 to √3 has a standard deviation of 1.
            let amplitude = 65_535.0 * 3_f32.sqrt() * self.setup.steady_noise;
            for (x, texel) in row.iter_mut().enumerate() {
                add_noise(texel, amplitude, hash(self.key ^ index(x) as u32));
            }
        }
    }

    /// The same for its guide. Without one, the row stays as it is.
    #[inline(always)]
    pub fn read_guides(&self, patch: &Patch, y: usize, row: &mut [[f32; 4]]) {
        let guides = &self.setup.pool.guides;
        if !guides.is_empty() {
            let step = motion::whole_step(patch);
            for (x, channels) in row.iter_mut().enumerate() {
                *channels = guides[patch.texel_beside(x, y, step)].map(Sample::to_unit);
            }
        }
    }
}

/// Moves the input's red, green and blue by up to `amplitude`, by these random `bits`.
#[inline(always)]
fn add_noise(texel: &mut Texel, amplitude: f32, bits: u32) {
    for (sample, uniform) in texel.input.iter_mut().zip(motion::uniform(bits)) {
        *sample = (f32::from(*sample) + amplitude * uniform + 0.5) as u16;
    }
}

/// How far a patch's context reaches beyond it. Without levels there is none.
pub(crate) fn context_margin(plan: &Plan) -> usize {
    let margin = plan.radius() - plan.near_radius();
    if plan.has_cells() { margin.min(CELL_MARGIN) } else { margin }
}

impl Axis {
    /// The nearest of its own and its context's pixels to one that lies this far from another.
    #[inline(always)]
    fn within_context(&self, pixel: usize, offset: isize) -> isize {
        let first = -(self.context_before as isize);
        (pixel as isize + offset).clamp(first, first + self.context_length as isize - 1)
    }

    /// The same, with its context.
    fn grown(self) -> Self {
        let first_uv = self.first_uv - self.context_before as f32 * self.uv_step;
        Self { length: self.context_length, context_before: 0, first_uv, ..self }
    }

    /// A random stretch of a window's columns, if `axis` is 0, or of its rows. Its valid part holds the `anchor`.
    fn choose(
        setup: &Setup,
        window: &Window,
        axis: usize,
        anchor: Option<usize>,
        random: usize,
        is_mirrored: bool,
    ) -> Self {
        let side = window.size[axis] as usize;
        let near_radius = setup.plan.near_radius();
        let margin = context_margin(&setup.plan);
        // Where the window was cut from its picture, the margin is there only to be seen. A small one spares less.
        let inset = |is_edge: bool| if is_edge { 0 } else { margin.min(side / 4) };
        let mut first_start = inset(window.has_low_edge(axis));
        let mut end = side - inset(window.has_high_edge(axis));
        // But it may hold all that is visible.
        if let Some(anchor) = anchor {
            first_start = first_start.min(anchor.saturating_sub(near_radius));
            end = end.max(anchor + near_radius + 1).min(side);
        }
        let length = (end - first_start).min(setup.patch);
        let last_start = end - length;
        let valid_length = length.saturating_sub(2 * near_radius);
        // Patches overhang and are pushed back, so that a picture's edges are learned as well as its middle.
        let overhang = valid_length / 2;
        let start = match anchor {
            Some(anchor) => anchor.saturating_sub(near_radius + random % valid_length.max(1)),
            None => (first_start + random % (last_start - first_start + 1 + 2 * overhang)).saturating_sub(overhang),
        };
        let start = start.clamp(first_start, last_start);
        Self::new(window, axis, start..start + length, margin, is_mirrored)
    }

    /// These of a window's columns or rows, with up to `margin` of context on either side.
    fn new(window: &Window, axis: usize, pixels: Range<usize>, margin: usize, is_mirrored: bool) -> Self {
        let side = window.size[axis] as usize;
        let start = pixels.start;
        let length = pixels.len();
        // The context is pushed back too, so that its size seldom changes.
        let context_length = side.min(length + 2 * margin);
        let before = start - start.saturating_sub(margin).min(side - context_length);
        let touches_low_edge = start == 0 && window.has_low_edge(axis);
        let touches_high_edge = pixels.end == side && window.has_high_edge(axis);

        let first = if is_mirrored { start + length - 1 } else { start };
        let direction = if is_mirrored { -1 } else { 1 };
        let pixel_step = if axis == 0 { [direction, 0] } else { [0, direction] };
        Self {
            first,
            length,
            context_before: if is_mirrored { context_length - length - before } else { before },
            context_length,
            starts_at_edge: if is_mirrored { touches_high_edge } else { touches_low_edge },
            ends_at_edge: if is_mirrored { touches_low_edge } else { touches_high_edge },
            texel_step: pixel_step[0] as isize + pixel_step[1] as isize * window.size[0] as isize,
            pixel_step,
            first_uv: direction as f32 * (window.uv[axis] + first as f32 * window.uv_step[axis]),
            uv_step: window.uv_step[axis],
        }
    }
}

impl Patch {
    fn new(window: &Window, [mut across, mut down]: [Axis; 2], is_transposed: bool, key: u32) -> Self {
        let first_texel = window.start as usize + down.first * window.size[0] as usize + across.first;
        let first_pixel = [window.origin[0] + across.first as u32, window.origin[1] + down.first as u32];
        if is_transposed {
            std::mem::swap(&mut across, &mut down);
        }
        let edges = Edges {
            left: across.starts_at_edge,
            right: across.ends_at_edge,
            top: down.starts_at_edge,
            bottom: down.ends_at_edge,
        };
        let size = [across.length, down.length];
        Self { size, edges, key, is_unpartnered: false, moment: Moment::Now, first_texel, first_pixel, across, down }
    }

    /// The upright patch whose valid part holds a part of a window, and where that part lies in it.
    pub fn around(plan: &Plan, window: &Window, part: Rect, key: u32) -> (Self, Rect) {
        let axis = |axis: usize, first: usize, length: usize| {
            let side = window.size[axis] as usize;
            let length = side.min(length + 2 * plan.near_radius());
            let start = first.saturating_sub(plan.near_radius()).min(side - length);
            Axis::new(window, axis, start..start + length, context_margin(plan), false)
        };
        let across = axis(0, part.x, part.width);
        let down = axis(1, part.y, part.height);
        let within = Rect { x: part.x - across.first, y: part.y - down.first, ..part };
        (Self::new(window, [across, down], false, key), within)
    }

    /// The part whose outputs are right.
    pub fn valid(&self, plan: &Plan) -> Rect {
        self.edges.valid(self.size, plan.near_radius())
    }

    /// Where it lies in its context.
    pub fn bounds(&self) -> Bounds {
        let [width, height] = self.size;
        let tile = Rect { x: self.across.context_before, y: self.down.context_before, width, height };
        Bounds { tile, edges: self.edges, context: [self.across.context_length, self.down.context_length] }
    }

    /// Its context, turned as it is.
    pub fn context(&self) -> Self {
        let mut context = Self { edges: Edges::ALL, across: self.across.grown(), down: self.down.grown(), ..*self };
        context.size = [context.across.length, context.down.length];
        for axis in [self.across, self.down] {
            let back = -(axis.context_before as i32);
            context.first_texel = context.first_texel.wrapping_add_signed(back as isize * axis.texel_step);
            for (pixel, step) in context.first_pixel.iter_mut().zip(axis.pixel_step) {
                *pixel = pixel.wrapping_add_signed(back * step);
            }
        }
        context
    }

    /// The index in the pool of one of its pixels.
    #[inline(always)]
    pub fn texel(&self, x: usize, y: usize) -> usize {
        self.first_texel.wrapping_add_signed(y as isize * self.down.texel_step + x as isize * self.across.texel_step)
    }

    /// The same for the one that lies so far across and down from it. Beyond the context, its edge repeats.
    #[inline(always)]
    pub fn texel_beside(&self, x: usize, y: usize, [dx, dy]: [isize; 2]) -> usize {
        let across = self.across.within_context(x, dx) * self.across.texel_step;
        self.first_texel.wrapping_add_signed(across + self.down.within_context(y, dy) * self.down.texel_step)
    }

    /// The same patch in another frame.
    pub fn at(&self, moment: Moment) -> Self {
        Self { moment, ..*self }
    }

    /// The position of one of its pixels, as if the whole picture were mirrored and transposed as the patch is.
    #[inline(always)]
    pub fn uv(&self, x: usize, y: usize) -> [f32; 2] {
        [self.across.first_uv + x as f32 * self.across.uv_step, self.down.first_uv + y as f32 * self.down.uv_step]
    }

    /// The column and row that one of its pixels has in the picture on disk, however the patch is turned.
    #[inline(always)]
    pub fn pixel(&self, x: usize, y: usize) -> [u32; 2] {
        let along = |axis: usize| {
            let offset = x as i32 * self.across.pixel_step[axis] + y as i32 * self.down.pixel_step[axis];
            self.first_pixel[axis].wrapping_add_signed(offset)
        };
        [along(0), along(1)]
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use scumble_model::Network;
    use scumble_pictures::Frame;

    use super::*;

    fn draw_from(pool: Pool, network: &Network) -> Draw {
        Draw { key: 1, symmetric: true, ..Draw::new(Setup::new(Arc::new(pool), network.plan(), 100, 12)) }
    }

    #[test]
    fn a_patch_knows_its_true_pixels_however_it_is_turned() {
        let picture = Frame::from_fn(60, 50, |x, y| [x as u8, y as u8, 0, 255]);
        let part = Rect { x: 7, y: 11, width: 40, height: 30 };
        let draw = draw_from(Pool::cut(&picture, &picture, &[part]), &"4:down:3x3,4:up".parse().unwrap());
        let mut orientations = BTreeSet::new();
        for index in 0..draw.setup.batch {
            let patch = draw.patch(index);
            orientations.insert([patch.across.pixel_step, patch.down.pixel_step]);
            let Bounds { tile, context: [width, height], .. } = patch.bounds();
            let context = patch.context();
            assert_eq!([tile.x, tile.y, width, height], [5, 5, 22, 22]);
            assert_eq!(context.pixel(tile.x, tile.y), patch.pixel(0, 0));
            let mut row = vec![Texel::default(); width];
            for y in 0..height {
                draw.read_row(&context, y, &mut row);
                for (x, texel) in row.iter().enumerate() {
                    let [red, green, ..] = texel.input;
                    assert_eq!(context.pixel(x, y), [u32::from(red / 257), u32::from(green / 257)]);
                }
            }
        }
        assert_eq!(orientations.len(), 8);
    }

    #[test]
    fn paint_beside_a_cut_is_trained_on_with_levels_too() {
        let input = Frame::from_fn(200, 40, |_, _| [255; 4]);
        let target = Frame::from_fn(200, 40, |x, y| [u8::from([[12, 9], [176, 30]].contains(&[x, y])); 4]);
        let pool = Pool::cut(&input, &target, &[Rect { x: 10, y: 0, width: 170, height: 40 }]);
        let draw = draw_from(Pool::join(vec![pool], false), &"4:down,4:down:3x3,4:up,4:up:3x3".parse().unwrap());
        for index in 0..draw.setup.batch {
            assert_eq!(draw.counted_pixels(&draw.patch(index)), 1, "{:?}", draw.patch(index));
        }
    }

    #[test]
    fn every_patch_holds_something_visible() {
        let input = Frame::from_fn(200, 150, |_, _| [255; 4]);
        let is_painted = |x: usize, y: usize| [[0, 0], [120, 40], [199, 149]].contains(&[x, y]);
        let target = Frame::from_fn(200, 150, |x, y| [u8::from(is_painted(x, y)); 4]);
        let whole = Rect { x: 0, y: 0, width: 200, height: 150 };
        let draw = draw_from(Pool::join(vec![Pool::cut(&input, &target, &[whole])], false), &Network::classic());
        for index in 0..draw.setup.batch {
            assert_eq!(draw.counted_pixels(&draw.patch(index)), 1, "{:?}", draw.patch(index));
        }
    }
}
