//! Asking before anything is lost.

use eframe::egui::{Context, Id, Modal, RichText, ViewportCommand};

use super::{Studio, commands::Command, document::Document, recovery::Locker, theme};

/// What the user must answer before going on.
pub(super) enum Question {
    /// The command would lose changes to the graph.
    Unsaved(Command),
    /// It would lose this.
    Loses(Command, String),
    Recover(Locker, Box<Document>),
    Failure(String),
}

impl Studio {
    pub(super) fn offer_recovery(&mut self) {
        self.question = self.recovery.abandoned().map(|locker| match locker.read() {
            Ok(document) => Question::Recover(locker, Box::new(document)),
            Err(cause) => Question::Failure(format!("unsaved work can't be recovered: {cause}")),
        });
    }

    pub(super) fn show_question(&mut self, context: &Context) {
        let Some(question) = self.question.take() else { return };
        let (text, answers) = match &question {
            Question::Unsaved(_) => {
                (format!("{} has changes that aren't saved.", self.document.name()), &["Save", "Discard", "Cancel"][..])
            }
            Question::Loses(_, what) => (what.clone(), &["Go on", "Cancel"][..]),
            Question::Recover(_, document) => {
                let (name, count) = (document.name(), document.graph().nodes().len());
                (
                    format!("The studio didn't close properly, and left unsaved work: {name}, with {count} nodes."),
                    &["Recover", "Discard", "Later"][..],
                )
            }
            Question::Failure(cause) => (theme::sentence(cause), &["OK"][..]),
        };
        let shown = Modal::new(Id::new("question")).show(context, |ui| {
            ui.set_width(440.0);
            eframe::egui::ScrollArea::vertical()
                .max_height(400.0)
                .show(ui, |ui| ui.label(RichText::new(text).size(14.0)));
            ui.add_space(8.0);
            let buttons = ui.horizontal(|ui| answers.iter().map(|answer| ui.button(*answer)).collect::<Vec<_>>()).inner;
            if !buttons.iter().any(|button| button.has_focus()) {
                // Enter gives an answer that loses nothing.
                buttons[usize::from(matches!(question, Question::Loses(..)))].request_focus();
            }
            answers.iter().zip(buttons).find(|(_, button)| button.clicked()).map(|(answer, _)| *answer)
        });
        match (shown.inner, question) {
            (Some("Save"), Question::Unsaved(command)) => {
                self.after_saving = Some(command);
                self.obey(Command::Save, context);
            }
            (Some("Discard"), Question::Unsaved(command)) => self.obey_unsaved(command, context),
            (Some("Go on"), Question::Loses(command, _)) => self.perform(command, context),
            (Some("Recover"), Question::Recover(locker, document)) => {
                self.replace(*document);
                self.recovery.adopt(locker);
            }
            (Some("Discard"), Question::Recover(locker, _)) => {
                locker.discard();
                self.offer_recovery();
            }
            (None, question) if !shown.should_close() => self.question = Some(question),
            _ => self.after_saving = None,
        }
    }

    pub(super) fn quit(&mut self, context: &Context) {
        self.recovery.clear();
        self.is_closing = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }
}
