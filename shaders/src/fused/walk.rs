//! The function `cnn_walk` of a fused pass: the loop down a strip.

use std::ops::Range;

use scumble_model::{Network, Source, Style};

use super::{
    Strip,
    sums::{Blend, Sums},
};
use crate::{passes::Writer, snippets::input_function};

/// Names of values: for each of an invocation's columns, one for each four channels.
type Values = Vec<Vec<String>>;

/// `each` is how many columns an invocation has: 1 or 2.
pub(super) fn write(style: &Style, layers: Range<usize>, strip: Strip, each: usize, writer: Writer) -> String {
    let network = style.network();
    let (globals, setup, early, body) = Default::default();
    let mut walk = Walk { network, each, globals, setup, early, body, names: 0, columns: Vec::new(), lag: 0 };
    let mut values = walk.read(layers.start);
    for index in layers.clone() {
        let sums = Sums::new(style, index, if strip.is_half(network, index) { "vec4h" } else { "vec4f" });
        let totals = if sums.layer.dilation == 0 { walk.pointwise(&sums, &values) } else { walk.windowed(&sums, &values) };
        values = totals.into_iter().enumerate().map(|(side, totals)| walk.finish(&sums, side, totals)).collect();
    }
    let is_early = writer.is_last && super::knob("K_EARLY") == Some(1);
    let befores: Vec<_> = (0..each).map(|side| walk.fetch("colour_at", side)).collect();
    let Walk { globals, setup, early, mut body, columns, lag, .. } = walk;
    for ((x, values), before) in columns.iter().zip(values).zip(befores) {
        put!(body, "if row >= {} && cnn_writes(strip, {x}) {{\nlet pixel = vec2({x}, y);", 2 * lag);
        for (group, value) in values.iter().enumerate() {
            if is_early { put!(body, "textureStore(cnn_result, pixel, cnn_changed({before}, vec4f({value})));"); continue; }
            put!(body, "{}", writer.store(group, &format!("vec4f({value})")));
        }
        put!(body, "}}");
    }
    put!(body, "}}");
    // A row of workgroup memory must not be written again while it is being read. Another layer's barrier will do.
    if network.layers()[layers].iter().filter(|layer| layer.dilation > 0).count() == 1 {
        put!(body, "workgroupBarrier();");
    }
    format!("{globals}fn cnn_walk(strip: CnnStrip) {{\n{setup}for (var row = 0; row < strip.count; row++) {{\n{early}{body}}}\n}}\n")
}

/// The body is a chain of blocks with a barrier between them. Each defines its row `y`, and one is always open.
struct Walk<'a> {
    network: &'a Network,
    each: usize,
    globals: String,
    /// Statements before the loop.
    setup: String,
    /// Statements at the top of the loop.
    early: String,
    body: String,
    names: usize,
    /// The columns that the open block works on.
    columns: Vec<String>,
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

    /// Calls a snippet on the open block's pixel. That is done at the top of the loop, so that nothing waits for it.
    fn fetch(&mut self, function: &str, side: usize) -> String {
        let value = format!("cnn_{function}(vec2({}, strip.first.y + row - {}))", self.columns[side], self.lag);
        if super::knob("K_EARLY") != Some(1) { return self.bind("fetched", value); }
        let name = self.name("fetched");
        put!(self.early, "let {name} = {value};");
        name
    }

    fn space_columns(&mut self, spacing: usize) {
        let sides = 0..self.each;
        let column = |side| self.prepare("let", "x", format!("cnn_column(strip, {spacing}u, {side}u)"));
        self.columns = sides.map(column).collect();
    }

    /// Opens the first block. Its values were loaded a row earlier, so that nothing waits for them.
    fn read(&mut self, layer: usize) -> Values {
        let network = self.network;
        self.space_columns(1);
        let columns = self.columns.clone();
        put!(self.body, "{{\nlet y = strip.first.y + row;");
        let mut read = |x: &str, group| {
            let fetch = |y: &str| match layer {
                0 => format!("cnn_{}(vec2({x}, {y}))", input_function(network)),
                _ => format!("cnn_hidden_at(vec2({x}, {y}), {group})"),
            };
            let ahead = self.prepare("var", "ahead", fetch("strip.first.y"));
            let value = self.bind("read", ahead.clone());
            put!(self.body, "{ahead} = {};", fetch("y + 1"));
            value
        };
        columns.iter().map(|x| (0..network.inputs(layer) / 4).map(|group| read(x, group)).collect()).collect()
    }

    fn pointwise(&mut self, sums: &Sums, before: &Values) -> Values {
        let column = |values: &Vec<String>| {
            let values: Vec<_> = values.iter().map(|value| self.bind("tap", format!("{}({value})", sums.kind))).collect();
            let tap = |source| if let Source::Tap { group, .. } = source { Some(values[group].clone()) } else { None };
            (0..sums.outputs()).map(|output| sums.add(output, sums.biases(output, 1.0), tap)).collect()
        };
        before.iter().map(column).collect()
    }

    /// Passes a row through workgroup memory, and opens the next block. Gives the values at these offsets from the
    /// invocation's first column.
    fn exchange(&mut self, sums: &Sums, before: &Values, spacing: usize, offsets: &[i32]) -> Values {
        let kind = sums.kind;
        let rows: Vec<_> = before[0].iter().map(|_| self.name("row")).collect();
        rows.iter().for_each(|row| put!(self.globals, "var<workgroup> {row}: array<{kind}, EACH * LANES>;"));
        // Below the picture nothing is written, so the last row repeats.
        put!(self.body, "if y <= strip.last.y {{");
        for (x, values) in self.columns.clone().iter().zip(before) {
            let slot = self.prepare("let", "slot", format!("cnn_slot(strip, {spacing}u, {x})"));
            rows.iter().zip(values).for_each(|(row, value)| put!(self.body, "{row}[{slot}] = {kind}({value});"));
        }
        put!(self.body, "}}\n}}\nworkgroupBarrier();\nif row >= {} {{", 2 * self.lag);
        self.lag += sums.layer.dilation;
        put!(self.body, "let y = strip.first.y + row - {};", self.lag);
        self.space_columns(spacing);
        let read = |dx| {
            let x = format!("clamp({} + {dx}, 0, strip.last.x)", self.columns[0]);
            let slot = self.prepare("let", "slot", format!("cnn_slot(strip, {spacing}u, {x})"));
            rows.iter().map(|row| self.bind("tap", format!("{row}[{slot}]"))).collect()
        };
        offsets.iter().map(read).collect()
    }

    fn windowed(&mut self, sums: &Sums, before: &Values) -> Values {
        let (dilation, reach) = (sums.layer.dilation, sums.layer.dilation as i32);
        if self.each == 2 && dilation.is_power_of_two() {
            let taps = self.exchange(sums, before, dilation, &[-reach, 0, reach, 2 * reach]);
            return self.winograd(sums, &taps);
        }
        let offsets: Vec<_> = (0..self.each as i32).flat_map(|side| [side - reach, side, side + reach]).collect();
        let taps = self.exchange(sums, before, 1, &offsets);
        taps.chunks(3).map(|taps| (0..sums.outputs()).map(|output| self.scatter(sums, output, taps)).collect()).collect()
    }

    /// Adds this row to the three sums that it touches, and gives the one that is now complete.
    fn scatter(&mut self, sums: &Sums, output: usize, taps: &[Vec<String>]) -> String {
        let add_row = |start, row: i32| {
            sums.add(output, start, |source| match source {
                Source::Tap { dx, dy, group } if dy.signum() == row => Some(taps[(dx.signum() + 1) as usize][group].clone()),
                _ => None,
            })
        };
        let one = self.delay(sums, add_row(sums.biases(output, 1.0), -1), true);
        let two = self.delay(sums, add_row(one, 0), false);
        add_row(two, 1)
    }

    /// The same for two columns, with four products a row in place of six: Winograd's F(2, 3).
    ///
    /// The outer two products go to one column each. The inner two go to half the columns' sum and difference. Running
    /// sums cross between those two forms once a row, so no more of them wait than there are pixels. Crossing doubles
    /// them every other time, which is why the first three steps add halves.
    fn winograd(&mut self, sums: &Sums, taps: &Values) -> Values {
        const INNER: [Blend; 2] = [[0.5, 0.5, 0.5], [0.5, -0.5, 0.5]];
        const OUTER: [Blend; 2] = [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0]];
        let mut join = |(a, sign, b): (usize, char, usize)| {
            taps[a].iter().zip(&taps[b]).map(|(a, b)| self.bind("joined", format!("{a} {sign} {b}"))).collect::<Vec<_>>()
        };
        let inner = (INNER, [(1, '+', 2), (2, '-', 1)].map(&mut join));
        let outer = (OUTER, [(0, '-', 2), (3, '-', 1)].map(&mut join));
        let mut totals = vec![Vec::new(); 2];
        for output in 0..sums.outputs() {
            let mut pair = [sums.biases(output, 0.5), sums.biases(output, 0.0)];
            let rows = [(-1, [(&inner, 0.5), (&outer, 0.5)]), (0, [(&outer, 0.5), (&inner, 1.0)]), (1, [(&inner, 1.0), (&outer, 1.0)])];
            for (row, [first, second]) in rows {
                let add = |pair: [String; 2], ((blends, values), factor): (&([Blend; 2], [Vec<String>; 2]), f32)| {
                    let down = row * sums.layer.dilation as i32;
                    [0, 1].map(|i| sums.add_blend(output, pair[i].clone(), down, blends[i].map(|x| factor * x), &values[i]))
                };
                let [a, b] = add(pair, first).map(|sum| self.bind("sum", sum));
                pair = add([format!("{a} + {b}"), format!("{a} - {b}")], second);
                if row < 1 {
                    pair = pair.map(|sum| self.delay(sums, sum, row < 0));
                }
            }
            totals.iter_mut().zip(pair).for_each(|(totals, total)| totals.push(total));
        }
        totals
    }

    /// Puts a sum into a queue with a place for each row of dilation, and gives the one that has waited longest.
    fn delay(&mut self, sums: &Sums, sum: String, is_top_row: bool) -> String {
        let (dilation, sum) = (sums.layer.dilation, self.bind("sum", sum));
        let places: Vec<_> = (0..dilation).map(|_| self.prepare("var", "waiting", format!("{}()", sums.kind))).collect();
        // Above the picture, the first row repeats.
        if is_top_row {
            put!(self.body, "if y == -{dilation} {{ {} }}", places.iter().map(|place| format!("{place} = {sum};")).collect::<String>());
        }
        let oldest = self.bind("sum", places[0].clone());
        places.iter().zip(places[1..].iter().chain([&sum])).for_each(|(to, from)| put!(self.body, "{to} = {from};"));
        oldest
    }

    /// Adds what a layer reads besides its taps, and activates.
    fn finish(&mut self, sums: &Sums, side: usize, totals: Vec<String>) -> Vec<String> {
        let input = input_function(self.network);
        let mut fetch = |function| format!("{}({})", sums.kind, self.fetch(function, side));
        let (input, position) = (sums.layer.reads_input.then(|| fetch(input)), sums.layer.reads_position.then(|| fetch("position")));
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
