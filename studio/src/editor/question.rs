//! Asking before anything is lost.

use std::fmt::Display;

use eframe::egui::{Context, Id, Modal, RichText, ScrollArea, Ui};

use super::{Studio, commands::Command, document::Document, recovery::RecoveryFolder, widgets};

/// What the user must answer before going on.
pub(super) enum Question {
    /// The command would lose changes to the graph.
    SaveChanges { then: Command },
    /// The command would lose something else, which `loss` says in a sentence.
    ConfirmLoss { command: Command, loss: String },
    /// A crash has left this work behind.
    Recover { folder: RecoveryFolder, document: Box<Document> },
    /// Something has failed.
    Alert { message: String },
}

#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Save,
    Discard,
    Cancel,
    GoOn,
    Recover,
    Later,
    Ok,
}

impl Answer {
    fn label(self) -> &'static str {
        match self {
            Self::Save => "Save",
            Self::Discard => "Discard",
            Self::Cancel => "Cancel",
            Self::GoOn => "Go on",
            Self::Recover => "Recover",
            Self::Later => "Later",
            Self::Ok => "OK",
        }
    }
}

impl Question {
    fn text(&self, open_document: &Document) -> String {
        match self {
            Self::SaveChanges { .. } => format!("{} has changes that aren't saved.", open_document.name()),
            Self::ConfirmLoss { loss, .. } => loss.clone(),
            Self::Recover { document, .. } => {
                let name = document.name();
                let count = document.graph().nodes().len();
                format!("The studio didn't close properly, and left unsaved work: {name}, with {count} nodes.")
            }
            Self::Alert { message } => widgets::capitalised(message),
        }
    }

    fn answers(&self) -> &'static [Answer] {
        match self {
            Self::SaveChanges { .. } => &[Answer::Save, Answer::Discard, Answer::Cancel],
            Self::ConfirmLoss { .. } => &[Answer::GoOn, Answer::Cancel],
            Self::Recover { .. } => &[Answer::Recover, Answer::Discard, Answer::Later],
            Self::Alert { .. } => &[Answer::Ok],
        }
    }

    /// What Enter answers, which loses nothing.
    fn safe_answer(&self) -> Answer {
        match self {
            Self::SaveChanges { .. } => Answer::Save,
            Self::ConfirmLoss { .. } => Answer::Cancel,
            Self::Recover { .. } => Answer::Recover,
            Self::Alert { .. } => Answer::Ok,
        }
    }

    /// Gives the answer that was clicked.
    fn show_buttons(&self, ui: &mut Ui) -> Option<Answer> {
        let buttons: Vec<_> = self.answers().iter().map(|&answer| (answer, ui.button(answer.label()))).collect();
        let has_focus = buttons.iter().any(|(_, button)| button.has_focus());
        let mut clicked = None;
        for (answer, button) in buttons {
            if !has_focus && answer == self.safe_answer() {
                button.request_focus();
            }
            if button.clicked() {
                clicked = Some(answer);
            }
        }
        clicked
    }
}

impl Studio {
    /// Shows a failure until the user has seen it.
    pub(super) fn alert(&mut self, error: impl Display) {
        self.question = Some(Question::Alert { message: error.to_string() });
    }

    pub(super) fn offer_recovery(&mut self) {
        let Some(folder) = self.recovery.newest_abandoned() else { return };
        match folder.read() {
            Ok(document) => self.question = Some(Question::Recover { folder, document: Box::new(document) }),
            Err(error) => self.alert(error),
        }
    }

    pub(super) fn show_question(&mut self, context: &Context) {
        let Some(question) = self.question.take() else { return };
        let text = RichText::new(question.text(&self.document)).size(14.0);
        let modal = Modal::new(Id::new("question")).show(context, |ui| {
            ui.set_width(440.0);
            ScrollArea::vertical().max_height(400.0).show(ui, |ui| ui.label(text));
            ui.add_space(8.0);
            ui.horizontal(|ui| question.show_buttons(ui)).inner
        });
        match modal.inner {
            Some(answer) => self.act_on(question, answer, context),
            None if modal.should_close() => self.act_on(question, Answer::Cancel, context),
            None => self.question = Some(question),
        }
    }

    fn act_on(&mut self, question: Question, answer: Answer, context: &Context) {
        match (question, answer) {
            (Question::SaveChanges { then }, Answer::Save) => {
                self.after_saving = Some(then);
                self.request(Command::Save, context);
            }
            (Question::SaveChanges { then }, Answer::Discard) => self.request_despite_changes(then, context),
            (Question::ConfirmLoss { command, .. }, Answer::GoOn) => self.execute(command, context),
            (Question::Recover { folder, document }, Answer::Recover) => {
                self.set_document(*document);
                self.recovery.adopt(folder);
            }
            (Question::Recover { folder, .. }, Answer::Discard) => {
                folder.remove();
                self.offer_recovery();
            }
            // The other answers do nothing, and neither does a command that waited for a save.
            _ => self.after_saving = None,
        }
    }
}
