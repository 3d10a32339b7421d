//! egui takes a frame's buttons to be wherever the pointer ends that frame, so a quick hand would miss a socket. Here
//! the events that would move a button's place wait for the next frame.

use eframe::egui::{Context, Event, Plugin, RawInput, Ui};

#[derive(Default)]
pub(crate) struct Pacing {
    waiting: Vec<Event>,
}

impl Plugin for Pacing {
    fn debug_name(&self) -> &'static str {
        "pointer pacing"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.waiting.append(&mut input.events);
        let (mut has_moved, mut has_button) = (false, false);
        let first_late = self.waiting.iter().position(|event| match *event {
            Event::PointerMoved(_) => {
                has_moved = true;
                has_button
            }
            // Nodes become widgets only once the pointer is near, and a drag's last step must come before its end.
            Event::PointerButton { .. } => {
                has_button = true;
                has_moved
            }
            _ => false,
        });
        input.events.extend(self.waiting.drain(..first_late.unwrap_or(self.waiting.len())));
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if !self.waiting.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}
