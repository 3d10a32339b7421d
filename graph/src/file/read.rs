//! Telling a file's form from its contents, and parsing it.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use prost::Message;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::{
    VERSION,
    check::check,
    import::{Imported, enigma, spark},
    outline, schema,
};
use crate::{Graph, Problem, Problems, fault::Fault};

pub(crate) const MAX_FILE_BYTES: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A graph's file, read but not yet checked.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    graph: schema::Graph,
    /// What was lost on the way from another program's form.
    problems: Vec<Problem>,
    /// What was left out on the way, and may not matter.
    pub warnings: Vec<Problem>,
    /// Whether it was in another program's form.
    pub is_foreign: bool,
}

impl Draft {
    /// Reads a file in any form.
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let bytes = read_up_to_limit(path).map_err(|error| Problem::new(Fault::Unreadable(error)))?;
        Self::read(&bytes)
    }

    /// Reads the contents of one.
    pub fn read(bytes: &[u8]) -> Result<Self, Problem> {
        Self::from_any_form(bytes).map_err(Problem::new)
    }

    /// Gives the graph, or all its faults.
    pub fn check(&self) -> Result<Graph, Problems> {
        check(&self.graph, self.problems.clone())
    }

    fn from_any_form(bytes: &[u8]) -> Result<Self, Fault> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Fault::FileTooLarge);
        }
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        match text.trim_ascii_start() {
            [] => Err(Fault::EmptyFile),
            [b'{', ..] => Self::from_json(text),
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err(Fault::Utf16),
            _ => Self::from_binary(bytes),
        }
    }

    fn from_json(text: &[u8]) -> Result<Self, Fault> {
        // Faults of syntax are found first, while nothing is kept.
        parse_json::<IgnoredAny>(text)?;
        outline::check_json(text)?;
        let json: Value = parse_json(text)?;
        let has = |key: &str| json.get(key).is_some();
        let a_node_has = |key: &str| json["nodes"].as_array().into_iter().flatten().any(|node| node.get(key).is_some());
        let has_spark_keys = has("materialName") || has("surfaceOutputNodeID") || has("unlitOutputNodeID");
        if a_node_has("kind") || (has("version") && !has_spark_keys) {
            // The version is checked first, since a later one may have fields that this one doesn't know.
            if let Some(version) = json["version"].as_u64() {
                check_version(version.try_into().unwrap_or(u32::MAX))?;
            }
            Self::ours(parse_json(text)?)
        } else if has_spark_keys || a_node_has("type") {
            Ok(Self::foreign(spark::import(parse_json(text)?)))
        } else {
            Ok(Self::foreign(enigma::import(&parse_json(text)?)))
        }
    }

    fn from_binary(bytes: &[u8]) -> Result<Self, Fault> {
        outline::check_binary(bytes)?;
        if let Ok(graph) = schema::Graph::decode(bytes)
            && graph.version > 0
        {
            return Self::ours(graph);
        }
        match enigma::Shader::decode(bytes) {
            Ok(shader) if !shader.nodes.is_empty() => Ok(Self::foreign(enigma::import(&shader))),
            _ => Err(Fault::UnknownFormat),
        }
    }

    fn ours(graph: schema::Graph) -> Result<Self, Fault> {
        check_version(graph.version)?;
        Ok(Self { graph, ..Self::default() })
    }

    fn foreign(Imported { name, nodes, problems, warnings }: Imported) -> Self {
        let graph = schema::Graph { version: VERSION, name, nodes, subgraphs: Vec::new() };
        Self { graph, problems, warnings, is_foreign: true }
    }
}

/// It reads one byte past the limit, which is enough to tell that a file is too large.
fn read_up_to_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_version(version: u32) -> Result<(), Fault> {
    match version {
        1..=VERSION => Ok(()),
        0 => Err(Fault::NoVersion),
        _ => Err(Fault::NewerVersion(version)),
    }
}

fn parse_json<T: DeserializeOwned>(text: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(text).map_err(|error| {
        if error.is_eof() {
            Fault::CutShort
        } else if error.to_string().contains("untagged enum Content") {
            // That is how the protobuf reader reports a number that it can't take.
            Fault::BadJsonNumber { line: error.line() }
        } else {
            Fault::BadJson(error)
        }
    })
}
