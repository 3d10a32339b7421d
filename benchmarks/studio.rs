//! Times the studio's frames with 200 nodes, and a rewiring until its preview is on the screen.
//!
//!     cargo bench --workspace --bench studio

use std::{
    fs,
    path::Path,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Ui, Vec2, pos2, vec2};
use egui_snarl::{
    InPin, InPinId, OutPin, OutPinId, Snarl,
    ui::{PinInfo, SnarlPin, SnarlViewer, SnarlWidget},
};
use scumble_graph::{Graph, Node, NodeId, Options, Problem, Purpose, Target};
use scumble_runtime::offscreen::{Gpu, Preview};
use scumble_studio::{Studio, Trainer};

const SCREEN: Vec2 = vec2(1920.0, 1080.0);
const CANVAS_MIDDLE: Pos2 = pos2(850.0, 540.0);
const FRAMES: usize = 320;
/// The first of those, which aren't counted.
const WARM_UP_FRAMES: usize = 20;
const REWIRINGS: usize = 40;

fn main() {
    let gpu = Gpu::new().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let large = large_graph();
    println!("{}\n\n| milliseconds | median | 95th percentile |\n| --- | --- | --- |", gpu.name());

    time_studio_frames(&large, folder.path());
    time_plain_snarl_frames(&large);
    for graph in [Graph::load("data/graphs/lava.json").unwrap(), large] {
        time_rewiring_in_studio(&graph, folder.path());
        time_rewiring_alone(&graph, &gpu);
    }
}

/// A lit material of 200 nodes in a grid, with ten noises.
fn large_graph() -> Graph {
    let mut graph = Graph::new("large", Purpose::Surface);
    let mut earlier = Vec::new();
    for index in 0..199 {
        let kind = if index % 20 == 0 { "Noise" } else { ["Lerp", "Sin", "Multiply", "SmoothStep", "Add"][index % 5] };
        let node = graph.add(kind, "").unwrap();
        let column = (index / 12) as f64;
        let row = (index % 12) as f64;
        graph.set_position(node, [250.0 * column - 4250.0, 220.0 * row - 1200.0]).unwrap();

        // Its last two inputs read the node before it, and the one three before that.
        let inputs: Vec<_> = graph.node(node).unwrap().inputs().filter(|&it| it != "Tile").map(String::from).collect();
        let sources = earlier.iter().rev().step_by(3).take(2);
        for (input, &source) in inputs.iter().rev().zip(sources) {
            graph.connect(source, "", node, input).unwrap();
        }
        earlier.push(node);
    }
    graph.connect(199, "", 0, "Albedo").unwrap();
    graph
}

/// Prints a row of the table.
fn report(name: &str, times: &[Duration]) {
    let mut milliseconds: Vec<_> = times.iter().map(|time| 1e3 * time.as_secs_f64()).collect();
    milliseconds.sort_by(f64::total_cmp);
    let median = milliseconds[times.len() / 2];
    let percentile_95 = milliseconds[times.len() * 19 / 20];
    println!("| {name} | {median:.1} | {percentile_95:.1} |");
}

/// All of a frame's work on the CPU: the interface, and its triangles.
fn run_frame(context: &Context, events: Vec<Event>, show: impl FnMut(&mut Ui)) {
    let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, SCREEN));
    let mut output = context.run_ui(RawInput { screen_rect, events, ..Default::default() }, show);
    output.textures_delta.clear();
    std::hint::black_box(context.tessellate(output.shapes, 1.0));
}

/// The studio without a window.
struct Headless {
    context: Context,
    studio: Studio,
}

impl Headless {
    /// Returns once the graph has been previewed.
    fn open(graph: &Graph, folder: &Path) -> Self {
        let file = folder.join("graph.json");
        fs::write(&file, graph.to_json()).unwrap();
        let context = Context::default();
        let trainer: Trainer = Arc::new(|_, _, _| unreachable!("the benchmark trains nothing"));
        let recovery_folder = folder.join(&graph.name);
        let studio = Studio::new(&context, Some(&file), trainer, &recovery_folder).unwrap();
        let mut headless = Self { context, studio };
        headless.wait_for(Studio::compiled_pipelines);
        headless
    }

    fn frame(&mut self, events: Vec<Event>) {
        run_frame(&self.context, events, |ui| self.studio.show(ui));
    }

    /// Runs frames until `figure` gives one.
    fn wait_for(&mut self, figure: fn(&Studio) -> Option<usize>) -> usize {
        loop {
            if let Some(figure) = figure(&self.studio) {
                return figure;
            }
            thread::sleep(Duration::from_millis(1));
            self.frame(vec![]);
        }
    }

    /// At about sixty frames a second. `act` is given each frame's number, gives its events, and is timed with it.
    fn time_frames(&mut self, name: &str, mut act: impl FnMut(&mut Studio, usize) -> Vec<Event>) {
        let mut times = Vec::new();
        for index in 0..FRAMES {
            thread::sleep(Duration::from_millis(12));
            let began = Instant::now();
            let events = act(&mut self.studio, index);
            self.frame(events);
            times.push(began.elapsed());
        }
        report(name, &times[WARM_UP_FRAMES..]);
    }

    fn zoom(&mut self, factor: f32) {
        self.frame(vec![Event::PointerMoved(CANVAS_MIDDLE)]);
        self.frame(vec![Event::Zoom(factor)]);
    }
}

fn middle_button(pressed: bool) -> Event {
    Event::PointerButton { pos: CANVAS_MIDDLE, button: PointerButton::Middle, pressed, modifiers: Modifiers::NONE }
}

fn time_studio_frames(graph: &Graph, folder: &Path) {
    let mut headless = Headless::open(graph, folder);
    headless.time_frames("a frame with all 200 nodes in view", |_, _| vec![]);

    headless.zoom(1.4);
    headless.frame(vec![middle_button(true)]);
    headless.time_frames("panning, as far out as values can be edited", |_, index| {
        vec![Event::PointerMoved(CANVAS_MIDDLE + 60.0 * Vec2::angled(0.1 * index as f32))]
    });
    headless.frame(vec![middle_button(false)]);

    headless.zoom(2.3);
    headless.time_frames("changing a value in each frame, at full size", |studio, index| {
        studio.edit(|graph| graph.set_value(1, "Scale", &[index as f64]));
        vec![]
    });
}

/// The peer: egui-snarl with a label for each socket, and nothing else.
struct PlainViewer;

impl SnarlViewer<Node> for PlainViewer {
    fn title(&mut self, node: &Node) -> String {
        node.kind().into()
    }

    fn inputs(&mut self, node: &Node) -> usize {
        node.inputs().len()
    }

    fn outputs(&mut self, node: &Node) -> usize {
        node.outputs().len()
    }

    fn show_input(&mut self, pin: &InPin, ui: &mut Ui, snarl: &mut Snarl<Node>) -> impl SnarlPin + 'static {
        ui.label(snarl[pin.id.node].inputs().nth(pin.id.input).unwrap());
        PinInfo::circle()
    }

    fn show_output(&mut self, pin: &OutPin, ui: &mut Ui, snarl: &mut Snarl<Node>) -> impl SnarlPin + 'static {
        ui.label(snarl[pin.id.node].outputs().nth(pin.id.output).unwrap());
        PinInfo::circle()
    }
}

/// The graph's ids must count up from 0, as the snarl's do.
fn plain_snarl(graph: &Graph) -> Snarl<Node> {
    let snarl_id = |node: NodeId| egui_snarl::NodeId(node as usize);
    let mut snarl = Snarl::new();
    for node in graph.nodes() {
        let [x, y] = node.position();
        snarl.insert_node(pos2(x as f32, y as f32), node.clone());
    }
    for node in graph.nodes() {
        for (input, name) in node.inputs().enumerate() {
            if let Some((source, output)) = node.source(name) {
                snarl
                    .connect(OutPinId { node: snarl_id(source), output }, InPinId { node: snarl_id(node.id()), input });
            }
        }
    }
    snarl
}

fn time_plain_snarl_frames(graph: &Graph) {
    let context = Context::default();
    let mut snarl = plain_snarl(graph);
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let began = Instant::now();
        run_frame(&context, vec![], |ui| {
            SnarlWidget::new().show(&mut snarl, &mut PlainViewer, ui);
        });
        times.push(began.elapsed());
    }
    report("a frame of plain egui-snarl, with labels alone", &times[WARM_UP_FRAMES..]);
}

/// The graph with a number in it that is new each time, so that no driver has its shader in a cache.
fn salted(graph: &Graph) -> Graph {
    let mut graph = graph.clone();
    let salt = graph.add("Custom", &format!("a * {}", fastrand::f32())).unwrap();
    graph.connect(salt, "", graph.output().id(), "AO").unwrap();
    graph
}

fn nodes_but_output(graph: &Graph) -> Vec<NodeId> {
    graph.nodes().iter().map(Node::id).filter(|&node| node != graph.output().id()).collect()
}

/// Wires the output's Roughness and Metalness to another pair of `sources` at each turn.
fn rewire(graph: &mut Graph, sources: &[NodeId], turn: usize) -> Result<(), Problem> {
    let output = graph.output().id();
    graph.connect(sources[turn % sources.len()], "", output, "Roughness")?;
    graph.connect(sources[turn / sources.len()], "", output, "Metalness")
}

fn time_rewiring_in_studio(graph: &Graph, folder: &Path) {
    let sources = nodes_but_output(graph);
    let mut headless = Headless::open(&salted(graph), folder);
    let mut widths = Vec::new();
    let mut until_preview = Vec::new();
    let mut until_compiled = Vec::new();
    for turn in 0..REWIRINGS {
        let began = Instant::now();
        headless.studio.edit(|graph| rewire(graph, &sources, turn));
        widths.push(headless.wait_for(Studio::preview_width));
        until_preview.push(began.elapsed());
        headless.wait_for(Studio::compiled_pipelines);
        until_compiled.push(began.elapsed());
    }
    widths.sort_unstable();
    let width = widths[REWIRINGS / 2];
    let nodes = graph.nodes().len();
    report(&format!("from a rewiring to a new preview, {width} pixels wide, {nodes} nodes"), &until_preview);
    report("until its compiled shader takes over", &until_compiled);
}

fn time_rewiring_alone(graph: &Graph, gpu: &Gpu) {
    let sources = nodes_but_output(graph);
    let mut graph = salted(graph);
    let mut options = Options::default();
    options.live = true;
    options.sphere = Some(1.0);

    let mut times = Vec::new();
    for turn in 0..REWIRINGS {
        rewire(&mut graph, &sources, turn).unwrap();
        let began = Instant::now();
        let compiled = graph.compile(Target::Wgsl, &options).unwrap();
        Preview::new(gpu, &compiled).draw([370; 2], 0.0, &[]).unwrap();
        times.push(began.elapsed());
    }
    report("compiling and drawing that with no studio", &times);
}
