//! The trainer, as the studio takes it.

use std::sync::Arc;

use scumble_studio::{Report, Trainer};
use scumble_trainer::{Event, Job, Loss, train};

pub fn trainer() -> Trainer {
    Arc::new(|lesson, stop, report| {
        let mut job = Job::new(&lesson.before, &lesson.after, &lesson.out);
        (job.settings.budget, job.settings.loss) = (Some(lesson.budget), lesson.is_painterly.then_some(Loss::Texture));
        let outcome = train(&job, stop, &mut |event| match event {
            Event::Notice(text) => report(Report::Notice(text)),
            Event::Warning(text) => report(Report::Notice(format!("Warning: {text}"))),
            Event::Progress { step, steps, psnr, .. } => report(Report::Progress(step as f32 / steps as f32, psnr)),
            Event::Draft(style) => report(Report::Draft(style)),
            _ => {}
        });
        outcome.map(|outcome| outcome.style).map_err(|error| error.to_string())
    })
}
