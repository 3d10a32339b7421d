//! Scoring weights on the pictures that were held back.

use scumble_cpu::Kernel;
use scumble_model::{Scores, Style, plan::Plan};
use scumble_pictures::{Frame, codecs::PictureError, score};

use crate::{
    data::{Dataset, Probe},
    report::Exhibit,
};

/// The mean PSNR on the probes, which steers a run.
pub(crate) fn probe_psnr(plan: &Plan, weights: &[f32], data: &Dataset) -> f64 {
    let kernel = Kernel::new(plan, weights);
    let mut total = 0.0;
    for probe in &data.probes {
        let result = probe.result(&kernel);
        total +=
            if data.changes_alpha { rgba_psnr(&result, probe) } else { score::psnr(&result, &probe.colour_target) };
    }
    total / data.probes.len() as f64
}

/// With alpha as a fourth channel.
fn rgba_psnr(result: &Frame, probe: &Probe) -> f64 {
    let squared_error = |psnr: f64| 10_f64.powf(-psnr / 10.0);
    let colour = squared_error(score::psnr(result, &probe.colour_target));
    let alpha = squared_error(score::alpha_psnr(result, &probe.target));
    -10.0 * (0.75 * colour + 0.25 * alpha).log10()
}

/// Scores a style on everything that was held back, and keeps a few of the results to show.
pub(crate) fn final_scores(
    style: &Style,
    unquantised: &[f32],
    data: &Dataset,
) -> Result<(Scores, Vec<Exhibit>), PictureError> {
    let plan = style.network().plan();
    let kernel = Kernel::new(plan, &style.weights());
    let unquantised_kernel = Kernel::new(plan, unquantised);
    let share = 1.0 / data.held.len() as f64;
    let mut scores = Scores::default();
    let mut exhibits = Vec::new();
    for held in &data.held {
        let probe = held.read(plan.halo())?;
        let before = probe.before();
        let result = probe.result(&kernel);
        let target = &probe.colour_target;
        let psnr = score::psnr(&result, target);
        scores.psnr += share * psnr;
        scores.ssim += share * score::ssim(&result, target);
        scores.input_psnr += share * score::psnr(&before, target);
        scores.unquantised_psnr += share * score::psnr(&probe.result(&unquantised_kernel), target);
        if data.changes_alpha {
            *scores.alpha_psnr.get_or_insert(0.0) += share * score::alpha_psnr(&result, &probe.target);
        }
        if exhibits.len() < Exhibit::MOST {
            exhibits.push(Exhibit::new(&probe.name, psnr, [&before, &result, &probe.target], data.changes_alpha));
        }
    }
    scores.measured_on = data.measured_on.clone();
    Ok((scores, exhibits))
}
