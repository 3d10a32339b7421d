//! Long work on another thread.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, Sender, TryRecvError},
    },
    thread::{self, JoinHandle},
};

use eframe::egui::{Context, ProgressBar, TextureHandle, Ui};
use scumble_model::Frame;

use super::{pictures, theme, widgets};

/// The window's end of some work that sends messages of type `T`. Dropping it stops the work, and waits for it.
pub(super) struct Job<T> {
    stop: Arc<AtomicBool>,
    messages: Receiver<T>,
    thread: Option<JoinHandle<()>>,
}

/// The working thread's end of a [`Job`].
pub(super) struct JobContext<T> {
    /// Set once the work should end.
    pub stop: Arc<AtomicBool>,
    messages: Sender<T>,
    window: Context,
}

impl<T> JobContext<T> {
    /// Wakes the window too.
    pub fn send(&self, message: T) {
        // The job outlives its thread, so there is always a receiver.
        _ = self.messages.send(message);
        self.window.request_repaint();
    }

    /// A picture that the window can show.
    pub fn texture(&self, frame: &Frame) -> TextureHandle {
        pictures::texture(&self.window, frame)
    }

    /// The same, whose pixels stay sharp when it is enlarged.
    pub fn zoomable_texture(&self, frame: &Frame) -> TextureHandle {
        pictures::zoomable_texture(&self.window, frame)
    }

    /// The channel closes first, so that the frame that this asks for finds the job over.
    fn finish(self) {
        drop(self.messages);
        self.window.request_repaint();
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(window: &Context, work: impl FnOnce(&JobContext<T>) + Send + 'static) -> Self {
        let stop = Arc::new(AtomicBool::new(false));
        let (sender, receiver) = mpsc::channel();
        let context = JobContext { stop: stop.clone(), messages: sender, window: window.clone() };
        let thread = thread::spawn(move || {
            work(&context);
            context.finish();
        });
        Self { stop, messages: receiver, thread: Some(thread) }
    }

    /// Takes the messages that are waiting, and empties `slot` once its job is over.
    pub fn poll(slot: &mut Option<Self>) -> Vec<T> {
        let mut messages = Vec::new();
        while let Some(job) = slot {
            match job.messages.try_recv() {
                Ok(message) => messages.push(message),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => *slot = None,
            }
        }
        messages
    }

    /// A button that stops it, over a bar that is `share` full.
    pub fn show_progress(&self, ui: &mut Ui, share: f32) {
        let is_stopping = self.stop.load(Ordering::Relaxed);
        let label = if is_stopping { "Stopping…" } else { "Stop" };
        if widgets::main_button(ui, label, !is_stopping).clicked() {
            self.stop.store(true, Ordering::Relaxed);
        }
        ui.add(ProgressBar::new(share).desired_height(4.0).fill(theme::ACCENT));
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take() {
            // A panic there has been printed already, and must not take unsaved work with it.
            _ = thread.join();
        }
    }
}
