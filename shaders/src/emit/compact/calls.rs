//! Convolutions as calls whose arguments are the weights.

use scumble_model::{
    Style,
    plan::{Activation, Convolution, QuantisedMatrix},
};

use crate::emit::{list, products::Gains};

/// The base in which scale codes are written.
const SCALE_LEVELS: u32 = 100;

/// The globals that hold three values each.
pub(super) const ROWS: [&str; 3] = ["top", "middle", "bottom"];

/// The variables of one function. Those that are free are used again, which is shorter than declaring others.
#[derive(Clone, Default)]
pub(super) struct Variables {
    /// Each one's name, and whether it holds three values.
    declared: Vec<(String, bool)>,
    free: Vec<String>,
}

/// An expression for one value or for three, with the four rows of a matrix that multiply each. A row may be missing.
pub(super) struct Term {
    pub input: String,
    pub rows: Vec<Option<usize>>,
    /// How many times its true size the input is.
    pub gain: f32,
}

impl Term {
    pub fn of_blocks(input: String, blocks: &[usize], gain: f32) -> Self {
        Self { input, rows: blocks.iter().flat_map(|block| 4 * block..4 * block + 4).map(Some).collect(), gain }
    }

    fn is_triple(&self) -> bool {
        self.rows.len() > 4
    }
}

/// Writes the body of one function after another.
pub(super) struct Calls<'a> {
    style: &'a Style,
    /// Whether the shader has `half_sums.wgsl`.
    has_half: bool,
    /// Whether `add_three` saves more than it takes.
    adds_three: bool,
    pub text: String,
    pub variables: Variables,
    /// The values of the shader's variables of these names, where they are known.
    levels: Option<u32>,
    gain: Option<f32>,
    /// Where in the text the next outputs' scales go, which is in the call that ended the last.
    scales_place: Option<usize>,
    pub weight_bytes: usize,
}

impl<'a> Calls<'a> {
    pub fn new(style: &'a Style, has_half: bool) -> Self {
        let triples = style.network().plan().matrices().map(|(_, it)| it.input_rows() / 12 * it.columns / 4);
        Self {
            style,
            has_half,
            adds_three: triples.sum::<usize>() >= 6,
            text: String::new(),
            variables: Variables::default(),
            levels: None,
            gain: None,
            scales_place: None,
            weight_bytes: 0,
        }
    }

    /// Gives the body so far, and starts another.
    pub fn end_function(&mut self) -> String {
        self.leave_block(Variables::default());
        std::mem::take(&mut self.text)
    }

    /// Forgets all that was set or declared since the variables were these.
    pub fn leave_block(&mut self, variables: Variables) {
        self.variables = variables;
        self.levels = None;
        self.gain = None;
        self.scales_place = None;
    }

    /// What a convolution's sums and outputs are multiplied by.
    pub fn gains(&self, activation: Activation) -> Gains {
        if self.has_half && activation == Activation::Gate { Gains::of(activation, true) } else { Gains::NONE }
    }

    /// Puts a value, or three, into a variable, and gives its name.
    pub fn assign(&mut self, expression: &str, is_triple: bool) -> String {
        let Variables { declared, free } = &mut self.variables;
        if let Some(index) = free.iter().position(|name| declared.contains(&(name.clone(), is_triple))) {
            put!(self.text, "{} = {expression};", free[index]);
            return free.remove(index);
        }
        let name = format!("value{}", declared.len());
        put!(self.text, "var {name} = {expression};");
        declared.push((name.clone(), is_triple));
        name
    }

    /// The same as [`Calls::end_function`], with the last outputs in `c`.
    pub fn end_with_change(&mut self) -> String {
        let line = self.text.trim_end().rfind('\n').map_or(0, |end| end + 1);
        let equals = self.text.rfind('=').expect("they have been assigned");
        self.text.replace_range(line..=equals, "let c =");
        self.end_function()
    }

    /// Keeps [`ROWS`] from being assigned to, until they are released.
    pub fn reserve_rows(&mut self) {
        let Variables { declared, free } = &mut self.variables;
        free.retain(|name| !ROWS.contains(&name.as_str()));
        declared.extend(ROWS.map(|row| (row.to_owned(), true)));
    }

    pub fn release(&mut self, names: impl IntoIterator<Item = String>) {
        self.variables.free.extend(names);
    }

    /// A convolution's biases, a word for each group.
    pub fn biases(&self, convolution: &Convolution) -> Vec<String> {
        let weights = self.weights(convolution);
        let word = |group| digits(weights.row(convolution.bias_row, group), weights.levels).to_string();
        (0..weights.scales.len() / 4).map(word).collect()
    }

    fn weights(&self, convolution: &Convolution) -> &'a QuantisedMatrix {
        &self.style.quantised()[convolution.matrix.index()]
    }

    /// Multiplies the terms by a convolution's matrix, and gives the variables that hold its outputs. What a cell adds to
    /// its sums, and the limit after that, are left to the caller.
    pub fn convolve(&mut self, convolution: &Convolution, terms: Vec<Term>, biases: &[String]) -> Vec<String> {
        let weights = self.weights(convolution);
        let activation = if convolution.reads.added.is_some() { Activation::Linear } else { convolution.activation };
        let sum_gain = self.gains(activation).sums;
        let (terms, temporaries) = self.shortest(terms, biases.len());
        if self.levels.replace(weights.levels) != Some(weights.levels) {
            put!(self.text, "levels = {};", weights.levels);
        }
        let mut outputs = Vec::new();
        for (group, bias) in biases.iter().enumerate() {
            self.set_scales(digits(weights.scale_codes(group), SCALE_LEVELS));
            for term in &terms {
                self.set_gain(sum_gain / term.gain);
                let word = |row: &Option<usize>| row.map_or(0, |row| digits(weights.row(row, group), weights.levels));
                let words = list(term.rows.iter().map(word)).replace(' ', "");
                put!(self.text, "{}({}, {words});", if term.is_triple() { "add_three" } else { "add" }, term.input);
                self.weight_bytes += words.len() + "a(x,);".len();
            }
            self.set_gain(sum_gain);
            outputs.push(self.assign(&format!("{}({bias}, 0)", activation.name()), false));
            self.scales_place = self.text.rfind('0');
            // A bias that is a parameter is counted where it is given.
            self.weight_bytes += "a(,);".len() + if bias.starts_with(char::is_alphabetic) { 0 } else { bias.len() };
        }
        self.release(temporaries);
        outputs
    }

    /// The same terms in the fewest bytes, for so many groups of outputs, and the variables that were taken for that.
    fn shortest(&mut self, terms: Vec<Term>, groups: usize) -> (Vec<Term>, Vec<String>) {
        let mut terms = if self.adds_three { joined(terms) } else { terms };
        let mut temporaries = Vec::new();
        for term in &mut terms {
            let is_repeated = groups > 1 || (term.is_triple() && !self.adds_three);
            if is_repeated && term.input.contains('(') {
                term.input = self.assign(&term.input, term.is_triple());
                temporaries.push(term.input.clone());
            }
        }
        (if self.adds_three { terms } else { terms.into_iter().flat_map(split).collect() }, temporaries)
    }

    fn set_scales(&mut self, word: u32) {
        let word = word.to_string();
        self.weight_bytes += word.len();
        match self.scales_place.take() {
            Some(place) => self.text.replace_range(place..=place, &word),
            None => put!(self.text, "linear(0, {word});"),
        }
    }

    fn set_gain(&mut self, gain: f32) {
        if self.has_half && self.gain.replace(gain) != Some(gain) {
            put!(self.text, "gain = {gain};");
        }
    }
}

/// Each three single terms in a row that have the same gain, as one.
fn joined(terms: Vec<Term>) -> Vec<Term> {
    let mut joined: Vec<Term> = Vec::new();
    for term in terms {
        joined.push(term);
        let Some(three) = joined.last_chunk::<3>() else { continue };
        let gain = three[0].gain;
        if three.iter().all(|term| !term.is_triple() && term.gain == gain) {
            let input = format!("Triple({})", list(three.iter().map(|term| &term.input)));
            let rows = joined.drain(joined.len() - 3..).flat_map(|term| term.rows).collect();
            joined.push(Term { input, rows, gain });
        }
    }
    joined
}

/// A term as single ones.
fn split(term: Term) -> Vec<Term> {
    if !term.is_triple() {
        return vec![term];
    }
    let single = |(index, rows): (usize, &[Option<usize>])| Term {
        input: format!("{}[{index}]", term.input),
        rows: rows.to_vec(),
        gain: term.gain,
    };
    term.rows.chunks(4).enumerate().map(single).collect()
}

/// Four numbers as the digits of one, lowest first. Zeros stay zeros, so unused weights take little room.
fn digits(numbers: [i32; 4], base: u32) -> u32 {
    numbers.iter().rev().fold(0, |word, number| word * base + number.rem_euclid(base as i32) as u32)
}
