//! egui takes a frame's buttons to be wherever the pointer ends that frame, so a quick hand would miss a socket. Here
//! the events that would move a button's place wait for the next frame.

use eframe::egui::{Context, Event, Plugin, RawInput, Ui};

#[derive(Default)]
pub(crate) struct PointerPacing {
    waiting: Vec<Event>,
}

/// How many of the first events can share a frame, which may have moves or buttons but not both.
///
/// A button waits after a move too: nodes become widgets only once the pointer is near, and a drag's last step must
/// come before its end.
fn count_for_one_frame(events: &[Event]) -> usize {
    let mut has_move = false;
    let mut has_button = false;
    for (index, event) in events.iter().enumerate() {
        has_move |= matches!(event, Event::PointerMoved(_));
        has_button |= matches!(event, Event::PointerButton { .. });
        if has_move && has_button {
            return index;
        }
    }
    events.len()
}

impl Plugin for PointerPacing {
    fn debug_name(&self) -> &'static str {
        "pointer pacing"
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.waiting.append(&mut input.events);
        let count = count_for_one_frame(&self.waiting);
        input.events.extend(self.waiting.drain(..count));
    }

    fn on_end_pass(&mut self, ui: &mut Ui) {
        if !self.waiting.is_empty() {
            ui.ctx().request_repaint();
        }
    }
}
