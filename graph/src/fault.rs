//! Every cause for refusing a graph or an edit, with its message. A [`Problem`](crate::Problem) adds where it is.

use std::{io, path::PathBuf};

use thiserror::Error;

use crate::{
    Node, NodeId, Options, Type,
    file::{ImportError, MAX_FILE_BYTES, VERSION},
    graph::{MAX_NODES, MAX_SUBGRAPH_DEPTH},
    language::{Doubt, ExpressionError, StopsError},
    lower::{MAX_INSTRUCTIONS, MAX_TEXTURES},
    types::{UnknownType, ValueError},
};

#[derive(Debug, Error)]
pub(crate) enum Fault {
    // Files.
    #[error("the file can't be read: {0}")]
    Unreadable(io::Error),
    #[error("a graph's file is at most {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    #[error("the file is empty")]
    EmptyFile,
    #[error("the file is UTF-16; save it as UTF-8")]
    Utf16,
    #[error(
        "this is cut short, or is not a graph: neither JSON that starts with {{, nor Scumble's or ENIGMA's protobuf"
    )]
    UnknownFormat,
    #[error("the file is cut short; finish it, or copy it again")]
    CutShort,
    #[error("line {line} has a number that is missing, too large, or not whole where an id is; correct it")]
    BadJsonNumber { line: usize },
    #[error("this is not a well-formed graph: {0}")]
    BadJson(serde_json::Error),
    #[error("the graph has no format version; add \"version\": 1")]
    NoVersion,
    #[error("the graph has format version {0}, and this Scumble reads up to {VERSION}; install a newer Scumble")]
    NewerVersion(u32),
    #[error("{} would hold a graph; end its name with .json, or with .pb for binary", .0.display())]
    MisleadingExtension(PathBuf),
    #[error(transparent)]
    Import(#[from] ImportError),

    // Nodes.
    #[error("there is no such node")]
    NoSuchNode,
    #[error("two nodes have this id; give each its own")]
    DuplicateId,
    #[error("there is no kind of node called {0:?}; `scumble graph nodes` lists them")]
    UnknownKind(String),
    #[error("a {kind} has no text; remove it")]
    UnwantedText { kind: &'static str },
    #[error("a {kind} needs a name as its text")]
    Unnamed { kind: &'static str },
    #[error(transparent)]
    Expression(#[from] ExpressionError),
    #[error(transparent)]
    Doubt(#[from] Doubt),
    #[error(transparent)]
    Stops(#[from] StopsError),
    #[error("these colours seem to run to 255, but a colour's numbers run from 0 to 1; or write it as #ff8800")]
    BytesForColours,
    #[error("these places seem to run to 100 or 255, but an input usually runs from 0 to 1; write half way as 0.5")]
    ScaledPlaces,
    #[error("this {kind} reads the scene, which only a screen graph can; end the graph with a ScreenOutput")]
    SceneOutsideScreen { kind: &'static str },
    #[error("this SubgraphInput belongs in a subgraph; use a Parameter")]
    InputOutsideSubgraph,
    #[error(transparent)]
    UnknownType(#[from] UnknownType),
    #[error("a {kind} can't work at the type {ty}; leave its type out")]
    TypeIsFixed { kind: &'static str, ty: Type },
    #[error("a {kind} can't work at the type {ty}; choose from {}", list(.choices))]
    TypeNotAllowed { kind: &'static str, ty: Type, choices: Vec<Type> },
    #[error("its position is not finite")]
    PositionNotFinite,

    // Sockets and wires.
    #[error("a {kind} has no such input; it has {}", socket_list(.inputs))]
    NoSuchInput { kind: &'static str, inputs: Vec<String> },
    #[error("a {kind} has no such output; it has {}", socket_list(.outputs))]
    NoSuchOutput { kind: &'static str, outputs: Vec<String> },
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("it is given two values; remove one")]
    TwoValues,
    #[error("two wires go into it, from nodes {first} and {second}; remove one")]
    TwoWires { first: NodeId, second: NodeId },
    #[error("it is wired to node {0}, which does not exist")]
    MissingSource(NodeId),
    #[error("it names the output {0:?}, and no node that has it; add \"from\"")]
    OutputWithoutSource(String),
    #[error("it holds a value and takes no wire; wire past this node")]
    WireIntoConstant,
    #[error("it takes a condition, and node {from} gives floats; put a comparison such as Greater between")]
    FloatsIntoCondition { from: NodeId },

    // Cycles that a file has, and that an edit would make.
    #[error("it is wired to its own node, which is a cycle; remove the wire")]
    WiredToItself,
    #[error("there is a cycle through the nodes {}; remove one of its wires", list(.0))]
    Cycle(Vec<NodeId>),
    #[error("a wire from itself would make a cycle")]
    WouldWireToItself,
    #[error("a wire from node {from}, which reads it, would make a cycle")]
    WouldMakeCycle { from: NodeId },

    // The output node.
    #[error("the graph has no output node; add a SurfaceOutput, an UnlitOutput or a ScreenOutput")]
    NoOutput,
    #[error("this {kind} is a second output, beside node {first}; keep one")]
    SecondOutput { kind: &'static str, first: NodeId },
    #[error("a graph has one output node, so another can't be added")]
    AddingOutput,
    #[error("the output node can't be removed")]
    RemovingOutput,

    // Subgraphs.
    #[error("there is no subgraph called {0:?}; one must come before those that use it")]
    UnknownSubgraph(String),
    #[error("two subgraphs are called {0:?}; rename one")]
    DuplicateSubgraph(String),
    #[error("there is already a subgraph called {0:?}; rename it")]
    SubgraphNameTaken(String),
    #[error("the output is a {output}; use a SubgraphOutput")]
    NotASubgraph { output: &'static str },
    #[error("select the nodes that are to become a subgraph; the output node stays outside")]
    NothingToGroup,
    #[error("other nodes read {0} outputs of these, and a subgraph has at most 4; select more of those nodes too")]
    TooManyGroupOutputs(usize),
    #[error("it gives a condition or a whole number, and only floats cross a subgraph's border; select its reader too")]
    WholeNumberAcrossGroup,
    #[error("a wire leaves these nodes and comes back to them; select the nodes on its way too")]
    GroupWouldCycle,

    // Leaving Scumble.
    #[error("a screen graph has no maps; `graph preview` draws it over a picture")]
    BakingScreen,

    // Limits.
    #[error("a graph has at most {MAX_NODES} nodes")]
    TooManyNodes,
    #[error("a graph has at most {MAX_NODES} nodes, with its subgraphs written out")]
    TooManyNodesExpanded,
    #[error("subgraphs use or hold each other more than {MAX_SUBGRAPH_DEPTH} deep; flatten some")]
    SubgraphsTooDeep,
    #[error("there are more than {} inputs; pass vectors", Node::MAX_INPUTS)]
    TooManyInputs,
    #[error("the graph comes to more than {MAX_INSTRUCTIONS} operations; simplify it")]
    TooManyInstructions,
    #[error("a graph has at most {} parameters; make some constants", Options::MOST_UNIFORMS)]
    TooManyParameters,
    #[error("a graph reads at most {MAX_TEXTURES} textures; pack some together")]
    TooManyTextures,
}

/// With commas between.
pub(crate) fn list(items: &[impl ToString]) -> String {
    let texts: Vec<String> = items.iter().map(ToString::to_string).collect();
    texts.join(", ")
}

fn socket_list(names: &[String]) -> String {
    if names.is_empty() {
        return "none".into();
    }
    let escaped: Vec<_> = names.iter().map(|name| name.escape_debug()).collect();
    list(&escaped)
}
