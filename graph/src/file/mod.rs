//! Reading graphs in all three forms, and writing ours.

mod check;
mod enigma;
mod ours;
mod spark;

use std::{fs::File, io::Read, path::Path};

use prost::Message;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Graph, Problem, Problems};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

#[allow(clippy::all, reason = "generated")]
pub(crate) mod schema {
    include!(concat!(env!("OUT_DIR"), "/scumble.rs"));
    include!(concat!(env!("OUT_DIR"), "/scumble.serde.rs"));
}

/// A graph's file, read but not yet checked.
#[doc(hidden)]
#[derive(Clone, Debug, Default)]
pub struct Draft {
    graph: schema::Graph,
    /// What was lost on the way from another form.
    problems: Vec<Problem>,
    /// Whether it was in one.
    pub is_foreign: bool,
}

impl Draft {
    pub fn load(path: &Path) -> Result<Self, Problem> {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| Problem::new(format!("the file can't be read: {error}")))?;
        Self::read(&bytes)
    }

    pub fn read(bytes: &[u8]) -> Result<Self, Problem> {
        if bytes.len() > MAX_BYTES {
            return Err(Problem::new(format!("a graph's file is at most {} MiB", MAX_BYTES >> 20)));
        }
        let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        let draft = match text.trim_ascii_start() {
            [] => return Err(Problem::new("the file is empty")),
            [b'{', ..] => Self::from_json(text)?,
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => return Err(Problem::new("the file is UTF-16; save it as UTF-8")),
            _ => Self::from_binary(bytes)?,
        };
        draft.check_version().map(|()| draft)
    }

    fn from_json(text: &[u8]) -> Result<Self, Problem> {
        let json: Value = parse(text)?;
        let nodes_have =
            |key: &str| json["nodes"].as_array().is_some_and(|nodes| nodes.iter().any(|node| node.get(key).is_some()));
        let is_sparks =
            ["materialName", "surfaceOutputNodeID", "unlitOutputNodeID"].iter().any(|key| json.get(key).is_some());
        if nodes_have("kind") || (json.get("version").is_some() && !is_sparks) {
            // A later version may have fields that this one doesn't know.
            let version = json["version"].as_u64().map(|version| version.min(u32::MAX.into()) as u32);
            Self::ours(schema::Graph { version: version.unwrap_or(VERSION), ..Default::default() }).check_version()?;
            parse(text).map(Self::ours)
        } else if is_sparks || nodes_have("type") {
            parse(text).map(spark::draft)
        } else {
            parse(text).map(enigma::draft)
        }
    }

    fn from_binary(bytes: &[u8]) -> Result<Self, Problem> {
        match (schema::Graph::decode(bytes), enigma::Shader::decode(bytes)) {
            (Ok(graph), _) if graph.version > 0 => Ok(Self::ours(graph)),
            (_, Ok(shader)) if !shader.nodes.is_empty() => Ok(enigma::draft(shader)),
            _ => Err(Problem::new(
                "this is cut short, or is not a graph: neither JSON that starts with {, nor Scumble's or ENIGMA's protobuf",
            )),
        }
    }

    fn ours(graph: schema::Graph) -> Self {
        Self { graph, ..Self::default() }
    }

    fn imported(name: String) -> Self {
        Self { is_foreign: true, ..Self::ours(schema::Graph { version: VERSION, name, ..Default::default() }) }
    }

    fn check_version(&self) -> Result<(), Problem> {
        match self.graph.version {
            VERSION => Ok(()),
            0 => Err(Problem::new(format!("the graph has no format version; add \"version\": {VERSION}"))),
            version => Err(Problem::new(format!(
                "the graph has format version {version}, and this Scumble reads version {VERSION}; install a newer Scumble"
            ))),
        }
    }

    pub fn check(&self) -> Result<Graph, Problems> {
        check::check(&self.graph, self.problems.clone())
    }
}

fn parse<T: DeserializeOwned>(text: &[u8]) -> Result<T, Problem> {
    serde_json::from_slice(text).map_err(|error| match error.is_eof() {
        true => Problem::new("the file is cut short; finish it, or copy it again"),
        // That is how the protobuf reader reports a number that it can't take.
        false if error.to_string().contains("untagged enum Content") => Problem::new(format!(
            "line {} has a number that is missing, too large, or not whole where an id is; correct it",
            error.line()
        )),
        false => Problem::new(format!("this is not a well-formed graph: {error}")),
    })
}

impl Graph {
    /// Reads a file in our form, ENIGMA's or SparkEngine's, whatever its name ends with.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problems> {
        Draft::load(path.as_ref())?.check()
    }

    /// Reads the contents of such a file, and finds every fault at once.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Problems> {
        Draft::read(bytes)?.check()
    }

    /// Our form as binary protobuf.
    pub fn to_binary(&self) -> Vec<u8> {
        schema::Graph { version: VERSION, ..ours::message(self) }.encode_to_vec()
    }

    /// Our form for a file: JSON if its name ends with `.json`, and otherwise binary. It refuses the name of a picture,
    /// a shader or a scene.
    #[doc(hidden)]
    pub fn to_bytes_for(&self, path: &Path) -> Result<Vec<u8>, String> {
        let others = "bmp dds exr glb glsl gltf hlsl html jpeg jpg png tga tif tiff toml webp wgsl";
        match path.extension().unwrap_or_default().to_ascii_lowercase() {
            ending if ending == "json" => Ok(self.to_json().into_bytes()),
            ending if others.split(' ').any(|other| ending == other) => {
                Err(format!("{} would hold a graph; end its name with .json, or with .pb for binary", path.display()))
            }
            _ => Ok(self.to_binary()),
        }
    }

    /// Our form as JSON, with a line for each node.
    pub fn to_json(&self) -> String {
        ours::json(&schema::Graph { version: VERSION, ..ours::message(self) }, "") + "\n"
    }
}
