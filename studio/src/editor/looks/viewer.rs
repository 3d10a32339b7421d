//! The look on one picture, with a wipe between before and after, and zoom.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use eframe::egui::{
    Color32, Context, CursorIcon, Rect, Response, Sense, Slider, Stroke, TextureHandle, Ui, Vec2, pos2, vec2,
};
use scumble_model::{Controls, Extras, Style};
use scumble_pictures::codecs::PictureError;

use super::pictures::{Subject, paint_hint, paint_name};
use crate::editor::{job::Job, theme, widgets};

/// A look works on pixels, so the middle of a larger picture is shown in place of all of it shrunk. Every adapter has
/// textures of this size.
const MAX_SIDE: usize = 2048;
const MOST_ZOOM: f32 = 16.0;
/// Showing a draft takes cores from training, which then has this many times as long to itself.
const REST: u32 = 10;
/// In points, to either side of the wipe.
const GRIP: f32 = 8.0;

enum Message {
    Read(Result<Subject, PictureError>),
    Shown { before: TextureHandle, styled: Option<TextureHandle>, took: Duration },
}

pub(super) struct Viewer {
    /// What is shown unless the user has a picture of their own.
    usual: Option<Arc<Subject>>,
    own: Option<Arc<Subject>>,
    /// A picture of the user's that is still to be read.
    wanted: Option<PathBuf>,
    error: Option<PictureError>,
    style: Option<Arc<Style>>,
    /// When the textures are next to be made again, if anything has changed.
    due: Option<Instant>,
    /// Until when a draft waits.
    rest_until: Instant,
    job: Option<Job<Message>>,
    before: Option<TextureHandle>,
    styled: Option<TextureHandle>,
    /// The share of the width, from the left, that shows the picture before.
    wipe: f32,
    /// Points for each of the picture's pixels. `None` fits it in.
    zoom: Option<f32>,
    /// From the picture's middle to what is in the view's, in its pixels.
    pan: Vec2,
}

impl Viewer {
    pub fn new() -> Self {
        Self {
            usual: None,
            own: None,
            wanted: None,
            error: None,
            style: None,
            due: None,
            rest_until: Instant::now(),
            job: None,
            before: None,
            styled: None,
            wipe: 0.0,
            zoom: None,
            pan: Vec2::ZERO,
        }
    }

    pub fn set_usual_picture(&mut self, picture: &Subject) {
        self.usual = Some(Arc::new(picture.middle(MAX_SIDE)));
        self.due = Some(Instant::now());
    }

    /// `None` goes back to the usual one.
    pub fn set_own_picture(&mut self, path: Option<PathBuf>) {
        self.own.take_if(|_| path.is_none());
        self.wanted = path;
        self.error = None;
        self.due = Some(Instant::now());
    }

    pub fn set_style(&mut self, style: Option<Arc<Style>>) {
        self.style = style;
        self.due = Some(Instant::now());
    }

    pub fn set_draft(&mut self, style: Arc<Style>) {
        self.style = Some(style);
        self.due.get_or_insert(self.rest_until);
    }

    /// Takes in what its job has made, and starts the next.
    fn update(&mut self, context: &Context) {
        for message in Job::poll(&mut self.job) {
            match message {
                Message::Read(Ok(frame)) => self.own = Some(Arc::new(frame)),
                Message::Read(Err(error)) => self.error = Some(error),
                Message::Shown { before, styled, took } => {
                    self.before = Some(before);
                    self.styled = styled;
                    self.rest_until = Instant::now() + REST * took;
                }
            }
        }
        let Some(due) = self.due.filter(|_| self.job.is_none()) else { return };
        if due > Instant::now() {
            context.request_repaint_after(due - Instant::now());
        } else if let Some(path) = self.wanted.take() {
            let read = move || Subject::read_first(&path);
            self.job =
                Some(Job::spawn(context, move |job| job.send(Message::Read(read().map(|it| it.middle(MAX_SIDE))))));
        } else {
            self.due = None;
            self.start_showing(context);
        }
    }

    fn start_showing(&mut self, context: &Context) {
        let Some(picture) = self.own.clone().or(self.usual.clone()) else { return };
        let style = self.style.clone();
        self.job = Some(Job::spawn(context, move |job| {
            let start = Instant::now();
            let styled = style.map(|style| {
                let mut styled = picture.frame.clone();
                let mut extras = Extras::default();
                extras.guide = picture.guide.as_ref();
                scumble_cpu::apply_with(&style, &mut styled, Controls::default(), extras);
                job.zoomable_texture(&styled)
            });
            job.send(Message::Shown { before: job.zoomable_texture(&picture.frame), styled, took: start.elapsed() });
        }));
    }

    pub fn show(&mut self, ui: &mut Ui, area: Rect) {
        self.update(ui.ctx());
        ui.painter().rect_filled(area, 6, theme::PANEL);
        let Some(before) = self.before.clone() else {
            paint_hint(ui, area, "What it learns is shown here");
            paint_name(ui, area, "The look");
            return;
        };
        let size = before.size_vec2();
        let fitting = (area.size() / size).min_elem();
        self.steer(ui, &ui.interact(area, ui.id().with("look"), Sense::drag()), size, fitting);

        let zoom = self.zoom.unwrap_or(fitting);
        let placed = Rect::from_center_size(area.center() - zoom * self.pan, zoom * size);
        let all = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        let split = if self.styled.is_some() { area.left() + self.wipe * area.width() } else { area.right() };
        let (left, right) = area.split_left_right_at_x(split);
        ui.painter_at(left).image(before.id(), placed, all, Color32::WHITE);
        if let Some(styled) = &self.styled {
            ui.painter_at(right).image(styled.id(), placed, all, Color32::WHITE);
            self.show_wipe(ui, area, split);
        }
        paint_name(ui, area, if self.styled.is_some() { "The look" } else { "No look yet" });
    }

    /// The wheel zooms about the pointer, and a drag pans.
    fn steer(&mut self, ui: &Ui, response: &Response, size: Vec2, fitting: f32) {
        let before = self.zoom.unwrap_or(fitting);
        let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / 200.0).exp());
        if let Some(pointer) = response.hover_pos().filter(|_| factor != 1.0) {
            let after = (before * factor).min(MOST_ZOOM).max(fitting.min(1.0));
            self.pan += (pointer - response.rect.center()) * (1.0 / before - 1.0 / after);
            self.zoom = Some(after);
        }
        let zoom = self.zoom.unwrap_or(fitting);
        let room = ((size - response.rect.size() / zoom) / 2.0).max(Vec2::ZERO);
        self.pan = (self.pan - response.drag_delta() / zoom).clamp(-room, room);
    }

    fn show_wipe(&mut self, ui: &Ui, area: Rect, split: f32) {
        let grip = Rect::from_center_size(pos2(split, area.center().y), vec2(2.0 * GRIP, area.height()));
        let response =
            ui.interact(grip, ui.id().with("wipe"), Sense::drag()).on_hover_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = response.interact_pointer_pos() {
            self.wipe = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
        }
        ui.painter().vline(split, area.y_range(), Stroke::new(1.0, theme::TEXT));
        ui.painter().circle(grip.center(), GRIP, theme::PANEL, Stroke::new(1.5, theme::TEXT));
    }

    pub fn show_controls(&mut self, ui: &mut Ui) {
        let actual_size = 1.0 / ui.pixels_per_point();
        ui.horizontal(|ui| {
            ui.add(Slider::new(&mut self.wipe, 0.0..=1.0).show_value(false).text("Wipe"));
            ui.separator();
            ui.selectable_value(&mut self.zoom, None, "Fit");
            ui.selectable_value(&mut self.zoom, Some(actual_size), "1:1");
            ui.selectable_value(&mut self.zoom, Some(4.0 * actual_size), "4:1");
            if let Some(picture) = &self.before {
                let [width, height] = picture.size();
                ui.weak(format!("{width}×{height}. Scroll to zoom, and drag to pan."));
            }
        });
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }
}
