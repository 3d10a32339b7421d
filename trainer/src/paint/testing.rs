//! A small easel of random pictures.

use std::sync::Arc;

use scumble_features::Weights;
use scumble_model::{Network, testing};
use scumble_pictures::Frame;

use super::{
    Batch, Easel,
    easel::{Spot, Spots},
    swatches::Swatches,
};
use crate::{
    data::Pool,
    fused::paint::{Balance, Critic},
    patches::{Draw, Setup},
};

/// One crop with a partner and one without. Their deepest maps don't fill Winograd's tiles.
pub(crate) fn batch(network: &Network, features: Weights, motion: f32) -> Batch {
    const SIDE: usize = 48;
    let window = |seed| Pool::whole(&opaque(testing::frame(70, 70, seed)), &opaque(testing::frame(70, 70, seed + 9)));
    let pool = Arc::new(Pool::join(vec![window(0), window(1)], false));
    let swatch = |seed| {
        let frame = testing::frame(SIDE, SIDE, seed);
        Vec::from_iter((0..frame.area()).map(|index| std::array::from_fn(|c| frame.pixels.unit(index)[c])))
    };
    let critic = Critic::new(features);
    let easel = Easel {
        shifts: (0..pool.texels.len()).map(|index| [(index % 50) as i16 * 100, -2000, 900, 0]).collect(),
        pool: pool.clone(),
        side: SIDE,
        swatches: Swatches::new(&[20, 21, 22].map(swatch), 3, &critic.vgg),
        balance: Balance::new(3.0),
        critic,
        trained: Spots {
            partnered: vec![Spot { window: 0, corner: [0, 60], odds: vec![1.0] }],
            unpartnered: vec![Spot { window: 1, corner: [11, 11], odds: vec![1.0; 3] }],
        },
        held: Spots::default(),
    };
    let plan = network.plan();
    let setup = Setup { flicker_weight: 100.0 * motion, ..Setup::new(pool, plan, 2, SIDE + 2 * plan.near_radius()) };
    Batch::new(&Arc::new(easel), Draw::new(setup))
}

fn opaque(frame: Frame) -> Frame {
    Frame::from_fn(frame.width, frame.height, |x, y| {
        let [red, green, blue, _] = frame.pixels.eight(y * frame.width + x);
        [red, green, blue, 255]
    })
}
