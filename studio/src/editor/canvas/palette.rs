//! Choosing a kind of node, by section or by searching.

use eframe::egui::{Button, CollapsingHeader, Key, Response, RichText, ScrollArea, TextEdit, Ui, vec2};
use scumble_graph::{Graph, NodeKind, Purpose};

use crate::editor::{kinds::unused_name, theme};

/// The sections that start open in the panel.
const COMMON_SECTIONS: [&str; 3] = ["Inputs", "Patterns", "Colour and light"];

/// A node that can be added.
#[derive(Clone)]
pub(in crate::editor) struct Entry {
    pub kind: NodeKind,
    /// What its text starts as.
    pub text: String,
}

/// Where a search was found, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    WholeName,
    /// What another editor calls it.
    WholeAlias,
    StartOfName,
    StartOfAlias,
    PartOfName,
    Help,
}

impl Entry {
    /// It panics unless the node table has this kind.
    pub fn of_kind(name: &str, graph: &Graph) -> Self {
        let kind = NodeKind::all().find(|kind| kind.name() == name).expect("it is in the node table");
        Self { kind, text: first_text(kind, graph) }
    }

    fn name(&self) -> &str {
        if self.kind.name() == "Subgraph" { &self.text } else { self.kind.name() }
    }

    /// `search` is in lower case.
    fn find(&self, search: &str) -> Option<Match> {
        let name = one_word(self.name());
        let as_one_word = one_word(search);
        let mut aliases = self.kind.aliases().iter().map(|alias| one_word(alias));
        if name == as_one_word {
            Some(Match::WholeName)
        } else if aliases.clone().any(|alias| alias == as_one_word) {
            Some(Match::WholeAlias)
        } else if name.starts_with(&as_one_word) {
            Some(Match::StartOfName)
        } else if aliases.any(|alias| alias.starts_with(&as_one_word)) {
            Some(Match::StartOfAlias)
        } else if name.contains(&as_one_word) {
            Some(Match::PartOfName)
        } else {
            let help = format!("{} {}", self.kind.section(), self.kind.help()).to_lowercase();
            help.contains(search).then_some(Match::Help)
        }
    }
}

/// In lower case, and with one spelling of colour.
fn one_word(name: &str) -> String {
    name.to_lowercase().replace([' ', '_', '-'], "").replace("colour", "color")
}

/// All that a graph can take: the node table's kinds in its order, and then a call of each of the graph's subgraphs.
fn entries(graph: &Graph) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut calls = Vec::new();
    for kind in NodeKind::all() {
        if kind.name() == "Subgraph" {
            calls.extend(graph.subgraphs().map(|name| Entry { kind, text: name.into() }));
        } else if can_add(kind, graph.purpose()) {
            entries.push(Entry { kind, text: first_text(kind, graph) });
        }
    }
    entries.append(&mut calls);
    entries
}

fn can_add(kind: NodeKind, purpose: Purpose) -> bool {
    match kind.section() {
        "Outputs" => false,
        "Screen" => !matches!(purpose, Purpose::Surface | Purpose::Unlit),
        _ => kind.name() != "SubgraphInput" || purpose == Purpose::Subgraph,
    }
}

fn first_text(kind: NodeKind, graph: &Graph) -> String {
    match kind.name() {
        "Parameter" | "SubgraphInput" => {
            unused_name("value", |name| graph.nodes().iter().any(|node| node.text() == name))
        }
        "Custom" => "a * b".into(),
        _ => String::new(),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::editor) enum Placement {
    /// Beside the canvas.
    Panel,
    /// Over the canvas, where it takes the keyboard at once.
    Popup,
}

#[derive(Default)]
pub(in crate::editor) struct Palette {
    search: String,
    /// The index of the match that Enter takes.
    cursor: usize,
}

impl Palette {
    /// Gives the entry that has just been chosen.
    pub fn show(&mut self, ui: &mut Ui, graph: &Graph, placement: Placement) -> Option<Entry> {
        let is_popup = placement == Placement::Popup;
        let field = TextEdit::singleline(&mut self.search).hint_text("Search nodes").desired_width(f32::INFINITY);
        let field = ui.add(field.margin(vec2(6.0, 4.0)));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_popup && !field.has_focus() {
            field.request_focus();
        }

        let search = self.search.trim().to_lowercase();
        let list = ScrollArea::vertical().auto_shrink([false, is_popup]).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            if search.is_empty() {
                return show_sections(ui, &entries(graph), placement);
            }
            let matches = best_matches(entries(graph), &search);
            self.move_cursor(&field, matches.len());
            self.show_matches(ui, &matches, is_entered)
        });

        let chosen = list.inner?;
        self.search.clear();
        Some(chosen)
    }

    fn move_cursor(&mut self, field: &Response, match_count: usize) {
        let is_pressed = |key| field.has_focus() && field.ctx.input(|input| input.key_pressed(key));
        if is_pressed(Key::ArrowDown) {
            self.cursor += 1;
        }
        if is_pressed(Key::ArrowUp) {
            self.cursor = self.cursor.saturating_sub(1);
        }
        if field.changed() {
            self.cursor = 0;
        }
        self.cursor = self.cursor.min(match_count.saturating_sub(1));
    }

    fn show_matches(&self, ui: &mut Ui, matches: &[Entry], is_entered: bool) -> Option<Entry> {
        if matches.is_empty() {
            ui.weak("No node has that in its name or its help.");
        }
        let mut chosen = None;
        for (index, entry) in matches.iter().enumerate() {
            let has_cursor = index == self.cursor;
            if entry_button(ui, entry, has_cursor).clicked() || (has_cursor && is_entered) {
                chosen = Some(entry.clone());
            }
        }
        chosen
    }
}

fn best_matches(mut entries: Vec<Entry>, search: &str) -> Vec<Entry> {
    entries.retain(|entry| entry.find(search).is_some());
    entries.sort_by_cached_key(|entry| entry.find(search));
    entries
}

fn show_sections(ui: &mut Ui, entries: &[Entry], placement: Placement) -> Option<Entry> {
    let mut chosen = None;
    for section in entries.chunk_by(|a, b| a.kind.section() == b.kind.section()) {
        section_header(section[0].kind.section(), placement).show(ui, |ui| {
            for entry in section {
                if entry_button(ui, entry, false).clicked() {
                    chosen = Some(entry.clone());
                }
            }
        });
    }
    chosen
}

/// Its icon is a dot in the colour of the section's nodes.
fn section_header(title: &'static str, placement: Placement) -> CollapsingHeader {
    let paint_dot = move |ui: &mut Ui, openness: f32, icon: &Response| {
        let colour = theme::section_colour(title).gamma_multiply(1.5);
        ui.painter().circle_filled(icon.rect.center(), 3.5 + 1.5 * openness, colour);
    };
    let starts_open = placement == Placement::Panel && COMMON_SECTIONS.contains(&title);
    CollapsingHeader::new(RichText::new(title).color(theme::FAINT)).icon(paint_dot).default_open(starts_open)
}

fn entry_button(ui: &mut Ui, entry: &Entry, has_cursor: bool) -> Response {
    // The empty text on the right keeps the name on the left.
    let button = Button::selectable(has_cursor, entry.name()).truncate().right_text("");
    ui.add(button.min_size(vec2(ui.available_width(), 0.0))).on_hover_text(entry.kind.help())
}
