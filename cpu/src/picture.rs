//! Applying a plan to a whole picture, on all cores.

use std::{cell::RefCell, convert::Infallible, ops::Range};

use rayon::prelude::*;
use scumble_model::{
    Controls, Extras, Guided, Style,
    plan::{
        Level, Plan, Site,
        surround::{self, Engine, Grid, Placement, Scaling},
    },
};
use scumble_pictures::{Frame, Pixels, Place, Rect, Sample};

use crate::{Bounds, Edges, Kernel, Purpose, Tile, slots::Slots, vectorise};

/// Pictures larger than this are filtered in place a part at a time, so that they are never held twice.
const LARGEST_PART: [usize; 2] = [8192, 2304];
/// What a tile's planes may take, so that they stay in a core's second-level cache.
const TILE_BYTES: usize = 768 << 10;

thread_local!(static TILE: RefCell<Tile> = RefCell::default());

/// Applies a style to a picture in place. A missing depth counts as sky, and a guide is all zeros.
pub fn apply(style: &Style, frame: &mut Frame, controls: Controls) {
    apply_with(style, frame, controls, Extras::default());
}

/// The same as [`apply`], with a guide, a mask or another picture under the look.
pub fn apply_with(style: &Style, frame: &mut Frame, controls: Controls, extras: Extras) {
    let plan = style.network().plan();
    if extras.changes_blend() || Grid::new(Scaling::of(plan), controls, frame.size()).is_some() {
        frame.pixels = surround::apply(&AllCores, style, frame, controls, extras);
        return;
    }
    let kernel = Kernel::new(plan, &style.weights());
    let guide = extras.guide_for(frame);
    let filter = |part: &Frame, place: Place| {
        let guide = guide.as_deref().map(|guide| guide.under(part, place));
        Ok::<_, Infallible>(kernel.apply(Guided { frame: part, guide: guide.as_deref() }, place, controls))
    };
    let Ok(()) = frame.filter_in_tiles(LARGEST_PART, plan.halo(), filter);
}

struct AllCores;

impl Engine for AllCores {
    fn changes(&self, style: &Style, picture: Guided, placement: Placement, controls: Controls) -> Vec<[f32; 4]> {
        let kernel = Kernel::new(style.network().plan(), &style.weights());
        match &picture.frame.pixels {
            Pixels::Eight(pixels) => Filter::new(&kernel, picture, pixels, placement, controls).run(|_, it| it),
            Pixels::Sixteen(pixels) => Filter::new(&kernel, picture, pixels, placement, controls).run(|_, it| it),
        }
    }

    fn for_each_row<T: Send>(&self, values: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        values.par_chunks_mut(width).enumerate().for_each(|(y, row)| work(y, row));
    }
}

impl Kernel<'_> {
    /// The pixels that the plan makes of a frame at a scale of 1. The frame is clamped at its own edges.
    pub fn apply<'a>(&self, picture: impl Into<Guided<'a>>, place: Place, controls: Controls) -> Pixels {
        let picture = picture.into();
        let place = place.into();
        match &picture.frame.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(Filter::new(self, picture, pixels, place, controls).finished()),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(Filter::new(self, picture, pixels, place, controls).finished()),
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
    guide: Option<&'a Frame>,
    pixels: &'a [[T; 4]],
    place: Placement,
    controls: Controls,
    /// A row of depths, for a frame that has none.
    sky: Vec<f32>,
}

impl<'a, T: Sample> Filter<'a, T> {
    fn new(
        kernel: &'a Kernel,
        picture: Guided<'a>,
        pixels: &'a [[T; 4]],
        place: Placement,
        controls: Controls,
    ) -> Self {
        let Guided { frame, guide } = picture;
        Self { kernel, frame, guide, pixels, place, controls, sky: vec![0.0; frame.width] }
    }

    fn finished(&self) -> Vec<[T; 4]> {
        let strength = self.controls.strength;
        self.run(
            #[inline(always)]
            move |before, [red, green, blue, alpha]| {
                let finish = |c: usize, change| T::from_unit(surround::finish(before[c].to_unit(), change, strength));
                [finish(0, red), finish(1, green), finish(2, blue), finish(3, alpha)]
            },
        )
    }

    /// What `output` makes of each pixel and its change. Each core takes a band of rows at a time, and works along it a
    /// tile at a time.
    fn run<O: Copy + Default + Send>(&self, output: impl Fn([T; 4], [f32; 4]) -> O + Copy + Sync) -> Vec<O> {
        let width = self.frame.width;
        let [across, down] = kept_size(self.kernel.plan, self.frame.size());
        let mut result = vec![O::default(); self.pixels.len()];
        result.par_chunks_mut(down * width).with_max_len(1).enumerate().for_each(|(index, band)| {
            for x in (0..width).step_by(across) {
                let kept = Rect { x, y: index * down, width: across.min(width - x), height: band.len() / width };
                TILE.with_borrow_mut(|tile| {
                    let read = self.filter_tile(tile, kept);
                    vectorise(
                        self.kernel.arch,
                        #[inline(always)]
                        || self.write_result(tile, read, kept, band, output),
                    );
                });
            }
        });
        result
    }

    /// Runs the plan for a part of the frame, and gives the part that the tile holds.
    fn filter_tile(&self, tile: &mut Tile, kept: Rect) -> Rect {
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
            || tile.fill_level_sources(self.controls.seed(), |x, y| place.pixel(x, y)),
        );
        self.kernel.forward(tile);
        read
    }

    #[inline(always)]
    fn fill_sources(&self, tile: &mut Tile, level: Level, read: Rect, rows: Range<usize>) {
        let place = self.place.of(read);
        let depth_scale = self.controls.depth_scale;
        let seed = self.controls.seed();
        let mut guides = vec![[0.0; 4]; read.width];
        for (y, row) in read.rows(self.frame.width).enumerate().take(rows.end).skip(rows.start) {
            let depths = match &self.frame.depth {
                Some(depths) => &depths[row.clone()],
                None => &self.sky[..read.width],
            };
            if let Some(guide) = self.guide {
                guides.iter_mut().zip(row.clone()).for_each(|(channels, index)| *channels = guide.pixels.unit(index));
            }
            let sites = self.pixels[row].iter().zip(depths).zip(&guides).enumerate().map(
                #[inline(always)]
                move |(x, ((&[red, green, blue, alpha], &depth), &guide))| Site {
                    colour: [red.to_unit(), green.to_unit(), blue.to_unit(), alpha.to_unit()],
                    depth: surround::scaled_depth(depth, depth_scale),
                    guide,
                    uv: place.uv(x, y),
                    pixel: place.pixel(x, y),
                    seed,
                },
            );
            tile.fill_sources(level, y, sites);
        }
    }

    /// Writes the `kept` part of a tile into the band that holds its rows.
    #[inline(always)]
    fn write_result<O>(
        &self,
        tile: &mut Tile,
        read: Rect,
        kept: Rect,
        band: &mut [O],
        output: impl Fn([T; 4], [f32; 4]) -> O,
    ) {
        let width = self.frame.width;
        for (y, (row, band_row)) in kept.rows(width).zip(band.chunks_mut(width)).enumerate() {
            let [r, g, b, a] =
                tile.output(kept.y - read.y + y).map(|channel| &channel[kept.x - read.x..][..kept.width]);
            let results = band_row[kept.x..][..kept.width].iter_mut().zip(&self.pixels[row]);
            for (((((result, &pixel), &r), &g), &b), &a) in results.zip(r).zip(g).zip(b).zip(a) {
                *result = output(pixel, [r, g, b, a]);
            }
        }
    }
}
