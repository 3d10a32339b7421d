//! The form that says what to learn from and where to export to.

use std::path::Path;

use eframe::egui::{Response, RichText, Slider, TextEdit, Ui, vec2};
use scumble_shaders::Target;

use super::{Looks, Side, TrainingRequest, export};
use crate::editor::{commands::Command, dialog::DialogPurpose, paths, widgets};

/// What the user has entered. Paths are as they were typed.
pub(super) struct Form {
    pub before: String,
    pub after: String,
    /// In bytes.
    budget: usize,
    is_painterly: bool,
    pub export_folder: String,
    pub extras: Vec<Target>,
}

impl Form {
    pub fn new() -> Self {
        Self {
            before: String::new(),
            after: String::new(),
            budget: 8192,
            is_painterly: false,
            export_folder: "looks/mine".into(),
            extras: Vec::new(),
        }
    }

    pub fn path_mut(&mut self, side: Side) -> &mut String {
        match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        }
    }

    pub fn has_both_paths(&self) -> bool {
        !self.before.trim().is_empty() && !self.after.trim().is_empty()
    }

    pub fn training_request(&self, out: &Path) -> TrainingRequest {
        TrainingRequest {
            before: paths::from_typed(&self.before),
            after: paths::from_typed(&self.after),
            budget: self.budget,
            is_painterly: self.is_painterly,
            out: out.into(),
        }
    }

    fn show_training_settings(&mut self, ui: &mut Ui) {
        widgets::caption(ui, "Budget");
        ui.spacing_mut().slider_width = 185.0;
        ui.add(Slider::new(&mut self.budget, 2500..=65_536).logarithmic(true).suffix(" bytes"));
        ui.checkbox(&mut self.is_painterly, "The after pictures are painted or generated")
            .on_hover_text("Matches the statistics of small patches, where matching pixels would blur");
    }

    fn show_export(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        path_field(ui, "Export to", &mut self.export_folder, "a folder");
        Command::Browse(DialogPurpose::ExportFolder).show_button(ui, commands);
        ui.weak("The style, its WGSL and a report, and also:");
        ui.horizontal(|ui| self.show_extras(ui));
        let has_folder = !self.export_folder.trim().is_empty();
        if widgets::main_button(ui, "Export", has_folder).clicked() {
            commands.push(Command::Export);
        }
    }

    fn show_extras(&mut self, ui: &mut Ui) {
        for extra in export::extras() {
            let mut is_ticked = self.extras.contains(&extra);
            if ui.checkbox(&mut is_ticked, extra.label()).changed() {
                if is_ticked {
                    self.extras.push(extra);
                } else {
                    self.extras.retain(|other| *other != extra);
                }
            }
        }
    }
}

impl Looks {
    pub(super) fn show_form(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        ui.add_enabled_ui(!self.is_training, |ui| {
            self.show_side(ui, Side::Before, "Before", commands);
            self.show_side(ui, Side::After, "After", commands);
            self.form.show_training_settings(ui);
        });
        ui.add_space(6.0);
        self.show_training_state(ui, commands);
        ui.add_space(10.0);
        ui.separator();
        ui.add_enabled_ui(self.results.style().is_some(), |ui| self.form.show_export(ui, commands));
    }

    fn show_side(&mut self, ui: &mut Ui, side: Side, name: &str, commands: &mut Vec<Command>) {
        if path_field(ui, name, self.form.path_mut(side), "a picture or a folder").lost_focus() {
            self.load_first_pair(ui.ctx());
        }
        ui.horizontal(|ui| {
            Command::Browse(DialogPurpose::TrainingPicture(side)).show_button(ui, commands);
            Command::Browse(DialogPurpose::TrainingFolder(side)).show_button(ui, commands);
        });
    }

    /// The button that starts or stops it, and what the trainer has said.
    fn show_training_state(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if self.is_training
            && let Some(job) = &self.job
        {
            job.show_progress(ui, self.results.share_done());
        } else if widgets::main_button(ui, "Train", self.form.has_both_paths()).clicked() {
            commands.push(Command::Train);
        }
        for notice in &self.results.notices {
            ui.label(RichText::new(notice.sentence()).small().weak());
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }
}

fn path_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    widgets::caption(ui, name);
    let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0)));
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(name));
    field
}
