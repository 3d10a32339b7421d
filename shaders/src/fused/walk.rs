//! The function `cnn_walk` of a fused pass: the loop down a strip.

use std::ops::Range;

use scumble_model::{Network, Source, Style};

use super::{Strip, sums::Sums};
use crate::{passes::Writer, snippets::input_function};

/// Names of values, one for each four channels.
type Values = Vec<String>;

pub(super) fn write(style: &Style, layers: Range<usize>, strip: Strip, writer: Writer) -> String {
    let network = style.network();
    let (globals, setup, body) = Default::default();
    let mut walk = Walk { network, globals, setup, body, names: 0, lag: 0 };
    let mut values = walk.read(layers.start);
    for index in layers.clone() {
        let sums = Sums::new(style, index, strip.is_half(network, index));
        let totals =
            if sums.layer.dilation == 0 { walk.pointwise(&sums, &values) } else { walk.windowed(&sums, &values) };
        values = walk.finish(&sums, totals);
    }
    let Walk { globals, setup, mut body, lag, .. } = walk;
    put!(body, "if row >= {} && strip.writes {{\nlet pixel = vec2(strip.x, y);", 2 * lag);
    for (group, value) in values.iter().enumerate() {
        put!(body, "{}", writer.store(group, &format!("vec4f({value})")));
    }
    put!(body, "}}\n}}");
    // A row of workgroup memory must not be written again while it is being read. Another layer's barrier will do.
    if network.layers()[layers].iter().filter(|layer| layer.dilation > 0).count() == 1 {
        put!(body, "workgroupBarrier();");
    }
    format!(
        "{globals}fn cnn_walk(strip: CnnStrip) {{\n{setup}for (var row = 0; row < strip.count; row++) {{\n{body}}}\n}}\n"
    )
}

/// The body is a chain of blocks with a barrier between them. Each defines its row `y`, and one is always open.
struct Walk<'a> {
    network: &'a Network,
    globals: String,
    /// Statements before the loop.
    setup: String,
    body: String,
    names: usize,
    /// How many rows the open block is behind the one being read.
    lag: usize,
}

impl Walk<'_> {
    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Names a value in the open block.
    fn bind(&mut self, stem: &str, value: String) -> String {
        let name = self.name(stem);
        put!(self.body, "let {name} = {value};");
        name
    }

    /// Declares something before the loop.
    fn prepare(&mut self, keyword: &str, stem: &str, value: String) -> String {
        let name = self.name(stem);
        put!(self.setup, "{keyword} {name} = {value};");
        name
    }

    /// Opens the first block. Its values were loaded a row earlier, so that nothing waits for them.
    fn read(&mut self, layer: usize) -> Values {
        let network = self.network;
        put!(self.body, "{{\nlet y = strip.first.y + row;");
        let read = |group| {
            let fetch = |y: &str| match layer {
                0 => format!("cnn_{}(vec2(strip.x, {y}))", input_function(network)),
                _ => format!("cnn_hidden_at(vec2(strip.x, {y}), {group})"),
            };
            let ahead = self.prepare("var", "ahead", fetch("strip.first.y"));
            let value = self.bind("read", ahead.clone());
            put!(self.body, "{ahead} = {};", fetch("y + 1"));
            value
        };
        (0..network.inputs(layer) / 4).map(read).collect()
    }

    fn pointwise(&mut self, sums: &Sums, before: &Values) -> Values {
        let values: Values = before.iter().map(|value| self.bind("tap", format!("{}({value})", sums.kind()))).collect();
        let tap = |source| if let Source::Tap { group, .. } = source { Some(values[group].clone()) } else { None };
        (0..sums.outputs()).map(|output| sums.add(output, sums.biases(output), tap)).collect()
    }

    /// Passes a row through workgroup memory, and opens the next block. Gives the left, middle and right taps.
    fn exchange(&mut self, sums: &Sums, before: &Values) -> [Values; 3] {
        let (kind, reach, lag) = (sums.kind(), sums.layer.dilation as i32, self.lag);
        let rows: Values = before.iter().map(|_| self.name("row")).collect();
        rows.iter().for_each(|row| put!(self.globals, "var<workgroup> {row}: array<{kind}, LANES>;"));
        // Below the picture nothing is written, so the last row repeats.
        put!(self.body, "if y <= strip.last.y {{");
        rows.iter().zip(before).for_each(|(row, value)| put!(self.body, "{row}[strip.lane] = {kind}({value});"));
        // The block starts with the first row that is right, and inside the picture.
        let start = self.prepare("let", "start", format!("{lag} + max({lag}, -strip.first.y)"));
        self.lag += sums.layer.dilation;
        put!(
            self.body,
            "}}\n}}\nworkgroupBarrier();\nif row >= {start} {{\nlet y = strip.first.y + row - {};",
            self.lag
        );
        [-reach, 0, reach].map(|dx| {
            let slot = self.prepare("let", "slot", format!("cnn_slot(strip, {dx})"));
            rows.iter().map(|row| self.bind("tap", format!("{row}[{slot}]"))).collect()
        })
    }

    /// Adds this row to the three sums that it touches, and gives the one that is now complete.
    fn windowed(&mut self, sums: &Sums, before: &Values) -> Values {
        let taps = self.exchange(sums, before);
        // The picture's first row also stands for those above it. A product does that without the copies and the
        // unpacking of 16-bit pairs that a choice costs.
        let is_first = self.bind("is_first", format!("{}(vec4(f32(y == -{})))", sums.kind(), sums.layer.dilation));
        let scatter = |output| {
            let add_row = |start: &str, row: i32| {
                sums.add(output, start.into(), |source| match source {
                    Source::Tap { dx, dy, group } if dy.signum() == row => {
                        Some(taps[(dx.signum() + 1) as usize][group].clone())
                    }
                    _ => None,
                })
            };
            // Queues of sums that have one row and two, with a place for each row of dilation.
            let [ones, twos] = [0; 2].map(|_| {
                (0..sums.layer.dilation)
                    .map(|_| self.prepare("var", "waiting", format!("{}()", sums.kind())))
                    .collect::<Values>()
            });
            let three = self.bind("sum", add_row(&twos[0], 1));
            let two = self.bind("sum", add_row(&ones[0], 0));
            let one = self.bind("sum", add_row(&sums.biases(output), -1));
            let topped = |sum| format!("{sum} + {is_first} * {one}");
            let moved_ones = ones[1..].iter().map(topped).chain([one.clone()]);
            let moved_twos = twos[1..].iter().cloned().chain([topped(&two)]);
            for (place, sum) in ones.iter().zip(moved_ones).chain(twos.iter().zip(moved_twos)) {
                put!(self.body, "{place} = {sum};");
            }
            three
        };
        (0..sums.outputs()).map(scatter).collect()
    }

    /// Adds what a layer reads besides its taps, and activates.
    fn finish(&mut self, sums: &Sums, totals: Values) -> Values {
        let input = input_function(self.network);
        let mut fetch = |function| self.bind("extra", format!("{}(cnn_{function}(vec2(strip.x, y)))", sums.kind()));
        let input = sums.layer.reads_input.then(|| fetch(input));
        let position = sums.layer.reads_position.then(|| fetch("position"));
        let extra = |source| match source {
            Source::Tap { .. } => None,
            Source::Input => input.clone(),
            Source::Position => position.clone(),
        };
        let activate = |(output, total)| {
            let sum = self.bind("sum", sums.add(output, total, extra));
            self.bind("out", sums.activate(&sum))
        };
        totals.into_iter().enumerate().map(activate).collect()
    }
}
