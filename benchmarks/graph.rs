//! Times checking and compiling graphs, beside naga reading and checking the WGSL that they come to.
//!
//!     cargo bench --workspace --bench graph

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use naga::valid::{Capabilities, ValidationFlags, Validator};
use scumble_graph::{Draft, Options, Target, testing};

/// The median of a second's runs.
fn microseconds<T>(work: impl Fn() -> T) -> f64 {
    let (start, mut times) = (Instant::now(), Vec::new());
    while start.elapsed() < Duration::from_secs(1) {
        let begun = Instant::now();
        black_box(work());
        times.push(begun.elapsed());
    }
    times.sort();
    1e6 * times[times.len() / 2].as_secs_f64()
}

fn main() {
    println!(
        "| graph | reading JSON | checking and compiling to WGSL | HLSL | GLSL | WGSL, a node | naga on that WGSL |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let chains = [10, 1000, 100_000].map(|nodes| ("chain", testing::chain(nodes)));
    for (name, json) in [("marble", include_str!("../data/graphs/marble.json").into())].into_iter().chain(chains) {
        let draft = Draft::read(json.as_bytes()).expect("it is well formed");
        let compile =
            |target| draft.check().expect("it is sound").compile(target, &Options::default()).expect("it is small");
        let [wgsl, hlsl, glsl] =
            [Target::Wgsl, Target::Hlsl, Target::Glsl].map(|target| microseconds(|| compile(target)));
        let (reading, text) = (microseconds(|| Draft::read(json.as_bytes())), compile(Target::Wgsl).pixel);
        let naga = || {
            let module = naga::front::wgsl::parse_str(&text).expect("it is well formed");
            Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).expect("it is valid")
        };
        // On the longest chain it takes many seconds.
        let naga = if text.len() < 1 << 20 { format!("{:.0}", microseconds(naga)) } else { String::new() };
        let nodes = draft.check().expect("it is sound").nodes().len();
        let each = wgsl / nodes as f64;
        println!("| {name}, {nodes} nodes | {reading:.1} | {wgsl:.1} | {hlsl:.1} | {glsl:.1} | {each:.2} | {naga} |");
    }
}
