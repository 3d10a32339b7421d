//! The keys that give commands.

use eframe::egui::{Context, Event, Key, KeyboardShortcut, Modifiers, text_selection::LabelSelectionState};
use scumble_graph::Purpose;

use super::Command::{self, *};
use crate::editor::{Studio, dialog::DialogPurpose, layout::Mode};

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

// In both lists, a shortcut with Shift comes before the same without, which would match it too.
const FILE_COMMANDS: &[Command] =
    &[New(Purpose::Surface), Browse(DialogPurpose::OpenGraph), Browse(DialogPurpose::SaveGraph), Save, Quit];
/// Cut, Copy and Paste are not here, since they arrive as events of their own.
const CANVAS_COMMANDS: &[Command] = &[
    Redo,
    Undo,
    Duplicate,
    Delete,
    SelectAll,
    AddNode,
    Rename,
    Frame,
    MakeSubgraph,
    OpenSubgraph,
    CloseSubgraphs(None),
    Arrange,
    ShowAll,
];

impl Command {
    pub(super) fn shortcuts(&self) -> impl Iterator<Item = KeyboardShortcut> {
        let keys: &'static [(Modifiers, Key)] = match self {
            New(Purpose::Surface) => &[(CTRL, Key::N)],
            Browse(DialogPurpose::OpenGraph) => &[(CTRL, Key::O)],
            Browse(DialogPurpose::SaveGraph) => &[(CTRL_SHIFT, Key::S)],
            Save => &[(CTRL, Key::S)],
            Quit => &[(CTRL, Key::Q)],
            Undo => &[(CTRL, Key::Z)],
            Redo => &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)],
            Cut => &[(CTRL, Key::X)],
            Copy => &[(CTRL, Key::C)],
            Paste(_) => &[(CTRL, Key::V)],
            Duplicate => &[(CTRL, Key::D)],
            Delete => &[(PLAIN, Key::Delete), (PLAIN, Key::Backspace)],
            SelectAll => &[(CTRL, Key::A)],
            AddNode => &[(PLAIN, Key::Space)],
            Rename => &[(PLAIN, Key::F2)],
            Frame => &[(CTRL, Key::J)],
            MakeSubgraph => &[(CTRL, Key::G)],
            OpenSubgraph => &[(CTRL, Key::ArrowDown)],
            CloseSubgraphs(_) => &[(CTRL, Key::ArrowUp)],
            Arrange => &[(CTRL, Key::L)],
            ShowAll => &[(PLAIN, Key::F), (PLAIN, Key::Home)],
            New(_) | Browse(_) | Load(_) | SaveAs(_) | ExportGraph(_) | TakeBred(_) | Train | Resume | Export => &[],
        };
        keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key))
    }

    fn has_shortcut(&self, modifiers: Modifiers, key: Key) -> bool {
        self.shortcuts().any(|shortcut| shortcut.logical_key == key && modifiers.matches_logically(shortcut.modifiers))
    }
}

/// Who has a claim on the keyboard.
struct Focus {
    /// Not while a text field has it, which keeps all but the keys for files.
    is_on_canvas: bool,
    /// Selected text, such as code, is copied in place of nodes.
    has_selected_text: bool,
}

impl Focus {
    fn command_for(&self, event: &Event) -> Option<Command> {
        match event {
            Event::Key { key, modifiers, pressed: true, .. } => {
                let canvas_commands = if self.is_on_canvas { CANVAS_COMMANDS } else { &[] };
                let mut candidates = FILE_COMMANDS.iter().chain(canvas_commands);
                candidates.find(|command| command.has_shortcut(*modifiers, *key)).cloned()
            }
            Event::Copy if self.is_on_canvas && !self.has_selected_text => Some(Copy),
            Event::Cut if self.is_on_canvas => Some(Cut),
            Event::Paste(text) if self.is_on_canvas => Some(Paste(Some(text.clone()))),
            _ => None,
        }
    }
}

impl Studio {
    /// Takes the events that are commands out of the input, so that no widget acts on them too.
    pub(in crate::editor) fn take_shortcuts(&self, context: &Context, commands: &mut Vec<Command>) {
        let has_selected_text = context.with_plugin(|labels: &mut LabelSelectionState| labels.has_selection());
        let focus = Focus {
            is_on_canvas: self.mode == Mode::Graphs && !context.text_edit_focused(),
            has_selected_text: has_selected_text.unwrap_or(false),
        };
        context.input_mut(|input| {
            for event in std::mem::take(&mut input.events) {
                match focus.command_for(&event) {
                    Some(command) => commands.push(command),
                    None => input.events.push(event),
                }
            }
        });
    }
}
