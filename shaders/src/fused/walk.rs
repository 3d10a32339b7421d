//! The function `cnn_walk` of a fused pass: the loop down a strip, with every weight a literal.

use std::ops::Range;

use scumble_model::{Activation, Source, Style};

use super::{Strip, knob};
use crate::{passes::Writer, snippets::input_function, weights::vector};

pub(super) fn write(style: &Style, layers: Range<usize>, strip: Strip, writer: Writer) -> String {
    let mut walk = Walk {
        style,
        weights: style.weights(),
        strip,
        globals: String::new(),
        setup: String::new(),
        body: String::new(),
        lag: 0,
    };
    let mut values = walk.read(layers.start);
    for index in layers.clone() {
        values = match style.network().layers()[index].dilation {
            0 => walk.pointwise(index, &values),
            _ => walk.windowed(index, &values),
        };
    }
    let Walk { globals, setup, mut body, lag, .. } = walk;
    put!(body, "if strip.writes && row >= {} {{", 2 * lag);
    for (group, value) in values.iter().enumerate() {
        put!(body, "{}", writer.store(group, &format!("vec4f({value})")));
    }
    put!(body, "}}\n}}");
    // A row of workgroup memory must not be written again while it is being read. Another layer's barrier will do.
    if style.network().layers()[layers].iter().filter(|layer| layer.dilation > 0).count() == 1 {
        put!(body, "workgroupBarrier();");
    }
    format!("{globals}fn cnn_walk(strip: CnnStrip) {{\n{setup}for (var row = 0; row < strip.count; row++) {{\n{body}}}\n}}\n")
}

/// The body is a chain of blocks with a barrier between them. Each defines `pixel`, and one is always open.
struct Walk<'a> {
    style: &'a Style,
    weights: Vec<f32>,
    strip: Strip,
    globals: String,
    /// Statements before the loop.
    setup: String,
    body: String,
    /// How many rows the open block is behind the one being read.
    lag: usize,
}

impl Walk<'_> {
    /// The type that a layer works in.
    fn kind(&self, layer: usize) -> &'static str {
        if self.strip.is_half(self.style.network(), layer) { "vec4h" } else { "vec4f" }
    }

    /// Opens the first block. Its values were loaded a row earlier, so that nothing waits for them.
    fn read(&mut self, layer: usize) -> Vec<String> {
        let network = self.style.network();
        put!(self.body, "{{\nlet pixel = vec2(strip.x, strip.first + row);");
        let groups = 0..network.inputs(layer) / 4;
        for group in groups.clone() {
            let fetch = |at: &str| match layer {
                0 => format!("cnn_{}({at})", input_function(network)),
                _ => format!("cnn_hidden_at({at}, {group})"),
            };
            put!(self.setup, "var ahead{group} = {};", fetch("vec2(strip.x, strip.first)"));
            put!(self.body, "let read{group} = ahead{group};\nahead{group} = {};", fetch("pixel + vec2(0, 1)"));
        }
        groups.map(|group| format!("read{group}")).collect()
    }

    fn pointwise(&mut self, index: usize, before: &[String]) -> Vec<String> {
        for (group, value) in before.iter().enumerate() {
            put!(self.body, "let {} = {}({value});", tap(index, 0, group), self.kind(index));
        }
        let sums = self.outputs(index).map(|output| self.add_taps(index, output, 0, self.biases(index, output)));
        self.finish(index, sums.collect())
    }

    fn windowed(&mut self, index: usize, before: &[String]) -> Vec<String> {
        let (dilation, kind) = (self.style.network().layers()[index].dilation, self.kind(index));
        let reach = dilation as i32;
        // Below the picture nothing is written, so the last row repeats.
        put!(self.body, "if pixel.y <= strip.last.y {{");
        for (group, value) in before.iter().enumerate() {
            put!(self.globals, "var<workgroup> row{index}_{group}: array<{kind}, LANES>;");
            put!(self.body, "row{index}_{group}[strip.lane] = {kind}({value});");
        }
        put!(self.body, "}}\n}}\nworkgroupBarrier();\nif row >= {} {{", 2 * self.lag);
        self.lag += dilation;
        put!(self.body, "let pixel = vec2(strip.x, strip.first + row - {});", self.lag);
        for (side, dx) in [("left", -reach), ("centre", 0), ("right", reach)] {
            put!(self.setup, "let {side}{index} = cnn_lane(strip, {dx});");
            for group in 0..before.len() {
                put!(self.body, "let {} = row{index}_{group}[{side}{index}];", tap(index, dx, group));
            }
        }
        let sums = self.outputs(index).map(|output| self.scatter(index, output, reach)).collect();
        self.finish(index, sums)
    }

    /// Adds this row to the three sums that it touches, and gives the one that is now complete. Those with one and
    /// with two of their rows wait in queues, a place for each row of dilation.
    fn scatter(&mut self, index: usize, output: usize, reach: i32) -> String {
        let name = |rows: usize, place: i32| format!("sum{index}_{output}_{rows}_{place}");
        let (one, two, three) = (name(1, reach), name(2, reach), name(3, reach));
        put!(self.body, "let {one} = {};", self.add_taps(index, output, -reach, self.biases(index, output)));
        // Above the picture, the first row repeats.
        put!(self.body, "if pixel.y == {} {{", -reach);
        (0..reach).for_each(|place| put!(self.body, "{} = {one};", name(1, place)));
        put!(self.body, "}}\nlet {two} = {};", self.add_taps(index, output, 0, name(1, 0)));
        put!(self.body, "let {three} = {};", self.add_taps(index, output, reach, name(2, 0)));
        for (rows, place) in [1, 2].into_iter().flat_map(|rows| (0..reach).map(move |place| (rows, place))) {
            put!(self.setup, "var {} = {}();", name(rows, place), self.kind(index));
            put!(self.body, "{} = {};", name(rows, place), name(rows, place + 1));
        }
        three
    }

    /// Adds what a layer reads besides its taps, and activates.
    fn finish(&mut self, index: usize, sums: Vec<String>) -> Vec<String> {
        let (network, kind) = (self.style.network(), self.kind(index));
        let layer = network.layers()[index];
        if layer.reads_input {
            put!(self.body, "let input{index} = {kind}(cnn_{}(pixel));", input_function(network));
        }
        if layer.reads_position {
            put!(self.body, "let position{index} = {kind}(cnn_position(pixel));");
        }
        let extra = |source| match source {
            Source::Tap { .. } => None,
            Source::Input => Some(format!("input{index}")),
            Source::Position => Some(format!("position{index}")),
        };
        for (output, sum) in sums.into_iter().enumerate() {
            let x = format!("x{index}_{output}");
            put!(self.body, "let {x} = {};", self.add(index, output, sum, extra));
            put!(self.body, "let out{index}_{output} = {};", activate(layer.activation, &x, kind));
        }
        self.outputs(index).map(|output| format!("out{index}_{output}")).collect()
    }

    fn outputs(&self, layer: usize) -> Range<usize> {
        0..self.style.network().layers()[layer].width / 4
    }

    /// The weights from one row of a layer's matrix to four outputs.
    fn row(&self, layer: usize, row: usize, output: usize) -> &[f32] {
        let network = self.style.network();
        &self.weights[network.span(layer).start + row * network.layers()[layer].width + 4 * output..][..4]
    }

    fn literal(&self, layer: usize, weights: &[f32]) -> String {
        vector(self.kind(layer), weights.iter().map(|weight| format!("{weight:e}")))
    }

    fn biases(&self, layer: usize, output: usize) -> String {
        self.literal(layer, self.row(layer, self.style.network().rows(layer) - 1, output))
    }

    /// `start` plus one row of a layer's taps.
    fn add_taps(&self, layer: usize, output: usize, row: i32, start: String) -> String {
        self.add(layer, output, start, |source| match source {
            Source::Tap { dx, dy, group } if dy == row => Some(tap(layer, dx, group)),
            _ => None,
        })
    }

    /// `start` plus each source that has a value, times its weights. The sum runs from left to right, so that each
    /// term is one multiply-add.
    fn add(&self, layer: usize, output: usize, start: String, value: impl Fn(Source) -> Option<String>) -> String {
        let mut sum = start;
        if knob("K_DIAG") == Some(1) && self.kind(layer) == "vec4h" {
            for (block, source) in self.style.network().sources(layer).enumerate() {
                let Some(value) = value(source) else { continue };
                for (turn, swizzle) in ["xyzw", "yxwz", "zwxy", "wzyx"].iter().enumerate() {
                    let weights: [f32; 4] = std::array::from_fn(|c| self.row(layer, 4 * block + (c ^ turn), output)[c]);
                    sum += &format!("\n    + {} * {value}.{swizzle}", self.literal(layer, &weights));
                }
            }
            return sum;
        }
        for (row, source, channel) in self.style.network().live_rows(layer) {
            if let Some(value) = value(source) {
                let weights = self.literal(layer, self.row(layer, row, output));
                sum += &format!("\n    + {weights} * {value}.{}", ["x", "y", "z", "w"][channel]);
            }
        }
        sum
    }
}

fn tap(layer: usize, dx: i32, group: usize) -> String {
    format!("tap{layer}_{}_{group}", dx.signum() + 1)
}

/// The same as the `activations` snippet, in either precision.
fn activate(activation: Activation, x: &str, kind: &str) -> String {
    let tanh = knob("K_TANH") == Some(1);
    match activation {
        Activation::Linear => x.into(),
        Activation::Leaky => format!("max({x}, 0.125 * {x})"),
        Activation::Silu if tanh => format!("(0.5 * {x}) * tanh(0.5 * {x}) + (0.5 * {x})"),
        Activation::Silu => format!("{x} / (1.0 + exp2(-1.442695 * {x}))"),
        Activation::Gate => format!("{x} / (1.0 + exp2(-5.77078 * {x}.wxyz))"),
        Activation::Hard => format!("{x} * clamp({x}.wxyz + 0.5, {kind}(0.0), {kind}(1.0))"),
    }
}
