//! Drawing the scene, with as many pixels as the adapter has time for.

use std::time::{Duration, Instant};

use eframe::egui::Context;
use scumble_runtime::offscreen::{Gpu, GpuError};

use super::{app::Demo, live::POLL_INTERVAL};
use crate::orbit::Orbit;

/// Timing a frame waits for the device, so only a few are timed.
const TIMING_INTERVAL: Duration = Duration::from_millis(500);
/// A software adapter draws fewer pixels until a frame takes about this many seconds.
const SOFTWARE_FRAME_TIME: f32 = 0.1;
const MAX_DIVISOR: f32 = 4.0;

/// All that a frame depends on.
#[derive(Clone, Copy, PartialEq)]
struct FrameInputs {
    time: f64,
    orbit: Orbit,
    layer: Option<usize>,
    revision: usize,
    full_size: [usize; 2],
}

pub(super) struct Pictures {
    pub after: wgpu::Texture,
    /// None where there is nothing to compare with.
    pub before: Option<wgpu::Texture>,
}

/// The last frame, and what it tells about the next.
pub(super) struct Drawing {
    pub pictures: Option<Pictures>,
    pub size: [usize; 2],
    /// Each pass's name and microseconds.
    pub pass_times: Vec<(String, f64)>,
    timed_at: Instant,
    inputs: Option<FrameInputs>,
    /// The window's pixels across one of a moving picture's: a whole number from 1 to [`MAX_DIVISOR`].
    divisor: f32,
}

impl Drawing {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            pictures: None,
            size: [0; 2],
            pass_times: Vec::new(),
            timed_at: Instant::now(),
            inputs: None,
            divisor: if gpu.is_software() { MAX_DIVISOR } else { 1.0 },
        }
    }

    fn reduced(&self, full_size: [usize; 2]) -> [usize; 2] {
        full_size.map(|side| (side as f32 / self.divisor).ceil() as usize)
    }

    /// Keeps a software adapter quick enough to follow the mouse and the files.
    fn adapt_divisor(&mut self, frame_time: Duration) {
        let load = frame_time.as_secs_f32() / SOFTWARE_FRAME_TIME;
        let load_if_finer = load * (self.divisor / (self.divisor - 1.0)).powi(2);
        if load > 1.5 {
            self.divisor = (self.divisor + 1.0).min(MAX_DIVISOR);
        } else if load_if_finer < 1.0 {
            self.divisor = (self.divisor - 1.0).max(1.0);
        }
    }
}

impl Demo<'_> {
    /// A software adapter draws a picture that has stopped changing once more, in full, and then rests.
    pub fn redraw(&mut self, context: &Context, full_size: [usize; 2]) -> Result<(), GpuError> {
        let inputs = FrameInputs {
            time: self.time,
            orbit: self.orbit,
            layer: self.layer,
            revision: self.live.revision,
            full_size,
        };
        let is_still = self.drawing.inputs == Some(inputs) && !context.input(|input| input.pointer.any_down());
        self.drawing.inputs = Some(inputs);

        let is_software = self.device.gpu.is_software();
        if is_software && is_still && self.drawing.size == full_size {
            context.request_repaint_after(POLL_INTERVAL);
            return Ok(());
        }
        context.request_repaint();

        self.drawing.size = if is_still { full_size } else { self.drawing.reduced(full_size) };
        let began = Instant::now();
        self.drawing.pictures = Some(self.draw(self.drawing.size)?);
        if is_software && !is_still {
            self.device.gpu.finish()?;
            self.drawing.adapt_divisor(began.elapsed());
        }
        Ok(())
    }

    pub fn draw(&mut self, size: [usize; 2]) -> Result<Pictures, GpuError> {
        self.run_passes(size)?;
        if let Some(layer) = self.layer {
            match self.live.renderer.activations(layer)? {
                Some(sheet) => return Ok(Pictures { after: sheet, before: None }),
                // The style has changed to one without that layer.
                None => self.layer = None,
            }
        }
        let (last, earlier) = self.live.renderer.stages().split_last().expect("the scene itself is a stage");
        // With a style on top, before is the scene as its own chain leaves it.
        let before = if self.live.sources.style.is_some() { earlier.last() } else { earlier.first() };
        Ok(Pictures { after: last.clone(), before: before.cloned() })
    }

    /// Times them now and then, where the adapter can.
    fn run_passes(&mut self, size: [usize; 2]) -> Result<(), GpuError> {
        let time = self.time as f32;
        let view = self.orbit.apply(self.live.sources.scene.view(time));
        let renderer = &mut self.live.renderer;
        if self.drawing.timed_at.elapsed() <= TIMING_INTERVAL {
            return renderer.draw(size, time, view);
        }
        match renderer.draw_timed(size, time, view) {
            Ok(pass_times) => {
                self.drawing.pass_times = pass_times;
                self.drawing.timed_at = Instant::now();
                Ok(())
            }
            Err(GpuError::NoTimestamps) => renderer.draw(size, time, view),
            Err(error) => Err(error),
        }
    }
}
