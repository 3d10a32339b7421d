//! Choosing a kind of node, by section or by searching.

use eframe::egui::{self, Button, CollapsingHeader, Key, RichText, ScrollArea, TextEdit, Ui, vec2};
use scumble_graph::{Graph, NodeKind, Purpose};

use crate::editor::theme;

/// A kind, and the text that a new node of it starts with.
pub(crate) type Entry = (NodeKind, String);

/// All that a graph can take.
fn entries(graph: &Graph) -> Vec<Entry> {
    let plain = NodeKind::all().filter_map(|kind| {
        let text = match (kind.section(), kind.name()) {
            ("Outputs", _) | (_, "Subgraph") => return None,
            ("Screen", _) if matches!(graph.purpose(), Purpose::Surface | Purpose::Unlit) => return None,
            (_, "SubgraphInput") if graph.purpose() != Purpose::Subgraph => return None,
            (_, "Parameter" | "SubgraphInput") => {
                let mut names = (1..).map(|number| format!("value {number}"));
                names.find(|name| graph.nodes().iter().all(|node| node.text() != name))?
            }
            (_, "Custom") => "a * b".into(),
            _ => String::new(),
        };
        Some((kind, text))
    });
    let call = NodeKind::all().filter(|kind| kind.name() == "Subgraph");
    plain.chain(call.flat_map(|kind| graph.subgraphs().map(move |name| (kind, name.into())))).collect()
}

fn name((kind, text): &Entry) -> &str {
    if kind.name() == "Subgraph" { text } else { kind.name() }
}

/// Lower is a better match: the name itself, its start, a part of it, and then the help.
fn rank(entry: &Entry, search: &str) -> Option<usize> {
    let (name, letters) = (name(entry).to_lowercase(), search.replace([' ', '_'], ""));
    let about = format!("{} {}", entry.0.section(), entry.0.help()).to_lowercase();
    [name == letters, name.starts_with(&letters), name.contains(&letters), about.contains(search)]
        .iter()
        .position(|&is| is)
}

#[derive(Default)]
pub(crate) struct Palette {
    search: String,
    /// The match that Enter takes.
    cursor: usize,
}

impl Palette {
    /// A pop-up one takes the keyboard at once.
    pub fn ui(&mut self, ui: &mut Ui, graph: &Graph, is_popup: bool) -> Option<Entry> {
        let field = TextEdit::singleline(&mut self.search).hint_text("Search nodes").desired_width(f32::INFINITY);
        let field = ui.add(field.margin(vec2(6.0, 4.0)));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if is_popup && !field.has_focus() {
            field.request_focus();
        }
        let (search, mut entries, mut chosen) = (self.search.trim().to_lowercase(), entries(graph), None);
        let mut button = |ui: &mut Ui, entry: &Entry, is_marked: bool| {
            let button = Button::selectable(is_marked, name(entry))
                .truncate()
                .right_text("")
                .min_size(vec2(ui.available_width(), 0.0));
            if ui.add(button).on_hover_text(entry.0.help()).clicked() || (is_marked && is_entered) {
                chosen = Some(entry.clone());
            }
        };
        ScrollArea::vertical().auto_shrink([false, is_popup]).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            if search.is_empty() {
                for section in entries.chunk_by(|a, b| a.0.section() == b.0.section()) {
                    let title = section[0].0.section();
                    let dot = move |ui: &mut Ui, openness: f32, response: &egui::Response| {
                        let colour = theme::section_colour(title).gamma_multiply(1.5);
                        ui.painter().circle_filled(response.rect.center(), 3.5 + 1.5 * openness, colour);
                    };
                    let is_open = !is_popup && ["Inputs", "Patterns", "Colour and light"].contains(&title);
                    let header =
                        CollapsingHeader::new(RichText::new(title).color(theme::FAINT)).icon(dot).default_open(is_open);
                    header.show(ui, |ui| section.iter().for_each(|entry| button(ui, entry, false)));
                }
                return;
            }
            entries.retain(|entry| rank(entry, &search).is_some());
            entries.sort_by_cached_key(|entry| rank(entry, &search));
            let [up, down] =
                [Key::ArrowUp, Key::ArrowDown].map(|key| field.has_focus() && ui.input(|it| it.key_pressed(key)));
            let moved =
                (self.cursor + usize::from(down)).saturating_sub(up.into()).min(entries.len().saturating_sub(1));
            self.cursor = if field.changed() { 0 } else { moved };
            entries.iter().enumerate().for_each(|(index, entry)| button(ui, entry, index == self.cursor));
            if entries.is_empty() {
                ui.weak("No node has that in its name or its help.");
            }
        });
        chosen.inspect(|_| self.search.clear())
    }
}
