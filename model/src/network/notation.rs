//! Networks written on one line, as in `8:3x3,8:3x3:d2,16:input,4`, and the presets.

use std::{fmt, str::FromStr};

use super::{Cell, Input, Layer, Movement, Network, NetworkError};
use crate::plan::{Activation, Source, Wave};

/// Hidden layers that name no activation get this one.
const USUAL: Activation = Activation::Gate;

/// The period in pixels and the direction in degrees of the waves that `:waves` stands for, until the trainer has found
/// the look's own.
const PLAIN_WAVES: [(f64, f64); 4] = [(6.0, 0.0), (6.0, 45.0), (6.0, 90.0), (6.0, 135.0)];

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

/// What may follow a layer's width, for an error message.
pub(super) fn words() -> String {
    let sources = Source::OPTIONAL.map(Source::name).join(", :");
    let activations = Activation::OF_LAYERS.map(Activation::name).join(", :");
    format!(":3x3, :dN, :down, :up, :context, :input, :{sources}, :waves and an activation (:{activations})")
}

fn parse_layer(text: &str, activation: Activation) -> Option<Layer> {
    let mut words = text.split(':').map(str::trim);
    let width = words.next()?.parse().ok()?;
    let mut layer = Layer::new(width, activation);
    for word in words {
        if let Some(source) = Source::named(word) {
            layer.sources.insert(source);
        } else if let Some(activation) = Activation::OF_LAYERS.into_iter().find(|activation| activation.name() == word)
        {
            layer.activation = activation;
        } else {
            match word {
                "1x1" | "1×1" => {}
                "3x3" | "3×3" => layer.dilation = layer.dilation.max(1),
                "down" if layer.movement != Some(Movement::Up) => layer.movement = Some(Movement::Down),
                "up" if layer.movement != Some(Movement::Down) => layer.movement = Some(Movement::Up),
                "context" => layer.reads_context = true,
                "input" => layer.reads_input = true,
                "waves" => layer.reads_waves = true,
                _ => layer.dilation = word.strip_prefix('d')?.parse().ok()?,
            }
        }
    }
    Some(layer)
}

impl FromStr for Network {
    type Err = NetworkError;

    fn from_str(text: &str) -> Result<Self, NetworkError> {
        if text.trim_start().to_lowercase().starts_with(Cell::WORD) {
            let cell =
                |part: &str| Cell::parse(&part.to_lowercase()).ok_or(NetworkError::CellNotation(part.trim().into()));
            return Self::of_cells(text.split(',').map(cell).collect::<Result<_, _>>()?);
        }
        let last = text.matches(',').count();
        let mut layers = Vec::new();
        for (index, part) in text.split(',').enumerate() {
            let activation = if index == last { Activation::Linear } else { USUAL };
            let layer = parse_layer(&part.to_lowercase(), activation);
            layers.push(layer.ok_or_else(|| NetworkError::Notation(part.trim().into()))?);
        }
        let mut waves = Vec::new();
        if layers.iter().any(|layer| layer.reads_waves) {
            waves.extend(PLAIN_WAVES.map(|(period, degrees)| Wave::from_period(period, degrees)));
        }
        Self::new(layers, Input::default(), waves)
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.cells.iter().map(Cell::to_string)).join(","))?;
        for (index, layer) in self.layers.iter().enumerate() {
            write!(f, "{}", layer.width)?;
            match layer.movement {
                None => {}
                Some(Movement::Down) => f.write_str(":down")?,
                Some(Movement::Up) => f.write_str(":up")?,
            }
            match layer.dilation {
                0 => {}
                1 => f.write_str(":3x3")?,
                distance => write!(f, ":3x3:d{distance}")?,
            }
            if layer.reads_context {
                f.write_str(":context")?;
            }
            if layer.reads_input {
                f.write_str(":input")?;
            }
            for source in &layer.sources {
                write!(f, ":{}", source.name())?;
            }
            if layer.reads_waves {
                f.write_str(":waves")?;
            }
            if index + 1 < self.layers.len() {
                write!(f, ":{},", layer.activation.name())?;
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
            let wide = crate::testing::wide_network(seed).with_depth(None);
            assert_eq!(wide.to_string().parse::<Network>().unwrap().with_waves(wide.waves()), Ok(wide));
        }
    }

    #[test]
    fn mistakes_with_levels_are_named() {
        let fault = |text: &str| text.parse::<Network>().unwrap_err();
        assert_eq!(fault("8:3x3,4:down,4:up"), NetworkError::Stem(0));
        assert_eq!(fault("4:down,4:down,4:up"), NetworkError::EndsHalved(1));
        assert_eq!(fault("4:down,4:up,4:down,4:up"), NetworkError::Down(2));
        assert_eq!(fault(&format!("{}4", "4:down,".repeat(7))), NetworkError::Down(6));
        assert_eq!(fault("8,4:up"), NetworkError::Up(1));
        assert_eq!(fault("4:down,4:context,4:up"), NetworkError::Context(1));
        assert_eq!(fault("4:down:up,4"), NetworkError::Notation("4:down:up".into()));
        let far = format!("{}4:d16,{}4", "4:down,".repeat(6), "4:up,".repeat(6));
        assert!(matches!(fault(&far), NetworkError::Reach(1025..)));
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
