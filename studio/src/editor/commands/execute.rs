//! Carrying out a command, once the user has agreed to whatever it would lose.

use eframe::egui::{Context, ViewportCommand};
use scumble_graph::Graph;
use scumble_model::Style;

use super::Command;
use crate::editor::{Studio, canvas::Canvas, document::Document, question::Question};

impl Studio {
    /// Executes a command, or asks first if it would lose something.
    pub(in crate::editor) fn request(&mut self, command: Command, context: &Context) {
        let closes_document = matches!(command, Command::New(_) | Command::Load(_) | Command::Quit);
        if closes_document && self.document.has_unsaved_changes() {
            self.question = Some(Question::SaveChanges { then: command });
        } else {
            self.request_despite_changes(command, context);
        }
    }

    /// The same, once changes to the graph don't matter.
    pub(in crate::editor) fn request_despite_changes(&mut self, command: Command, context: &Context) {
        match self.loss_from(&command) {
            Some(loss) => self.question = Some(Question::ConfirmLoss { command, loss }),
            None => self.execute(command, context),
        }
    }

    /// What a command would lose besides changes to the graph, as a sentence.
    fn loss_from(&self, command: &Command) -> Option<String> {
        match command {
            Command::Quit | Command::Train if self.looks.has_unexported_work() => {
                Some("The look hasn't been exported, and will be lost.".into())
            }
            Command::Save if self.document.would_overwrite_changes() => {
                let name = self.document.name();
                Some(format!("{name} has been changed by another program, and those changes will be lost."))
            }
            Command::SaveAs(path) if path.exists() => Some(format!("{} will be replaced.", path.display())),
            Command::Export if self.looks.export_folder().join(Style::FILE).exists() => {
                Some(format!("{} holds a look, which will be replaced.", self.looks.export_folder().display()))
            }
            _ => None,
        }
    }

    pub(in crate::editor) fn execute(&mut self, command: Command, context: &Context) {
        match command {
            Command::New(purpose) => self.set_document(Document::untitled(purpose)),
            Command::Browse(purpose) => self.open_dialog(purpose),
            Command::Load(path) => self.load(&path),
            Command::Save => self.save(context),
            Command::SaveAs(path) => self.save_as(&path, context),
            Command::ExportGraph(kind) => self.export.open(kind, &self.document),
            Command::Quit => self.quit(context),
            Command::Undo => self.step_history(Document::undo),
            Command::Redo => self.step_history(Document::redo),
            Command::Cut => {
                self.copy_to_clipboard(context);
                self.canvas.delete_selection(&mut self.document);
            }
            Command::Copy => self.copy_to_clipboard(context),
            Command::Paste(None) => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Paste(Some(text)) => self.paste(&text),
            Command::Duplicate => self.canvas.duplicate_selection(&mut self.document),
            Command::Delete => self.canvas.delete_selection(&mut self.document),
            Command::SelectAll => self.canvas.select_all(self.document.graph()),
            Command::AddNode => self.canvas.open_palette(),
            Command::Rename => self.canvas.begin_renaming(self.document.graph()),
            Command::Frame => self.canvas.frame_selection(&mut self.document),
            Command::MakeSubgraph => self.canvas.make_subgraph(&mut self.document),
            Command::OpenSubgraph => {
                if let Some(name) = self.canvas.selected_subgraph(self.document.graph()) {
                    self.document.open_subgraph(&name);
                    self.canvas = Canvas::new();
                }
            }
            Command::CloseSubgraphs(_) if self.document.opened().is_empty() => {}
            Command::CloseSubgraphs(depth) => {
                self.document.close_subgraphs(depth.unwrap_or(self.document.opened().len() - 1));
                self.canvas = Canvas::new();
            }
            Command::Arrange => {
                self.document.edit(crate::editor::canvas::arrange);
                self.canvas.show_all();
            }
            Command::ShowAll => self.canvas.show_all(),
            Command::TakeBred(bred) => {
                self.document.replace_graph(*bred);
                self.canvas = Canvas::new();
            }
            Command::Train => self.looks.train(false, context),
            Command::Resume => self.looks.train(true, context),
            Command::Export => match self.looks.export() {
                Ok(shader) => self.document.notify(format!("Exported {}", shader.display())),
                Err(error) => self.alert(error),
            },
        }
        context.request_repaint();
    }

    fn quit(&mut self, context: &Context) {
        self.recovery.clear();
        self.is_closing = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    fn step_history(&mut self, step: fn(&mut Document)) {
        let before = self.document.graph().clone();
        let depth = self.document.opened().len();
        step(&mut self.document);
        if self.document.opened().len() != depth {
            self.canvas = Canvas::new();
        }
        self.canvas.show_all_if_rearranged(&before, self.document.graph());
    }

    fn copy_to_clipboard(&self, context: &Context) {
        if let Some(copy) = self.canvas.copy_selection(self.document.graph()) {
            context.copy_text(copy.to_json());
        }
    }

    fn paste(&mut self, text: &str) {
        match Graph::from_bytes(text.as_bytes()) {
            Ok(graph) => self.canvas.paste(&mut self.document, &graph),
            Err(problems) => self.document.report_error(format!("the clipboard holds no nodes: {}", problems.0[0])),
        }
    }
}
