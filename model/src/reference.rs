//! A network run as plainly as possible. It is slow, and defines what every other way of running must give.

use std::{array::from_fn, cell::Cell};

use ndarray::{Array3, Axis, s};

use crate::{
    Controls, Extras, Frame, Guided, Pixels, Style,
    plan::{
        Convolution, Filter, Level, Operation, PERCEPTION, Plan, Precision, Site, Source, perceived_taps,
        surround::{self, Engine, Placement},
    },
};

/// Values by row, column and channel.
type Image = Array3<f32>;

/// Applies a style to a whole picture. A missing depth counts as sky, and a guide is all zeros.
pub fn apply(style: &Style, frame: &Frame, controls: Controls) -> Pixels {
    apply_with(style, frame, controls, Extras::default())
}

/// The same as [`apply`], with a guide, a mask or another picture under the look.
pub fn apply_with(style: &Style, frame: &Frame, controls: Controls, extras: Extras) -> Pixels {
    surround::apply(&Plainly, style, frame, controls, extras)
}

struct Plainly;

impl Engine for Plainly {
    fn changes(&self, style: &Style, picture: Guided, placement: Placement, controls: Controls) -> Vec<[f32; 4]> {
        changes(style.network().plan(), &style.weights(), picture, placement, controls)
    }

    fn for_each_row<T: Send>(&self, values: &mut [T], width: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        values.chunks_mut(width).enumerate().for_each(|(y, row)| work(y, row));
    }
}

/// The change that a plan makes to each pixel of a frame.
#[doc(hidden)]
pub fn changes<'a>(
    plan: &Plan,
    weights: &[f32],
    picture: impl Into<Guided<'a>>,
    place: impl Into<Placement>,
    controls: Controls,
) -> Vec<[f32; 4]> {
    rounded_changes(plan, weights, picture, place, controls, Precision::Full, |number| number)
}

/// The same, with `round` applied to every number that a shader of this precision holds in 16 bits.
#[doc(hidden)]
pub fn rounded_changes<'a>(
    plan: &Plan,
    weights: &[f32],
    picture: impl Into<Guided<'a>>,
    place: impl Into<Placement>,
    controls: Controls,
    precision: Precision,
    round: impl Fn(f32) -> f32,
) -> Vec<[f32; 4]> {
    let picture = picture.into();
    let place = place.into();
    let mut values: Vec<Image> = Vec::new();
    for (value, step) in plan.steps() {
        let image = match &step.operation {
            Operation::Source(source) => source_image(*source, step.level, picture, place, controls),
            Operation::Perceive(perceived) => perceive(&values[perceived.index()]),
            Operation::Convolve(convolution) if precision.is_half(plan, value) => {
                convolve(plan, convolution, weights, &values, &round)
            }
            Operation::Convolve(convolution) => convolve(plan, convolution, weights, &values, |number| number),
            Operation::Resample(resampling) => {
                let size = step.level.size(picture.frame.size());
                resample(&values[resampling.value.index()], resampling.filter, size)
            }
        };
        values.push(image);
    }
    groups(&mut values[plan.output().index()]).to_vec()
}

/// Whether every weight, sum and activation stays within `limit` of 0 on a tiny picture of plain colours.
#[doc(hidden)]
pub fn stays_within(limit: f32, plan: &Plan, weights: &[f32]) -> bool {
    const COLOURS: [[u8; 4]; 4] = [[0, 0, 0, 255], [255; 4], [255, 0, 0, 255], [0, 0, 255, 255]];
    let frame = Frame::from_fn(2, 2, |x, y| COLOURS[2 * y + x]);
    let is_within = Cell::new(weights.iter().all(|weight| weight.abs() <= limit));
    rounded_changes(plan, weights, &frame, frame.whole(), Controls::default(), Precision::HalfFrom(0), |number| {
        is_within.set(is_within.get() && number.abs() <= limit);
        number
    });
    is_within.get()
}

/// An image's groups of four channels, pixel by pixel.
fn groups(image: &mut Image) -> &mut [[f32; 4]] {
    image.as_slice_mut().expect("images are in standard order").as_chunks_mut().0
}

fn source_image(source: Source, level: Level, picture: Guided, place: Placement, controls: Controls) -> Image {
    let Guided { frame, guide } = picture;
    let [width, height] = level.size(frame.size());
    let mut image = Image::zeros((height, width, 4 * source.groups()));
    for (index, channels) in groups(&mut image).chunks_mut(source.groups()).enumerate() {
        let x = (index % width) << level.halvings();
        let y = (index / width) << level.halvings();
        let mut site = Site { pixel: place.pixel(x, y), seed: controls.seed(), ..Site::default() };
        if level.halvings() == 0 {
            let depth = frame.depth.as_ref().map_or(0.0, |depth| depth[index]);
            site.colour = frame.pixels.unit(index);
            site.depth = surround::scaled_depth(depth, controls.depth_scale);
            site.guide = guide.map_or([0.0; 4], |guide| guide.pixels.unit(index));
            site.uv = place.uv(x, y);
        }
        channels.fill(source.at(site));
    }
    image
}

/// The column or row at an offset from another. Beyond the edge, it is the edge's.
fn clamp(at: usize, offset: i32, size: usize) -> usize {
    at.saturating_add_signed(offset as isize).min(size - 1)
}

fn perceive(image: &Image) -> Image {
    let (height, width, channels) = image.dim();
    let mut result = Image::zeros((height, width, PERCEPTION.len() * channels));
    for (index, mut sums) in result.lanes_mut(Axis(2)).into_iter().enumerate() {
        for (filter, mut sum) in sums.axis_chunks_iter_mut(Axis(0), channels).enumerate() {
            for tap in perceived_taps(filter) {
                let x = clamp(index % width, tap.dx, width);
                let y = clamp(index / width, tap.dy, height);
                sum.scaled_add(tap.weight, &image.slice(s![y, x, ..]));
            }
        }
    }
    result
}

fn resample(image: &Image, filter: Filter, [width, height]: [usize; 2]) -> Image {
    let (read_height, read_width, channels) = image.dim();
    let mut result = Image::zeros((height, width, channels));
    for (index, mut sum) in result.lanes_mut(Axis(2)).into_iter().enumerate() {
        for (y, row_weight) in filter.taps(index / width, read_height) {
            for (x, column_weight) in filter.taps(index % width, read_width) {
                sum.scaled_add(row_weight * column_weight, &image.slice(s![y, x, ..]));
            }
        }
    }
    result
}

/// `values` are those of the steps before it. As in 16-bit shaders, even and odd inputs have a sum each, and the biases
/// come last. A value that is added, as a cell's state is, is never rounded.
fn convolve(
    plan: &Plan,
    convolution: &Convolution,
    weights: &[f32],
    values: &[Image],
    round: impl Fn(f32) -> f32,
) -> Image {
    let matrix = plan.matrix(convolution.matrix);
    let weights = Vec::from_iter(weights[matrix.span.clone()].iter().map(|&weight| round(weight)));
    let row = |index: usize| weights[index * matrix.columns..][..matrix.columns].as_chunks::<4>().0;
    let blocks = plan.blocks(&convolution.reads);
    let (height, width, _) = values[blocks[0].value.index()].dim();

    let mut image = Image::zeros((height, width, matrix.columns));
    let mut inputs = vec![[0.0; 4]; blocks.len()];
    for (pixel, outputs) in groups(&mut image).chunks_mut(matrix.columns / 4).enumerate() {
        let [x, y] = [pixel % width, pixel / width];
        for (input, block) in inputs.iter_mut().zip(&blocks) {
            let [x, y] = [clamp(x, block.dx, width), clamp(y, block.dy, height)];
            *input = group_at(&values[block.value.index()], x, y, block.group).map(&round);
        }
        for (group, output) in outputs.iter_mut().enumerate() {
            let mut sums = [[0.0; 4]; 2];
            for (block, input) in inputs.iter().enumerate() {
                for (channel, value) in input.iter().enumerate() {
                    let weights = row(4 * block + channel)[group];
                    sums[channel % 2] = from_fn(|index| round(sums[channel % 2][index] + weights[index] * value));
                }
            }
            let biases = row(convolution.bias_row)[group];
            let sum = from_fn(|index| round(round(sums[0][index] + sums[1][index]) + biases[index]));
            *output = match convolution.reads.added {
                None => convolution.activation.apply(sum).map(&round),
                Some(added) => {
                    let added = group_at(&values[added.index()], x, y, group);
                    convolution.activation.apply(from_fn(|index| sum[index] + added[index]))
                }
            };
        }
    }
    image
}

fn group_at(image: &Image, x: usize, y: usize, group: usize) -> [f32; 4] {
    from_fn(|channel| image[[y, x, 4 * group + channel]])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Network, plan::QuantisedMatrix, testing};

    #[test]
    fn taps_are_clamped_at_the_corners() {
        // Red gains a quarter of (2 * green - 1) from the tap up and to the left.
        let network: Network = "4:3x3".parse().unwrap();
        let mut weights = vec![0; network.weight_count()];
        weights[4] = 64;
        let style = Style::new(network, vec![QuantisedMatrix { levels: 255, scales: vec![0; 4], weights }]).unwrap();
        let frame = Frame::from_fn(2, 2, |x, y| [100, if (x, y) == (0, 0) { 255 } else { 0 }, 7, 200]);
        let Pixels::Eight(result) = apply(&style, &frame, Controls::default()) else { panic!("8 bits in, 8 out") };
        assert_eq!(result, [[164, 255, 7, 200], [164, 0, 7, 200], [164, 0, 7, 200], [164, 0, 7, 200]]);
    }

    #[test]
    fn no_strength_changes_nothing() {
        let style = testing::style(Network::wide(), 1);
        let frame = testing::frame(9, 8, 1);
        assert_eq!(apply(&style, &frame, Controls::new(0.0, 1.0)), frame.pixels);
        assert_ne!(apply(&style, &frame, Controls::default()), frame.pixels);
    }

    #[test]
    fn a_flat_picture_stays_flat_through_every_level() {
        let network: Network = "4:down,4:down:3x3,4:down:3x3,4:up,4:up:3x3,4:up".parse().unwrap();
        let style = testing::style(network, 1);
        let colour = |size: [usize; 2]| {
            let pixels =
                apply(&style, &Frame::from_fn(size[0], size[1], |_, _| [90, 140, 60, 255]), Controls::default());
            let Pixels::Eight(mut pixels) = pixels else { panic!("8 bits in, 8 out") };
            pixels.dedup();
            pixels
        };
        assert_eq!(colour([37, 22]), colour([1, 1]));
    }

    #[test]
    fn tiles_leave_no_seam() {
        for seed in 0..9 {
            let network = if seed < 6 { testing::network(seed) } else { testing::wide_network(seed) };
            let halo = network.plan().halo();
            let style = testing::style(network, seed);
            let mut frame = testing::frame(61 + 3 * halo.radius, 47 + 3 * halo.radius, seed);
            let whole = apply(&style, &frame, Controls::default());
            let filter = |tile: &Frame, place: scumble_pictures::Place| {
                let changes = Plainly.changes(&style, tile.into(), place.into(), Controls::default());
                let finish =
                    |index: usize, c: usize| surround::finish(tile.pixels.unit(index)[c], changes[index][c], 1.0);
                Ok::<_, ()>(tile.pixels.alike((0..tile.area()).map(|index| [0, 1, 2, 3].map(|c| finish(index, c)))))
            };
            frame.filter_in_tiles([3 * halo.radius + 25, 3 * halo.radius + 18], halo, filter).unwrap();
            assert!(frame.pixels == whole, "seed {seed}");
        }
    }
}
