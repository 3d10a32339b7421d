//! Timing training steps, for `scumble bench --training`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use scumble_model::{Network, testing};
use scumble_pictures::Rect;

use crate::{
    DeviceChoice, TrainError,
    data::Pool,
    device::Hardware,
    learner::{Learner, Snapshot},
    patches::{Draw, Setup},
};

const PICTURE: Rect = Rect { x: 0, y: 0, width: 384, height: 256 };
const WARM_UP_STEPS: usize = 1024;
const RATE: f64 = 1e-3;
const JITTER: f32 = 1e-3;

/// The mean time of a step of sixteen 64×64 patches from so many 384×256 pairs, with sampling and the optimiser. The
/// first 1,024 steps, in which shaders compile and the optimiser renews its bases more often, are not timed.
pub fn step_time(network: &Network, device: DeviceChoice, pairs: usize, steps: usize) -> Result<Duration, TrainError> {
    let device = Hardware::open(device)?.device;
    let input = testing::frame(PICTURE.width, PICTURE.height, 0);
    let target = testing::frame(PICTURE.width, PICTURE.height, 1);
    let guide = (network.guide_channels() > 0).then(|| testing::guide(&input));
    let plan = network.plan();
    let pool = Arc::new(Pool::cut(&input, &target, &vec![PICTURE; pairs]).with_guide(guide.as_ref()));
    let draw = Draw { symmetric: true, jitter: JITTER, ..Draw::new(Setup::new(pool, plan, 16, 64)) };
    let warm = Learner::new(&device, plan, &Snapshot::initial(plan, 0)).practise(&draw, WARM_UP_STEPS, |_| RATE)?;
    let start = Instant::now();
    Learner::new(&device, plan, &warm).practise(&draw, steps, |_| RATE)?;
    Ok(start.elapsed() / steps as u32)
}
