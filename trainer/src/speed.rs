//! Timing training steps, for `scumble bench --training`.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use burn::tensor::Device;
use scumble_model::{Network, plan::MatrixId, testing};
use scumble_pictures::Rect;

use crate::{
    DeviceChoice, TrainError,
    data::Pool,
    device::Hardware,
    fused::GpuKernels,
    learner::{Learner, Snapshot},
    patches::{Draw, Objective, Setup, key},
};

const PICTURE: Rect = Rect { x: 0, y: 0, width: 384, height: 256 };
const WARM_UP_STEPS: usize = 1024;
const RATE: f64 = 1e-3;

/// The mean time of a step of sixteen 64×64 patches from so many 384×256 pairs, with sampling and the optimiser. The
/// first 1,024 steps, in which shaders compile and the optimiser renews its bases more often, are not timed.
pub fn step_time(network: &Network, device: DeviceChoice, pairs: usize, steps: usize) -> Result<Duration, TrainError> {
    let device = Hardware::open(device)?.device;
    let input = testing::frame(PICTURE.width, PICTURE.height, 0);
    let target = testing::frame(PICTURE.width, PICTURE.height, 1);
    let setup = Arc::new(Setup {
        pool: Arc::new(Pool::cut(&input, &target, &vec![PICTURE; pairs])),
        plan: network.plan().clone(),
        batch: 16,
        patch: 64,
        steady_noise: 0.0,
        learns_alpha: false,
        gpu: GpuKernels::default(),
    });
    let warm = take_steps(&device, &setup, &Snapshot::initial(&setup.plan, 0), WARM_UP_STEPS)?;
    let start = Instant::now();
    take_steps(&device, &setup, &warm, steps)?;
    Ok(start.elapsed() / steps as u32)
}

fn take_steps(device: &Device, setup: &Arc<Setup>, from: &Snapshot, steps: usize) -> Result<Snapshot, TrainError> {
    let mut learner = Learner::new(device, &setup.plan, from);
    for step in 0..steps {
        let draw = Draw {
            setup: setup.clone(),
            key: key(0, step),
            symmetric: true,
            first_matrix: MatrixId::FIRST,
            objective: Objective::Pixel,
        };
        learner = learner.step(draw, RATE);
    }
    let (snapshot, _) = learner.finish()?;
    Ok(snapshot)
}
