//! The text of one pass.

use scumble_model::{Activation, QuantisedLayer, Source, Style};

use super::{
    COLOUR, DEPTH, Pass,
    syntax::{Syntax, fill, part},
};

const COMMON: &str = include_str!("../../frames/common.glsl");

fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

pub(super) fn shader(style: &Style, pass: &Pass, syntax: &Syntax) -> String {
    let (network, first) = (style.network(), pass.layers.start);
    let layers = &network.layers()[pass.layers.clone()];
    let mut text: String =
        (0..).zip(&pass.inputs).map(|(slot, name)| fill(syntax.texture, [name, &format!("{slot}")])).collect();
    text.extend([syntax.part("head"), part(COMMON, "tap")]);
    if first == 0 || layers.iter().any(|layer| layer.reads_input) {
        let input = part(COMMON, if style.uses_depth() { "input with depth" } else { "input" });
        text += &fill(input, [&fill(syntax.load, [DEPTH, "at"]), ""]);
    }
    if layers.iter().any(|layer| layer.reads_position) {
        text += part(COMMON, "position");
    }
    for activation in [Activation::Leaky, Activation::Silu, Activation::Gate] {
        if layers.iter().any(|layer| layer.activation == activation) {
            text += part(COMMON, &activation.to_string());
        }
    }

    put!(text, "vec4 cnn_pass(ivec2 pixel) {{");
    let hidden: Vec<_> = pass.inputs.iter().filter(|name| ![COLOUR, DEPTH].contains(&name.as_str())).collect();
    let mut fetched = 0;
    for index in pass.layers.clone() {
        let mut value = |source| {
            let fetch = match source {
                Source::Tap { group, .. } if index > first => return format!("l{}_{group}", index - 1),
                Source::Tap { dx, dy, .. } if first == 0 => format!("cnn_input(cnn_tap(pixel, {dx}, {dy}))"),
                Source::Tap { dx, dy, group } => {
                    fill(syntax.load, [hidden[group], &format!("cnn_tap(pixel, {dx}, {dy})")])
                }
                Source::Input => "cnn_input(pixel)".into(),
                Source::Position => "cnn_position(pixel)".into(),
            };
            fetched += 1;
            put!(text, "    vec4 x{fetched} = {fetch};");
            format!("x{fetched}")
        };
        let values: Vec<_> = network.sources(index).map(&mut value).collect();
        let groups = if index + 1 == pass.layers.end {
            pass.group..pass.group + 1
        } else {
            0..network.layers()[index].width / 4
        };
        text.extend(groups.map(|group| outputs(style, [index, group], &values, syntax)));
    }
    let mut result = format!("l{}_{}", pass.layers.end - 1, pass.group);
    if pass.output.is_none() && !syntax.has_alpha {
        result = format!("vec4({result}.rgb, 0.0)");
    }
    text += &fill(part(COMMON, if pass.output.is_some() { "hidden" } else { "result" }), [&result, ""]);
    syntax.name(&(text + syntax.part("main")))
}

/// The statements that work out four outputs of a layer, from a value for each block of its rows.
fn outputs(style: &Style, [index, group]: [usize; 2], values: &[String], syntax: &Syntax) -> String {
    let (layer, numbers, name) =
        (style.network().layers()[index], &style.quantised()[index], format!("l{index}_{group}"));
    let row = |row: usize| &numbers.weights[row * layer.width + 4 * group..][..4];
    let mut text = String::new();
    put!(text, "    vec4 {name} = vec4({});", list(row(4 * values.len())));
    for (block, value) in values.iter().enumerate() {
        put!(text, "    {name} += {};", fill(syntax.product, [&list((4 * block..4 * block + 4).flat_map(row)), value]));
    }
    let steps = numbers.scales[4 * group..][..4].iter().map(|&code| format!("{:e}", QuantisedLayer::step(code)));
    put!(text, "    {name} *= vec4({});", list(steps));
    if layer.activation != Activation::Linear {
        put!(text, "    {name} = cnn_{}({name});", layer.activation);
    }
    text
}
