//! `scumble studio`: a node editor with live previews, and a place to train looks.

mod canvas;
mod code;
mod commands;
mod document;
mod evolving;
mod files;
mod job;
mod looks;
mod paths;
mod preview;
mod question;
mod recovery;
mod theme;

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use eframe::egui::{self, Align, CentralPanel, Context, Layout, Margin, Panel, RichText, Ui, ViewportCommand};
use egui_file_dialog::FileDialog;
use scumble_graph::{Graph, Problem, Purpose};

pub use self::looks::{Lesson, Report, Trainer};
use self::{
    canvas::{Canvas, Palette},
    code::Code,
    commands::Command,
    document::Document,
    evolving::Evolving,
    files::Errand,
    looks::Looks,
    preview::Previews,
    question::Question,
    recovery::Recovery,
};
use crate::{
    pointer::Pacing,
    window::{self, WindowError},
};

const NOTICE: Duration = Duration::from_secs(6);
const HINTS: [(&str, &str); 8] = [
    ("Space, or right-click", "add a node"),
    ("Drag a socket", "wire it, or add a node at its end"),
    ("Right-click a wire", "remove it"),
    ("Drag or click a number", "change it"),
    ("Shift-drag, Shift-click", "select several"),
    ("Drag, wheel, F", "pan, zoom, show all"),
    ("Right-click a node", "its thumbnail and type"),
    ("Drop a picture", "evolve towards it"),
];

/// Opens the studio on a graph's file, which needn't exist yet, and runs until its window is closed.
pub fn studio(file: Option<PathBuf>, trainer: Trainer) -> Result<(), WindowError> {
    let (document, data) =
        (first_document(file.as_deref())?, dirs::data_local_dir().unwrap_or_else(std::env::temp_dir));
    window::open("Scumble", [1440.0, 900.0], |_, context| {
        Ok(Studio::of(context, document, trainer, &data.join("scumble/recovery")))
    })
}

fn first_document(file: Option<&Path>) -> Result<Document, WindowError> {
    match file {
        None => Ok(Document::new(Purpose::Surface)),
        Some(path) if path.exists() => Document::open(path).map_err(WindowError::Graph),
        Some(path) => {
            let mut document = Document::of(
                Graph::new(path.file_stem().unwrap_or_default().to_string_lossy(), Purpose::Surface),
                Some(path.into()),
            );
            document.tell(format!("{} is new, and is written when you save", path.display()));
            Ok(document)
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Graphs,
    Looks,
}

/// What is under the preview.
#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Help,
    Code,
    Evolve,
}

/// The whole interface, without a window, for tests and benchmarks. Not part of the promised API.
#[doc(hidden)]
pub struct Studio {
    document: Document,
    recovery: Recovery,
    mode: Mode,
    tab: Tab,
    canvas: Canvas,
    palette: Palette,
    previews: Previews,
    code: Code,
    evolving: Evolving,
    looks: Looks,
    dialog: Option<(FileDialog, Errand)>,
    question: Option<Question>,
    after_saving: Option<Command>,
    title: String,
    is_closing: bool,
}

impl Studio {
    /// Unsaved work is kept under `recovery`.
    pub fn new(context: &Context, file: Option<&Path>, trainer: Trainer, recovery: &Path) -> Result<Self, WindowError> {
        context.add_plugin(Pacing::default());
        Ok(Self::of(context, first_document(file)?, trainer, recovery))
    }

    fn of(context: &Context, document: Document, trainer: Trainer, recovery: &Path) -> Self {
        theme::apply(context);
        context.send_viewport_cmd(ViewportCommand::MinInnerSize(egui::vec2(1000.0, 640.0)));
        let mut studio = Self {
            document,
            recovery: Recovery::new(recovery),
            mode: Mode::Graphs,
            tab: Tab::Help,
            canvas: Canvas::new(),
            palette: Palette::default(),
            previews: Previews::new(context),
            code: Code::new(),
            evolving: Evolving::new(),
            looks: Looks::new(trainer),
            dialog: None,
            question: None,
            after_saving: None,
            title: String::new(),
            is_closing: false,
        };
        studio.offer_recovery();
        studio
    }

    pub fn graph(&self) -> &Graph {
        self.document.graph()
    }

    /// Changes the graph as the canvas does.
    pub fn edit(&mut self, change: impl FnOnce(&mut Graph) -> Result<(), Problem>) {
        self.document.edit(None, change);
    }

    /// Once the main preview shows the graph as it is: its width.
    pub fn sketched(&self) -> Option<usize> {
        self.previews.shows(self.document.graph(), false)
    }

    /// Once the GPU has drawn that: how many pipelines have been compiled.
    pub fn previewed(&self) -> Option<usize> {
        self.previews.shows(self.document.graph(), true).map(|_| self.previews.compiled)
    }

    /// One frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let (context, mut commands) = (ui.ctx().clone(), Vec::new());
        self.listen(&context, &mut commands);
        let bar = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 5));
        Panel::top("menus").frame(bar).show(ui, |ui| egui::MenuBar::new().ui(ui, |ui| self.top_bar(ui, &mut commands)));
        Panel::bottom("status").frame(bar).show(ui, |ui| self.status_bar(ui));
        match self.mode {
            Mode::Graphs => self.graphs(ui, &mut commands),
            Mode::Looks => self.looks.ui(ui, &mut commands),
        }
        self.canvas.commit(&mut self.document, &context);
        self.show_dialog(&context);
        self.show_question(&context);
        commands.into_iter().for_each(|command| self.obey(command, &context));

        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.document.end_gesture();
        }
        if self.mode == Mode::Graphs {
            self.previews.order(&self.document, &context);
        }
        if !self.is_closing {
            self.recovery.follow(&mut self.document, &context);
        }
        let title = format!("{}{} - Scumble", self.document.name(), if self.document.is_changed { " *" } else { "" });
        if std::mem::replace(&mut self.title, title) != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(self.title.clone()));
        }
    }

    /// Takes in what the other threads and the window have for it.
    fn listen(&mut self, context: &Context, commands: &mut Vec<Command>) {
        self.document.refresh();
        self.previews.receive();
        self.evolving.receive();
        if let Some(style) = self.looks.receive() {
            self.previews.wear("Trained".into(), style);
        }
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            commands.push(Command::Quit);
        }
        if self.dialog.is_none() && self.question.is_none() {
            // A wire that is being dragged must keep its node.
            if !context.input(|input| input.pointer.any_down()) {
                self.keys(context, commands);
            }
            context
                .input(|input| input.raw.dropped_files.clone())
                .iter()
                .for_each(|file| self.take_dropped(file.path(), context));
        }
        // What is being typed counts before a command is obeyed, and a menu may be of a node that will be gone.
        if !commands.is_empty() {
            context.memory_mut(egui::Memory::stop_text_input);
            egui::Popup::close_all(context);
        }
    }

    fn top_bar(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.spacing_mut().button_padding = egui::vec2(8.0, 3.0);
        ui.label(RichText::new("Scumble").color(theme::ACCENT).size(16.0));
        self.menus(ui, commands);
        ui.separator();
        ui.selectable_value(&mut self.mode, Mode::Graphs, "Graphs");
        ui.selectable_value(&mut self.mode, Mode::Looks, "Looks");
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.weak(format!("{}{}", self.document.name(), if self.document.is_changed { ", not saved" } else { "" }));
        });
    }

    fn status_bar(&mut self, ui: &mut Ui) {
        self.document.notice.take_if(|notice| notice.since.elapsed() > NOTICE);
        let text = match &self.document.notice {
            Some(notice) => {
                ui.ctx().request_repaint_after(NOTICE.saturating_sub(notice.since.elapsed()));
                RichText::new(theme::sentence(&notice.text)).color(if notice.is_error {
                    theme::ERROR
                } else {
                    theme::TEXT
                })
            }
            None if self.mode == Mode::Looks => {
                RichText::new("NAME.depth.png beside a before picture is its depth.").weak()
            }
            None => {
                let (count, chosen) = (self.graph().nodes().len(), self.canvas.selection.len());
                RichText::new(format!("{:?} graph. Nodes: {count}. Selected: {chosen}.", self.graph().purpose())).weak()
            }
        };
        ui.add(egui::Label::new(text).truncate());
    }

    fn graphs(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (side, graph) = (egui::Frame::new().fill(theme::PANEL).inner_margin(10), self.document.graph().clone());
        Panel::left("palette panel").default_size(176.0).size_range(140.0..=300.0).frame(side).show(ui, |ui| {
            if let Some(entry) = self.palette.ui(ui, &graph, false) {
                self.canvas.add_in_view(&mut self.document, &entry);
            }
        });
        Panel::right("preview panel").default_size(390.0).size_range(370.0..=900.0).frame(side).show(ui, |ui| {
            self.previews.ui(ui, &graph, commands);
            ui.separator();
            ui.horizontal(|ui| {
                for (tab, name) in [(Tab::Help, "Help"), (Tab::Code, "Code"), (Tab::Evolve, "Evolve")] {
                    ui.selectable_value(&mut self.tab, tab, RichText::new(name).size(14.0));
                }
            });
            match self.tab {
                Tab::Help => self.help(ui, &graph),
                Tab::Code => self.code.ui(ui, &graph),
                Tab::Evolve => self.evolving.ui(ui, &graph, commands),
            }
        });
        CentralPanel::no_frame().show(ui, |ui| self.canvas.ui(ui, &mut self.document, &mut self.previews, commands));
    }

    fn help(&self, ui: &mut Ui, graph: &Graph) {
        let kind = canvas::kind(self.canvas.selection.first().and_then(|&id| graph.node(id)).unwrap_or(graph.output()));
        ui.add_space(4.0);
        ui.label(RichText::new(kind.name()).size(16.0).color(theme::ACCENT));
        ui.label(kind.help());
        theme::caption(ui, "On the canvas");
        egui::Grid::new("hints").show(ui, |ui| {
            for (how, what) in HINTS {
                ui.label(how);
                ui.weak(what);
                ui.end_row();
            }
        });
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
