//! Times the studio's frames with 200 nodes, and a rewiring until its preview is on the screen.
//!
//!     cargo bench --workspace --bench studio

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use eframe::egui::{self, Context, Event, Modifiers, PointerButton, Pos2, RawInput, Rect, Ui, pos2, vec2};
use egui_snarl::{
    InPin, InPinId, OutPin, OutPinId, Snarl,
    ui::{PinInfo, SnarlPin, SnarlViewer, SnarlWidget},
};
use scumble_graph::{Graph, Node, Options, Purpose, Target};
use scumble_runtime::offscreen::{Gpu, Preview};
use scumble_studio::Studio;

/// A lit material of 200 nodes in a grid, with ten noises.
fn large() -> Graph {
    let (mut graph, mut last) = (Graph::new("large", Purpose::Surface), Vec::new());
    for index in 0..199 {
        let kind = if index % 20 == 0 { "Noise" } else { ["Lerp", "Sin", "Multiply", "SmoothStep", "Add"][index % 5] };
        let id = graph.add(kind, "").unwrap();
        graph.set_position(id, [250.0 * (index / 12) as f64 - 4250.0, 220.0 * (index % 12) as f64 - 1200.0]).unwrap();
        let inputs: Vec<_> = graph.node(id).unwrap().inputs().map(String::from).collect();
        for (input, &from) in inputs.iter().rev().zip(last.iter().rev().step_by(3)).take(2) {
            graph.connect(from, "", id, input).unwrap();
        }
        last.push(id);
    }
    graph.connect(199, "", 0, "Albedo").unwrap();
    graph
}

/// All of a frame's work on the CPU: the interface, and its triangles. In milliseconds.
fn frame(context: &Context, events: Vec<Event>, show: impl FnMut(&mut Ui)) -> f64 {
    let (began, screen_rect) = (Instant::now(), Some(Rect::from_min_size(Pos2::ZERO, vec2(1920.0, 1080.0))));
    let mut output = context.run_ui(RawInput { screen_rect, events, ..Default::default() }, show);
    output.textures_delta.clear();
    std::hint::black_box(context.tessellate(output.shapes, 1.0));
    1e3 * began.elapsed().as_secs_f64()
}

fn report(name: &str, times: impl Iterator<Item = f64>) {
    let mut times: Vec<_> = times.collect();
    times.sort_by(f64::total_cmp);
    println!("| {name} | {:.1} | {:.1} |", times[times.len() / 2], times[times.len() * 19 / 20]);
}

/// The peer: egui-snarl with a label for each socket, and nothing else.
struct Bare;

impl SnarlViewer<Node> for Bare {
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

fn bare(graph: &Graph) {
    let (context, mut snarl, place) = (Context::default(), Snarl::new(), |id: u32| egui_snarl::NodeId(id as usize));
    graph
        .nodes()
        .iter()
        .for_each(|node| _ = snarl.insert_node(node.position().map(|it| it as f32).into(), node.clone()));
    for node in graph.nodes() {
        for (input, (from, output)) in node.inputs().enumerate().filter_map(|(at, name)| Some((at, node.source(name)?)))
        {
            snarl.connect(OutPinId { node: place(from), output }, InPinId { node: place(node.id()), input });
        }
    }
    let times = (0..320).map(|_| frame(&context, vec![], |ui| _ = SnarlWidget::new().show(&mut snarl, &mut Bare, ui)));
    report("a frame of plain egui-snarl, with labels alone", times.skip(20));
}

struct Bench {
    context: Context,
    studio: Studio,
}

impl Bench {
    fn open(graph: &Graph, folder: &std::path::Path) -> Self {
        let (context, file) = (Context::default(), folder.join("graph.json"));
        std::fs::write(&file, graph.to_json()).unwrap();
        let studio =
            Studio::new(&context, Some(&file), Arc::new(|_, _, _| Err(String::new())), &folder.join(&graph.name));
        let mut bench = Self { context, studio: studio.unwrap() };
        bench.until(Studio::previewed);
        bench
    }

    fn frame(&mut self, events: Vec<Event>) -> f64 {
        frame(&self.context, events, |ui| self.studio.show(ui))
    }

    fn until(&mut self, shown: fn(&Studio) -> Option<usize>) -> usize {
        loop {
            if let Some(figure) = shown(&self.studio) {
                return figure;
            }
            thread::sleep(Duration::from_millis(1));
            self.frame(vec![]);
        }
    }

    /// At about sixty frames a second.
    fn frames(&mut self, name: &str, mut act: impl FnMut(&mut Studio, usize) -> Vec<Event>) {
        let times = (0..320).map(|index| {
            thread::sleep(Duration::from_millis(12));
            let (began, events) = (Instant::now(), act(&mut self.studio, index));
            1e3 * began.elapsed().as_secs_f64() + self.frame(events)
        });
        report(name, times.skip(20));
    }

    fn zoom(&mut self, by: f32) {
        [Event::PointerMoved(pos2(850.0, 540.0)), Event::Zoom(by)]
            .into_iter()
            .for_each(|event| _ = self.frame(vec![event]));
    }
}

/// Wires the output's Roughness and Metalness to other nodes each time. The number that it is multiplied by is new
/// in each run, so that no driver has the shader in its cache.
fn rewiring(graph: &Graph, folder: &std::path::Path, gpu: &Gpu) {
    let salted = || {
        let mut graph = graph.clone();
        let salt = graph.add("Custom", &format!("a * {}", fastrand::f32())).unwrap();
        graph.connect(salt, "", graph.output().id(), "AO").unwrap();
        graph
    };
    let ids: Vec<_> = graph.nodes().iter().map(Node::id).filter(|&id| id != graph.output().id()).collect();
    let rewire = |graph: &mut Graph, turn: usize| {
        graph.connect(ids[turn % ids.len()], "", graph.output().id(), "Roughness")?;
        graph.connect(ids[turn / ids.len()], "", graph.output().id(), "Metalness")
    };
    let (mut bench, mut plain, nodes) = (Bench::open(&salted(), folder), salted(), graph.nodes().len());
    let time = |work: &mut dyn FnMut()| (Instant::now(), work()).0.elapsed().as_secs_f64() * 1e3;
    let through_studio = |turn| {
        let began = Instant::now();
        bench.studio.edit(|graph| rewire(graph, turn));
        [Studio::sketched, Studio::previewed].map(|shown| (bench.until(shown), 1e3 * began.elapsed().as_secs_f64()))
    };
    let runs: Vec<_> = (0..40).map(through_studio).collect();
    let mut widths: Vec<_> = runs.iter().map(|run| run[0].0).collect();
    let width = widths.select_nth_unstable(20).1;
    report(
        &format!("from a rewiring to a new preview, {width} pixels wide, {nodes} nodes"),
        runs.iter().map(|run| run[0].1),
    );
    report("until its compiled shader takes over", runs.iter().map(|run| run[1].1));
    let mut options = Options::default();
    (options.live, options.sphere) = (true, Some(1.0));
    let alone = |turn| {
        rewire(&mut plain, turn).unwrap();
        time(&mut || {
            _ = Preview::new(gpu, &plain.compile(Target::Wgsl, &options).unwrap()).draw([370; 2], 0.0, &[]).unwrap()
        })
    };
    report("compiling and drawing that with no studio", (0..40).map(alone));
}

fn main() {
    let (gpu, graph, folder) = (Gpu::new().unwrap(), large(), tempfile::tempdir().unwrap());
    println!("{}\n\n| milliseconds | median | 95th percentile |\n| --- | --- | --- |", gpu.name());
    let mut bench = Bench::open(&graph, folder.path());
    bench.frames("a frame with all 200 nodes in view", |_, _| vec![]);
    bench.zoom(1.4);
    let press = |pressed| Event::PointerButton {
        pos: pos2(850.0, 540.0),
        button: PointerButton::Middle,
        pressed,
        modifiers: Modifiers::NONE,
    };
    bench.frame(vec![press(true)]);
    bench.frames("panning, as far out as values can be edited", |_, index| {
        vec![Event::PointerMoved(pos2(850.0, 540.0) + 60.0 * egui::Vec2::angled(0.1 * index as f32))]
    });
    bench.frame(vec![press(false)]);
    bench.zoom(2.3);
    bench.frames("changing a value in each frame, at full size", |studio, index| {
        studio.edit(|graph| graph.set_value(1, "Scale", &[index as f64]));
        vec![]
    });
    drop(bench);
    bare(&graph);
    for graph in [Graph::load("data/graphs/lava.json").unwrap(), graph] {
        rewiring(&graph, folder.path(), &gpu);
    }
}
