//! Shader graphs: editing and checking them, their files, their WGSL, HLSL and GLSL, and a CPU interpreter.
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

mod build;
mod draw;
mod emit;
mod file;
#[doc(hidden)]
pub mod flat;
mod graph;
mod interpret;
mod ir;
mod language;
mod library;
mod lower;
mod native;
mod problem;
mod reference;
#[doc(hidden)]
pub mod testing;
mod types;

pub use draw::Interpreter;
#[doc(hidden)]
pub use emit::host_helpers;
pub use emit::{Compiled, Target};
#[doc(hidden)]
pub use file::Draft;
pub use graph::{Graph, Node, NodeId, Purpose};
pub use lower::{Options, Parameter, Texture};
pub use problem::{Problem, Problems};
pub use reference::{NodeKind, node_reference};
pub use types::Type;
