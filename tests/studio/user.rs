//! What a user's hands do.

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
use scumble_graph::{Graph, NodeId};
use scumble_studio::Studio;

use crate::{support::Folder, trainer::trainer};

pub const CTRL: Modifiers = Modifiers::COMMAND;

pub struct User {
    pub harness: Harness<'static, Option<Studio>>,
    /// What was last copied.
    pub clipboard: String,
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        unreachable!("the studio reads files by their paths")
    }
}

impl User {
    pub fn open(folder: &Folder, name: &str) -> Self {
        let (file, recovery) = (folder.path(name), folder.path("recovery"));
        let show = move |ui: &mut egui::Ui, studio: &mut Option<Studio>| {
            studio.get_or_insert_with(|| Studio::new(ui.ctx(), Some(&file), trainer(), &recovery).unwrap()).show(ui);
        };
        let harness = Harness::builder().with_size([1440.0, 900.0]).build_ui_state(show, None);
        let mut user = Self { harness, clipboard: String::new() };
        user.settle();
        user
    }

    pub fn studio(&self) -> &Studio {
        self.harness.state().as_ref().unwrap()
    }

    pub fn graph(&self) -> Graph {
        self.studio().graph().clone()
    }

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
            assert!(began.elapsed() < Duration::from_secs(200), "never: {what}");
            thread::sleep(Duration::from_millis(20));
            self.harness.step();
        }
    }

    /// Waits for the preview of the graph as it is, and gives the number of pipelines compiled.
    pub fn previewed(&mut self) -> usize {
        self.wait("a preview", |user| user.studio().previewed().is_some());
        self.studio().previewed().unwrap()
    }

    pub fn sees(&self, text: &str) -> usize {
        self.harness.query_all_by_label_contains(text).count()
    }

    pub fn event(&mut self, event: Event) {
        self.harness.event(event);
        self.settle();
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    /// The last that was drawn, which is the one on top.
    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.harness.get_all_by_label(label).next_back().unwrap().click();
        self.settle();
    }

    pub fn fill(&mut self, label: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::TextInput, label).focus();
        self.settle();
        self.retype(text);
    }

    pub fn retype(&mut self, text: &str) {
        self.press(CTRL, Key::A);
        self.event(Event::Text(text.into()));
    }

    pub fn drop_file(&mut self, path: PathBuf) {
        self.harness.input_mut().dropped_files.push(Arc::new(Dropped(path)));
        self.settle();
    }

    pub fn drag_with(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.event(Event::PointerMoved(from));
        self.harness.event(Event::ModifiersChanged(modifiers));
        self.harness.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
        if from != to {
            (1..=4).for_each(|step| self.harness.event(Event::PointerMoved(from.lerp(to, step as f32 / 4.0))));
        }
        self.harness.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
        self.event(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(PointerButton::Primary, Modifiers::NONE, from, to);
    }

    /// A drag, and a move away after it, all between two frames.
    pub fn flick(&mut self, from: Pos2, to: Pos2) {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let [start, middle, end, away] = [from, from.lerp(to, 0.5), to, to + vec2(0.0, 90.0)].map(Event::PointerMoved);
        self.harness.input_mut().events.extend([start, button(from, true), middle, end, button(to, false), away]);
        (0..2).for_each(|_| self.settle());
    }

    /// A row of a node on the screen: a socket's, or its `header`.
    #[track_caller]
    pub fn row(&self, node: NodeId, name: &str) -> Rect {
        let label = format!("{} {node} {name}", self.studio().graph().node(node).unwrap().kind());
        let canvas = egui::LayerId::new(egui::Order::Background, egui::Id::new("canvas"));
        self.harness.ctx.layer_transform_to_global(canvas).unwrap() * self.harness.get_by_label(&label).rect()
    }

    pub fn input(&self, node: NodeId, name: &str) -> Pos2 {
        let row = self.row(node, name);
        row.left_center() - vec2(0.06 * row.width(), 0.0)
    }

    pub fn output(&self, node: NodeId, name: &str) -> Pos2 {
        let row = self.row(node, name);
        row.right_center() + vec2(0.06 * row.width(), 0.0)
    }

    /// Where an input's value is.
    pub fn field(&self, node: NodeId, name: &str) -> Pos2 {
        self.row(node, name).lerp_inside(vec2(0.85, 0.5))
    }

    pub fn select(&mut self, node: NodeId) {
        let at = self.row(node, "header").center();
        self.drag(at, at);
    }

    /// Finishes a search in the palette that has just popped up.
    pub fn choose(&mut self, search: &str) -> NodeId {
        self.event(Event::Text(search.into()));
        self.press(Modifiers::NONE, Key::Enter);
        self.studio().graph().nodes().last().unwrap().id()
    }

    pub fn add(&mut self, search: &str, [x, y]: [f32; 2]) -> NodeId {
        self.event(Event::PointerMoved(pos2(x, y)));
        self.press(Modifiers::NONE, Key::Space);
        self.choose(search)
    }

    pub fn connect(&mut self, from: NodeId, output: &str, to: NodeId, input: &str) {
        self.drag(self.output(from, output), self.input(to, input));
    }
}
