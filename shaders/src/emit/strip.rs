//! A pass as a walk down a strip of the picture, with nothing between its steps but registers and a row of workgroup
//! memory. `wgsl/frames/strip.wgsl` is the fixed part, and this writes the loop `cnn_walk`.

use std::collections::HashMap;

use scumble_model::{
    Style,
    plan::{Filter, Level, Operation, Plan, Reads, Value},
};

use super::{formulas, levels, products::Products, syntax::WGSL};
use crate::schedule::{self, Handed, Pass, Slot, StripLimits};

const FRAME: &str = include_str!("../../wgsl/frames/strip.wgsl");

/// The compute entry `main` with all that it needs but `cnn_begin_phase`, the snippets and the [functions of its level](levels::functions).
pub(crate) struct Strip {
    pub wgsl: String,
    /// The columns that a workgroup writes, and the rows that it is best given.
    pub tile: [usize; 2],
}

/// The statement that stores a `vec4f` at `pixel`, from its index among the slots that the pass writes.
pub(crate) type Store<'a> = &'a dyn Fn(usize, &str) -> String;

pub(crate) fn write(style: &Style, pass: &Pass, limits: StripLimits, store: Store) -> Strip {
    let plan = style.network().plan();
    let lanes = limits.lanes_for(plan, &pass.steps);
    let radius = schedule::lag(plan, &pass.steps);
    let columns = lanes - 2 * radius;

    let mut walk = Walk::new(plan, pass);
    for &value in &pass.steps {
        match &plan.step(value).operation {
            Operation::Source(_) => unreachable!("sources belong to no pass"),
            // It is worked out where it is read or stored.
            Operation::Resample(_) => {}
            Operation::Perceive(_) => unreachable!("cells have a form of their own"),
            Operation::Convolve(convolution) => {
                let products = Products::new(style, convolution, limits.is_half(plan, value));
                walk.convolve(value, &convolution.reads, &products);
            }
        }
    }
    let constants = format!("const LANES = {lanes}u;\nconst RADIUS = {radius};\nconst COLUMNS = {columns};\n");
    let size = format!("fn cnn_pass_size() -> vec2i {{ return {}; }}\n", levels::size(pass.level));
    // A level has too few pixels to fill a card with tall strips.
    let rows = if pass.level == Level::Full { (8 * radius).max(8) } else { (2 * radius).max(1) };
    Strip { wgsl: format!("{constants}{size}{FRAME}\n{}", walk.finish(store)), tile: [columns, rows] }
}

/// The loop's body is a chain of stages with a barrier between them. Each stage is a block of WGSL that defines its own
/// row `y`, and one is always open.
struct Walk<'a> {
    plan: &'a Plan,
    pass: &'a Pass,
    /// Declarations outside the function.
    globals: String,
    /// Statements before the loop.
    setup: String,
    body: String,
    names: usize,
    /// How many rows the open stage is behind the one being read.
    lag: usize,
    barriers: usize,
    /// The names of what the open stage has at its own pixel.
    at_hand: HashMap<Slot, String>,
}

/// The names of a window's taps in the row that has just been exchanged, by slot and pixels to the right.
type Taps = HashMap<(Slot, i32), String>;

impl<'a> Walk<'a> {
    /// Opens the first stage. What its first step mainly reads was loaded a row earlier, so that nothing waits for it.
    fn new(plan: &'a Plan, pass: &'a Pass) -> Self {
        let mut walk = Self {
            plan,
            pass,
            globals: String::new(),
            setup: String::new(),
            body: "{\nlet y = strip.first.y + row;\n".into(),
            names: 0,
            lag: 0,
            barriers: 0,
            at_hand: HashMap::new(),
        };
        let first = pass.steps[0];
        let main =
            if plan.resampling(first).is_some() { first } else { plan.step(first).operation.operands()[0].value };
        for slot in schedule::slots(plan, main) {
            let ahead = walk.before_loop("var", "ahead", &walk.load(slot, "strip.first.y"));
            let read = walk.bind("read", &ahead);
            put!(walk.body, "{ahead} = {};", walk.load(slot, "y + 1"));
            walk.at_hand.insert(slot, read);
        }
        walk
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    /// Names a value in the open stage.
    fn bind(&mut self, stem: &str, value: &str) -> String {
        let name = self.new_name(stem);
        put!(self.body, "let {name} = {value};");
        name
    }

    /// Declares something before the loop.
    fn before_loop(&mut self, keyword: &str, stem: &str, value: &str) -> String {
        let name = self.new_name(stem);
        put!(self.setup, "{keyword} {name} = {value};");
        name
    }

    /// The expression for what no convolution of this pass makes, in row `y` of this column.
    fn load(&self, slot: Slot, y: &str) -> String {
        let at = format!("vec2(strip.x, {y})");
        if let Some(texture) = self.pass.texture_of(Handed::Own, slot) {
            return format!("cnn_hidden_at({at}, {texture})");
        }
        match self.plan.step(slot.value).operation {
            Operation::Source(source) => formulas::source_call(source, &at, &WGSL),
            Operation::Resample(_) => format!("{}({at})", levels::resampled_function(slot)),
            Operation::Convolve(_) | Operation::Perceive(_) => {
                unreachable!("the schedule cuts where a value outlives its stage")
            }
        }
    }

    /// The name of a slot at the open stage's own pixel.
    fn read(&mut self, slot: Slot) -> String {
        if let Some(name) = self.at_hand.get(&slot) {
            return name.clone();
        }
        let is_doubled = self.plan.resampling(slot.value).is_some_and(|it| it.filter == Filter::Double);
        let is_handed_on = self.pass.texture_of(Handed::Own, slot).is_some();
        let value = if is_doubled && !is_handed_on { self.doubled(slot) } else { self.load(slot, "y") };
        let name = self.bind("read", &value);
        self.at_hand.insert(slot, name.clone());
        name
    }

    /// The expression for a doubled slot. The two coarser rows that it lies between are kept while they are needed, which
    /// saves three loads in four.
    fn doubled(&mut self, slot: Slot) -> String {
        let row = |below: usize| format!("{}(vec2(strip.x, y), {below})", levels::row_function(slot));
        let upper = self.before_loop("var", "upper", "vec4f()");
        let lower = self.before_loop("var", "lower", "vec4f()");
        // The index of the upper one, which starts far from any row.
        let kept = self.before_loop("var", "kept", "-1000");
        put!(self.body, "if (y + 1) / 2 != {kept} {{");
        put!(self.body, "if (y + 1) / 2 == {kept} + 1 {{ {upper} = {lower}; }} else {{ {upper} = {}; }}", row(0));
        put!(self.body, "{lower} = {};\n{kept} = (y + 1) / 2;\n}}", row(1));
        format!("mix({upper}, {lower}, {})", levels::second_share("y", &WGSL))
    }

    fn convolve(&mut self, value: Value, reads: &Reads, products: &Products) {
        let mut sums: Vec<String> = if reads.windowed.is_empty() {
            (0..products.groups).map(|group| products.biases(group)).collect()
        } else {
            self.sum_window(reads, products)
        };
        for (index, block) in products.blocks.iter().enumerate().filter(|(_, block)| block.tap.is_none()) {
            let read = self.read(Slot { value: block.value, group: block.group });
            let input = self.bind("input", &format!("{}({read})", products.vector()));
            for (group, sum) in sums.iter_mut().enumerate() {
                *sum = self.bind("sum", &products.add(sum, index, &input, group));
            }
        }
        for (group, sum) in sums.iter().enumerate() {
            let output = self.bind("output", &products.activate(sum));
            self.at_hand.insert(Slot { value, group }, output);
        }
    }

    /// Passes a row of the windowed values through workgroup memory, and opens the next stage.
    fn exchange(&mut self, reads: &Reads, vector: &str) -> Taps {
        let mut rows = Vec::new();
        let mut stores = String::new();
        for slot in reads.windowed.iter().flat_map(|&value| schedule::slots(self.plan, value)) {
            let row = self.new_name("row");
            put!(self.globals, "var<workgroup> {row}: array<{vector}, LANES>;");
            put!(stores, "{row}[strip.lane] = {vector}({});", self.read(slot));
            rows.push((slot, row));
        }
        // Below the picture nothing is written, so the last row repeats.
        put!(self.body, "if y <= strip.last.y {{\n{stores}}}\n}}\nworkgroupBarrier();");
        self.barriers += 1;

        // What is exchanged is `lag` rows behind the row being read. Its own first `lag` rows lacked their halo, and
        // those above the picture don't exist. The stage starts after both.
        let start = self.before_loop("let", "start", &format!("{0} + max({0}, -strip.first.y)", self.lag));
        self.lag += reads.dilation;
        put!(self.body, "if row >= {start} {{\nlet y = strip.first.y + row - {};", self.lag);
        self.at_hand.clear();

        let dilation = reads.dilation as i32;
        let mut taps = Taps::new();
        for dx in [-dilation, 0, dilation] {
            let lane = self.before_loop("let", "lane", &format!("cnn_lane(strip, {dx})"));
            for (slot, row) in &rows {
                taps.insert((*slot, dx), self.bind("tap", &format!("{row}[{lane}]")));
            }
        }
        taps
    }

    /// `sum` plus the taps times one row of the window's weights: the top (0), middle (1) or bottom (2).
    fn add_row(&mut self, sum: &str, window_row: usize, taps: &Taps, products: &Products, group: usize) -> String {
        let mut sum = sum.to_owned();
        for (index, block) in products.blocks.iter().enumerate() {
            if block.tap.is_some_and(|tap| tap / 3 == window_row) {
                let tap = &taps[&(Slot { value: block.value, group: block.group }, block.dx)];
                sum = self.bind("sum", &products.add(&sum, index, tap, group));
            }
        }
        sum
    }

    /// Running sums that wait for their next row, with a place for each row of dilation. The oldest is first.
    fn queue(&mut self, length: usize, vector: &str) -> Vec<String> {
        (0..length).map(|_| self.before_loop("var", "waiting", &format!("{vector}()"))).collect()
    }

    /// Adds this row to the three windows that it lies in, and gives the sums of the one that is now complete.
    fn sum_window(&mut self, reads: &Reads, products: &Products) -> Vec<String> {
        let vector = products.vector();
        let taps = self.exchange(reads, vector);
        // The picture's first row also stands for those above it. A product does that without the copies and the
        // unpacking of 16-bit pairs that a choice costs.
        let is_first = self.bind("is_first", &format!("{vector}(vec4(f32(y == -{})))", reads.dilation));
        let last = reads.dilation - 1;
        let mut complete = Vec::new();
        for group in 0..products.groups {
            let with_one_row = self.queue(reads.dilation, vector);
            let with_two_rows = self.queue(reads.dilation, vector);
            complete.push(self.add_row(&with_two_rows[0], 2, &taps, products, group));
            let two_rows = self.add_row(&with_one_row[0], 1, &taps, products, group);
            let one_row = self.add_row(&products.biases(group), 0, &taps, products, group);
            for place in 0..last {
                put!(self.body, "{} = {} + {is_first} * {one_row};", with_one_row[place], with_one_row[place + 1]);
                put!(self.body, "{} = {};", with_two_rows[place], with_two_rows[place + 1]);
            }
            put!(self.body, "{} = {one_row};", with_one_row[last]);
            put!(self.body, "{} = {two_rows} + {is_first} * {one_row};", with_two_rows[last]);
        }
        complete
    }

    /// Stores what the pass writes, and gives the function with its globals.
    fn finish(mut self, store: Store) -> String {
        put!(self.body, "if row >= {} && strip.writes {{\nlet pixel = vec2(strip.x, y);", 2 * self.lag);
        for (index, &slot) in self.pass.writes.iter().enumerate() {
            let value = format!("vec4f({})", self.read(slot));
            put!(self.body, "{}", store(index, &value));
        }
        put!(self.body, "}}\n}}");
        // A row of workgroup memory must not be written again while it is being read. Another window's barrier will do.
        if self.barriers == 1 {
            put!(self.body, "workgroupBarrier();");
        }
        let mut text = self.globals;
        put!(text, "fn cnn_walk(strip: CnnStrip, rows: i32) {{\n{}", self.setup);
        put!(text, "for (var row = 0; row < rows; row++) {{\n{}}}\n}}", self.body);
        text
    }
}
