//! The trainer, as the studio takes it.

use std::{
    io,
    sync::{Arc, atomic::AtomicBool},
};

use scumble_model::Style;
use scumble_studio::{Matching, Material, Trainer, TrainerError, TrainingEvent, TrainingRequest};
use scumble_trainer::{Event, Job, Loss, TrainError};

pub fn trainer() -> Trainer {
    Arc::new(train)
}

fn job(request: &TrainingRequest) -> Job {
    let mut job;
    match &request.material {
        Material::Pairs { before, after, matching, align } => {
            job = Job::new(before, after, &request.out);
            job.settings.reading.align = *align;
            job.settings.loss = Some(match matching {
                Matching::Pixels => Loss::Pixel,
                Matching::Grain => Loss::Texture,
                Matching::Marks => Loss::Paint,
            });
        }
        Material::Painting { path, mark_size, keep_colour } => {
            job = Job::from_painting(path, &request.out);
            job.settings.loss = Some(Loss::Paint);
            job.settings.mark_size = Some(*mark_size);
            job.settings.keep_colour = Some(*keep_colour);
        }
    }
    job.also.extend(request.also.clone());
    let settings = &mut job.settings;
    settings.budget = Some(request.budget);
    settings.reach = true;
    settings.motion = Some(request.motion);
    settings.mark_strength = (settings.loss == Some(Loss::Paint)).then_some(request.mark_strength);
    settings.features = request.features.clone();
    settings.resume = request.resume;
    job
}

fn train(
    request: &TrainingRequest,
    stop: &AtomicBool,
    observer: &mut dyn FnMut(TrainingEvent),
) -> Result<Style, TrainerError> {
    let job = job(request);
    let mut is_downloading = false;
    let mut forward = |event| match event {
        Event::Notice(text) => observer(TrainingEvent::Notice(text)),
        Event::Warning(text) => observer(TrainingEvent::Warning(text)),
        Event::PictureWarning(warning) => observer(TrainingEvent::Warning(warning.to_string())),
        Event::Progress { step, steps, psnr, paint_loss, .. } => {
            observer(TrainingEvent::Progress { share: step as f32 / steps as f32, psnr, paint_loss });
        }
        Event::Draft(style) => observer(TrainingEvent::Draft(style)),
        Event::Downloading { total, .. } if !is_downloading => {
            is_downloading = true;
            observer(TrainingEvent::Notice(format!("downloading {:.0} MB of VGG-16, once", total as f64 / 1e6)));
        }
        Event::NeedsAlignment => observer(TrainingEvent::Warning("to have the shifts undone, tick Align".into())),
        Event::NeedsPaint => {
            let warning = "the after pictures have marks that matching pixels can only blur; choose Marks";
            observer(TrainingEvent::Warning(warning.into()));
        }
        _ => {}
    };
    let outcome = scumble_trainer::train(&job, stop, &mut forward).map_err(with_advice)?;
    Ok(outcome.style)
}

/// The trainer's error, with the field that gets round it.
fn with_advice(error: TrainError) -> TrainerError {
    match error {
        TrainError::Download(_) => {
            TrainerError::new(io::Error::other(format!("{error}; give that file as the feature network")))
        }
        _ => TrainerError::new(error),
    }
}
