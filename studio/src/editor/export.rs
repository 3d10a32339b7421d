//! The File menu's exports of a graph: its shader, its function or its maps.

use std::path::{Path, PathBuf};

use eframe::egui::{Context, Id, Modal, TextEdit, Ui};
use scumble_graph::{Compiled, Graph, Maps, Options, Problem, Target, Texture};
use scumble_model::Frame;
use scumble_pictures::{
    codecs::{self, PictureError},
    files::{Batch, Inputs, OutputError, WriteError},
};

use super::{commands::Command, dialog::DialogPurpose, document::Document, job::Job, paths, widgets};

const MAP_SIDES: [usize; 5] = [256, 512, 1024, 2048, 4096];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExportKind {
    Shader,
    Function,
    Maps,
}

impl ExportKind {
    pub fn menu_label(self) -> &'static str {
        match self {
            Self::Shader => "Export a shader…",
            Self::Function => "Export a function…",
            Self::Maps => "Bake maps…",
        }
    }

    fn summary(self) -> &'static str {
        match self {
            Self::Shader => "A whole shader, with the parameters as uniforms.",
            Self::Function => {
                "One function with no lights, for an engine's own shader. HLSL fits Unity's Custom Function."
            }
            Self::Maps => "A picture for each channel. For maps without a seam, turn Tile on in the noises.",
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum ExportError {
    #[error("choose a folder")]
    NoFolder,
    #[error(transparent)]
    Graph(#[from] Problem),
    #[error("{0}; export to another folder")]
    Output(#[from] OutputError),
    #[error(transparent)]
    Picture(#[from] PictureError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

/// The choices stay from one export to the next.
pub(super) struct ExportPanel {
    /// It is `None` while the panel is closed.
    kind: Option<ExportKind>,
    target: Target,
    map_side: usize,
    has_sixteen_bits: bool,
    folder: String,
    /// The graph's file when `folder` was suggested.
    suggested_for: PathBuf,
    /// The files that the user has been told would be replaced.
    warned_of: Vec<PathBuf>,
    error: Option<ExportError>,
    job: Option<Job<Result<String, ExportError>>>,
}

impl Default for ExportPanel {
    fn default() -> Self {
        Self {
            kind: None,
            target: Target::Godot,
            map_side: 1024,
            has_sixteen_bits: false,
            folder: String::new(),
            suggested_for: PathBuf::new(),
            warned_of: Vec::new(),
            error: None,
            job: None,
        }
    }
}

impl ExportPanel {
    pub fn is_open(&self) -> bool {
        self.kind.is_some()
    }

    /// The first time for a graph, it suggests a folder beside the file.
    pub fn open(&mut self, kind: ExportKind, document: &Document) {
        if self.suggested_for != document.base_file() {
            self.suggested_for = document.base_file().into();
            self.set_folder(&document.base_file().with_extension(""));
        }
        self.kind = Some(kind);
        self.warned_of.clear();
        self.error = None;
    }

    pub fn set_folder(&mut self, folder: &Path) {
        self.folder = folder.display().to_string();
    }

    pub fn show(&mut self, context: &Context, document: &mut Document, commands: &mut Vec<Command>) {
        for outcome in Job::poll(&mut self.job) {
            match outcome {
                Ok(notice) => {
                    document.notify(notice);
                    self.kind = None;
                }
                Err(error) => self.error = Some(error),
            }
        }
        let Some(kind) = self.kind else { return };
        let modal = Modal::new(Id::new("export")).show(context, |ui| {
            ui.set_width(460.0);
            ui.heading(kind.menu_label().trim_end_matches('…'));
            ui.label(kind.summary());
            ui.add_enabled_ui(self.job.is_none(), |ui| {
                self.show_choices(ui, kind, commands);
                self.show_buttons(ui, kind, document);
            });
        });
        if modal.should_close() && self.job.is_none() {
            self.kind = None;
        }
    }

    fn show_choices(&mut self, ui: &mut Ui, kind: ExportKind, commands: &mut Vec<Command>) {
        ui.horizontal(|ui| {
            if kind == ExportKind::Maps {
                for side in MAP_SIDES {
                    ui.selectable_value(&mut self.map_side, side, side.to_string());
                }
                ui.checkbox(&mut self.has_sixteen_bits, "16 bits");
            } else {
                let targets =
                    [(Target::Godot, "Godot"), (Target::Hlsl, "HLSL"), (Target::Glsl, "GLSL"), (Target::Wgsl, "WGSL")];
                for (target, name) in targets {
                    ui.selectable_value(&mut self.target, target, name);
                }
            }
        });
        ui.horizontal(|ui| {
            let label = ui.label("Into");
            ui.add(TextEdit::singleline(&mut self.folder).desired_width(330.0)).labelled_by(label.id);
            Command::Browse(DialogPurpose::GraphExportFolder).show_button(ui, commands);
        });
    }

    fn show_buttons(&mut self, ui: &mut Ui, kind: ExportKind, document: &Document) {
        if let Some(error) = &self.error {
            widgets::error(ui, error);
        }
        for path in &self.warned_of {
            ui.label(format!("{} will be replaced.", path.display()));
        }
        ui.horizontal(|ui| {
            if ui.button(if self.warned_of.is_empty() { "Export" } else { "Replace" }).clicked() {
                self.error = self.start(kind, document, ui.ctx()).err();
            }
            if ui.button("Cancel").clicked() {
                self.kind = None;
            }
            if self.job.is_some() {
                ui.spinner();
            }
        });
    }

    /// It goes no further than a warning if it would replace files that the user hasn't been told of.
    fn start(&mut self, kind: ExportKind, document: &Document, context: &Context) -> Result<(), ExportError> {
        let folder =
            Some(paths::from_typed(&self.folder)).filter(|it| it != Path::new("")).ok_or(ExportError::NoFolder)?;
        let graph = document.whole();
        let product = self.product(kind, graph)?;
        let files: Vec<PathBuf> = product.file_names().iter().map(|name| folder.join(name)).collect();

        let graph_file = document.base_file().to_owned();
        let mut inputs = Inputs::default();
        inputs.add(&graph_file);
        inputs.extend(graph.texture_files(&graph_file));
        inputs.check_outputs(files.iter().map(PathBuf::as_path))?;
        let replaced: Vec<PathBuf> = files.into_iter().filter(|path| path.exists()).collect();
        let is_agreed = replaced.iter().all(|path| self.warned_of.contains(path));
        self.warned_of = replaced;
        if is_agreed {
            self.job =
                Some(Job::spawn(context, move |job| job.send(product.write(inputs.batch(), &folder, &graph_file))));
        }
        Ok(())
    }

    fn product(&self, kind: ExportKind, graph: &Graph) -> Result<Product, Problem> {
        Ok(match kind {
            ExportKind::Shader => Product::Code(graph.compile(self.target, &Options::default())?),
            ExportKind::Function => Product::Code(graph.compile_function(self.target, &Options::default())?),
            ExportKind::Maps => {
                Product::Maps { maps: Maps::new(graph)?, side: self.map_side, has_sixteen_bits: self.has_sixteen_bits }
            }
        })
    }
}

/// What is to be written.
enum Product {
    Code(Compiled),
    Maps { maps: Maps, side: usize, has_sixteen_bits: bool },
}

impl Product {
    fn file_names(&self) -> Vec<String> {
        match self {
            Self::Code(compiled) => compiled.files().iter().map(|(name, _)| (*name).into()).collect(),
            Self::Maps { maps, .. } => maps.maps.iter().map(|map| map.file_name()).collect(),
        }
    }

    /// Writes all or nothing, and gives what to tell the user.
    fn write(&self, mut batch: Batch, folder: &Path, graph_file: &Path) -> Result<String, ExportError> {
        let mut notice = format!("Exported {} into {}", self.file_names().join(", "), folder.display());
        match self {
            Self::Code(compiled) => {
                for (name, text) in compiled.files() {
                    batch.add(&folder.join(name), text)?;
                }
            }
            Self::Maps { maps, side, has_sixteen_bits } => {
                let white = || Ok(Frame::from_fn(1, 1, |_, _| [255; 4]));
                let read =
                    |texture: &Texture| texture.file(graph_file).map_or_else(white, |path| codecs::read_texture(&path));
                let pictures = maps.textures.iter().map(read).collect::<Result<Vec<_>, _>>()?;
                let pictures: Vec<&Frame> = pictures.iter().collect();
                for map in &maps.maps {
                    let picture = map.draw([*side; 2], 0.0, &pictures, *has_sixteen_bits);
                    codecs::add(&mut batch, &folder.join(map.file_name()), &picture)?;
                }
                for name in maps.others_in(folder) {
                    notice = format!("{name} is no map of this graph, and stays as it is. {notice}");
                }
                if !maps.frozen.is_empty() {
                    notice = format!("Maps can't follow {}. {notice}", maps.frozen.join(" or "));
                }
            }
        }
        batch.commit()?;
        Ok(notice)
    }
}
