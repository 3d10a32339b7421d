//! What a user's hands do, and what a user sees.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{
    self, Event, Key, Modifiers, OutputCommand, PointerButton, Pos2, Rect, accesskit::Role, pos2, vec2,
};
use egui_kittest::{Harness, kittest::Queryable};
use scumble_graph::{Graph, Node, NodeId};
use scumble_studio::Studio;

use crate::{support::Folder, trainer::trainer};

pub const CTRL: Modifiers = Modifiers::COMMAND;
/// A new graph's output node.
pub const OUTPUT: NodeId = 0;

/// It only ends a test that has failed.
const TIME_LIMIT: Duration = Duration::from_secs(200);
/// How far a pin is outside its row, as a share of the row's width.
const PIN_OFFSET: f32 = 0.06;

pub struct User {
    /// The studio is made in the first frame, since it needs the harness's context.
    pub harness: Harness<'static, Option<Studio>>,
    /// What was last copied.
    pub clipboard: String,
}

/// The nodes of [`User::with_noise_graph`].
pub struct NoiseGraph {
    pub noise: NodeId,
    pub gradient: NodeId,
}

#[derive(Debug)]
struct DroppedPath(PathBuf);

impl egui::DroppedFile for DroppedPath {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        unreachable!("the studio reads files by their paths")
    }
}

pub fn primary_button(pos: Pos2, pressed: bool) -> Event {
    Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
}

impl User {
    pub fn open(folder: &Folder, name: &str) -> Self {
        let file = folder.path(name);
        let recovery_folder = folder.path("recovery");
        let show = move |ui: &mut egui::Ui, studio: &mut Option<Studio>| {
            let open = || Studio::new(ui.ctx(), Some(&file), trainer(), &recovery_folder).unwrap();
            studio.get_or_insert_with(open).show(ui);
        };
        let harness = Harness::builder().with_size([1440.0, 900.0]).build_ui_state(show, None);
        let mut user = Self { harness, clipboard: String::new() };
        user.settle();
        user
    }

    /// Starts `new.json`, and wires a Noise through a Gradient to the output, in four steps of the history.
    pub fn with_noise_graph(folder: &Folder) -> (Self, NoiseGraph) {
        let mut user = Self::open(folder, "new.json");
        let noise = user.add("noise", [220.0, 150.0]);
        let gradient = user.add("gradi", [500.0, 330.0]);
        user.connect(noise, "Out", gradient, "T");
        user.connect(gradient, "Out", OUTPUT, "Albedo");
        (user, NoiseGraph { noise, gradient })
    }

    pub fn studio(&self) -> &Studio {
        self.harness.state().as_ref().unwrap()
    }

    pub fn graph(&self) -> Graph {
        self.studio().graph().clone()
    }

    #[track_caller]
    pub fn node(&self, id: NodeId) -> &Node {
        self.studio().graph().node(id).unwrap()
    }

    /// Runs the few frames that an action takes to show.
    pub fn settle(&mut self) {
        for _ in 0..3 {
            self.harness.step();
            for command in &self.harness.output().platform_output.commands {
                if let OutputCommand::CopyText(text) = command {
                    self.clipboard.clone_from(text);
                }
            }
        }
    }

    #[track_caller]
    pub fn wait(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        while !holds(self) {
            assert!(began.elapsed() < TIME_LIMIT, "never: {what}");
            thread::sleep(Duration::from_millis(20));
            self.harness.step();
        }
    }

    /// Waits for the preview of the graph as it is, and gives the number of pipelines compiled.
    pub fn compiled_pipelines(&mut self) -> usize {
        self.wait("a preview", |user| user.studio().compiled_pipelines().is_some());
        self.studio().compiled_pipelines().unwrap()
    }

    /// How many labels have this text in them.
    pub fn sees(&self, text: &str) -> usize {
        self.harness.query_all_by_label_contains(text).count()
    }

    pub fn event(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub fn press(&mut self, key: Key) {
        self.press_with(Modifiers::NONE, key);
    }

    pub fn press_with(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    pub fn undo(&mut self, steps: usize) {
        for _ in 0..steps {
            self.press_with(CTRL, Key::Z);
        }
    }

    pub fn redo(&mut self, steps: usize) {
        for _ in 0..steps {
            self.press_with(CTRL | Modifiers::SHIFT, Key::Z);
        }
    }

    pub fn save(&mut self) {
        self.press_with(CTRL, Key::S);
    }

    /// The last that was drawn, which is the one on top.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).next_back().unwrap().click();
        self.settle();
    }

    pub fn choose_from_menu(&mut self, menu: &str, item: &str) {
        self.click(menu);
        // An item's label ends with its keys.
        self.harness.get_by_label_contains(item).click();
        self.settle();
    }

    pub fn click_at(&mut self, position: Pos2) {
        self.drag(position, position);
    }

    pub fn type_text(&mut self, text: &str) {
        self.event(Event::Text(text.into()));
    }

    /// Replaces the text of the field that has the focus.
    pub fn retype(&mut self, text: &str) {
        self.press_with(CTRL, Key::A);
        self.type_text(text);
    }

    /// Replaces the text of the field with this label.
    pub fn fill(&mut self, label: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::TextInput, label).focus();
        self.settle();
        self.retype(text);
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(DroppedPath(path)));
        self.settle();
    }

    pub fn drag_with(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.event(Event::PointerMoved(from));
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        if from != to {
            for share in [0.25, 0.5, 0.75, 1.0] {
                self.harness.event(Event::PointerMoved(from.lerp(to, share)));
            }
        }
        self.harness.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.event(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, Modifiers::NONE, from, to);
    }

    pub fn right_click_at(&mut self, position: Pos2) {
        self.drag_with(PointerButton::Secondary, Modifiers::NONE, position, position);
    }

    /// The harness's frames are too far apart for two clicks to count as one, so egui is told to be patient.
    pub fn double_click_at(&mut self, position: Pos2) {
        let set_delay =
            |user: &Self, delay| user.harness.ctx.options_mut(|it| it.input_options.max_double_click_delay = delay);
        self.event(Event::PointerMoved(position));
        for _ in 0..4 {
            self.settle();
        }
        set_delay(self, 1.0);
        for pressed in [true, false, true, false] {
            self.harness.event(primary_button(position, pressed));
        }
        self.settle();
        set_delay(self, 0.3);
    }

    /// Types into the number at a place.
    pub fn enter_at(&mut self, position: Pos2, text: &str) {
        self.click_at(position);
        self.retype(text);
        self.press(Key::Enter);
    }

    /// Opens the swatch at a place, and types a colour's hex digits.
    pub fn pick_colour(&mut self, swatch: Pos2, hex: &str) {
        self.click_at(swatch);
        self.fill("Hex", hex);
        self.press(Key::Enter);
        self.press(Key::Escape);
    }

    /// A drag, and a move away after it, all between two frames.
    pub fn flick(&mut self, from: Pos2, to: Pos2) {
        self.harness.input_mut().events.extend([
            Event::PointerMoved(from),
            primary_button(from, true),
            Event::PointerMoved(from.lerp(to, 0.5)),
            Event::PointerMoved(to),
            primary_button(to, false),
            Event::PointerMoved(to + vec2(0.0, 90.0)),
        ]);
        // The studio spreads them over five frames.
        self.settle();
        self.settle();
    }

    /// A row of a node on the screen: a socket's, its `header` or its `text`.
    #[track_caller]
    pub fn row(&self, node: NodeId, name: &str) -> Rect {
        let label = format!("{} {node} {name}", self.node(node).kind());
        let canvas = egui::LayerId::new(egui::Order::Background, egui::Id::new("canvas"));
        let to_screen = self.harness.ctx.layer_transform_to_global(canvas).unwrap();
        to_screen * self.harness.get_by_label(&label).rect()
    }

    pub fn input_pin(&self, node: NodeId, name: &str) -> Pos2 {
        let row = self.row(node, name);
        row.left_center() - vec2(PIN_OFFSET * row.width(), 0.0)
    }

    pub fn output_pin(&self, node: NodeId, name: &str) -> Pos2 {
        let row = self.row(node, name);
        row.right_center() + vec2(PIN_OFFSET * row.width(), 0.0)
    }

    /// Where an input's value is.
    pub fn field(&self, node: NodeId, name: &str) -> Pos2 {
        self.row(node, name).lerp_inside(vec2(0.85, 0.5))
    }

    pub fn select(&mut self, node: NodeId) {
        self.click_at(self.row(node, "header").center());
    }

    /// Finishes a search in the palette that has just popped up, and gives the new node.
    pub fn choose(&mut self, search: &str) -> NodeId {
        self.type_text(search);
        self.press(Key::Enter);
        self.studio().graph().nodes().last().unwrap().id()
    }

    /// Adds a node at a place on the screen.
    pub fn add(&mut self, search: &str, [x, y]: [f32; 2]) -> NodeId {
        self.event(Event::PointerMoved(pos2(x, y)));
        self.press(Key::Space);
        self.choose(search)
    }

    pub fn connect(&mut self, from: NodeId, output: &str, to: NodeId, input: &str) {
        self.drag(self.output_pin(from, output), self.input_pin(to, input));
    }
}
