//! All that the menus and the keys can do.

use std::path::PathBuf;

use eframe::egui::{self, Button, Context, Event, Key, KeyboardShortcut, Modifiers, Ui, ViewportCommand};
use scumble_graph::{Graph, Purpose};
use scumble_model::Style;

use super::{Mode, Studio, canvas::Canvas, document::Document, files::Errand, question::Question};

#[derive(Clone)]
pub(super) enum Command {
    New(Purpose),
    Browse(Errand),
    Load(PathBuf),
    Save,
    SaveAs(PathBuf),
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    /// Without the text, it asks the window for the clipboard's.
    Paste(Option<String>),
    Duplicate,
    Delete,
    SelectAll,
    AddNode,
    Arrange,
    Fit,
    /// Puts a bred graph in place of the canvas's.
    Take(Box<Graph>),
    Train,
    Export,
}

use Command::*;

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

impl Command {
    /// Its name, and its keys, of which menus show the first.
    fn describe(&self) -> (&'static str, &'static [(Modifiers, Key)]) {
        match self {
            New(Purpose::Surface) => ("New surface", &[(CTRL, Key::N)]),
            New(Purpose::Unlit) => ("New unlit graph", &[]),
            New(_) => ("New screen effect", &[]),
            Browse(Errand::Open) => ("Open…", &[(CTRL, Key::O)]),
            Browse(Errand::Save) => ("Save as…", &[(CTRL_SHIFT, Key::S)]),
            Browse(Errand::Style) => ("Other…", &[]),
            Browse(Errand::Pictures { is_folder: true, .. } | Errand::Export) => ("Folder…", &[]),
            Browse(_) => ("Picture…", &[]),
            Save => ("Save", &[(CTRL, Key::S)]),
            Quit => ("Quit", &[(CTRL, Key::Q)]),
            Undo => ("Undo", &[(CTRL, Key::Z)]),
            Redo => ("Redo", &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)]),
            Cut => ("Cut", &[(CTRL, Key::X)]),
            Copy => ("Copy", &[(CTRL, Key::C)]),
            Paste(_) => ("Paste", &[(CTRL, Key::V)]),
            Duplicate => ("Duplicate", &[(CTRL, Key::D)]),
            Delete => ("Delete", &[(PLAIN, Key::Delete), (PLAIN, Key::Backspace)]),
            SelectAll => ("Select all", &[(CTRL, Key::A)]),
            AddNode => ("Add a node…", &[(PLAIN, Key::Space)]),
            Arrange => ("Arrange the nodes", &[(CTRL, Key::L)]),
            Fit => ("Show all", &[(PLAIN, Key::F), (PLAIN, Key::Home)]),
            Load(_) | SaveAs(_) | Take(_) | Train | Export => ("", &[]),
        }
    }

    /// An item of a menu.
    pub fn button(self, ui: &mut Ui, is_enabled: bool, commands: &mut Vec<Self>) {
        let (name, keys) = self.describe();
        let keys =
            keys.first().map(|&(modifiers, key)| ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)));
        commands.extend(
            ui.add_enabled(is_enabled, Button::new(name).shortcut_text(keys.unwrap_or_default()))
                .clicked()
                .then_some(self),
        );
    }

    pub fn plain_button(self, ui: &mut Ui, commands: &mut Vec<Self>) {
        commands.extend(ui.button(self.describe().0).clicked().then_some(self));
    }
}

impl Studio {
    pub(super) fn menus(&self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let (is_shown, has_chosen) = (self.mode == Mode::Graphs, !self.canvas.selection.is_empty());
        let mut menu = |ui: &mut Ui, name: &str, groups: &[&[Command]]| {
            ui.menu_button(name, |ui| {
                for (index, group) in groups.iter().enumerate() {
                    if index > 0 {
                        ui.separator();
                    }
                    for command in *group {
                        let is_enabled = match command {
                            Undo | Redo => self.document.can_step(matches!(command, Undo)),
                            Cut | Copy | Duplicate | Delete => has_chosen,
                            _ => true,
                        };
                        command.clone().button(ui, is_enabled && (is_shown || name == "File"), commands);
                    }
                }
            });
        };
        let new = [Purpose::Surface, Purpose::Unlit, Purpose::Screen].map(New);
        menu(ui, "File", &[&new, &[Browse(Errand::Open), Save, Browse(Errand::Save)], &[Quit]]);
        menu(
            ui,
            "Edit",
            &[&[Undo, Redo], &[Cut, Copy, Paste(None), Duplicate, Delete, SelectAll], &[AddNode, Arrange, Fit]],
        );
    }

    /// A field that has the keyboard keeps all but the keys for files.
    pub(super) fn keys(&self, context: &Context, commands: &mut Vec<Command>) {
        let is_editing = self.mode == Mode::Graphs && !context.text_edit_focused();
        let is_text_chosen =
            context.with_plugin(|it: &mut egui::text_selection::LabelSelectionState| it.has_selection()) == Some(true);
        // A shortcut with Shift comes before the same without, which would match it too.
        let files = [New(Purpose::Surface), Browse(Errand::Open), Browse(Errand::Save), Save, Quit];
        let edits = [Redo, Undo, Duplicate, Delete, SelectAll, AddNode, Arrange, Fit];
        let known: Vec<_> = files.into_iter().chain(edits.into_iter().filter(|_| is_editing)).collect();
        let meaning = |event: &Event| match event {
            Event::Key { key, modifiers, pressed: true, .. } => {
                let is_pressed = |it: &(Modifiers, Key)| it.1 == *key && modifiers.matches_logically(it.0);
                known.iter().find(|command| command.describe().1.iter().any(is_pressed)).cloned()
            }
            Event::Copy if is_editing && !is_text_chosen => Some(Copy),
            Event::Cut if is_editing => Some(Cut),
            Event::Paste(text) if is_editing => Some(Paste(Some(text.clone()))),
            _ => None,
        };
        context.input_mut(|input| {
            input.events.retain(|event| meaning(event).map(|command| commands.push(command)).is_none())
        });
    }

    /// Asks first, if it would lose something.
    pub(super) fn obey(&mut self, command: Command, context: &Context) {
        match command {
            New(_) | Load(_) | Quit if self.document.is_changed => self.question = Some(Question::Unsaved(command)),
            _ => self.obey_unsaved(command, context),
        }
    }

    /// The same, once changes to the graph don't matter.
    pub(super) fn obey_unsaved(&mut self, command: Command, context: &Context) {
        let loss = match &command {
            Quit | Train if self.looks.is_unsaved() => "The look hasn't been exported, and will be lost.".into(),
            Save if self.document.is_stale() && !self.document.is_foreign => {
                format!("{} has been changed by another program, and those changes will be lost.", self.document.name())
            }
            SaveAs(path) if path.exists() => format!("{} will be replaced.", path.display()),
            Export if self.looks.out().join(Style::FILE).exists() => {
                format!("{} holds a look, which will be replaced.", self.looks.out().display())
            }
            _ => return self.perform(command, context),
        };
        self.question = Some(Question::Loses(command, loss));
    }

    pub(super) fn perform(&mut self, command: Command, context: &Context) {
        let (document, canvas) = (&mut self.document, &mut self.canvas);
        match command {
            New(purpose) => self.replace(Document::new(purpose)),
            Browse(errand) => self.browse(errand),
            Load(path) => match Document::open(&path) {
                Ok(document) => self.replace(document),
                Err(cause) => self.question = Some(Question::Failure(cause)),
            },
            Save => self.save(self.document.path.clone().filter(|_| !self.document.is_foreign), context),
            SaveAs(path) => self.save(Some(path), context),
            Quit => self.quit(context),
            Undo | Redo => {
                let before = document.graph().clone();
                document.step(matches!(command, Undo));
                canvas.follow(&before, document.graph());
            }
            Cut | Copy => {
                canvas.copy(document).into_iter().for_each(|copy| context.copy_text(copy.to_json()));
                if matches!(command, Cut) {
                    canvas.delete(document);
                }
            }
            Paste(None) => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            Paste(Some(text)) => match Graph::from_bytes(text.as_bytes()) {
                Ok(graph) => canvas.paste(document, &graph),
                Err(problems) => document.refuse(format!("the clipboard holds no nodes: {}", problems.0[0]), None),
            },
            Duplicate => canvas.copy(document).into_iter().for_each(|copy| canvas.paste(document, &copy)),
            Delete => canvas.delete(document),
            SelectAll => canvas.selection = document.graph().nodes().iter().map(|node| node.id()).collect(),
            AddNode => canvas.ask_for_node(),
            Fit => canvas.needs_fitting = true,
            Arrange => {
                document.change(None, Graph::arrange);
                canvas.needs_fitting = true;
            }
            Take(bred) => {
                document.change(None, |graph| *graph = *bred);
                *canvas = Canvas::new();
            }
            Train => self.looks.train(context),
            Export => match self.looks.export() {
                Ok(text) => document.tell(text),
                Err(cause) => self.question = Some(Question::Failure(cause)),
            },
        }
        context.request_repaint();
    }
}
