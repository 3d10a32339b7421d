//! The demo's state, and the order of a frame.

use eframe::egui::{Color32, CursorIcon, Rect, Sense, Ui, pos2, vec2};
use scumble_runtime::offscreen::GpuError;

use super::{DemoEvent, drawing::Drawing, live::LiveScene};
use crate::{
    device::{WindowDevice, size_in_pixels},
    orbit::Orbit,
};

pub(super) struct Demo<'a> {
    pub device: WindowDevice,
    pub live: LiveScene,
    pub observer: &'a mut dyn FnMut(DemoEvent),

    pub orbit: Orbit,
    /// The scene's, in seconds.
    pub time: f64,
    pub is_paused: bool,
    pub is_overlay_hidden: bool,
    /// The share of the width that shows the picture before.
    split: f32,
    /// The hidden layer whose activations are shown in place of the picture.
    pub layer: Option<usize>,

    pub drawing: Drawing,
    /// Why this frame couldn't be drawn.
    pub draw_error: Option<GpuError>,
    /// How the last screenshot went.
    pub screenshot_notice: Option<String>,
}

impl<'a> Demo<'a> {
    pub fn new(device: WindowDevice, live: LiveScene, observer: &'a mut dyn FnMut(DemoEvent)) -> Self {
        Self {
            drawing: Drawing::new(&device.gpu),
            device,
            live,
            observer,
            orbit: Orbit::default(),
            time: 0.0,
            is_paused: false,
            is_overlay_hidden: false,
            split: 0.5,
            layer: None,
            draw_error: None,
            screenshot_notice: None,
        }
    }

    fn show_pictures(&mut self, ui: &Ui, area: Rect) {
        let Some(pictures) = &self.drawing.pictures else { return };
        let whole_texture = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
        ui.painter().image(self.device.texture_id(&pictures.after), area, whole_texture, Color32::WHITE);
        if let Some(before) = &pictures.before {
            let (left, _) = area.split_left_right_at_fraction(self.split);
            let painter = ui.painter().with_clip_rect(left);
            painter.image(self.device.texture_id(before), area, whole_texture, Color32::WHITE);
            self.show_divider(ui, area);
        }
    }

    /// The line between before and after, which can be dragged.
    fn show_divider(&mut self, ui: &Ui, area: Rect) {
        let middle = area.lerp_inside([self.split, 0.5]);
        let grip = Rect::from_center_size(middle, vec2(24.0, area.height()));
        let response = ui.interact(grip, ui.id().with("split"), Sense::drag());
        if let Some(pointer) = response.on_hover_cursor(CursorIcon::ResizeHorizontal).interact_pointer_pos() {
            self.split = ((pointer.x - area.left()) / area.width()).clamp(0.0, 1.0);
        }
        ui.painter().vline(middle.x, area.y_range(), (2.0, Color32::WHITE));
        ui.painter().circle(middle, 9.0, Color32::from_gray(40), (2.0, Color32::WHITE));
    }
}

impl eframe::App for Demo<'_> {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = ui.ctx().clone();
        let area = ui.max_rect();
        let full_size = size_in_pixels(area.size(), context.pixels_per_point());

        self.device.free_unused_textures();
        self.live.poll(self.observer);
        self.orbit.follow_pointer(&ui.interact(area, ui.id().with("scene"), Sense::drag()));
        if !self.is_paused {
            self.time += f64::from(context.input(|input| input.unstable_dt));
        }
        self.handle_keys(&context, full_size);

        self.draw_error = self.redraw(&context, full_size).err();
        self.show_pictures(ui, area);
        self.show_overlay(&context, full_size);
    }
}
