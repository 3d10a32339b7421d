//! Networks written on one line, as in `8:3x3,8:3x3:d2,16:input,4`, and the presets.

use std::{fmt, str::FromStr};

use crate::{Activation, Layer, Network, NetworkError};

const ACTIVATIONS: [(&str, Activation); 4] = [
    ("linear", Activation::Linear),
    ("leaky", Activation::Leaky),
    ("silu", Activation::Silu),
    ("gate", Activation::Gate),
];

/// Hidden layers that name no activation get this one.
const USUAL: Activation = Activation::Gate;

impl Network {
    /// Four 3×3 layers of nine `mat4` and a `vec4` each, with a `mat4` skip from the input to the output.
    pub fn classic() -> Self {
        "4:3x3:leaky,4:3x3:leaky,4:3x3:leaky,4:3x3:input".parse().expect("the preset is well formed")
    }

    /// Three 3×3 layers of 8 channels and two 1×1 layers of 16, with the same skip.
    pub fn wide() -> Self {
        "8:3x3:silu,8:3x3:d2:silu,8:3x3:silu,16:silu,16:silu,4:input".parse().expect("the preset is well formed")
    }
}

fn parse_layer(text: &str, activation: Activation) -> Option<Layer> {
    let mut words = text.split(':').map(str::trim);
    let width = words.next()?.parse().ok()?;
    let mut layer = Layer { width, dilation: 0, reads_input: false, reads_position: false, activation };
    for word in words {
        match word {
            "1x1" | "1×1" => {}
            "3x3" | "3×3" => layer.dilation = layer.dilation.max(1),
            "input" => layer.reads_input = true,
            "position" => layer.reads_position = true,
            _ => match word.strip_prefix('d') {
                Some(distance) => layer.dilation = distance.parse().ok()?,
                None => layer.activation = ACTIVATIONS.iter().find(|(name, _)| *name == word)?.1,
            },
        }
    }
    Some(layer)
}

impl FromStr for Network {
    type Err = NetworkError;

    fn from_str(text: &str) -> Result<Self, NetworkError> {
        let last = text.matches(',').count();
        let layers = text.split(',').enumerate().map(|(index, part)| {
            let activation = if index == last { Activation::Linear } else { USUAL };
            parse_layer(&part.to_lowercase(), activation).ok_or_else(|| NetworkError::Notation(part.trim().into()))
        });
        Self::new(layers.collect::<Result<_, _>>()?, None)
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(ACTIVATIONS.iter().find(|(_, activation)| activation == self).map_or("", |(name, _)| name))
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, layer) in self.layers().iter().enumerate() {
            write!(f, "{}", layer.width)?;
            match layer.dilation {
                0 => {}
                1 => f.write_str(":3x3")?,
                distance => write!(f, ":3x3:d{distance}")?,
            }
            f.write_str(if layer.reads_input { ":input" } else { "" })?;
            f.write_str(if layer.reads_position { ":position" } else { "" })?;
            if index + 1 < self.layers().len() {
                write!(f, ":{},", layer.activation)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classic_is_nine_mat4_and_a_vec4_a_layer_and_a_skip() {
        assert_eq!(Network::classic().weight_count(), 4 * (9 * 16 + 4) + 16);
        assert_eq!(Network::classic().radius(), 4);
    }

    #[test]
    fn what_is_printed_parses_back() {
        for seed in 0..50 {
            let network = crate::testing::network(seed).with_depth(None);
            assert_eq!(network.to_string().parse(), Ok(network));
        }
    }

    #[test]
    fn spaces_and_capitals_are_read_and_mistakes_named() {
        assert_eq!(" 8:3X3 , 4 : Input".parse::<Network>(), "8:3x3,4:input".parse());
        assert_eq!("8:5x5,4".parse::<Network>(), Err(NetworkError::Notation("8:5x5".into())));
        assert_eq!("6,4".parse::<Network>(), Err(NetworkError::Width(0, 6)));
        assert_eq!("8,8".parse::<Network>(), Err(NetworkError::Output));
        assert_eq!("4:d99,4".parse::<Network>(), Err(NetworkError::Dilation(0, 99)));
    }
}
