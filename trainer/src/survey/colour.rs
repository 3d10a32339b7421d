//! Whether a look depends on a pixel's colour alone. If it does, pixels of the same colour are changed alike.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use scumble_pictures::{Sample, score::PERFECT};

use crate::data::{Pool, Texel};

const SAMPLES: usize = 1 << 18;
/// With fewer pairs of pixels, or fewer colours among them, nothing can be told.
const FEWEST_PAIRS: usize = 1000;
const FEWEST_COLOURS: usize = 50;

/// The PSNR that the best function of the colour would have.
pub(super) fn ceiling(pool: &Pool, learns_alpha: bool) -> Option<f64> {
    let count = pool.paired_texels().len();
    let mut rng = Rng::with_seed(0);
    let channels = if learns_alpha { 4 } else { 3 };
    // For each colour, the last pixel that had it, and whether another had it before.
    let mut seen: FxHashMap<[u16; 3], (usize, bool)> = FxHashMap::default();
    let mut squares = 0.0;
    let mut pairs = 0;
    for _ in 0..SAMPLES.min(count) {
        let index = rng.usize(..count);
        let texel = &pool.texels[index];
        if !texel.is_visible() && !learns_alpha {
            continue;
        }
        let [red, green, blue, _] = texel.input.map(|sample| sample >> 8);
        let (last, is_repeated) = seen.entry([red, green, blue]).or_insert((index, false));
        if *last != index {
            let gaps = change(texel).into_iter().zip(change(&pool.texels[*last])).map(|(a, b)| f64::from(a - b));
            squares += gaps.take(channels).map(|gap| gap * gap).sum::<f64>();
            pairs += 1;
            *last = index;
            *is_repeated = true;
        }
    }
    let colours = seen.values().filter(|(_, is_repeated)| *is_repeated).count();
    // The difference of two pixels varies twice as much as each does.
    let variance = squares / (2 * channels * pairs) as f64;
    (pairs >= FEWEST_PAIRS && colours >= FEWEST_COLOURS).then(|| (-10.0 * variance.log10()).min(PERFECT))
}

/// What the look does to a pixel. Hidden colour counts for nothing.
fn change(texel: &Texel) -> [f32; 4] {
    std::array::from_fn(|channel| {
        let counts = channel == 3 || texel.is_visible();
        if counts { texel.target[channel].to_unit() - texel.input[channel].to_unit() } else { 0.0 }
    })
}
