//! The networks that the trainer chooses from: for each thing that a look may need, a ladder from small to large.
//!
//! A 3×3 layer costs nine times what a 1×1 one does, so each reads a narrow linear layer, and reading the input again
//! keeps those from having to carry it. The position and waves go to the last hidden layer that reads the input.

use scumble_model::Network;

use crate::survey::{Needs, Sight};

const COLOUR: [&str; 8] = [
    "4,4:input",
    "8,4:input",
    "12,12,4:input",
    "16,16:input,16,4:input",
    "24,24:input,24,4:input",
    "32,32:input,32,4:input",
    "48,48:input,48,4:input",
    "64,64:input,64,64,4:input",
];

const NEAR: [&str; 9] = [
    "4:3x3,4:input",
    "4:3x3,4:3x3,8:input,4",
    "8:3x3,4:linear,4:3x3:d2,12:input,4:input",
    "8:3x3,4:linear,8:3x3,4:linear,4:3x3:d2,12:input,4:input",
    "12:3x3,8,4:linear:input,8:3x3,4:linear,4:3x3:linear,8:3x3:d2:input,12:input,8,4:input",
    "12:3x3,12,4:linear:input,12:3x3,4:linear:input,8:3x3,4:linear,12:3x3:d2:input,16:input,12,4:input",
    "16,4:linear:input,24:3x3,16,8:linear:input,16:3x3,8:linear:input,12:3x3,4:linear:input,\
     16:3x3:d2:input,24:input,16,4:input",
    "16,4:linear:input,32:3x3,24,8:linear:input,24:3x3,16,8:linear:input,24:3x3,8:linear:input,\
     24:3x3:d2:input,32:input,24,4:input",
    "16,8:linear:input,40:3x3,32,12:linear:input,32:3x3,24,12:linear:input,32:3x3,12:linear:input,\
     32:3x3:d2:input,48:input,32,4:input",
];

/// A guide doubles what a layer reads of the input, so these read it less often.
const NEAR_WITH_GUIDE: [&str; 9] = [
    "4,4:3x3,4:input",
    "4:3x3,8:input,4",
    "8:3x3,4:linear,4:3x3,12:input,4",
    "12:3x3,8,4:linear,4:3x3,12:input,4",
    "16:3x3,12,4:linear,8:3x3,4:linear,4:3x3:d2,12:input,8,4",
    "20:3x3,16,4:linear:input,12:3x3,4:linear,8:3x3:d2,16:input,12,4:input",
    "28:3x3,20,8:linear:input,16:3x3,4:linear:input,12:3x3:d2:input,24:input,16,4:input",
    "48:3x3,32,8:linear:input,24:3x3,16,8:linear:input,24:3x3:d2:input,32:input,24,4:input",
    "64:3x3,48,12:linear:input,32:3x3,24,12:linear:input,32:3x3,12:linear:input,\
     32:3x3:d2:input,48:input,32,4:input",
];

/// For painted looks. Past one cell, bytes go to cells for the coarser levels, which cost little time.
const CELLS: [&str; 9] = [
    "cell:8:2-2-2-1:blind2",
    "cell:16:2-2-3-2-1:blind4",
    "cell:24:2-3-4-2-1:blind5",
    "cell:32:2-3-4-2-1:blind5",
    "cell:36:2-3-4-2-1:blind5",
    "cell:32:2-3-4:blind5,cell:32:2-1",
    "cell:48:2-3-4:blind5,cell:40:3,cell:36:1",
    "cell:48:3-4:blind7,cell:64:4,cell:56:3,cell:48:1",
    "cell:48:3:blind3,cell:64:4:blind4,cell:64:5,cell:64:4,cell:56:1",
];

/// The networks for painted looks, from the smallest.
pub(crate) fn cells() -> Vec<Network> {
    CELLS.iter().map(|cells| cells.parse().expect("they are well formed")).collect()
}

/// A pattern is a steep function of tone and phase, so these spend their weights after the waves come in.
const PATTERNED: [&str; 7] = [
    "4:3x3:linear,8:input,4:input",
    "4:3x3:linear,12:input,12,4:input",
    "4:3x3:linear,16:input,16,12,4:input",
    "8:3x3,4:linear,8:3x3,24:input,24,16,4:input",
    "8:3x3,4:linear:input,8:3x3,40:input,36,32,24,4:input",
    "16:3x3,8:linear:input,12:3x3,56:input,48,48,32,4:input",
    "24:3x3,8:linear:input,16:3x3,8:linear:input,16:3x3,64:input,64,64,64,48,4:input",
];

/// A network with levels, in the parts from which one of any depth is put together.
struct Pyramid {
    /// The layers at full size that lead down to half size, and those at half size.
    stem: &'static str,
    /// The layer at each further level on the way down.
    down: &'static str,
    /// Those that follow it at the coarsest level.
    bottom: &'static str,
    /// The layer at each level on the way up, as far as a quarter of the size.
    up: &'static str,
    /// The layer at half size on the way up, and then those at full size.
    head: &'static str,
}

/// The stem has the only activation before the head, since blurs are linear. The windows are on the way up, where
/// training works them out only near its patch. Wider levels would not fit the scratch buffer.
const PYRAMID: Pyramid = Pyramid {
    stem: "8,4:down:input:linear",
    down: "4:down:linear",
    bottom: "4:3x3:linear",
    up: "4:up:3x3:linear",
    head: "8:up:linear,8:up:3x3,4:linear,4:3x3:linear,16:context:input,12,4:input",
};

const PYRAMIDS: [Pyramid; 8] = [
    Pyramid { stem: "4,4:down:input:linear", up: "4:up:linear", head: "4:up:linear,12:up,4:input", ..PYRAMID },
    Pyramid { head: "8:up:linear,12:up,12,8,4:input", ..PYRAMID },
    Pyramid { head: "8:up:linear,8:up:3x3,12:context:input,12,4:input", ..PYRAMID },
    PYRAMID,
    Pyramid { head: "8:up:linear,8:up:3x3,4:linear,4:3x3:linear,20:context:input,16,4:input", ..PYRAMID },
    Pyramid {
        head: "8:up:linear,12:up:3x3,4:linear:input,12:3x3:context:input,20:context:input,16,4:input",
        ..PYRAMID
    },
    Pyramid {
        stem: "16,4:down:input:linear",
        head: "8:up:linear,16:up:3x3,12,8:linear:input,16:3x3:context:input,24:context:input,24,16,4:input",
        ..PYRAMID
    },
    Pyramid {
        stem: "16,4:down:input:linear",
        head: "8:up:linear,32:up:3x3,24,8:linear:input,24:3x3:context:input,8:linear:input,24:3x3:d2:context,\
               40:context:input,32,24,4:input",
        ..PYRAMID
    },
];

impl Pyramid {
    fn layers(&self, halvings: usize) -> String {
        let down = vec![self.down; halvings - 1];
        let up = vec![self.up; halvings - 2];
        [&[self.stem], &down[..], &[self.bottom], &up, &[self.head]].concat().join(",")
    }
}

/// The networks for these needs, from the smallest. They don't read depth or a guide yet.
pub(crate) fn ladder(needs: &Needs, has_guide: bool) -> Vec<Network> {
    let layers: Vec<String> = match needs.sight {
        Sight::Far { halvings } => PYRAMIDS.iter().map(|pyramid| pyramid.layers(halvings)).collect(),
        Sight::Colour | Sight::Near if !needs.waves.is_empty() => PATTERNED.map(String::from).into(),
        Sight::Colour => COLOUR.map(String::from).into(),
        Sight::Near if has_guide => NEAR_WITH_GUIDE.map(String::from).into(),
        Sight::Near => NEAR.map(String::from).into(),
    };
    let network = |layers: &String| {
        let network = layers.parse().and_then(|network: Network| network.with_waves(&needs.waves));
        let network = network.expect("our shapes are well formed");
        if needs.position { network.with_position() } else { network }
    };
    layers.iter().map(network).collect()
}

#[cfg(test)]
mod tests {
    use scumble_model::{
        DepthCurve, Style,
        plan::{Level, Source, Wave},
        testing,
    };
    use scumble_shaders::{BakeOptions, Effect};

    use super::*;
    use crate::budget::MOST_SCRATCH_BYTES;

    #[test]
    fn every_ladder_grows_and_keeps_to_what_hosts_rely_on() {
        let far = (3..=6).map(|halvings| Sight::Far { halvings });
        for sight in [Sight::Colour, Sight::Near].into_iter().chain(far) {
            for (waves, has_guide) in [(0, false), (Wave::MOST, false), (0, true)] {
                let networks = ladder(&Needs { sight, position: true, waves: vec![Wave([1, 2]); waves] }, has_guide);
                let networks =
                    Vec::from_iter(networks.into_iter().map(|it| it.with_guide(4 * usize::from(has_guide)).unwrap()));
                assert!(networks.is_sorted_by_key(Network::weight_count), "{sight:?}");
                for network in networks {
                    assert!(network.reads_position() && network.waves().len() == waves, "{network}");
                    let plan = network.plan();
                    let mut halved = plan.sources().filter(|&(value, _)| plan.step(value).level == Level::Stem);
                    assert!(halved.all(|(_, source)| matches!(source, Source::Colour | Source::Guide(_))), "{network}");
                    let style = testing::style(network.clone().with_depth(Some(DepthCurve::Log)), 0);
                    let effect = Effect::new(&style);
                    assert_eq!(effect.passes.len() > 1, matches!(sight, Sight::Far { .. }), "{network}");
                    assert!(most_scratch_bytes(&style) <= MOST_SCRATCH_BYTES, "{network}");
                }
            }
        }
        for network in cells() {
            assert!(most_scratch_bytes(&testing::style(network.clone(), 0)) <= MOST_SCRATCH_BYTES, "{network}");
        }
    }

    fn most_scratch_bytes(style: &Style) -> usize {
        let mut options = BakeOptions::default();
        [options.scale, options.marks] = [true; 2];
        Effect::with_options(style, options).scratch_bytes_per_pixel
    }
}
