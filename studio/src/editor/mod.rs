//! `scumble studio`: a node editor with live previews, and a place to train looks.
//!
//! [`Studio::show`] is one frame. Panels draw themselves from the [`Document`], and push a [`Command`] for whatever
//! reaches beyond them. The commands are carried out once the frame has been drawn.

mod canvas;
mod code;
mod commands;
mod dialog;
mod document;
mod evolving;
mod export;
mod files;
mod help;
mod job;
mod kinds;
mod layout;
mod looks;
mod paths;
mod pictures;
mod preview;
mod question;
mod recovery;
mod theme;
mod widgets;

use std::path::{Path, PathBuf};

use eframe::egui::{self, Context, Ui, ViewportCommand};
use scumble_graph::{Graph, Problem, Purpose};

pub use self::looks::{Matching, Material, Trainer, TrainerError, TrainingEvent, TrainingRequest};
use self::{
    canvas::{Canvas, Palette},
    code::CodePanel,
    commands::Command,
    dialog::Dialog,
    document::Document,
    evolving::EvolvePanel,
    export::ExportPanel,
    layout::{Mode, Tab},
    looks::Looks,
    preview::Previews,
    question::Question,
    recovery::Recovery,
};
use crate::{
    pointer::PointerPacing,
    window::{self, WindowError},
};

/// Opens the studio on a graph's file, which needn't exist yet, and runs until its window is closed.
pub fn studio(file: Option<PathBuf>, trainer: Trainer) -> Result<(), WindowError> {
    let document = first_document(file.as_deref())?;
    let data_folder = dirs::data_local_dir().unwrap_or_else(std::env::temp_dir);
    let recovery_folder = data_folder.join("scumble/recovery");
    window::open("Scumble", [1440.0, 900.0], |_, context| {
        Ok(Studio::with_document(context, document, trainer, &recovery_folder))
    })
}

fn first_document(file: Option<&Path>) -> Result<Document, WindowError> {
    let Some(path) = file else { return Ok(Document::untitled(Purpose::Surface)) };
    if path.exists() {
        return Document::open(path).map_err(|error| WindowError::Graph(error.to_string()));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut document = Document::new(Graph::new(name, Purpose::Surface), Some(path.into()));
    document.notify(format!("{} is new, and is written when you save", path.display()));
    Ok(document)
}

/// The whole interface. It needs no window, so that tests and benchmarks can drive it.
pub struct Studio {
    document: Document,
    recovery: Recovery,
    mode: Mode,
    tab: Tab,
    canvas: Canvas,
    palette: Palette,
    previews: Previews,
    code: CodePanel,
    evolving: EvolvePanel,
    export: ExportPanel,
    looks: Looks,
    dialog: Option<Dialog>,
    question: Option<Question>,
    /// A command that waits for the graph to be saved.
    after_saving: Option<Command>,
    /// What the window was last told to call itself.
    title: String,
    is_closing: bool,
}

impl Studio {
    /// Unsaved work is kept under `recovery_folder`.
    pub fn new(
        context: &Context,
        file: Option<&Path>,
        trainer: Trainer,
        recovery_folder: &Path,
    ) -> Result<Self, WindowError> {
        context.add_plugin(PointerPacing::default());
        Ok(Self::with_document(context, first_document(file)?, trainer, recovery_folder))
    }

    fn with_document(context: &Context, document: Document, trainer: Trainer, recovery_folder: &Path) -> Self {
        theme::apply(context);
        context.send_viewport_cmd(ViewportCommand::MinInnerSize(egui::vec2(1000.0, 640.0)));
        let mut studio = Self {
            document,
            recovery: Recovery::new(recovery_folder),
            mode: Mode::Graphs,
            tab: Tab::Help,
            canvas: Canvas::new(),
            palette: Palette::default(),
            previews: Previews::new(context),
            code: CodePanel::new(),
            evolving: EvolvePanel::new(),
            export: ExportPanel::default(),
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

    /// The graph on the canvas.
    pub fn graph(&self) -> &Graph {
        self.document.graph()
    }

    /// Changes the graph as the canvas does.
    pub fn edit(&mut self, change: impl FnOnce(&mut Graph) -> Result<(), Problem>) {
        self.document.edit(change);
    }

    /// The main preview's width in pixels, once it shows the graph as it is, if only as the interpreter's sketch.
    pub fn preview_width(&self) -> Option<usize> {
        self.previews.width_if_showing(self.document.whole())
    }

    /// How many pipelines have been compiled in all, once the GPU has drawn the graph as it is.
    pub fn compiled_pipelines(&self) -> Option<usize> {
        self.previews.pipelines_if_showing(self.document.whole())
    }

    /// One frame.
    pub fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let mut commands = Vec::new();
        self.receive_background_work();
        self.handle_input(&context, &mut commands);

        self.show_panels(ui, &mut commands);
        self.canvas.commit_drafts(&mut self.document, &context);
        if self.dialog.is_none() {
            self.export.show(&context, &mut self.document, &mut commands);
        }
        self.show_dialog(&context);
        self.show_question(&context);

        for command in commands {
            self.request(command, &context);
        }
        self.end_frame(&context);
    }

    /// Takes in what other programs and other threads have done since the last frame.
    fn receive_background_work(&mut self) {
        self.document.reload_if_modified();
        self.previews.receive();
        self.evolving.receive();
        if let Some(style) = self.looks.receive() {
            self.previews.use_style("Trained".into(), style);
        }
    }

    fn handle_input(&mut self, context: &Context, commands: &mut Vec<Command>) {
        if context.input(|input| input.viewport().close_requested()) && !self.is_closing {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            commands.push(Command::Quit);
        }
        if self.dialog.is_none() && self.question.is_none() && !self.export.is_open() {
            // A wire that is being dragged must keep its node.
            if !context.input(|input| input.pointer.any_down()) {
                self.take_shortcuts(context, commands);
            }
            for file in context.input(|input| input.raw.dropped_files.clone()) {
                self.open_dropped(file.path(), context);
            }
        }
        // What is being typed counts before a command is carried out, and a menu may be of a node that will be gone.
        if !commands.is_empty() {
            context.memory_mut(egui::Memory::stop_text_input);
            egui::Popup::close_all(context);
        }
    }

    /// Brings the history, the previews, the recovery copy and the title into step with the document.
    fn end_frame(&mut self, context: &Context) {
        if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
            self.document.end_gesture();
        }
        if self.mode == Mode::Graphs {
            self.previews.request_changes(&self.document, context);
        }
        if !self.is_closing {
            self.recovery.update(&mut self.document, context);
        }
        self.update_title(context);
    }

    fn update_title(&mut self, context: &Context) {
        let mark = if self.document.has_unsaved_changes() { " *" } else { "" };
        let title = format!("{}{mark} - Scumble", self.document.name());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }
}

impl eframe::App for Studio {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.show(ui);
    }
}
