//! Training on one thread, and showing its drafts from another, so that neither waits.

use std::{
    path::PathBuf,
    sync::{atomic::AtomicBool, mpsc},
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Context, TextureHandle};
use scumble_model::{
    Controls, Frame, Rect, Style,
    pictures::{self, DepthEncoding},
};

use super::{Lesson, Report, Trainer};
use crate::editor::job::texture;

/// A look works on pixels, so the middle of a larger picture is shown in place of all of it shrunk.
const LARGEST: usize = 768;
const SHOW_EVERY: Duration = Duration::from_millis(400);

pub(super) enum News {
    /// The first pair.
    Pair([TextureHandle; 2]),
    /// What the look so far makes of its first picture.
    Result(TextureHandle),
    Notice(String),
    Progress(f32, f64),
    Done(Box<Style>),
    Failed(String),
}

pub(super) fn first_pair([before, after]: &[PathBuf; 2]) -> Result<[Frame; 2], String> {
    let pair = pictures::pair(before, after).and_then(|pairing| pairing.pairs[0].read(Some(DepthEncoding::Reversed)));
    let middle = |frame: Frame| {
        let [width, height] = frame.size().map(|side| side.min(LARGEST));
        frame.crop(Rect { x: (frame.width - width) / 2, y: (frame.height - height) / 2, width, height })
    };
    pair.map(|frames| frames.map(middle)).map_err(|error| error.to_string())
}

pub(super) fn train(
    context: &Context,
    trainer: &Trainer,
    lesson: &Lesson,
    stop: &AtomicBool,
    send: &dyn Fn(News),
) -> Result<(), String> {
    let pair = first_pair(&[lesson.before.clone(), lesson.after.clone()])?;
    send(News::Pair(pair.each_ref().map(|frame| texture(context, frame))));
    let show = |style: &Style| {
        let mut frame = pair[0].clone();
        scumble_cpu::apply(style, &mut frame, Controls::default());
        send(News::Result(texture(context, &frame)));
    };
    let (sender, reports) = mpsc::channel();
    let style = thread::scope(|scope| {
        let training = scope.spawn(move || trainer(lesson, stop, &mut |report| _ = sender.send(report)));
        let mut shown = None::<Instant>;
        for report in reports {
            match report {
                Report::Notice(text) => send(News::Notice(text)),
                Report::Progress(share, psnr) => send(News::Progress(share, psnr)),
                Report::Draft(_) if shown.is_some_and(|last| last.elapsed() < SHOW_EVERY) => {}
                Report::Draft(style) => {
                    show(&style);
                    shown = Some(Instant::now());
                }
            }
        }
        training.join().unwrap_or(Err("the trainer failed; `scumble train` says more".into()))
    })?;
    show(&style);
    send(News::Done(Box::new(style)));
    Ok(())
}
