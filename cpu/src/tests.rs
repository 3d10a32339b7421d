//! Both passes on every set of vector instructions, for chains, levels and plans that branch. The trainer's tests hold
//! the gradient against burn's own.

use fastrand::Rng;
use pulp::Arch;
use scumble_model::{
    Controls, Extras, Guided, Style,
    plan::{Level, MatrixId, Plan, Site, surround::Placement},
    reference, testing,
};
use scumble_pictures::{Frame, Rect};

use crate::{Bounds, Edges, Kernel, Purpose, Tile};

/// Every set of vector instructions that this machine has.
fn instruction_sets() -> Vec<Arch> {
    let mut sets = vec![Arch::Scalar, Arch::new()];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(Arch::V3));
    sets
}

/// A chain of layers, one with levels, a plan that branches and cells, each with its name for messages.
fn styles(seed: u64) -> [(String, Style); 5] {
    [
        (format!("chain {seed}"), testing::style(testing::network(seed), seed)),
        (format!("levels {seed}"), testing::style(testing::wide_network(seed), seed)),
        (format!("branching plan {seed}"), testing::style(testing::branching_network(seed), seed)),
        (format!("guided {seed}"), testing::style(testing::guided_network(seed), seed)),
        (format!("cells {seed}"), testing::style(testing::cell_network(seed), seed)),
    ]
}

#[test]
fn every_instruction_set_agrees_with_the_reference() {
    let mut rng = Rng::with_seed(1);
    for seed in 0..24 {
        for (name, style) in styles(seed) {
            let sizes = [[1, 1], [3, 5], [rng.usize(1..60), rng.usize(1..60)], [330, 210]];
            let [width, height] = sizes[seed as usize % sizes.len()];
            let mut frame = testing::frame(width, height, seed);
            if seed % 5 == 4 {
                frame.depth = None;
            }
            let mut controls = Controls::new(0.5 + rng.f32(), 0.5 + rng.f32());
            controls.marks_seed = seed as u32;
            let guide = testing::guide(&frame);
            let picture = Guided { frame: &frame, guide: (seed % 7 != 6).then_some(&guide) };
            let mut extras = Extras::default();
            extras.guide = picture.guide;
            let expected = reference::apply_with(&style, &frame, controls, extras);
            for arch in instruction_sets() {
                let kernel = Kernel { arch, ..Kernel::new(style.network().plan(), &style.weights()) };
                let gap = testing::largest_difference(&kernel.apply(picture, frame.whole(), controls), &expected);
                assert!(gap <= 1.0, "{name} on {arch:?} is off by {gap}");
            }
        }
    }
}

/// A loss on one tile: the sum of its valid outputs, each times a random factor.
struct LinearLoss<'a> {
    plan: &'a Plan,
    frame: Frame,
    edges: Edges,
    /// For each pixel.
    factors: Vec<[f32; 4]>,
}

impl<'a> LinearLoss<'a> {
    fn new(plan: &'a Plan, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let frame = testing::frame(2 * plan.radius() + 9, 2 * plan.radius() + 5, seed);
        let edges = Edges { left: rng.bool(), right: rng.bool(), top: rng.bool(), bottom: rng.bool() };
        let factors = (0..frame.width * frame.height).map(|_| std::array::from_fn(|_| rng.f32() - 0.5)).collect();
        Self { plan, frame, edges, factors }
    }

    fn site(&self, x: usize, y: usize) -> Site {
        let index = y * self.frame.width + x;
        Site {
            colour: self.frame.pixels.unit(index),
            depth: self.frame.depth.as_ref().unwrap()[index],
            uv: Placement::from(self.frame.whole()).uv(x, y),
            pixel: Placement::from(self.frame.whole()).pixel(x, y),
            ..Site::default()
        }
    }

    /// Its gradient. What the kernel leaves unwritten is NaN.
    fn gradient(&self, weights: &[f32], arch: Arch, first_matrix: MatrixId, tile: &mut Tile) -> Vec<f32> {
        let kernel = Kernel { arch, ..Kernel::new(self.plan, weights) };
        let whole = Rect { x: 0, y: 0, width: self.frame.width, height: self.frame.height };
        tile.begin(self.plan, Bounds { tile: whole, edges: self.edges, context: self.frame.size() }, Purpose::Training);
        for level in [Level::Stem, Level::Full] {
            for y in 0..self.frame.height {
                tile.fill_sources(level, y, (0..self.frame.width).map(|x| self.site(x, y)));
            }
        }
        tile.fill_level_sources(0, |x, y| Placement::from(self.frame.whole()).pixel(x, y));
        kernel.forward(tile);
        for (y, factors) in self.factors.chunks(self.frame.width).enumerate() {
            for (channel, row) in tile.output(y).into_iter().enumerate() {
                for (output, factor) in row.iter_mut().zip(factors) {
                    *output = factor[channel];
                }
            }
        }
        let mut gradient = vec![f32::NAN; weights.len()];
        kernel.backward(tile, first_matrix, &mut gradient);
        gradient
    }
}

#[test]
fn every_instruction_set_gives_the_same_gradient() {
    for seed in 0..12 {
        for (name, style) in styles(seed) {
            let loss = LinearLoss::new(style.network().plan(), seed);
            let gradient = |arch| loss.gradient(&style.weights(), arch, MatrixId::FIRST, &mut Tile::default());
            let expected = gradient(Arch::Scalar);
            let largest = expected.iter().fold(0.0, |most, value| value.abs().max(most));
            for arch in instruction_sets() {
                let is_close = gradient(arch).iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-4 * largest);
                assert!(is_close, "{name} on {arch:?}");
            }
        }
    }
}

#[test]
fn skipping_matrices_leaves_the_others_gradients_as_they_are() {
    let mut tile = Tile::default();
    for seed in 0..12 {
        for (name, style) in styles(seed) {
            let plan = style.network().plan();
            let loss = LinearLoss::new(plan, seed);
            let whole = loss.gradient(&style.weights(), Arch::new(), MatrixId::FIRST, &mut tile);
            for (id, matrix) in plan.matrices() {
                let gradient = loss.gradient(&style.weights(), Arch::new(), id, &mut tile);
                let (skipped, wanted) = gradient.split_at(matrix.span.start);
                assert!(skipped.iter().all(|value| value.is_nan()), "{name}, from {id:?}");
                assert_eq!(wanted, &whole[matrix.span.start..], "{name}, from {id:?}");
            }
        }
    }
}
