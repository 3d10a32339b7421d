//! The trainer, as the studio takes it.

use std::sync::{Arc, atomic::AtomicBool};

use scumble_model::Style;
use scumble_studio::{Trainer, TrainerError, TrainingEvent, TrainingRequest};
use scumble_trainer::{Event, Job, Loss};

pub fn trainer() -> Trainer {
    Arc::new(train)
}

fn train(
    request: &TrainingRequest,
    stop: &AtomicBool,
    observer: &mut dyn FnMut(TrainingEvent),
) -> Result<Style, TrainerError> {
    let mut job = Job::new(&request.before, &request.after, &request.out);
    job.settings.budget = Some(request.budget);
    job.settings.reach = true;
    job.settings.loss = request.is_painterly.then_some(Loss::Texture);

    let mut forward = |event| match event {
        Event::Notice(text) => observer(TrainingEvent::Notice(text)),
        Event::Warning(text) => observer(TrainingEvent::Warning(text)),
        Event::PictureWarning(warning) => observer(TrainingEvent::Warning(warning.to_string())),
        Event::Progress { step, steps, psnr, .. } => {
            observer(TrainingEvent::Progress { share: step as f32 / steps as f32, psnr });
        }
        Event::Draft(style) => observer(TrainingEvent::Draft(style)),
        _ => {}
    };
    let outcome = scumble_trainer::train(&job, stop, &mut forward).map_err(TrainerError::new)?;
    Ok(outcome.style)
}
