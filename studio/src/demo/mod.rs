//! `scumble demo`: a scene with a look on it, live.

mod live;
mod overlay;

use std::{
    error::Error,
    path::PathBuf,
    time::{Duration, Instant},
};

use eframe::egui::{self, Color32, Context, Event, Key, Rect, Sense, Ui, pos2};
use scumble_model::{Controls, files::Batch, pictures};
use scumble_runtime::offscreen::GpuError;

use self::live::{Files, Live};
use crate::{
    orbit::Orbit,
    window::{self, Screen, WindowError},
};

/// Timing a frame waits for the device, so only a few are timed.
const TIME_EVERY: Duration = Duration::from_millis(500);
/// A software adapter draws fewer pixels until a frame takes about this many seconds.
const SOFTWARE_FRAME: f32 = 0.1;
const MOST_REDUCED: f32 = 4.0;

/// Opens a window on a scene, or on the built-in one, and follows its files until the window is closed.
pub fn demo(scene: Option<PathBuf>, style: Option<PathBuf>, controls: Controls) -> Result<(), WindowError> {
    let title = scene.as_ref().map_or("Scumble".into(), |path| format!("Scumble: {}", path.display()));
    let files = Files::open(scene, style, controls)?;
    window::open(&title, [1280.0, 720.0], |screen, _| {
        Ok(Demo {
            live: Live::new(&screen.gpu, files)?,
            divisor: if screen.gpu.is_software() { MOST_REDUCED } else { 1.0 },
            screen,
            orbit: Orbit::default(),
            time: 0.0,
            is_paused: false,
            is_bare: false,
            split: 0.5,
            layer: None,
            subject: None,
            size: [0; 2],
            shown: None,
            times: Vec::new(),
            timed: Instant::now(),
            notice: None,
            failure: None,
        })
    })
}

/// All that a frame depends on.
#[derive(Clone, Copy, PartialEq)]
struct Subject {
    time: f64,
    orbit: Orbit,
    layer: Option<usize>,
    revision: usize,
    full: [usize; 2],
}

struct Demo {
    screen: Screen,
    live: Live,
    orbit: Orbit,
    /// The scene's, in seconds.
    time: f64,
    is_paused: bool,
    /// Whether the overlay is hidden.
    is_bare: bool,
    /// The share of the width that shows the picture before.
    split: f32,
    layer: Option<usize>,
    /// The window's pixels across one of the frame's.
    divisor: f32,
    subject: Option<Subject>,
    /// Of the last frame, with what [`Demo::draw`] gave for it.
    size: [usize; 2],
    shown: Option<(wgpu::Texture, Option<wgpu::Texture>)>,
    times: Vec<(String, f64)>,
    timed: Instant,
    notice: Option<String>,
    failure: Option<String>,
}

impl Demo {
    fn keys(&mut self, context: &Context, size: [usize; 2]) {
        for event in context.input(|input| input.events.clone()) {
            let Event::Key { key, pressed: true, modifiers, .. } = event else { continue };
            match key {
                Key::ArrowLeft => self.live.step_style(-1),
                Key::ArrowRight => self.live.step_style(1),
                Key::ArrowDown => self.live.step_strength(-0.1),
                Key::ArrowUp => self.live.step_strength(0.1),
                Key::L => {
                    let last = self.live.renderer.hidden_layers();
                    let next = (self.layer.unwrap_or(last) + if modifiers.shift { last } else { 1 }) % (last + 1);
                    self.layer = Some(next).filter(|&layer| layer < last);
                }
                Key::Space => self.is_paused ^= true,
                Key::R => self.orbit = Orbit::default(),
                Key::H => self.is_bare ^= true,
                Key::S | Key::F12 => {
                    let notice = self.screenshot(size).unwrap_or_else(|error| format!("error: {error}"));
                    note!("{}", self.notice.insert(notice));
                }
                Key::Escape => context.send_viewport_cmd(egui::ViewportCommand::Close),
                _ => {}
            }
        }
    }

    /// Gives the picture after, and before if that differs.
    fn draw(&mut self, size: [usize; 2]) -> Result<(wgpu::Texture, Option<wgpu::Texture>), GpuError> {
        let (renderer, time) = (&mut self.live.renderer, self.time as f32);
        let view = self.orbit.apply(self.live.files.scene.view(time));
        match (self.timed.elapsed() > TIME_EVERY).then(|| renderer.draw_timed(size, time, view)) {
            None | Some(Err(GpuError::NoTimestamps)) => renderer.draw(size, time, view)?,
            Some(times) => (self.times, self.timed) = (times?, Instant::now()),
        }
        match self.layer.map(|layer| renderer.activations(layer)).transpose()?.flatten() {
            Some(sheet) => return Ok((sheet, None)),
            None => self.layer = None,
        }
        // With a style on top, before is the scene as its own chain leaves it.
        let (last, earlier) = renderer.stages().split_last().expect("the scene itself is one");
        Ok((last.clone(), if self.live.files.style.is_some() { earlier.last() } else { earlier.first() }.cloned()))
    }

    fn screenshot(&mut self, size: [usize; 2]) -> Result<String, Box<dyn Error>> {
        let mut names = (1..).map(|number| PathBuf::from(format!("screenshot-{number:03}.png")));
        let (path, mut batch) = (names.find(|path| !path.exists()).expect("they are endless"), Batch::default());
        let (shown, _) = self.draw(size)?;
        pictures::add(&mut batch, &path, &self.live.renderer.read(&shown)?)?;
        batch.commit()?;
        Ok(format!("saved {}", path.display()))
    }

    /// Keeps a software adapter quick enough to follow the mouse and the files.
    fn pace(&mut self, start: Instant) -> Result<(), GpuError> {
        self.screen.gpu.finish()?;
        let load = start.elapsed().as_secs_f32() / SOFTWARE_FRAME;
        if load > 1.5 || load * (self.divisor / (self.divisor - 1.0)).powi(2) < 1.0 {
            self.divisor = (self.divisor + (load - 1.0).signum()).clamp(1.0, MOST_REDUCED);
        }
        Ok(())
    }

    /// A software adapter draws a picture that has stopped changing once more, in full, and then rests.
    fn refresh(&mut self, context: &Context, full: [usize; 2]) -> Result<(), GpuError> {
        let subject =
            Subject { time: self.time, orbit: self.orbit, layer: self.layer, revision: self.live.revision, full };
        let is_still =
            self.subject.replace(subject) == Some(subject) && !context.input(|input| input.pointer.any_down());
        let is_software = self.screen.gpu.is_software();
        if is_software && is_still && self.size == full {
            context.request_repaint_after(live::POLL);
            return Ok(());
        }
        context.request_repaint();
        self.size = full.map(|side| (side as f32 / if is_still { 1.0 } else { self.divisor }).ceil() as usize);
        let start = Instant::now();
        self.shown = Some(self.draw(self.size)?);
        if is_software && !is_still { self.pace(start) } else { Ok(()) }
    }

    fn paint(&mut self, ui: &Ui, frame: Rect) {
        let Some((after, before)) = self.shown.clone() else { return };
        let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.painter().image(self.screen.id(&after), frame, whole, Color32::WHITE);
        if let Some(before) = before {
            let left = ui.painter().with_clip_rect(frame.split_left_right_at_fraction(self.split).0);
            left.image(self.screen.id(&before), frame, whole, Color32::WHITE);
            self.divider(ui, frame);
        }
    }
}

impl eframe::App for Demo {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let (context, frame) = (ui.ctx().clone(), ui.max_rect());
        let full =
            [frame.width(), frame.height()].map(|side| (side * context.pixels_per_point()).round().max(1.0) as usize);
        self.screen.sweep();
        self.live.poll();
        self.orbit.follow(&ui.interact(frame, ui.id().with("scene"), Sense::drag()));
        if !self.is_paused {
            self.time += f64::from(context.input(|input| input.unstable_dt));
        }
        self.keys(&context, full);
        self.failure = self.refresh(&context, full).err().map(|error| error.to_string());
        self.paint(ui, frame);
        self.overlay(&context, self.size != full);
    }
}
