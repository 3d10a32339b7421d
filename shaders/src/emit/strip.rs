//! A pass as a walk down a strip of the picture, with nothing between its steps but registers and three rows of
//! workgroup memory. `wgsl/frames/strip.wgsl` is the fixed part, and this writes the loop `cnn_walk`.

use std::collections::{BTreeSet, HashMap};

use scumble_model::{
    Style,
    plan::{Filter, Given, Level, Operation, Plan, Precision, Reads, Source, Value},
};

use super::{formulas, levels, products::Products, substitute, syntax::WGSL};
use crate::schedule::{self, Handed, Pass, Slot, StripLimits};

const FRAME: &str = include_str!("../../wgsl/frames/strip.wgsl");

/// The number 1, which no driver can see to be that.
const ONE: &str = "min(strip.last.x + 1, 1)";

/// How a window's rows are held: the type, and the functions to and from it.
struct Keeping {
    kind: &'static str,
    pack: &'static str,
    unpack: &'static str,
}

impl Keeping {
    fn of(products: &Products) -> Self {
        if products.is_half {
            Self { kind: "vec2u", pack: "cnn_packed", unpack: "cnn_unpacked" }
        } else {
            Self { kind: "vec4f", pack: "", unpack: "" }
        }
    }
}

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

    let mut walk = Walk::new(plan, pass, limits.precision);
    for &value in &pass.steps {
        match &plan.step(value).operation {
            Operation::Source(_) => unreachable!("sources belong to no pass"),
            // It is worked out where it is read or stored.
            Operation::Resample(_) => {}
            Operation::Perceive(_) => unreachable!("cells have a form of their own"),
            Operation::Convolve(convolution) => {
                let products = Products::new(style, value, convolution, limits.precision);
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

/// The loop's body is a chain of stages, with a window between each two. Each is a block of WGSL within the one before,
/// which waits for its window to fill, and defines its own row `y`.
struct Walk<'a> {
    plan: &'a Plan,
    pass: &'a Pass,
    precision: Precision,
    /// Declarations outside the function.
    globals: BTreeSet<String>,
    /// Statements before the loop.
    setup: String,
    body: String,
    names: usize,
    /// How many rows the open stage is behind the one being read.
    lag: usize,
    stages: usize,
    /// The names of what the open stage has at its own pixel.
    at_hand: HashMap<Slot, String>,
}

/// For each group of a convolution's outputs, the names of its [sums](Products::sums) so far.
type Sums = Vec<Vec<Option<String>>>;

impl<'a> Walk<'a> {
    /// Opens the first stage. What its first step mainly reads was loaded a row earlier, so that nothing waits for it.
    fn new(plan: &'a Plan, pass: &'a Pass, precision: Precision) -> Self {
        let mut walk = Self {
            plan,
            pass,
            precision,
            globals: BTreeSet::new(),
            setup: String::new(),
            body: "{\nlet y = strip.first.y + row;\n".into(),
            names: 0,
            lag: 0,
            stages: 1,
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
            // A driver would drop a channel that it knows to be 0, and with it the pairs of 16-bit products. So alpha stays.
            Operation::Source(source @ Source::Colour) if self.precision != Precision::Full => {
                substitute(source.formula().result, &[(Given::Colour.name(), &format!("cnn_colour_at({at})"))])
            }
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
        let mut sums = vec![vec![None; products.sums()]; products.groups];
        if !reads.windowed.is_empty() {
            self.add_window(reads, products, &mut sums);
        }
        for (index, block) in products.blocks.iter().enumerate().filter(|(_, block)| block.tap.is_none()) {
            let read = self.read(Slot { value: block.value, group: block.group });
            let input = self.bind("input", &format!("{}({read})", products.vector()));
            self.add(&mut sums, products, index, &input);
        }
        for (group, sums) in sums.iter().enumerate() {
            let sum = self.bind("sum", &products.total(sums, group, ONE));
            let output = self.bind("output", &products.activate(&sum));
            self.at_hand.insert(Slot { value, group }, output);
        }
    }

    /// Adds a block's input times its weights to the sums of every group of outputs.
    fn add(&mut self, sums: &mut Sums, products: &Products, block: usize, input: &str) {
        for (group, sums) in sums.iter_mut().enumerate() {
            for (part, sum) in sums.iter_mut().enumerate() {
                *sum = products.add(sum.take(), part, block, input, group).map(|it| self.bind("sum", &it));
            }
        }
    }

    /// Opens the next stage, and adds the nine taps of each windowed slot to the sums.
    fn add_window(&mut self, reads: &Reads, products: &Products, sums: &mut Sums) {
        let keeping = Keeping::of(products);
        let slots = Vec::from_iter(reads.windowed.iter().flat_map(|&value| schedule::slots(self.plan, value)));
        let columns = Vec::from_iter(slots.iter().map(|&slot| self.column(slot, reads.dilation, &keeping)));
        self.lag += reads.dilation;
        self.stages += 1;
        put!(self.body, "if row >= {} {{\nlet y = strip.first.y + row - {};", 2 * self.lag, self.lag);
        self.at_hand.clear();

        let dilation = reads.dilation as i32;
        let [left, right] =
            [-dilation, dilation].map(|dx| self.before_loop("let", "lane", &format!("cnn_lane(strip, {dx})")));
        let shared = format!("cnn_rows_{}", keeping.kind);
        self.globals.insert(format!("var<workgroup> {shared}: array<array<{}, LANES>, 3>;\n", keeping.kind));
        for (group, column) in columns.iter().enumerate() {
            put!(self.body, "workgroupBarrier();");
            for (row, own) in column.iter().enumerate() {
                put!(self.body, "{shared}[{row}][strip.lane] = {own};");
            }
            put!(self.body, "workgroupBarrier();");
            // Its own taps come back from there too, since a driver then keeps their 16-bit pairs together.
            for row in 0..3 {
                for (place, lane) in [&left, "strip.lane", &right].into_iter().enumerate() {
                    let tap = self
                        .bind("tap", &format!("{}({}({shared}[{row}][{lane}]))", products.vector(), keeping.unpack));
                    self.add(sums, products, (3 * row + place) * columns.len() + group, &tap);
                }
            }
        }
    }

    /// The names of a slot's top, middle and bottom tap in this column. The bottom one is in the open stage's row, and
    /// the rows above it are remembered. Beyond the picture, its first and last rows repeat.
    fn column(&mut self, slot: Slot, dilation: usize, Keeping { kind, pack, .. }: &Keeping) -> [String; 3] {
        let history = Vec::from_iter((0..2 * dilation).map(|_| self.before_loop("var", "above", &format!("{kind}()"))));
        let own = format!("select({pack}(vec4f({})), {}, y > strip.last.y)", self.read(slot), history[0]);
        let mut rows = vec![self.bind("row", &own)];
        for (index, remembered) in history.iter().enumerate() {
            rows.push(self.bind("row", &format!("select({remembered}, {}, y < 1)", rows[0])));
            put!(self.body, "{remembered} = {};", rows[index]);
        }
        [2, 1, 0].map(|taps_up| rows[taps_up * dilation].clone())
    }

    /// Stores what the pass writes, and gives the function with its globals.
    fn finish(mut self, store: Store) -> String {
        put!(self.body, "if strip.writes {{\nlet pixel = vec2(strip.x, y);");
        for (index, &slot) in self.pass.writes.iter().enumerate() {
            let value = format!("vec4f({})", self.read(slot));
            put!(self.body, "{}", store(index, &value));
        }
        put!(self.body, "}}\n{}", "}".repeat(self.stages));
        let mut text = String::from_iter(self.globals);
        put!(text, "fn cnn_walk(strip: CnnStrip, rows: i32) {{\n{}", self.setup);
        put!(text, "for (var row = 0; row < rows; row++) {{\n{}}}\n}}", self.body);
        text
    }
}
