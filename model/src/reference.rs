//! A network run as plainly as possible. It is slow, and defines what every other way of running must give.

use ndarray::{Array3, ArrayView2, Axis};

use crate::{Controls, Frame, Network, Pixels, Place, Source, Style};

/// Values by row, column and channel.
#[doc(hidden)]
pub type Image = Array3<f32>;

/// Applies a style to a whole picture. A missing depth counts as sky.
pub fn apply(style: &Style, frame: &Frame, controls: Controls) -> Pixels {
    apply_at(style, frame, frame.whole(), controls)
}

pub(crate) fn apply_at(style: &Style, frame: &Frame, place: Place, controls: Controls) -> Pixels {
    let (network, weights) = (style.network(), style.weights());
    let input = input(network, frame, controls.depth_scale);
    let change = forward(network, &weights, &input, place, |value| value);
    frame.pixels.alike(change.rows().into_iter().enumerate().map(|(index, change)| {
        let before = frame.pixels.unit(index);
        std::array::from_fn(|c| before[c] + controls.strength * ((before[c] + change[c]).clamp(0.0, 1.0) - before[c]))
    }))
}

/// The network's input: colour scaled to -1..1, and depth through the network's curve.
#[doc(hidden)]
pub fn input(network: &Network, frame: &Frame, depth_scale: f32) -> Image {
    Image::from_shape_fn((frame.height, frame.width, 4), |(y, x, channel)| {
        let index = y * frame.width + x;
        if channel < 3 {
            return 2.0 * frame.pixels.unit(index)[channel] - 1.0;
        }
        let depth = frame.depth.as_ref().map_or(0.0, |depth| depth[index]);
        network.depth().map_or(0.0, |curve| curve.apply(depth * depth_scale))
    })
}

/// The change that the network makes to each pixel. `round` is applied to every number that a shader would hold in
/// its working precision, which leaves out a first layer that differences depth.
#[doc(hidden)]
pub fn forward(network: &Network, weights: &[f32], input: &Image, place: Place, round: impl Fn(f32) -> f32) -> Image {
    (0..network.layers().len()).fold(input.clone(), |before, index| {
        let exact = index == 0 && network.depth().is_some();
        let mut after = sums(network, index, weights, [&before, input], place, |x| if exact { x } else { round(x) });
        for mut group in after.exact_chunks_mut((1, 1, 4)) {
            let activated = network.layers()[index].activation.apply(std::array::from_fn(|c| group[[0, 0, c]]));
            group.iter_mut().zip(activated).for_each(|(value, new)| *value = round(new));
        }
        after
    })
}

/// One layer before its activation.
fn sums(
    network: &Network,
    layer: usize,
    weights: &[f32],
    [before, input]: [&Image; 2],
    place: Place,
    round: impl Fn(f32) -> f32,
) -> Image {
    let ((height, width, _), outputs) = (input.dim(), network.layers()[layer].width);
    let matrix = ArrayView2::from_shape((network.rows(layer), outputs), &weights[network.span(layer)])
        .expect("a layer's span is its matrix")
        .mapv(&round);
    let clamp = |at: usize, offset: i32, size: usize| at.saturating_add_signed(offset as isize).min(size - 1);
    let mut sums = Image::zeros((height, width, outputs));
    for (index, mut sum) in sums.lanes_mut(Axis(2)).into_iter().enumerate() {
        let (x, y) = (index % width, index / width);
        sum.assign(&matrix.row(matrix.nrows() - 1));
        let values = network.sources(layer).flat_map(|source| {
            (0..4).map(move |c| match source {
                Source::Tap { dx, dy, group } => before[[clamp(y, dy, height), clamp(x, dx, width), 4 * group + c]],
                Source::Input => input[[y, x, c]],
                Source::Position => place.position(x, y)[c],
            })
        });
        for (value, row) in values.map(&round).zip(matrix.rows()) {
            sum.zip_mut_with(&row, |sum, weight| *sum = round(*sum + weight * value));
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{QuantisedLayer, testing};

    #[test]
    fn taps_are_clamped_at_the_corners() {
        // Red gains a quarter of (2 * green - 1) from the tap up and to the left.
        let network: Network = "4:3x3".parse().unwrap();
        let mut weights = vec![0; network.weight_count()];
        weights[4] = 64;
        let style = Style::new(network, vec![QuantisedLayer { levels: 255, scales: vec![0; 4], weights }]).unwrap();
        let frame = Frame::from_fn(2, 2, |x, y| [100, if (x, y) == (0, 0) { 255 } else { 0 }, 7, 200]);
        let Pixels::Eight(result) = apply(&style, &frame, Controls::default()) else { panic!("8 bits in, 8 out") };
        assert_eq!(result, [[164, 255, 7, 200], [164, 0, 7, 200], [164, 0, 7, 200], [164, 0, 7, 200]]);
    }

    #[test]
    fn no_strength_changes_nothing() {
        let (style, frame) = (testing::style(Network::wide(), 1), testing::frame(9, 8, 1));
        assert_eq!(apply(&style, &frame, Controls { strength: 0.0, depth_scale: 1.0 }), frame.pixels);
        assert_ne!(apply(&style, &frame, Controls::default()), frame.pixels);
    }

    #[test]
    fn tiles_leave_no_seam() {
        for seed in 0..6 {
            let (style, mut frame) = (testing::style(testing::network(seed), seed), testing::frame(61, 47, seed));
            let whole = apply(&style, &frame, Controls::default());
            let radius = style.network().radius();
            let filter = |tile: &_, place| Ok::<_, ()>(apply_at(&style, tile, place, Controls::default()));
            frame.filter_in_tiles([3 * radius + 9, 3 * radius + 2], radius, filter).unwrap();
            assert!(frame.pixels == whole, "seed {seed}");
        }
    }
}
