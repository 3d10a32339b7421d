//! The form that says what to learn from and where to export to.

use std::path::{Path, PathBuf};

use eframe::egui::{Response, RichText, Slider, TextEdit, Ui, vec2};
use scumble_shaders::Target;

use super::{Looks, Matching, Material, Side, TrainingRequest, export};
use crate::editor::{commands::Command, dialog::DialogPurpose, paths, widgets};

/// What the user has entered. Paths are as they were typed.
pub(super) struct Form {
    /// Whether it learns from a painting alone, and not from pairs.
    pub is_painting: bool,
    pub before: String,
    after: String,
    matching: Matching,
    align: bool,
    painting: String,
    mark_size: f32,
    mark_strength: f32,
    keep_colour: f32,
    also: String,
    features: String,
    /// In bytes.
    budget: usize,
    motion: f32,
    test_picture: String,
    pub export_folder: String,
    pub extras: Vec<Target>,
}

impl Form {
    pub fn new() -> Self {
        Self {
            is_painting: false,
            before: String::new(),
            after: String::new(),
            matching: Matching::Pixels,
            align: false,
            painting: String::new(),
            mark_size: 1.0,
            mark_strength: 1.0,
            keep_colour: 0.0,
            also: String::new(),
            features: String::new(),
            budget: 8192,
            motion: 0.0,
            test_picture: String::new(),
            export_folder: "looks/mine".into(),
            extras: Vec::new(),
        }
    }

    pub fn path_mut(&mut self, side: Side) -> &mut String {
        match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
            Side::Painting => &mut self.painting,
            Side::Also => &mut self.also,
            Side::Test => &mut self.test_picture,
        }
    }

    /// Whether it says what to learn from.
    pub fn is_complete(&self) -> bool {
        let needed = if self.is_painting { vec![&self.painting] } else { vec![&self.before, &self.after] };
        needed.into_iter().all(|text| optional_path(text).is_some())
    }

    pub fn test_picture(&self) -> Option<PathBuf> {
        optional_path(&self.test_picture)
    }

    pub fn training_request(&self, out: &Path, resume: bool) -> TrainingRequest {
        let Self { matching, align, mark_size, keep_colour, .. } = *self;
        let material = if self.is_painting {
            Material::Painting { path: paths::from_typed(&self.painting), mark_size, keep_colour }
        } else {
            Material::Pairs {
                before: paths::from_typed(&self.before),
                after: paths::from_typed(&self.after),
                matching,
                align,
            }
        };
        TrainingRequest {
            material,
            also: optional_path(&self.also),
            budget: self.budget,
            motion: self.motion,
            mark_strength: self.mark_strength,
            features: optional_path(&self.features),
            resume,
            out: out.into(),
        }
    }

    /// Gives whether the pairs are to be read in another way now.
    fn show_matching(&mut self, ui: &mut Ui) -> bool {
        widgets::caption(ui, "Match");
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.matching, Matching::Pixels, "Pixels").on_hover_text("For a filter's results");
            ui.selectable_value(&mut self.matching, Matching::Grain, "Grain")
                .on_hover_text("For fine texture that pixels would blur");
            ui.selectable_value(&mut self.matching, Matching::Marks, "Marks")
                .on_hover_text("For painted or generated pictures");
            ui.separator();
            ui.checkbox(&mut self.align, "Align")
                .on_hover_text("Undoes a small shift, crop or change of size")
                .changed()
        })
        .inner
    }

    fn show_training_settings(&mut self, ui: &mut Ui) {
        ui.spacing_mut().slider_width = 130.0;
        if self.is_painting || self.matching == Matching::Marks {
            widgets::caption(ui, "The marks");
            ui.add(Slider::new(&mut self.mark_strength, 0.25..=4.0).logarithmic(true).text("Strength"));
            if self.is_painting {
                ui.add(Slider::new(&mut self.mark_size, 0.25..=4.0).logarithmic(true).text("Size"));
                ui.add(Slider::new(&mut self.keep_colour, 0.0..=1.0).text("Scene's colour"));
            }
            path_field(ui, "Feature network", &mut self.features, "downloaded once (12 MB), or a file");
        }
        widgets::caption(ui, "Budget");
        ui.spacing_mut().slider_width = 185.0;
        ui.add(Slider::new(&mut self.budget, 2500..=65_536).logarithmic(true).suffix(" bytes"));
        ui.spacing_mut().slider_width = 130.0;
        ui.add(Slider::new(&mut self.motion, 0.0..=4.0).text("Steady in motion"))
            .on_hover_text("Trades likeness for less flicker when the camera moves. Try 1");
    }

    fn show_export(&mut self, ui: &mut Ui, has_look: bool, commands: &mut Vec<Command>) {
        path_field(ui, "Export to", &mut self.export_folder, "a folder");
        Command::Browse(DialogPurpose::ExportFolder).show_button(ui, commands);
        ui.weak("The style, its WGSL and a report, and also:");
        ui.horizontal_wrapped(|ui| self.show_extras(ui));
        let has_folder = !self.export_folder.trim().is_empty();
        if widgets::main_button(ui, "Export", has_look && has_folder).clicked() {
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
            self.show_material(ui, commands);
            self.show_side(ui, Side::Also, commands);
            self.form.show_training_settings(ui);
        });
        ui.add_space(6.0);
        self.show_training_state(ui, commands);
        ui.add_space(10.0);
        ui.separator();
        self.show_side(ui, Side::Test, commands);
        self.form.show_export(ui, self.results.style().is_some(), commands);
    }

    fn show_material(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let was_painting = self.form.is_painting;
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.form.is_painting, false, "From pairs");
            ui.selectable_value(&mut self.form.is_painting, true, "From a painting");
        });
        let mut has_changed = self.form.is_painting != was_painting;
        if self.form.is_painting {
            self.show_side(ui, Side::Painting, commands);
        } else {
            self.show_side(ui, Side::Before, commands);
            self.show_side(ui, Side::After, commands);
            has_changed |= self.form.show_matching(ui);
        }
        if has_changed {
            self.read_pictures(Side::After, ui.ctx());
        }
    }

    fn show_side(&mut self, ui: &mut Ui, side: Side, commands: &mut Vec<Command>) {
        let (name, hint) = match side {
            Side::Before => ("Before", "a picture or a folder"),
            Side::After => ("After", "a picture or a folder"),
            Side::Painting => ("Painting", "a picture"),
            Side::Also => ("More frames", "unpainted ones of yours, if you have any"),
            Side::Test => ("Test picture", "one of yours to show the look on"),
        };
        if path_field(ui, name, self.form.path_mut(side), hint).lost_focus() {
            self.read_pictures(side, ui.ctx());
        }
        ui.horizontal(|ui| {
            Command::Browse(DialogPurpose::TrainingPicture(side)).show_button(ui, commands);
            if !matches!(side, Side::Painting | Side::Test) {
                Command::Browse(DialogPurpose::TrainingFolder(side)).show_button(ui, commands);
            }
        });
    }

    /// The button that starts or stops it, and what the trainer has said.
    fn show_training_state(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        if self.is_training
            && let Some(job) = &self.job
        {
            job.show_progress(ui, self.results.share_done());
        } else {
            if self.can_resume() && widgets::main_button(ui, "Resume", self.form.is_complete()).clicked() {
                commands.push(Command::Resume);
            }
            if widgets::main_button(ui, "Train", self.form.is_complete()).clicked() {
                commands.push(Command::Train);
            }
        }
        for notice in &self.results.notices {
            ui.label(RichText::new(notice.sentence()).small().weak());
        }
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
    }
}

fn optional_path(text: &str) -> Option<PathBuf> {
    (!text.trim().is_empty()).then(|| paths::from_typed(text))
}

fn path_field(ui: &mut Ui, name: &str, text: &mut String, hint: &str) -> Response {
    widgets::caption(ui, name);
    let field = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).margin(vec2(6.0, 4.0)));
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label(name));
    field
}
