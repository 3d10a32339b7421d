//! Applying a network to a whole picture, on all cores.

use std::{cell::RefCell, convert::Infallible};

use rayon::prelude::*;
use scumble_model::{Controls, Frame, Pixels, Place, Rect, Sample, Style};

use crate::{Edges, Kernel, Tile};

/// Pictures larger than this are filtered in place a part at a time, so that they are never held twice.
const LARGEST_PART: [usize; 2] = [8192, 2304];
/// What a tile's planes may take, so that they stay in a core's second-level cache.
const TILE_BYTES: usize = 768 << 10;

thread_local!(static TILE: RefCell<Tile> = RefCell::default());

/// Applies a style to a picture in place. A missing depth counts as sky.
pub fn apply(style: &Style, frame: &mut Frame, controls: Controls) {
    let kernel = Kernel::new(style.network(), &style.weights());
    let filter = |part: &Frame, place| Ok::<_, Infallible>(kernel.apply(part, place, controls));
    let Ok(()) = frame.filter_in_tiles(LARGEST_PART, style.network().radius(), filter);
}

impl Kernel<'_> {
    /// The pixels that the network makes of a frame, which is clamped at its own edges.
    pub fn apply(&self, frame: &Frame, place: Place, controls: Controls) -> Pixels {
        let job = Job { kernel: self, frame, place, controls };
        match &frame.pixels {
            Pixels::Eight(pixels) => Pixels::Eight(job.run(pixels)),
            Pixels::Sixteen(pixels) => Pixels::Sixteen(job.run(pixels)),
        }
    }
}

struct Job<'a> {
    kernel: &'a Kernel<'a>,
    frame: &'a Frame,
    place: Place,
    controls: Controls,
}

impl Job<'_> {
    /// The size of the part of a tile that is kept.
    fn tile_size(&self) -> [usize; 2] {
        let network = self.kernel.network;
        let area = TILE_BYTES / (4 * (4 + 2 * network.widest()));
        // Wide tiles read the picture in longer runs.
        let across = (2 * area).isqrt().max(8 * network.radius());
        let down = (area / across).max(6 * network.radius());
        let even = |total: usize, most: usize| total.div_ceil(total.div_ceil(most - 2 * network.radius()));
        [even(self.frame.width, across), even(self.frame.height, down)]
    }

    fn run<T: Sample>(&self, pixels: &[[T; 4]]) -> Vec<[T; 4]> {
        let (width, [across, down]) = (self.frame.width, self.tile_size());
        let mut result = vec![[T::default(); 4]; pixels.len()];
        result.par_chunks_mut(down * width).with_max_len(1).enumerate().for_each(|(index, band)| {
            TILE.with_borrow_mut(|tile| {
                for x in (0..width).step_by(across) {
                    let kept = Rect { x, y: index * down, width: across.min(width - x), height: band.len() / width };
                    self.filter(tile, pixels, kept, band);
                }
            });
        });
        result
    }

    fn filter<T: Sample>(&self, tile: &mut Tile, pixels: &[[T; 4]], kept: Rect, band: &mut [[T; 4]]) {
        let (network, frame) = (self.kernel.network, self.frame);
        let read = kept.grown(network.radius(), frame.size());
        tile.begin(network, [read.width, read.height], Edges::ALL.of_part(read, frame.size()), false);
        // Inside `dispatch`, plain loops are compiled for the widest vectors too.
        self.kernel.arch.dispatch(
            #[inline(always)]
            || {
                for (y, row) in read.rows(frame.width).enumerate() {
                    let depth = frame.depth.as_ref().map(|depth| &depth[row.clone()]);
                    self.read_row(&pixels[row], depth, tile.input(y));
                }
            },
        );
        for y in (0..read.height).filter(|_| network.reads_position()) {
            tile.set_position(y, |x| self.place.of(read).position(x, y));
        }
        self.kernel.forward(tile);
        self.kernel.arch.dispatch(
            #[inline(always)]
            || {
                for ((y, row), result) in
                    (kept.y - read.y..).zip(kept.rows(frame.width)).zip(band.chunks_mut(frame.width))
                {
                    let change = tile.output(y).map(|channel| &channel[kept.x - read.x..][..kept.width]);
                    write_row(&pixels[row], change, self.controls.strength, &mut result[kept.x..][..kept.width]);
                }
            },
        );
    }

    #[inline(always)]
    fn read_row<T: Sample>(&self, pixels: &[[T; 4]], depth: Option<&[f32]>, [r, g, b, d]: [&mut [f32]; 4]) {
        for (((pixel, r), g), b) in pixels.iter().zip(r).zip(g).zip(b) {
            let centred = |sample: T| 2.0 * sample.to_unit() - 1.0;
            (*r, *g, *b) = (centred(pixel[0]), centred(pixel[1]), centred(pixel[2]));
        }
        match (self.kernel.network.depth(), depth) {
            (Some(curve), Some(depth)) => {
                for (input, depth) in d.iter_mut().zip(depth) {
                    *input = curve.apply(depth * self.controls.depth_scale);
                }
            }
            (Some(curve), None) => d.fill(curve.apply(0.0)),
            (None, _) => {}
        }
    }
}

#[inline(always)]
fn write_row<T: Sample>(pixels: &[[T; 4]], [r, g, b, a]: [&[f32]; 4], strength: f32, result: &mut [[T; 4]]) {
    let blend = |before: T, change: f32| {
        let before = before.to_unit();
        T::from_unit(before + strength * ((before + change).clamp(0.0, 1.0) - before))
    };
    for (((((result, pixel), &r), &g), &b), &a) in result.iter_mut().zip(pixels).zip(r).zip(g).zip(b).zip(a) {
        *result = [blend(pixel[0], r), blend(pixel[1], g), blend(pixel[2], b), blend(pixel[3], a)];
    }
}

#[cfg(test)]
mod tests {
    use scumble_model::{reference, testing};

    use super::*;

    /// Every set of vector instructions that this machine has.
    fn instruction_sets() -> Vec<pulp::Arch> {
        let mut sets = vec![pulp::Arch::Scalar, pulp::Arch::new()];
        #[cfg(target_arch = "x86_64")]
        sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
        sets
    }

    #[test]
    fn every_instruction_set_agrees_with_the_reference() {
        let mut rng = fastrand::Rng::with_seed(1);
        for seed in 0..24 {
            let style = testing::style(testing::network(seed), seed);
            let [width, height] = [[1, 1], [3, 5], [rng.usize(1..60), rng.usize(1..60)], [210, 110]][seed as usize % 4];
            let frame = testing::frame(width, height, seed);
            let controls = Controls::new(0.5 + rng.f32(), 0.5 + rng.f32());
            let expected = reference::apply(&style, &frame, controls);
            for arch in instruction_sets() {
                let kernel = Kernel { arch, ..Kernel::new(style.network(), &style.weights()) };
                let gap = testing::largest_difference(&kernel.apply(&frame, frame.whole(), controls), &expected);
                assert!(gap <= 1.0, "seed {seed} on {arch:?} is off by {gap}");
            }
        }
    }

    #[test]
    fn every_instruction_set_gives_the_same_gradient() {
        for seed in 0..12 {
            let style = testing::style(testing::network(seed), seed);
            let gradients = instruction_sets().into_iter().map(|arch| {
                let kernel = Kernel { arch, ..Kernel::new(style.network(), &style.weights()) };
                let (mut tile, mut rng) = (Tile::default(), fastrand::Rng::with_seed(seed));
                tile.begin(style.network(), [21, 13], Edges::ALL, true);
                (0..13).for_each(|y| tile.input(y).into_iter().flatten().for_each(|value| *value = rng.f32() - 0.5));
                kernel.forward(&mut tile);
                let mut gradient = vec![0.0; style.network().weight_count()];
                kernel.backward(&mut tile, 0, &mut gradient);
                gradient
            });
            let gradients: Vec<_> = gradients.collect();
            let largest = gradients[0].iter().fold(0.0, |most, value| value.abs().max(most));
            for other in &gradients[1..] {
                assert!(gradients[0].iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-4 * largest), "seed {seed}");
            }
        }
    }
}
