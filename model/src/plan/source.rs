//! The sources: what a network can know at a pixel before it has computed anything.
//!
//! A source is defined here and nowhere else. Its formula goes into every shader, the GPU's training kernel included,
//! and the twin in Rust serves the reference, the CPU kernel and training on the CPU.

use super::Formula;

/// Something that every way of running supplies at a pixel, and that a source's formula may use by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// `colour: vec4f`, sRGB-encoded and in 0..1.
    Colour,
    /// `depth: f32`, near/z after the depth scale and in 0..1.
    Depth,
    /// `uv: vec2f`, running from -1 to 1 across and down the whole picture.
    Uv,
    /// `pixel: vec2u`, the column and row from the top left of the whole picture.
    Pixel,
}

impl Given {
    /// Everything that is given.
    pub const ALL: [Self; 4] = [Self::Colour, Self::Depth, Self::Uv, Self::Pixel];

    /// Its name in formulas.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "colour",
            Self::Depth => "depth",
            Self::Uv => "uv",
            Self::Pixel => "pixel",
        }
    }

    /// Its type in WGSL.
    pub fn type_name(self) -> &'static str {
        match self {
            Self::Colour => "vec4f",
            Self::Depth => "f32",
            Self::Uv => "vec2f",
            Self::Pixel => "vec2u",
        }
    }
}

/// Everything that is [given](Given) at one pixel, on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs, reason = "`Given` documents each")]
pub struct Site {
    pub colour: [f32; 4],
    pub depth: f32,
    pub uv: [f32; 2],
    pub pixel: [u32; 2],
}

/// Four channels that are made from what is [given](Given).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Source {
    /// Red, green and blue, from -1 to 1.
    Colour,
    /// The same, and the logarithm of depth. Its differences are relative, so an edge looks alike near and far.
    ColourAndLogDepth,
    /// `(u, v, u², v²)`.
    Position,
    /// Four independent numbers, spread evenly over -1..1, that are a hash of the pixel's column and row. They are the
    /// same in every frame, and exact in 16-bit floats.
    Noise,
}

impl Source {
    /// The sources that a layer can ask for by [name](Source::name), in the order of their weights. The others are a
    /// network's input.
    pub const OPTIONAL: [Self; 2] = [Self::Position, Self::Noise];

    /// Every source.
    pub fn all() -> impl Iterator<Item = Self> {
        [Self::Colour, Self::ColourAndLogDepth].into_iter().chain(Self::OPTIONAL)
    }

    /// Its word in a network's notation and in files, which also names its function in shaders.
    pub fn name(self) -> &'static str {
        match self {
            Self::Colour => "input",
            Self::ColourAndLogDepth => "input_log_depth",
            Self::Position => "position",
            Self::Noise => "noise",
        }
    }

    /// The optional source with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::OPTIONAL.into_iter().find(|source| source.name() == name)
    }

    /// How many of its channels are used. No weight reads the others, so a formula may leave any finite number there.
    pub fn channels(self) -> usize {
        match self {
            Self::Colour => 3,
            Self::ColourAndLogDepth | Self::Position | Self::Noise => 4,
        }
    }

    /// Its four channels, from what is [given](Given).
    pub fn formula(self) -> Formula {
        match self {
            Self::Colour => Formula::new("colour * 2 - 1"),
            Self::ColourAndLogDepth => Formula::new("vec4f(colour.rgb * 2 - 1, log2(depth + 0.0625) / 2 + 1)"),
            Self::Position => Formula::new("vec4f(uv, uv * uv)"),
            Self::Noise => Formula {
                statements: &[
                    "let seed: u32 = pixel.x * 2654435761u + pixel.y * 2246822519u;",
                    "let once: u32 = (seed ^ (seed >> 16u)) * 2146121005u;",
                    "let twice: u32 = (once ^ (once >> 15u)) * 2221713035u;",
                    "let bits: u32 = twice ^ (twice >> 16u);",
                ],
                result: "(vec4f(vec4u(bits, bits >> 8u, bits >> 16u, bits >> 24u) % 256u) - 127.5) / 128",
            },
        }
    }

    /// The twin of the [formula](Source::formula), over a row of pixels. It writes a plane for each channel, with zeros
    /// in those that are unused.
    #[inline(always)]
    pub fn fill(self, sites: impl Iterator<Item = Site>, planes: [&mut [f32]; 4]) {
        match self {
            Self::Colour => fill_with(colour, sites, planes),
            Self::ColourAndLogDepth => fill_with(colour_and_log_depth, sites, planes),
            Self::Position => fill_with(position, sites, planes),
            Self::Noise => fill_with(noise, sites, planes),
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
fn position(site: Site) -> [f32; 4] {
    let [u, v] = site.uv;
    [u, v, u * u, v * v]
}

/// The shifts and the last two factors are those of Wellons's integer hash "lowbias32".
#[inline(always)]
fn noise(site: Site) -> [f32; 4] {
    let [x, y] = site.pixel;
    let seed = x.wrapping_mul(2_654_435_761).wrapping_add(y.wrapping_mul(2_246_822_519));
    let once = (seed ^ (seed >> 16)).wrapping_mul(2_146_121_005);
    let twice = (once ^ (once >> 15)).wrapping_mul(2_221_713_035);
    let bits = twice ^ (twice >> 16);
    let channel = |shift: u32| (((bits >> shift) % 256) as f32 - 127.5) / 128.0;
    [channel(0), channel(8), channel(16), channel(24)]
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_twin_reads_just_what_its_formula_needs() {
        let site = Site::default();
        for source in Source::all() {
            for given in Given::ALL {
                let moved = match given {
                    Given::Colour => Site { colour: [0.5; 4], ..site },
                    Given::Depth => Site { depth: 0.5, ..site },
                    Given::Uv => Site { uv: [0.5; 2], ..site },
                    Given::Pixel => Site { pixel: [5; 2], ..site },
                };
                assert_eq!(source.at(moved) != source.at(site), source.needs(given), "{source:?} and {given:?}");
            }
        }
    }
}
