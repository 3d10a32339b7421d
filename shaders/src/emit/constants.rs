//! The weights as named WGSL constants, for users' own shaders on the snippet library.

use scumble_model::{
    Style,
    plan::{Convolution, Level, QuantisedMatrix, Source},
};

use super::{float_list, formulas, list, syntax::WGSL};

/// The constants of every matrix, which users know as layers.
pub(crate) fn write(style: &Style) -> String {
    let mut text = String::new();
    for (index, &pair) in style.network().waves().as_chunks().0.iter().enumerate() {
        let frequencies = Source::Waves(pair).constants().unwrap_or_default();
        put!(text, "// For cnn_waves(pixel, CNN_WAVES{index}): {}, and {}.", pair[0], pair[1]);
        put!(text, "const CNN_WAVES{index} = {};\n", formulas::unsigned_vector(frequencies, &WGSL));
    }
    let plan = style.network().plan();
    for (_, matrix) in plan.matrices() {
        let user = matrix.users[0];
        let convolution = plan.convolution(user).expect("only convolutions use a matrix");
        text += &layer_constants(style, convolution, plan.step(user).level);
    }
    text
}

/// The weights of one argument of `cnn_convolve_1x1` or `cnn_convolve_3x3`.
struct Term {
    /// The end of the constant's name.
    suffix: String,
    /// Indices among the convolution's blocks: nine for a window, otherwise one.
    blocks: Vec<usize>,
}

/// `INn` for each group of what a layer mainly reads, and the source's name for one that it reads besides.
fn terms(style: &Style, convolution: &Convolution) -> Vec<Term> {
    let plan = style.network().plan();
    let reads = &convolution.reads;
    let groups_of = |value| plan.step(value).groups;
    let windowed_groups: usize = reads.windowed.iter().copied().map(groups_of).sum();
    let mut terms = Vec::new();
    for group in 0..windowed_groups {
        let blocks = (0..9).map(|tap| tap * windowed_groups + group).collect();
        terms.push(Term { suffix: format!("IN{group}"), blocks });
    }
    for (index, block) in plan.blocks(reads).iter().enumerate().skip(9 * windowed_groups) {
        // A first layer that is 1×1 mainly reads a source, and that is `IN0` too.
        let suffix = match plan.source(block.value).filter(|_| index > 0) {
            Some(source @ (Source::Position | Source::Noise | Source::Grain(_))) => source.name().to_uppercase(),
            // A first layer that is 1×1 may read it twice.
            Some(Source::Guide(_)) if index > 1 => "GUIDE".into(),
            Some(Source::Guide(_)) => "IN1".into(),
            Some(Source::Waves(_)) => {
                format!("WAVES{}", terms.iter().filter(|term| term.suffix.starts_with("WAVES")).count())
            }
            Some(_) => "INPUT".into(),
            None => format!("IN{}", terms.len()),
        };
        terms.push(Term { suffix, blocks: vec![index] });
    }
    terms
}

fn layer_constants(style: &Style, convolution: &Convolution, level: Level) -> String {
    let layer = convolution.matrix.index();
    let matrix = style.network().plan().matrix(convolution.matrix);
    let weights = &style.quantised()[convolution.matrix.index()];
    let mut shape = match convolution.reads.dilation {
        0 => "1x1".into(),
        dilation => format!("3x3 with dilation {dilation}"),
    };
    if level.halvings() > 0 && matrix.users.len() == 1 {
        shape += &format!(" at 1/{} size", 1 << level.halvings());
    }
    let mut text = String::new();
    put!(text, "// Layer {layer}: {shape}, {} outputs, then cnn_{}.", matrix.columns, convolution.activation.name());
    let terms = terms(style, convolution);
    for group in 0..matrix.columns / 4 {
        let prefix = format!("CNN_L{layer}_OUT{group}");
        for Term { suffix, blocks } in &terms {
            if let [block] = blocks[..] {
                put!(text, "const {prefix}_{suffix} = {};", packed_block(weights, block, group));
            } else {
                put!(text, "const {prefix}_{suffix} = array<vec4u, 9>(");
                for &block in blocks {
                    put!(text, "    {},", packed_block(weights, block, group));
                }
                put!(text, ");");
            }
        }
        for (round, row) in (matrix.input_rows()..matrix.rows).enumerate() {
            let suffix = if matrix.bias_rows > 1 { round.to_string() } else { String::new() };
            let biases = weights.row(row, group).map(|bias| format!("{bias}.0"));
            put!(text, "const {prefix}_BIASES{suffix} = vec4f({});", list(biases));
        }
        let steps = weights.scale_codes(group).map(QuantisedMatrix::step);
        put!(text, "const {prefix}_STEPS = vec4f({});\n", float_list(steps));
    }
    text
}

/// A word of four signed bytes for each of a block's channels, as `cnn_unpack` takes them.
fn packed_block(weights: &QuantisedMatrix, block: usize, group: usize) -> String {
    let words = (4 * block..4 * block + 4).map(|row| {
        let word = u32::from_le_bytes(weights.row(row, group).map(|weight| weight as u8));
        format!("{word:#010x}u")
    });
    format!("vec4u({})", list(words))
}
