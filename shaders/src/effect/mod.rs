//! `effect.wgsl`: a whole style as one small compute shader that needs nothing else.

mod minify;
mod program;

use scumble_model::Style;

use self::program::Program;

const FRAME: &str = include_str!("../../wgsl/frames/compact.wgsl");

/// The minified shader that ships, and how to dispatch it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effect {
    /// The text of `effect.wgsl`. Its length is what a budget limits.
    pub wgsl: String,
    /// What to dispatch, in order.
    pub passes: Vec<EffectPass>,
    /// The size of the storage buffer at binding 4. With 0, there is no such binding.
    pub scratch_bytes_per_pixel: usize,
    /// How much of the text is weights. The rest is code.
    pub weight_bytes: usize,
}

/// One dispatch of an [`Effect`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EffectPass {
    /// The entry point.
    pub entry: String,
    /// The pixels that one workgroup writes. Dispatch as many as cover the picture.
    pub tile: [usize; 2],
}

impl Effect {
    /// The name of its file.
    pub const FILE: &str = "effect.wgsl";

    /// Bakes a style. The same style gives the same text on any machine.
    pub fn new(style: &Style) -> Self {
        let radius = style.network().radius();
        let lanes = if radius > 12 { 256 } else { 128 };
        let tile = [lanes - 2 * radius, (6 * radius).max(8)];
        let program = Program::new(style);
        let mut source = format!("{FRAME}{}", program.text);
        put!(source, "const FIRST_LEVELS = {};", style.quantised()[0].levels);
        let constants = [
            ("LANES", lanes),
            ("LAST_LANE", lanes - 1),
            ("COLUMNS", tile[0]),
            ("ROWS", tile[1]),
            ("RADIUS", radius),
            ("END_ROW", tile[1] + radius),
            ("TAPE", program.tape),
            ("HISTORY", program.history),
        ];
        for (name, value) in constants {
            put!(source, "const {name} = {value};");
        }
        Self {
            wgsl: minify::minify(&source),
            passes: vec![EffectPass { entry: "main".into(), tile }],
            scratch_bytes_per_pixel: 0,
            weight_bytes: program.weight_bytes,
        }
    }
}
