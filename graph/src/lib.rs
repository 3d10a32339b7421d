//! Shader graphs: editing and checking them, their files, their WGSL, HLSL, GLSL and Godot shaders, and a CPU interpreter.
//!
//! ```
//! use scumble_graph::{Graph, Interpreter, Options, Purpose, Target};
//!
//! let mut graph = Graph::new("ramp", Purpose::Unlit);
//! let uv = graph.add("UVCoords", "")?;
//! graph.connect(uv, "", graph.output().id(), "Color")?;
//!
//! assert!(graph.compile(Target::Hlsl, &Options::default())?.pixel.contains("float2 _node1_out0"));
//! let values = Interpreter::new(&graph, &Options::default())?.values([2, 1], 0.0, &[]);
//! assert_eq!(values[1], [0.75, 0.5, 0.0, 1.0]);
//! assert_eq!(Graph::from_bytes(graph.to_json().as_bytes())?, graph);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// A graph passes through the modules in this order:
//
//     file ─▶ graph ─▶ lower ─▶ ir ─┬▶ emit        shaders
//                                   └▶ interpret   pixels
//
// `language` reads the code of nodes, `library` holds the nodes of `nodes/`, and `build` runs their code for `lower`.

mod build;
mod emit;
mod fault;
mod file;
mod graph;
mod internal;
mod interpret;
mod ir;
mod language;
mod library;
mod lower;
mod native;
mod problem;
mod reference;
mod test_card;
mod types;

pub use emit::{Compiled, Needs, Target};
pub use graph::{Graph, Node, NodeId, Purpose, Transparency};
#[doc(hidden)]
pub use internal::{Draft, Easing, Hosted, Map, Maps, Stop, Stops, flat, host_helpers, testing};
pub use interpret::Interpreter;
pub use lower::{Options, Parameter, Texture};
pub use problem::{Problem, Problems};
pub use reference::{NodeKind, node_reference};
pub use test_card::test_card;
pub use types::Type;
