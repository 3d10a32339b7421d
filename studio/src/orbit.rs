//! Moving a scene's camera with the mouse.

use eframe::egui::{PointerButton, Response, Vec2};
use scumble_runtime::scene::View;

/// What the user has added to the scene's own view.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Orbit {
    /// Radians.
    turn: Vec2,
    /// Shares of the frame's height.
    pan: Vec2,
    /// The logarithm of the distance.
    zoom: f32,
}

impl Orbit {
    pub fn follow(&mut self, response: &Response) {
        let moved = response.drag_delta() / response.rect.height();
        match response.dragged_by(PointerButton::Primary) {
            true => self.turn += 4.0 * Vec2::new(-moved.x, moved.y),
            false => self.pan += self.zoom.exp() * Vec2::new(-moved.x, moved.y),
        }
        self.turn.y = self.turn.y.clamp(-2.0, 2.0);
        if response.hovered() {
            let change = response.ctx.input(|input| input.smooth_scroll_delta.y / 400.0 + input.zoom_delta().ln());
            self.zoom = (self.zoom - change).clamp(-5.0, 5.0);
        }
    }

    pub fn apply(self, view: View) -> View {
        match self == Self::default() {
            true => view,
            false => view.orbited(self.turn.x, self.turn.y, 1.0).panned(self.pan.x, self.pan.y).orbited(
                0.0,
                0.0,
                self.zoom.exp(),
            ),
        }
    }
}
