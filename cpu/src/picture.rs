//! Applying a plan to a whole picture, on all cores.

use std::{cell::RefCell, convert::Infallible, ops::Range};

use rayon::prelude::*;
use scumble_model::{
    Controls, Style,
    plan::{Level, Plan, Site, surround},
};
use scumble_pictures::{Frame, Pixels, Place, Rect, Sample};

use crate::{Bounds, Edges, Kernel, Purpose, Tile, slots::Slots, vectorise};

/// Pictures larger than this are filtered in place a part at a time, so that they are never held twice.
const LARGEST_PART: [usize; 2] = [8192, 2304];
/// What a tile's planes may take, so that they stay in a core's second-level cache.
const TILE_BYTES: usize = 768 << 10;

thread_local!(static TILE: RefCell<Tile> = RefCell::default());

/// Applies a style to a picture in place. A missing depth counts as sky.
pub fn apply(style: &Style, frame: &mut Frame, controls: Controls) {
    let plan = style.network().plan();
    let kernel = Kernel::new(plan, &style.weights());
    let filter = |part: &Frame, place| Ok::<_, Infallible>(kernel.apply(part, place, controls));
    let Ok(()) = frame.filter_in_tiles(LARGEST_PART, plan.halo(), filter);
}

impl Kernel<'_> {
    /// The pixels that the plan makes of a frame, which is clamped at its own edges.
    pub fn apply(&self, frame: &Frame, place: Place, controls: Controls) -> Pixels {
        match &frame.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(Filter::new(self, frame, pixels, place, controls).run()),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(Filter::new(self, frame, pixels, place, controls).run()),
        }
    }
}

/// The size of the part of a tile that is kept, such that tiles of about equal size cover a frame.
fn kept_size(plan: &Plan, [width, height]: [usize; 2]) -> [usize; 2] {
    let bytes_per_pixel = Slots::new(plan, Purpose::Inference).counts[&Level::Full] * size_of::<[f32; 4]>();
    let area = TILE_BYTES / bytes_per_pixel;
    let near_radius = plan.near_radius();
    // Wide tiles read the picture in longer runs. Each works out its own context, so that must not dwarf it.
    let across = (2 * area).isqrt().max(8 * near_radius).max(4 * plan.radius());
    let down = (area / across).max(6 * near_radius).max(2 * plan.radius());
    let divide_evenly = |total: usize, most_read: usize| {
        let tiles = total.div_ceil(most_read - 2 * near_radius);
        total.div_ceil(tiles)
    };
    [divide_evenly(width, across), divide_evenly(height, down)]
}

/// A kernel at work on one frame, whose samples are of type `T`.
struct Filter<'a, T> {
    kernel: &'a Kernel<'a>,
    frame: &'a Frame,
    pixels: &'a [[T; 4]],
    place: Place,
    controls: Controls,
    /// A row of depths, for a frame that has none.
    sky: Vec<f32>,
}

impl<'a, T: Sample> Filter<'a, T> {
    fn new(kernel: &'a Kernel, frame: &'a Frame, pixels: &'a [[T; 4]], place: Place, controls: Controls) -> Self {
        Self { kernel, frame, pixels, place, controls, sky: vec![0.0; frame.width] }
    }

    /// Each core takes a band of rows at a time, and works along it a tile at a time.
    fn run(&self) -> Vec<[T; 4]> {
        let width = self.frame.width;
        let [across, down] = kept_size(self.kernel.plan, self.frame.size());
        let mut result = vec![[T::default(); 4]; self.pixels.len()];
        result.par_chunks_mut(down * width).with_max_len(1).enumerate().for_each(|(index, band)| {
            for x in (0..width).step_by(across) {
                let kept = Rect { x, y: index * down, width: across.min(width - x), height: band.len() / width };
                TILE.with_borrow_mut(|tile| self.filter_tile(tile, kept, band));
            }
        });
        result
    }

    fn filter_tile(&self, tile: &mut Tile, kept: Rect, band: &mut [[T; 4]]) {
        let Kernel { plan, arch, .. } = self.kernel;
        let read = kept.grown(plan.near_radius(), self.frame.size());
        let context = plan.halo().around(kept, self.frame.size());
        let bounds = Bounds {
            tile: Rect { x: read.x - context.x, y: read.y - context.y, ..read },
            edges: Edges::ALL.of_part(read, self.frame.size()),
            context: [context.width, context.height],
        };
        tile.begin(plan, bounds, Purpose::Inference);
        for (level, part, rows) in [(Level::Stem, context, tile.context_rows()), (Level::Full, read, 0..read.height)] {
            vectorise(
                *arch,
                #[inline(always)]
                || self.fill_sources(tile, level, part, rows),
            );
        }
        let place = self.place.of(context);
        vectorise(
            *arch,
            #[inline(always)]
            || tile.fill_level_sources(self.controls.seed(), |x, y| surround::pixel(place, x, y)),
        );
        self.kernel.forward(tile);
        vectorise(
            *arch,
            #[inline(always)]
            || self.write_result(tile, read, kept, band),
        );
    }

    #[inline(always)]
    fn fill_sources(&self, tile: &mut Tile, level: Level, read: Rect, rows: Range<usize>) {
        let place = self.place.of(read);
        let depth_scale = self.controls.depth_scale;
        let seed = self.controls.seed();
        for (y, row) in read.rows(self.frame.width).enumerate().take(rows.end).skip(rows.start) {
            let depths = match &self.frame.depth {
                Some(depths) => &depths[row.clone()],
                None => &self.sky[..read.width],
            };
            let sites = self.pixels[row].iter().zip(depths).enumerate().map(
                #[inline(always)]
                move |(x, (&[red, green, blue, alpha], &depth))| Site {
                    colour: [red.to_unit(), green.to_unit(), blue.to_unit(), alpha.to_unit()],
                    depth: surround::scaled_depth(depth, depth_scale),
                    uv: surround::uv(place, x, y),
                    pixel: surround::pixel(place, x, y),
                    seed,
                },
            );
            tile.fill_sources(level, y, sites);
        }
    }

    /// Writes the `kept` part of a tile into the band that holds its rows.
    #[inline(always)]
    fn write_result(&self, tile: &mut Tile, read: Rect, kept: Rect, band: &mut [[T; 4]]) {
        let width = self.frame.width;
        for (y, (row, band_row)) in kept.rows(width).zip(band.chunks_mut(width)).enumerate() {
            let changes = tile.output(kept.y - read.y + y).map(|channel| &channel[kept.x - read.x..][..kept.width]);
            finish_row(&self.pixels[row], changes, self.controls.strength, &mut band_row[kept.x..][..kept.width]);
        }
    }
}

#[inline(always)]
fn finish_row<T: Sample>(pixels: &[[T; 4]], [r, g, b, a]: [&[f32]; 4], strength: f32, result: &mut [[T; 4]]) {
    let finish = |before: T, change: f32| T::from_unit(surround::finish(before.to_unit(), change, strength));
    for (((((result, pixel), &r), &g), &b), &a) in result.iter_mut().zip(pixels).zip(r).zip(g).zip(b).zip(a) {
        *result = [finish(pixel[0], r), finish(pixel[1], g), finish(pixel[2], b), finish(pixel[3], a)];
    }
}
