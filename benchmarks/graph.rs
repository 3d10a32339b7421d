//! Times checking and compiling graphs, beside naga reading and checking the WGSL that they come to.
//!
//!     cargo bench --workspace --bench graph

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use scumble_graph::{Compiled, Draft, Options, Target, testing};

/// On longer text naga takes many seconds, so it is not timed.
const MAX_NAGA_BYTES: usize = 1 << 20;

fn main() {
    println!(
        "| graph | reading JSON | checking and compiling to WGSL | HLSL | GLSL | WGSL, a node | naga on that WGSL |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    print_row("marble", include_str!("../data/graphs/marble.json"));
    for nodes in [10, 1000, 100_000] {
        print_row("chain", &testing::chain(nodes));
    }
}

fn print_row(name: &str, json: &str) {
    let draft = Draft::read(json.as_bytes()).expect("it is well formed");
    let nodes = draft.check().expect("it is sound").nodes().len();
    let wgsl = microseconds(|| check_and_compile(&draft, Target::Wgsl));
    let hlsl = microseconds(|| check_and_compile(&draft, Target::Hlsl));
    let glsl = microseconds(|| check_and_compile(&draft, Target::Glsl));
    let reading = microseconds(|| Draft::read(json.as_bytes()));
    let per_node = wgsl / nodes as f64;

    let text = check_and_compile(&draft, Target::Wgsl).pixel;
    let mut naga = String::new();
    if text.len() < MAX_NAGA_BYTES {
        naga = format!("{:.0}", microseconds(|| validate_with_naga(&text)));
    }
    println!("| {name}, {nodes} nodes | {reading:.1} | {wgsl:.1} | {hlsl:.1} | {glsl:.1} | {per_node:.2} | {naga} |");
}

fn check_and_compile(draft: &Draft, target: Target) -> Compiled {
    let graph = draft.check().expect("it is sound");
    graph.compile(target, &Options::default()).expect("it is within the limits")
}

fn validate_with_naga(wgsl: &str) -> ModuleInfo {
    let module = naga::front::wgsl::parse_str(wgsl).expect("it is well formed");
    Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).expect("it is valid")
}

/// The median of a second's runs.
fn microseconds<T>(work: impl Fn() -> T) -> f64 {
    let start = Instant::now();
    let mut times = Vec::new();
    while start.elapsed() < Duration::from_secs(1) {
        let run_start = Instant::now();
        black_box(work());
        times.push(run_start.elapsed());
    }
    times.sort();
    1e6 * times[times.len() / 2].as_secs_f64()
}
