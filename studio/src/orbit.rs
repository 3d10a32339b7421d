//! Moving a scene's camera with the mouse.

use eframe::egui::{PointerButton, Response, Vec2, vec2};
use scumble_runtime::scene::View;

/// How far a drag of the frame's height turns the camera, in radians.
const TURN_SPEED: f32 = 4.0;
/// In radians, up or down.
const MAX_TILT: f32 = 2.0;
/// Scrolling so many points changes the distance by a factor of e.
const SCROLL_PER_ZOOM: f32 = 400.0;
const MAX_ZOOM: f32 = 5.0;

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
    /// A drag with the primary button turns, any other drag pans, and the wheel or a pinch zooms.
    pub fn follow_pointer(&mut self, response: &Response) {
        let drag = response.drag_delta() / response.rect.height();
        let movement = vec2(-drag.x, drag.y);
        if response.dragged_by(PointerButton::Primary) {
            self.turn += TURN_SPEED * movement;
        } else {
            self.pan += self.zoom.exp() * movement;
        }
        self.turn.y = self.turn.y.clamp(-MAX_TILT, MAX_TILT);

        if response.hovered() {
            let scroll = response.ctx.input(|input| input.smooth_scroll_delta.y) / SCROLL_PER_ZOOM;
            let pinch = response.ctx.input(|input| input.zoom_delta()).ln();
            self.zoom = (self.zoom - (scroll + pinch)).clamp(-MAX_ZOOM, MAX_ZOOM);
        }
    }

    pub fn apply(self, view: View) -> View {
        // Orbiting by nothing would still round the view.
        if self == Self::default() {
            return view;
        }
        let turned = view.orbited(self.turn.x, self.turn.y, 1.0);
        let panned = turned.panned(self.pan.x, self.pan.y);
        panned.orbited(0.0, 0.0, self.zoom.exp())
    }
}
