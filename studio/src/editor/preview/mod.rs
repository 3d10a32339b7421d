//! The main preview and the thumbnails: what to draw, and what has been drawn.

mod painter;
mod pictures;
mod sketch;
mod thumbnails;
mod worker;

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::{Arc, mpsc},
};

use eframe::egui::{self, ComboBox, Context, Rect, Sense, TextureHandle, Ui, Vec2, vec2};
use scumble_graph::{Graph, NodeId, Purpose};
use scumble_model::Style;

use self::{painter::Fault, worker::Drawn};
use super::{commands::Command, document::Document, job::Job, theme};
use crate::orbit::Orbit;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Quad,
    Sphere,
    Scene,
}

/// All that the pictures depend on.
#[derive(Clone)]
struct Order {
    graph: Arc<Graph>,
    /// Textures lie beside it.
    file: PathBuf,
    shape: Shape,
    style: Option<Arc<Style>>,
    time: f32,
    orbit: Orbit,
    size: [usize; 2],
    /// The nodes whose thumbnails are in view.
    thumbnails: Vec<NodeId>,
}

impl Order {
    fn has_same_picture(&self, other: &Self) -> bool {
        let key = |it: &Self| {
            (Arc::as_ptr(&it.graph), it.shape, it.style.as_ref().map(Arc::as_ptr), it.time, it.orbit, it.size)
        };
        key(self) == key(other) && self.file == other.file
    }
}

fn moves(graph: &Graph) -> bool {
    graph.nodes().iter().any(|node| graph.may_move(node))
}

pub(super) struct Previews {
    // Before the job, which ends when this is dropped.
    orders: mpsc::Sender<Order>,
    job: Option<Job<Drawn>>,
    sent: Option<Order>,
    /// The graph in the main picture, and whether the GPU drew it.
    shown: Option<(Arc<Graph>, bool)>,
    picture: Option<TextureHandle>,
    faults: Vec<Fault>,
    thumbnails: HashMap<NodeId, TextureHandle>,
    in_view: Vec<NodeId>,
    pub compiled: usize,

    /// Until the user chooses, it follows the graph's purpose.
    shape: Option<Shape>,
    /// By name: the built-in ones, and then the user's.
    styles: Vec<(String, Arc<Style>)>,
    style: Option<usize>,
    time: f64,
    is_paused: bool,
    orbit: Orbit,
    size: [usize; 2],
}

impl Previews {
    pub fn new(context: &Context) -> Self {
        let ((orders, received), own) = (mpsc::channel(), context.clone());
        let names = Style::builtin_names().filter(|&name| name != "identity");
        Self {
            orders,
            job: Some(Job::spawn(context, move |_, send| worker::work(&own, &received, send))),
            sent: None,
            shown: None,
            picture: None,
            faults: Vec::new(),
            thumbnails: HashMap::new(),
            in_view: Vec::new(),
            compiled: 0,
            shape: None,
            styles: names.filter_map(|name| Some((name.into(), Arc::new(Style::builtin(name)?)))).collect(),
            style: None,
            time: 0.0,
            is_paused: false,
            orbit: Orbit::default(),
            size: [1; 2],
        }
    }

    /// A node's thumbnail, which is kept up to date for as long as it is asked for.
    pub fn thumbnail(&mut self, node: NodeId) -> Option<&TextureHandle> {
        self.in_view.push(node);
        self.thumbnails.get(&node)
    }

    pub fn problem(&self, node: NodeId) -> Option<&String> {
        self.faults.iter().find(|fault| fault.0 == Some(node)).map(|fault| &fault.1)
    }

    pub fn faulty(&self) -> impl Iterator<Item = NodeId> {
        self.faults.iter().filter_map(|fault| fault.0)
    }

    /// The main picture's width, if it is of this graph, and the GPU's if it must be.
    pub fn shows(&self, graph: &Arc<Graph>, must_be_compiled: bool) -> Option<usize> {
        let (shown, is_compiled) = self.shown.as_ref()?;
        self.picture
            .as_ref()
            .filter(|_| Arc::ptr_eq(shown, graph) && *is_compiled >= must_be_compiled)
            .map(|it| it.size()[0])
    }

    /// Puts a style on top, in place of any of the same name.
    pub fn wear(&mut self, name: String, style: Arc<Style>) {
        self.styles.retain(|known| known.0 != name);
        self.style = Some(self.styles.len());
        self.styles.push((name, style));
    }

    pub fn receive(&mut self) {
        for drawn in Job::poll(&mut self.job) {
            match drawn {
                Drawn::Main { order, picture, faults, compiled } => {
                    self.thumbnails.retain(|&id, _| order.graph.node(id).is_some());
                    // A broken graph leaves the last good picture.
                    (self.picture, self.shown) = (picture.or(self.picture.take()), Some((order.graph, true)));
                    (self.faults, self.compiled) = (faults, compiled);
                }
                Drawn::Sketch(graph, picture) => (self.picture, self.shown) = (Some(picture), Some((graph, false))),
                Drawn::Thumbnail(node, Some(picture)) => _ = self.thumbnails.insert(node, picture),
                Drawn::Thumbnail(node, None) => _ = self.thumbnails.remove(&node),
            }
        }
    }

    fn shape(&self, graph: &Graph) -> Shape {
        match (graph.purpose(), self.shape) {
            (Purpose::Screen, _) => Shape::Scene,
            (_, Some(shape)) => shape,
            (Purpose::Surface, None) => Shape::Sphere,
            _ => Shape::Quad,
        }
    }

    /// Ends a frame, by ordering what has changed. Each picture that comes back wakes the window for the next, so a
    /// moving graph runs as fast as it can be drawn and a still one costs nothing.
    pub fn order(&mut self, document: &Document, context: &Context) {
        let graph = document.graph();
        let moves = moves(graph);
        if moves && !self.is_paused {
            self.time += f64::from(context.input(|input| input.unstable_dt)).min(0.25);
        }
        self.in_view.sort_unstable();
        let order = Order {
            graph: graph.clone(),
            file: document.file().into(),
            shape: self.shape(graph),
            style: self.style.map(|index| self.styles[index].1.clone()),
            time: if moves { self.time as f32 } else { 0.0 },
            orbit: self.orbit,
            size: self.size,
            thumbnails: std::mem::take(&mut self.in_view),
        };
        if self.sent.as_ref().is_none_or(|sent| !sent.has_same_picture(&order) || sent.thumbnails != order.thumbnails) {
            _ = self.orders.send(self.sent.insert(order).clone());
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, graph: &Graph, commands: &mut Vec<Command>) {
        let (shape, side) = (self.shape(graph), ui.available_width().min(0.5 * ui.available_height()));
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), side), Sense::drag());
        let rect = if shape == Shape::Quad { Rect::from_center_size(area.center(), Vec2::splat(side)) } else { area };
        self.size = [rect.width(), rect.height()].map(|side| (side * ui.pixels_per_point()).round().max(1.0) as usize);
        ui.painter().rect_filled(area, 6, theme::CANVAS);
        if let Some(picture) = &self.picture {
            egui::Image::new(picture).corner_radius(6).paint_at(ui, rect);
        }
        if shape == Shape::Scene {
            self.orbit.follow(&response);
        }
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            for (choice, name) in [(Shape::Quad, "Quad"), (Shape::Sphere, "Sphere"), (Shape::Scene, "Scene")] {
                let is_possible =
                    graph.purpose() != if choice == Shape::Scene { Purpose::Subgraph } else { Purpose::Screen };
                if ui.add_enabled(is_possible, egui::Button::selectable(shape == choice, name)).clicked() {
                    self.shape = Some(choice);
                }
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                self.style_menu(ui, commands);
                if moves(graph) {
                    self.is_paused ^= ui
                        .button(if self.is_paused { "▶" } else { "⏸" })
                        .on_hover_text("Run or pause the time")
                        .clicked();
                    ui.add(
                        egui::DragValue::new(&mut self.time)
                            .speed(0.02)
                            .range(0.0..=1e5)
                            .fixed_decimals(1)
                            .suffix(" s"),
                    );
                }
            });
        });
        if let Some((_, text)) = self.faults.first() {
            let mut over = ui.new_child(egui::UiBuilder::new().max_rect(area.shrink(8.0)));
            egui::Frame::popup(ui.style()).show(&mut over, |ui| theme::failure(ui, text));
        }
    }

    fn style_menu(&mut self, ui: &mut Ui, commands: &mut Vec<Command>) {
        let name = self.style.map_or("No look", |index| &self.styles[index].0);
        ComboBox::from_id_salt("look").selected_text(name).width(84.0).height(400.0).truncate().show_ui(ui, |ui| {
            ui.selectable_value(&mut self.style, None, "No look");
            for (index, (name, _)) in self.styles.iter().enumerate() {
                ui.selectable_value(&mut self.style, Some(index), name);
            }
            Command::Browse(super::files::Errand::Style).button(ui, true, commands);
        });
    }
}
