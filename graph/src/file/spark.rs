//! SparkEngine's structures, as JSON.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, de::IgnoredAny};

use super::{Draft, schema};
use crate::{
    NodeId, Problem,
    language::{Definition, Rule, Socket, same_name},
    library::LIBRARY,
};

#[derive(Deserialize)]
pub(super) struct Material {
    #[serde(rename = "materialName")]
    name: Option<String>,
    nodes: Vec<Node>,
    connections: Option<Vec<Connection>>,
    #[serde(rename = "surfaceOutputNodeID")]
    surface: Option<NodeId>,
    #[serde(rename = "unlitOutputNodeID")]
    unlit: Option<NodeId>,
    #[serde(flatten)]
    others: Others,
}

/// SparkEngine's structures have more fields than are read, so only a misspelling of one that is read is a fault.
type Others = BTreeMap<String, IgnoredAny>;

fn misspelled<'a>(others: &'a Others, keys: &'a [&str]) -> impl Iterator<Item = String> {
    others.keys().filter_map(|other| {
        keys.iter().find(|key| same_name(key, other)).map(|key| format!("write {other:?} as {key:?}"))
    })
}

#[derive(Deserialize)]
struct Node {
    id: NodeId,
    #[serde(rename = "type")]
    kind: Kind,
    inputs: Option<Vec<Input>>,
    properties: Option<BTreeMap<String, Property>>,
    #[serde(default, rename = "posX")]
    x: f64,
    #[serde(default, rename = "posY")]
    y: f64,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a node's type, as a name or a number")]
enum Kind {
    Number(u32),
    Name(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a property, as a string")]
enum Property {
    Text(String),
    Other(serde_json::Value),
}

#[derive(Deserialize)]
struct Input {
    #[serde(rename = "defaultValue")]
    value: Option<Numbers>,
    #[serde(flatten)]
    others: Others,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a defaultValue of one to four numbers, such as [0.5, 0, 0, 0]")]
enum Numbers {
    One(f64),
    Several(Vec<f64>),
}

#[derive(Deserialize)]
struct Connection {
    #[serde(rename = "fromNodeID")]
    from: NodeId,
    #[serde(rename = "fromSocketIndex")]
    output: usize,
    #[serde(rename = "toNodeID")]
    to: NodeId,
    #[serde(rename = "toSocketIndex")]
    input: usize,
}

/// A socket's name, or else its number, which checking then reports.
pub(super) fn socket_name(sockets: Option<&[Socket]>, index: usize) -> String {
    sockets.and_then(|sockets| sockets.get(index)).map_or_else(|| index.to_string(), |socket| socket.name.clone())
}

pub(super) fn draft(material: Material) -> Draft {
    let mut draft = Draft::imported(material.name.unwrap_or_default());
    let (nodes, problems) = (&mut draft.graph.nodes, &mut draft.problems);
    let keys = ["materialName", "connections", "surfaceOutputNodeID", "unlitOutputNodeID"];
    problems.extend(misspelled(&material.others, &keys).map(Problem::new));
    let mut known = FxHashMap::default();
    for node in material.nodes {
        let name = match &node.kind {
            Kind::Number(number) => number.to_string(),
            Kind::Name(name) => name.clone(),
        };
        let numbered = |number| LIBRARY.nodes().find(|entry| entry.number == Some(number));
        let entry = name.trim().parse().map_or_else(|_| LIBRARY.node(&name), numbered);
        known.entry(node.id).or_insert((nodes.len(), entry));
        nodes.push(convert(node, entry.map_or(name, |entry| entry.name.into()), entry, problems));
    }
    for Connection { from, output, to, input } in material.connections.into_iter().flatten() {
        let Some(&(place, entry)) = known.get(&to) else {
            problems.push(Problem::on(to, format!("there is no such node, but node {from} is wired to it")));
            continue;
        };
        let socket = socket_name(entry.map(|entry| &entry.inputs[..]), input);
        let output = socket_name(known.get(&from).and_then(|(_, entry)| Some(&entry.as_ref()?.outputs[..])), output);
        nodes[place].inputs.push(schema::Input { socket, from: Some(from), output, value: Vec::new() });
    }

    let ids = [
        (material.surface, "surfaceOutputNodeID", "SurfaceOutput"),
        (material.unlit, "unlitOutputNodeID", "UnlitOutput"),
    ];
    let set: Vec<_> =
        ids.into_iter().filter_map(|(id, key, kind)| Some((id.filter(|&id| id > 0)?, key, kind))).collect();
    let kind_of = |id| known.get(&id).map(|&(place, _)| nodes[place].kind.as_str());
    match set[..] {
        [] if nodes.iter().any(|node| node.kind == "ScreenOutput") => {}
        [] => {
            problems.push(Problem::new("the graph names no output node; set surfaceOutputNodeID or unlitOutputNodeID"))
        }
        [(id, key, kind)] if kind_of(id) != Some(kind) => {
            let cause = kind_of(id).map_or("there is no such node".into(), |other| format!("it is a {other:?}"));
            problems.push(Problem::on(id, format!("{key} names it as the output, but {cause}; name a {kind}")));
        }
        // As in SparkEngine, the id decides between outputs, and the others are dead.
        [(id, ..)] => {
            nodes.retain(|node| node.id == id || !["SurfaceOutput", "UnlitOutput"].contains(&node.kind.as_str()))
        }
        [(surface, ..), (unlit, ..), ..] => {
            let message = format!("both outputs are set, to nodes {surface} and {unlit}; make one of the two ids 0");
            problems.push(Problem::on(unlit, message));
        }
    }
    draft
}

fn convert(node: Node, kind: String, entry: Option<&Definition>, problems: &mut Vec<Problem>) -> schema::Node {
    let mut result = schema::Node { id: node.id, kind, x: node.x, y: node.y, ..Default::default() };
    let in_inputs = node.inputs.iter().flatten().flat_map(|input| misspelled(&input.others, &["defaultValue"]));
    let faults = misspelled(&node.others, &["inputs", "properties", "posX", "posY"]).chain(in_inputs);
    problems.extend(faults.map(|fault| Problem::on(node.id, fault)));
    let Some(entry) = entry else { return result };
    let mut values = vec![Vec::new(); entry.inputs.len()];
    for ((value, input), socket) in values.iter_mut().zip(node.inputs.into_iter().flatten()).zip(&entry.inputs) {
        *value = match input.value {
            Some(Numbers::One(number)) => vec![number],
            Some(Numbers::Several(numbers)) => numbers,
            None => continue,
        };
        // SparkEngine gives every socket zeros, and no UV or normal that is meant is all zeros.
        if matches!(socket.default, crate::language::Default::Call(_)) && value.iter().all(|&number| number == 0.0) {
            value.clear();
        }
    }
    let text_keys: &[&str] = match entry.name {
        "TextureSample" => &["texture"],
        "Custom" => &["expression", "code"],
        _ if entry.has_text => &["name"],
        _ => &[],
    };
    let mut unread = None;
    for (key, property) in node.properties.into_iter().flatten() {
        let text = match property {
            Property::Text(text) => text,
            Property::Other(serde_json::Value::Null) => continue,
            Property::Other(other) => other.to_string().replace(',', ", "),
        };
        if text_keys.iter().any(|name| same_name(name, &key)) {
            result.text = text;
        } else if let Some(index) = entry.inputs.iter().position(|socket| same_name(&socket.name, &key)) {
            match numbers(&text, entry.inputs[index].rule) {
                Ok(numbers) => values[index] = numbers,
                Err(remedy) => {
                    problems.push(Problem::at(node.id, &key, format!("the property is {text:?}, which {remedy}")))
                }
            }
        } else {
            unread = Some(key);
        }
    }
    // A property that is not read is harmless, unless it may be what the node is missing.
    let valueless = entry.inputs.iter().zip(&values).find(|(socket, value)| socket.is_constant && value.is_empty());
    let missing = text_keys.first().copied().filter(|_| result.text.is_empty()).or(valueless.map(|_| "value"));
    if let Some((unread, missing)) = unread.zip(missing) {
        problems.push(Problem::on(node.id, format!("its property {unread:?} is not read; call it {missing:?}")));
    }
    let input =
        |(socket, value): (&Socket, _)| schema::Input { socket: socket.name.clone(), value, ..Default::default() };
    result.inputs = entry.inputs.iter().zip(values).map(input).filter(|input| !input.value.is_empty()).collect();
    result
}

fn numbers(text: &str, rule: Rule) -> Result<Vec<f64>, &'static str> {
    let text = text.trim().trim_matches(['(', ')', '[', ']']);
    if text.split([' ', ';']).any(|word| word.trim_end_matches(',').matches(',').count() == 1 && !word.contains('.')) {
        return Err("could be one number or two; write a decimal as 0.5, and a vector as 0, 5");
    }
    let words = text.split([',', ' ', ';', '\t']).filter(|word| !word.is_empty());
    let numbers: Option<Vec<f64>> = words.map(|word| word.strip_suffix('f').unwrap_or(word).parse().ok()).collect();
    let numbers = numbers.filter(|numbers| !numbers.is_empty()).ok_or("is not a number; write one such as 0.5")?;
    // Zeros may pad a value, and a colour may have an alpha.
    match rule {
        Rule::Fixed(ty) if ty.width() < 3 && numbers.iter().skip(ty.width()).any(|&number| number != 0.0) => {
            Err("has more numbers than the socket takes; write a decimal as 0.5")
        }
        _ => Ok(numbers),
    }
}
