//! Pieces of the pairs, with what a small network leaves unexplained in them.

use burn::tensor::Device;
use fastrand::Rng;
use scumble_cpu::Kernel;
use scumble_model::{Controls, Guided, Network, plan::Wave};
use scumble_pictures::{Frame, Pixels, Place, Rect, Sample};

use crate::{
    TrainError,
    data::{Dataset, Pool, Texel, cells},
    learner::{Learner, Snapshot},
    patches::{Draw, Setup},
    recipe::Recipe,
    run::Schedule,
};

/// The most pixels of a crop each way, and of all crops together.
const SIDE: usize = 512;
const PIXELS: usize = 3 << 19;
const MOST_CROPS: usize = 24;

const LAYERS: &str = "8:3x3,4:linear,4:3x3:d2,12:input,4:input";
const LAYERS_WITH_WAVES: &str = "8:3x3,4:linear,4:3x3:d2,16:input,16,4:input";
const STEPS: usize = 600;
const BATCH: usize = 8;
const PATCH: usize = 32;
const RATE: f64 = 0.02;

pub(super) struct Crop {
    /// The input, with its depth if the look reads any.
    pub input: Frame,
    /// The picture's column and row at its top left.
    pub origin: [usize; 2],
    /// The position of its top left pixel, and the change from one pixel to the next.
    pub uv: [f32; 2],
    pub uv_step: [f32; 2],
    pub is_visible: Vec<bool>,
    /// The target less the small network's result, in a plane for each of red, green and blue. It is 0 where hidden.
    pub residual: [Vec<f32>; 3],
}

/// The small network reads these waves, if there are any. Gives `None` if it comes to nothing.
pub(super) fn with_residuals(data: &Dataset, recipe: &Recipe, waves: &[Wave]) -> Result<Option<Vec<Crop>>, TrainError> {
    let layers = if waves.is_empty() { LAYERS } else { LAYERS_WITH_WAVES };
    let network = layers.parse().and_then(|network: Network| network.with_waves(waves)).expect("it is well formed");
    let network = network.with_depth(recipe.network.depth());
    let network = network.with_guide(data.pool.guide_channels()).expect("it is far within the limits");
    let plan = network.plan();
    let draw = Draw::new(Setup::new(data.pool.clone(), plan, BATCH, PATCH));
    let schedule = Schedule { steps: 0..STEPS.min(recipe.steps), highest: RATE };
    // A GPU would take longer to compile it than the CPU takes to train it.
    let learner = Learner::new(&Device::flex(), plan, &Snapshot::initial(plan, 0));
    let snapshot = learner.practise(&draw, schedule.steps.len(), |step| schedule.rate(step))?;
    if !snapshot.is_sound(plan) {
        return Ok(None);
    }
    let kernel = Kernel::new(plan, &snapshot.weights);
    let cut = |(window, part)| Crop::new(&data.pool, window, part, &kernel, network.depth().is_some());
    Ok(Some(choose(&data.pool).into_iter().map(cut).collect()))
}

/// Parts of windows from all over the pool, each with its window's index.
fn choose(pool: &Pool) -> Vec<(usize, Rect)> {
    let mut parts = Vec::new();
    let every = pool.paired_windows().len().div_ceil(MOST_CROPS);
    let most_each = (PIXELS / (SIDE * SIDE) * every).div_ceil(pool.paired_windows().len());
    for (index, window) in pool.paired_windows().iter().enumerate().step_by(every) {
        let [width, height] = window.size.map(|side| side as usize);
        let shows_any = |part: Rect| {
            let texels = &pool.texels[window.start as usize..];
            part.rows(width).any(|row| texels[row].iter().any(Texel::is_visible))
        };
        let whole = Rect { x: 0, y: 0, width, height };
        let mut cells = cells(whole, SIDE);
        // With one seed, pictures of one size give the same parts of the screen, where their waves add up.
        Rng::with_seed(0).shuffle(&mut cells);
        parts.extend(cells.into_iter().filter(|&cell| shows_any(cell)).take(most_each).map(|cell| (index, cell)));
    }
    let pixels: usize = parts.iter().map(|(_, part)| part.width * part.height).sum();
    parts.into_iter().step_by(pixels.div_ceil(PIXELS).max(1)).collect()
}

impl Crop {
    fn new(pool: &Pool, window: usize, part: Rect, kernel: &Kernel, has_depth: bool) -> Self {
        let window = &pool.windows[window];
        let indices = || part.rows(window.size[0] as usize).flatten().map(|index| window.start as usize + index);
        let texels = Vec::from_iter(indices().map(|index| pool.texels[index]));
        let input = Frame {
            width: part.width,
            height: part.height,
            pixels: Pixels::Sixteen(texels.iter().map(|texel| texel.input).collect()),
            depth: has_depth.then(|| texels.iter().map(|texel| texel.depth).collect()),
        };
        let guides: Option<_> = indices().map(|index| pool.guides.get(index).copied()).collect();
        let guide = guides.map(|guides| input.with_pixels(Pixels::Sixteen(guides)));
        let origin = [window.origin[0] as usize + part.x, window.origin[1] as usize + part.y];
        // The small network doesn't read the position, so the picture's size is of no account.
        let picture = Guided { frame: &input, guide: guide.as_ref() };
        let result = kernel.apply(picture, Place { origin, ..input.whole() }, Controls::default());
        let residual = [0, 1, 2].map(|channel| {
            let gap = |(index, texel): (usize, &Texel)| texel.target[channel].to_unit() - result.unit(index)[channel];
            texels.iter().enumerate().map(|pixel| if pixel.1.is_visible() { gap(pixel) } else { 0.0 }).collect()
        });
        Self {
            input,
            origin,
            uv: [window.uv[0] + part.x as f32 * window.uv_step[0], window.uv[1] + part.y as f32 * window.uv_step[1]],
            uv_step: window.uv_step,
            is_visible: texels.iter().map(Texel::is_visible).collect(),
            residual,
        }
    }

    /// The mean of the input's red, green and blue at each pixel.
    pub fn grey(&self) -> Vec<f32> {
        (0..self.input.area()).map(|index| self.input.pixels.unit(index)[..3].iter().sum::<f32>() / 3.0).collect()
    }
}
