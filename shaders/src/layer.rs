//! One layer as a readable shader, for running a network a pass at a time.

use scumble_model::{Source, Style};

use crate::{
    MARK,
    compose::generated,
    passes::{Formats, Pass, Writer},
    snippets::input_function,
    weights::{Term, layer_weights, prefix, terms},
};

const TILE: [usize; 2] = [16, 8];

/// The includes, the weights, and a function `cnn_outputN` for each four outputs.
fn functions(style: &Style, index: usize) -> String {
    let network = style.network();
    let layer = network.layers()[index];
    let input = format!("cnn_{}", input_function(network));
    let mut text = String::new();
    put!(text, "#include <activations>\n\n#include <convolution>\n");
    put!(text, "#include <{}>\n", if index == 0 { "input" } else { "hidden" });
    if index + 1 == network.layers().len() {
        put!(text, "#include <output>\n");
    }
    text += &layer_weights(style, index);

    let fetch = |at: &str| if index == 0 { format!("{input}({at})") } else { format!("cnn_hidden_at({at}, group)") };
    if layer.dilation == 0 {
        put!(text, "fn cnn_before(pixel: vec2i, group: i32) -> vec4f {{\n    return {};\n}}\n", fetch("pixel"));
    } else {
        put!(text, "fn cnn_before(pixel: vec2i, group: i32) -> CnnWindow {{\n    return CnnWindow(");
        (0..9).for_each(|tap| put!(text, "        {},", fetch(&format!("cnn_tap(pixel, {tap}, {})", layer.dilation))));
        put!(text, "    );\n}}\n");
    }
    for output in 0..layer.width / 4 {
        put!(text, "fn cnn_output{output}(pixel: vec2i) -> vec4f {{");
        put!(text, "    var sum = {}_BIASES;", prefix(index, output));
        for Term { constant, source, .. } in terms(style, index, output) {
            let (size, values) = match source {
                Source::Tap { group, .. } => {
                    (if layer.dilation == 0 { "1x1" } else { "3x3" }, format!("cnn_before(pixel, {group})"))
                }
                Source::Input => ("1x1", format!("{input}(pixel)")),
                Source::Position => ("1x1", "cnn_position(pixel)".into()),
            };
            put!(text, "    sum += cnn_convolve_{size}({constant}, {values});");
        }
        put!(text, "    return cnn_{}(sum * {}_STEPS);\n}}\n", layer.activation, prefix(index, output));
    }
    text
}

/// A layer with the vertex entry `cnn_fullscreen`, and a fragment entry `cnn_fragmentN` for each four outputs.
pub(crate) fn fragment(style: &Style, index: usize) -> Pass {
    let layers = style.network().layers();
    let (groups, is_last) = (layers[index].width / 4, index + 1 == layers.len());
    let mut text = String::new();
    put!(text, "{MARK} Layer {index} of 0 to {}.", layers.len() - 1);
    match is_last {
        true => put!(text, "// Draw cnn_fragment0 into the final target.\n"),
        false => {
            put!(text, "// Draw each cnn_fragmentN into array layer N of the texture that the next layer reads.\n")
        }
    }
    put!(text, "{}#include <fullscreen>", functions(style, index));
    for output in 0..groups {
        let value = format!("cnn_output{output}(pixel)");
        put!(text, "\n@fragment\nfn cnn_fragment{output}(@builtin(position) position: vec4f) -> @location(0) vec4f {{");
        put!(text, "    let pixel = vec2i(position.xy);");
        put!(text, "    return {};\n}}", if is_last { format!("cnn_output(pixel, {value})") } else { value });
    }
    Pass { wgsl: generated(&text), groups, tile: None }
}

/// A layer with the compute entry `main`.
pub(crate) fn compute(style: &Style, index: usize, formats: Formats) -> Pass {
    let layers = style.network().layers();
    let (groups, writer) = (layers[index].width / 4, Writer { formats, is_last: index + 1 == layers.len() });
    let mut text = functions(style, index);
    put!(text, "{}\n@compute @workgroup_size({}, {})", writer.declaration(), TILE[0], TILE[1]);
    put!(text, "fn main(@builtin(global_invocation_id) id: vec3u) {{\n    let pixel = vec2i(id.xy);");
    put!(text, "    if any(pixel >= cnn_size()) {{ return; }}");
    // All loads come before any store, so that the driver can share them between outputs.
    (0..groups).for_each(|output| put!(text, "    let value{output} = cnn_output{output}(pixel);"));
    (0..groups).for_each(|output| put!(text, "    {}", writer.store(output, &format!("value{output}"))));
    put!(text, "}}");
    Pass { wgsl: generated(&text), groups, tile: Some(TILE) }
}
