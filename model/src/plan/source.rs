//! The sources: what a network can know at a pixel before it has computed anything.
//!
//! A source is defined here and nowhere else. Its formula goes into every shader, the GPU's training kernel included,
//! and the twin in Rust serves the reference, the CPU kernel and training on the CPU.

use std::f32::consts::TAU;

use super::{Formula, Wave};

/// Something that every way of running supplies at a pixel, and that a source's formula may use by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// `colour: vec4f`, sRGB-encoded and in 0..1.
    Colour,
    /// `depth: f32`, near/z after the depth scale and in 0..1.
    Depth,
    /// `guide: vec4f`, the host's four further channels, in 0..1.
    Guide,
    /// `uv: vec2f`, running from -1 to 1 across and down the whole picture.
    Uv,
    /// `pixel: vec2u`, the column and row from the top left of the whole picture. At a halved level, the level's own
    /// column and row, times the pixels that one of them spans. On a [grid](super::surround::Grid) it counts learned
    /// pixels, or parts of them, from where the marks have been moved to.
    Pixel,
    /// `seed: u32`, which chooses the marks, and is the same all over the picture.
    Seed,
}

impl Given {
    /// Everything that is given.
    pub const ALL: [Self; 6] = [Self::Colour, Self::Depth, Self::Guide, Self::Uv, Self::Pixel, Self::Seed];

    /// Its name in formulas.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "colour",
            Self::Depth => "depth",
            Self::Guide => "guide",
            Self::Uv => "uv",
            Self::Pixel => "pixel",
            Self::Seed => "seed",
        }
    }

    /// Its type in WGSL.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Colour | Self::Guide => "vec4f",
            Self::Depth => "f32",
            Self::Uv => "vec2f",
            Self::Pixel => "vec2u",
            Self::Seed => "u32",
        }
    }
}

/// Everything that is [given](Given) at one pixel, on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "`Given` documents each")]
pub struct Site {
    pub colour: [f32; 4],
    pub depth: f32,
    pub guide: [f32; 4],
    pub uv: [f32; 2],
    pub pixel: [u32; 2],
    pub seed: u32,
}

/// Four channels that are made from what is [given](Given).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// Red, green and blue, from -1 to 1.
    Colour,
    /// The same, and the logarithm of depth. Its differences are relative, so an edge looks alike near and far.
    ColourAndLogDepth,
    /// So many of the guide's first channels, from -1 to 1.
    Guide(u8),
    /// `(u, v, u², v²)`.
    Position,
    /// Four independent numbers, spread evenly over -1..1, that are a hash of the pixel's column and row. They are the
    /// same in every frame, and exact in 16-bit floats.
    Noise,
    /// The cosine and the sine of each of two waves, negated. Their phase is 0 at the picture's top left pixel.
    Waves([Wave; 2]),
    /// One number, spread evenly over -1..1, that is a hash of the pixel, the seed and this salt. Each level has its own
    /// salt, which is below 128.
    Grain(u8),
    /// So many channels of zeros.
    Zeros(u8),
}

impl Source {
    /// The sources that a layer can ask for by [name](Source::name), in the order of their weights. The others are a
    /// network's input, its waves, and those of cells.
    pub const OPTIONAL: [Self; 2] = [Self::Position, Self::Noise];

    /// The name by which a formula knows its source's [constants](Source::constants), a `vec4u`.
    pub const CONSTANTS: &str = "constants";

    /// A source of every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        let waves = Self::Waves([Wave([1 << 28; 2]); 2]);
        [Self::Colour, Self::ColourAndLogDepth, Self::Guide(4)].into_iter().chain(Self::OPTIONAL).chain([
            waves,
            Self::Grain(1),
            Self::Zeros(4),
        ])
    }

    /// Its word in a network's notation and in files, which also names its function in shaders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "input",
            Self::ColourAndLogDepth => "input_log_depth",
            Self::Guide(_) => "input_guide",
            Self::Position => "position",
            Self::Noise => "noise",
            Self::Waves(_) => "waves",
            Self::Grain(_) => "grain",
            Self::Zeros(_) => "zeros",
        }
    }

    /// What its function takes besides what is given. All sources of one kind share a function.
    pub fn constants(self) -> Option<[u32; 4]> {
        match self {
            Self::Colour | Self::ColourAndLogDepth | Self::Guide(_) | Self::Position | Self::Noise | Self::Zeros(_) => {
                None
            }
            Self::Grain(salt) => Some([salt.into(), 0, 0, 0]),
            Self::Waves([Wave([a, b]), Wave([c, d])]) => Some([a, b, c, d]),
        }
    }

    /// The optional source with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::OPTIONAL.into_iter().find(|source| source.name() == name)
    }

    /// How many groups of four channels it makes. They are all alike.
    pub fn groups(self) -> usize {
        match self {
            Self::Zeros(channels) => usize::from(channels).div_ceil(4),
            _ => 1,
        }
    }

    /// How many of a group's channels are used. No weight reads the others, so a formula may leave anything finite there.
    pub fn channels(self) -> usize {
        match self {
            Self::Grain(_) => 1,
            Self::Colour => 3,
            Self::Guide(channels) | Self::Zeros(channels) => usize::from(channels).min(4),
            Self::ColourAndLogDepth | Self::Position | Self::Noise | Self::Waves(_) => 4,
        }
    }

    /// Its four channels, from what is [given](Given).
    pub fn formula(self) -> Formula {
        match self {
            Self::Colour => Formula::new("colour * 2 - 1"),
            Self::ColourAndLogDepth => Formula::new("vec4f(colour.rgb * 2 - 1, log2(depth + 0.0625) / 2 + 1)"),
            Self::Guide(_) => Formula::new("guide * 2 - 1"),
            Self::Position => Formula::new("vec4f(uv, uv * uv)"),
            Self::Noise => Formula {
                statements: &[
                    "let key: u32 = pixel.x * 2654435761u + pixel.y * 2246822519u;",
                    "let once: u32 = (key ^ (key >> 16u)) * 2146121005u;",
                    "let twice: u32 = (once ^ (once >> 15u)) * 2221713035u;",
                    "let bits: u32 = twice ^ (twice >> 16u);",
                ],
                result: "(vec4f(vec4u(bits, bits >> 8u, bits >> 16u, bits >> 24u) % 256u) - 127.5) / 128",
            },
            // The phase wraps round as an integer, and WGSL's sine is exact only from -π to π.
            Self::Waves(_) => Formula {
                statements: &["let phase: vec4u = constants.xxzz * pixel.x + constants.yyww * pixel.y;"],
                result: "sin(vec4f(phase + vec4u(1u, 0u, 1u, 0u) * 1073741824u) / 683565276 - 3.141593)",
            },
            Self::Grain(_) => Formula {
                statements: &[
                    "let key: u32 = pixel.x * 59797u + pixel.y * 2246822519u + (seed * 128u + constants.x) * 668265263u;",
                    "let once: u32 = (key ^ (key >> 16u)) * 2146121005u;",
                ],
                result: "vec4f(vec4u((once ^ (once >> 15u)) * 2221713035u, 0u, 0u, 0u)) / 2147483648 - 1",
            },
            Self::Zeros(_) => Formula::new("vec4f(0, 0, 0, 0)"),
        }
    }

    /// The twin of the [formula](Source::formula), over a row of pixels. It writes a plane for each channel, with zeros
    /// in those that are unused.
    #[inline(always)]
    pub fn fill(self, sites: impl Iterator<Item = Site>, planes: [&mut [f32]; 4]) {
        match self {
            Self::Colour => fill_with(colour, sites, planes),
            Self::ColourAndLogDepth => fill_with(colour_and_log_depth, sites, planes),
            Self::Guide(channels) => fill_with(
                #[inline(always)]
                |site| guide(channels, site),
                sites,
                planes,
            ),
            Self::Position => fill_with(position, sites, planes),
            Self::Noise => fill_with(noise, sites, planes),
            Self::Waves(pair) => fill_with(
                #[inline(always)]
                |site| waves(pair, site),
                sites,
                planes,
            ),
            Self::Grain(salt) => fill_with(
                #[inline(always)]
                |site| grain(salt, site),
                sites,
                planes,
            ),
            Self::Zeros(_) => fill_with(|_| [0.0; 4], sites, planes),
        }
    }

    /// The same at one pixel.
    pub fn at(self, site: Site) -> [f32; 4] {
        let mut channels = [[0.0]; 4];
        self.fill([site].into_iter(), channels.each_mut().map(|channel| channel.as_mut_slice()));
        channels.map(|[value]| value)
    }

    /// Whether its formula uses this.
    pub fn needs(self, given: Given) -> bool {
        self.formula().mentions(given.name()) > 0
    }
}

/// The loop is compiled once for each source, so it vectorises and works out only what that source needs of a site.
#[inline(always)]
fn fill_with(source: impl Fn(Site) -> [f32; 4], sites: impl Iterator<Item = Site>, [x, y, z, w]: [&mut [f32]; 4]) {
    for ((((site, x), y), z), w) in sites.zip(x).zip(y).zip(z).zip(w) {
        [*x, *y, *z, *w] = source(site);
    }
}

#[inline(always)]
fn colour(site: Site) -> [f32; 4] {
    let [red, green, blue, _] = site.colour;
    [red * 2.0 - 1.0, green * 2.0 - 1.0, blue * 2.0 - 1.0, 0.0]
}

#[inline(always)]
fn colour_and_log_depth(site: Site) -> [f32; 4] {
    let [red, green, blue, _] = colour(site);
    [red, green, blue, (site.depth + 0.0625).log2() / 2.0 + 1.0]
}

#[inline(always)]
fn guide(channels: u8, site: Site) -> [f32; 4] {
    let channel = |index: u8| if index < channels { site.guide[usize::from(index)] * 2.0 - 1.0 } else { 0.0 };
    [channel(0), channel(1), channel(2), channel(3)]
}

#[inline(always)]
fn position(site: Site) -> [f32; 4] {
    let [u, v] = site.uv;
    [u, v, u * u, v * v]
}

/// The shifts and the last two factors are those of Wellons's integer hash "lowbias32".
#[inline(always)]
fn noise(site: Site) -> [f32; 4] {
    let [x, y] = site.pixel;
    let key = x.wrapping_mul(2_654_435_761).wrapping_add(y.wrapping_mul(2_246_822_519));
    let once = (key ^ (key >> 16)).wrapping_mul(2_146_121_005);
    let twice = (once ^ (once >> 15)).wrapping_mul(2_221_713_035);
    let bits = twice ^ (twice >> 16);
    let channel = |shift: u32| (((bits >> shift) % 256) as f32 - 127.5) / 128.0;
    [channel(0), channel(8), channel(16), channel(24)]
}

#[inline(always)]
fn grain(salt: u8, site: Site) -> [f32; 4] {
    let [x, y] = site.pixel;
    let picture = site.seed.wrapping_mul(128).wrapping_add(salt.into()).wrapping_mul(668_265_263);
    let key = x.wrapping_mul(59_797).wrapping_add(y.wrapping_mul(2_246_822_519)).wrapping_add(picture);
    let once = (key ^ (key >> 16)).wrapping_mul(2_146_121_005);
    let twice = (once ^ (once >> 15)).wrapping_mul(2_221_713_035);
    [twice as f32 / 2_147_483_648.0 - 1.0, 0.0, 0.0, 0.0]
}

#[inline(always)]
fn waves([first, second]: [Wave; 2], site: Site) -> [f32; 4] {
    let [x, y] = site.pixel;
    let phase = |Wave([across, down]): Wave| across.wrapping_mul(x).wrapping_add(down.wrapping_mul(y));
    let first = phase(first);
    let second = phase(second);
    [-sine(first.wrapping_add(QUARTER_TURN)), -sine(first), -sine(second.wrapping_add(QUARTER_TURN)), -sine(second)]
}

const QUARTER_TURN: u32 = 1 << 30;

/// The sine of a phase in 2³²nds of a turn, to within 4e-6. Unlike the library's, it vectorises.
#[inline(always)]
fn sine(phase: u32) -> f32 {
    let turns = phase as i32 as f32 / (4.0 * QUARTER_TURN as f32);
    // The sine is symmetric about a quarter turn, within which its series converges fast.
    let angle = TAU * (0.25 - (turns.abs() - 0.25).abs()).copysign(turns);
    let square = angle * angle;
    angle * (1.0 + square * (-1.0 / 6.0 + square * (1.0 / 120.0 + square * (-1.0 / 5040.0 + square / 362_880.0))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waves_are_exact_at_the_far_corner_of_8k() {
        let pair = [Wave::from_period(5.7, 15.0), Wave::from_period(4.4, 125.0)];
        for pixel in [[0, 0], [1, 2], [3, 1], [7679, 0], [7678, 4319], [7679, 4319]] {
            let channels = Source::Waves(pair).at(Site { pixel, ..Site::default() });
            for (wave, channels) in pair.iter().zip(channels.chunks(2)) {
                let [across, down] = wave.turns();
                let angle = std::f64::consts::TAU * (across * f64::from(pixel[0]) + down * f64::from(pixel[1]));
                assert!((f64::from(channels[0]) + angle.cos()).abs() < 1e-5, "{wave} at {pixel:?}");
                assert!((f64::from(channels[1]) + angle.sin()).abs() < 1e-5, "{wave} at {pixel:?}");
            }
        }
    }

    #[test]
    fn noise_is_even_and_unrelated_between_channels_and_neighbours() {
        let at = |x, y| Source::Noise.at(Site { pixel: [x, y], ..Site::default() });
        let mean =
            |term: &dyn Fn(u32, u32) -> f32| (0..1 << 16).map(|i| term(i % 256, i / 256)).sum::<f32>() / 65_536.0;
        for channel in 0..4 {
            assert!(mean(&|x, y| at(x, y)[channel]).abs() < 0.01);
            for other in 0..4 {
                for [dx, dy] in [[0, 0], [1, 0], [0, 1], [1, 1], [2, 0], [0, 2], [256, 0], [0, 256]] {
                    let covariance = mean(&|x, y| at(x, y)[channel] * at(x + dx, y + dy)[other]);
                    let expected = if other == channel && [dx, dy] == [0, 0] { 1.0 / 3.0 } else { 0.0 };
                    assert!((covariance - expected).abs() < 0.006, "{channel} and {other} at ({dx}, {dy})");
                }
            }
        }
    }

    #[test]
    fn grain_is_even_and_unrelated_between_neighbours_levels_and_seeds() {
        let at = |salt, seed, x, y| Source::Grain(salt).at(Site { pixel: [x, y], seed, ..Site::default() })[0];
        let covariance = |other: &dyn Fn(u32, u32) -> f32| {
            (0..1 << 16).map(|i| at(1, 0, i % 256, i / 256) * other(i % 256, i / 256)).sum::<f32>() / 65_536.0
        };
        assert!(covariance(&|_, _| 1.0).abs() < 0.01);
        assert!((covariance(&|x, y| at(1, 0, x, y)) - 1.0 / 3.0).abs() < 0.006);
        for [dx, dy] in [[1, 0], [0, 1], [1, 1], [2, 0], [0, 2], [16, 0], [0, 16], [256, 0], [0, 256]] {
            assert!(covariance(&|x, y| at(1, 0, x + dx, y + dy)).abs() < 0.006, "({dx}, {dy})");
        }
        assert!(covariance(&|x, y| at(2, 0, x, y)).abs() < 0.006);
        assert!(covariance(&|x, y| at(1, 1, x, y)).abs() < 0.006);
    }

    #[test]
    fn a_twin_reads_just_what_its_formula_needs() {
        let site = Site::default();
        for source in Source::all() {
            for given in Given::ALL {
                let moved = match given {
                    Given::Colour => Site { colour: [0.5; 4], ..site },
                    Given::Depth => Site { depth: 0.5, ..site },
                    Given::Guide => Site { guide: [0.5; 4], ..site },
                    Given::Uv => Site { uv: [0.5; 2], ..site },
                    Given::Pixel => Site { pixel: [5; 2], ..site },
                    Given::Seed => Site { seed: 5, ..site },
                };
                assert_eq!(source.at(moved) != source.at(site), source.needs(given), "{source:?} and {given:?}");
            }
        }
    }
}
