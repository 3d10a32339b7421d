//! Long work on another thread, and its pictures on this one.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, TryRecvError},
    },
    thread::{self, JoinHandle},
};

use eframe::egui::{self, ColorImage, Context, TextureHandle, TextureOptions};
use scumble_model::Frame;

/// Dropping it stops the work, and waits for it.
pub(super) struct Job<T> {
    stop: Arc<AtomicBool>,
    news: Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

impl<T: Send + 'static> Job<T> {
    /// The work is given the flag that stops it, and a way to send news, which wakes the window.
    pub fn spawn(context: &Context, work: impl FnOnce(&AtomicBool, &dyn Fn(T)) + Send + 'static) -> Self {
        let (stop, (sender, news), context) = (Arc::<AtomicBool>::default(), mpsc::channel(), context.clone());
        let flag = stop.clone();
        let thread = thread::spawn(move || {
            work(&flag, &|item| {
                _ = sender.send(item);
                context.request_repaint();
            });
            drop(sender);
            context.request_repaint();
        });
        Self { stop, news, thread: Some(thread) }
    }

    /// Takes the news of a job, and the job itself once it is over.
    pub fn poll(job: &mut Option<Self>) -> Vec<T> {
        let mut all = Vec::new();
        while let Some(running) = job {
            match running.news.try_recv() {
                Ok(item) => all.push(item),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => *job = None,
            }
        }
        all
    }

    /// A button that stops it.
    pub fn stop_button(&self, ui: &mut egui::Ui) {
        let is_stopping = self.stop.load(Ordering::Relaxed);
        if ui
            .add_enabled(!is_stopping, super::theme::action(ui, if is_stopping { "Stopping…" } else { "Stop" }))
            .clicked()
        {
            self.stop.store(true, Ordering::Relaxed);
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        _ = self.thread.take().map(JoinHandle::join);
    }
}

/// A picture that the window can show. Any thread can make one.
pub(super) fn texture(context: &Context, frame: &Frame) -> TextureHandle {
    let pixels: Vec<_> = (0..frame.area()).map(|index| frame.pixels.eight(index)).collect();
    context.load_texture(
        "",
        ColorImage::from_rgba_unmultiplied(frame.size(), pixels.as_flattened()),
        TextureOptions::LINEAR,
    )
}

/// A picture with at most so many pixels a side, by taking every so many.
pub(super) fn shrunk(frame: &Frame, side: usize) -> Frame {
    let step = frame.width.max(frame.height).div_ceil(side);
    let [width, height] = frame.size().map(|side| side.div_ceil(step));
    Frame::from_fn(width, height, |x, y| frame.pixels.eight(step * (y * frame.width + x)))
}
