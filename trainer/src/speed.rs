//! Timing training steps, for `scumble bench --training`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use scumble_model::{Network, Rect, testing};

use crate::{
    DeviceChoice, TrainError,
    data::Pool,
    device::Hardware,
    learner::{Learner, Snapshot},
    patches::{Draw, Objective, Plan, key},
};

/// The mean time of a step of sixteen 64×64 patches from so many 384×256 pairs, with sampling and the optimiser. The
/// first 1,024 steps, in which shaders compile and the optimiser renews its bases more often, are not timed.
pub fn step_time(network: &Network, device: DeviceChoice, pairs: usize, steps: usize) -> Result<Duration, TrainError> {
    let (device, whole) = (Hardware::open(device)?.device, Rect { x: 0, y: 0, width: 384, height: 256 });
    let pair = [0, 1].map(|seed| testing::frame(whole.width, whole.height, seed));
    let pool = Arc::new(Pool::cut(&pair, &vec![whole; pairs], network.depth()));
    let plan = Plan {
        pool,
        network: network.clone(),
        batch: 16,
        patch: 64,
        noise: 0.0,
        learns_alpha: false,
        gpu: Default::default(),
    };
    let like = Draw { plan: Arc::new(plan), key: 0, symmetric: true, first_layer: 0, objective: Objective::Pixel };
    let draws = |count| (0..count).map(|step| (Draw { key: key(0, step), ..like.clone() }, 1e-3));
    let (warm, _) = Learner::new(&device, network, &Snapshot::initial(network, 0)).learn(draws(1024))?;
    let start = Instant::now();
    Learner::new(&device, network, &warm).learn(draws(steps))?;
    Ok(start.elapsed() / steps as u32)
}
