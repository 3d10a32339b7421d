//! One of SparkEngine's nodes, whose values and text may be in its inputs or in its properties.

use std::collections::BTreeMap;

use serde::Deserialize;
use thiserror::Error;

use super::{
    ImportError, schema,
    spark::{OtherKeys, misspellings},
    valued_input,
};
use crate::{
    NodeId, Problem,
    fault::list,
    language::{DefaultValue, Definition, Rule, Socket, TextRole, same_name},
    library::LIBRARY,
};

#[derive(Deserialize)]
pub(super) struct Node {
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
    other_keys: OtherKeys,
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
    other_keys: OtherKeys,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a defaultValue of one to four numbers, such as [0.5, 0, 0, 0]")]
enum Numbers {
    One(f64),
    Several(Vec<f64>),
}

impl Kind {
    fn as_written(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Name(name) => name.clone(),
        }
    }
}

impl Property {
    fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            Self::Other(serde_json::Value::Null) => None,
            // The space keeps the list [0,5] from looking like a decimal comma.
            Self::Other(json) => Some(json.to_string().replace(',', ", ")),
        }
    }
}

impl Input {
    fn numbers(&self) -> &[f64] {
        match &self.value {
            Some(Numbers::One(number)) => std::slice::from_ref(number),
            Some(Numbers::Several(numbers)) => numbers,
            None => &[],
        }
    }

    /// SparkEngine gives every socket zeros to start with.
    fn is_all_zeros(&self) -> bool {
        self.numbers().iter().all(|&number| number == 0.0)
    }

    /// It is empty if the socket keeps our default.
    fn numbers_for(&self, socket: &Socket) -> Vec<f64> {
        // No UV or normal that is meant is all zeros.
        let defaults_to_attribute = matches!(socket.default, DefaultValue::Call(_));
        if defaults_to_attribute && self.is_all_zeros() { Vec::new() } else { self.numbers().to_vec() }
    }
}

/// What a node has been given so far.
struct Settings {
    text: String,
    /// For each input. An empty one is not set.
    values: Vec<Vec<f64>>,
}

impl Node {
    /// Our kind with its name or its number.
    pub fn definition(&self) -> Option<&'static Definition> {
        let name = self.kind.as_written();
        match name.trim().parse() {
            Ok(number) => LIBRARY.nodes().find(|definition| definition.spark_id == Some(number)),
            Err(_) => LIBRARY.node(&name),
        }
    }

    /// It as a node of our form, as yet without wires.
    pub fn convert(self, definition: Option<&Definition>, problems: &mut Vec<Problem>) -> schema::Node {
        problems.extend(self.misspellings().into_iter().map(|error| Problem::on_node(self.id, error)));
        let mut ours = schema::Node { id: self.id, x: self.x, y: self.y, ..Default::default() };
        let Some(definition) = definition else {
            ours.kind = self.kind.as_written();
            return ours;
        };
        let settings = self.settings(definition, problems);
        ours.kind = definition.name.into();
        ours.text = settings.text;
        for (socket, value) in definition.foreign_inputs().iter().zip(settings.values) {
            if !value.is_empty() {
                ours.inputs.push(valued_input(socket.name.clone(), value));
            }
        }
        ours
    }

    /// A warning for each property and value that our kind has no place for.
    pub fn ignored(&self, definition: &Definition) -> Vec<Problem> {
        let kind = definition.name;
        let mut errors = Vec::new();
        let sockets = definition.foreign_inputs().iter().map(|socket| socket.name.as_str());
        let read_keys: Vec<&str> = text_keys(definition).iter().copied().chain(sockets).collect();
        for key in self.properties.iter().flat_map(BTreeMap::keys) {
            if !read_keys.iter().any(|name| same_name(name, key)) {
                let known = if read_keys.is_empty() { "none".into() } else { list(&read_keys) };
                errors.push(ImportError::IgnoredProperty { key: key.clone(), kind, known });
            }
        }
        let count = definition.foreign_inputs().len();
        for (index, input) in self.inputs.iter().flatten().enumerate().skip(count) {
            if !input.is_all_zeros() {
                errors.push(ImportError::IgnoredInput { index, kind, count });
            }
        }
        errors.into_iter().map(|error| Problem::on_node(self.id, error)).collect()
    }

    fn misspellings(&self) -> Vec<ImportError> {
        let mut errors = misspellings(&self.other_keys, &["inputs", "properties", "posX", "posY"]);
        for input in self.inputs.iter().flatten() {
            errors.extend(misspellings(&input.other_keys, &["defaultValue"]));
        }
        errors
    }

    /// A property wins over an input's default value.
    fn settings(self, definition: &Definition, problems: &mut Vec<Problem>) -> Settings {
        let sockets = definition.foreign_inputs();
        let mut settings = Settings { text: String::new(), values: vec![Vec::new(); sockets.len()] };
        for (index, (socket, input)) in sockets.iter().zip(self.inputs.iter().flatten()).enumerate() {
            settings.values[index] = input.numbers_for(socket);
        }
        let mut unread_key = None;
        for (key, property) in self.properties.into_iter().flatten() {
            let Some(text) = property.into_text() else { continue };
            if text_keys(definition).iter().any(|name| same_name(name, &key)) {
                settings.text = text;
            } else if let Some(index) = sockets.iter().position(|socket| same_name(&socket.name, &key)) {
                match parse_numbers(&text, sockets[index].rule) {
                    Ok(numbers) => settings.values[index] = numbers,
                    Err(cause) => {
                        problems.push(Problem::on_socket(self.id, &key, ImportError::BadProperty { text, cause }))
                    }
                }
            } else {
                unread_key = Some(key);
            }
        }
        // A property that is not read gets only a warning, unless it may be what the node is missing.
        if let Some(key) = unread_key
            && let Some(wanted) = settings.missing_key(definition)
        {
            problems.push(Problem::on_node(self.id, ImportError::UnreadProperty { key, wanted }));
        }
        settings
    }
}

impl Settings {
    /// The property that would give the node its text or its constant, if it lacks one.
    fn missing_key(&self, definition: &Definition) -> Option<&'static str> {
        if self.text.is_empty()
            && let Some(key) = text_keys(definition).first()
        {
            return Some(key);
        }
        let mut inputs = definition.foreign_inputs().iter().zip(&self.values);
        inputs.any(|(socket, value)| socket.is_constant && value.is_empty()).then_some("value")
    }
}

/// The properties that can hold a node's text.
fn text_keys(definition: &Definition) -> &'static [&'static str] {
    match definition.text_role {
        Some(TextRole::TexturePath) => &["texture"],
        Some(TextRole::Expression) => &["expression", "code"],
        Some(TextRole::ParameterName | TextRole::SubgraphName | TextRole::InputName) => &["name"],
        Some(TextRole::Ramp | TextRole::Curve | TextRole::Note) => &["text"],
        None => &[],
    }
}

/// Each message goes on from "the property is …, which".
#[derive(Debug, Error)]
pub(crate) enum NumbersError {
    #[error("could be one number or two; write a decimal as 0.5, and a vector as 0, 5")]
    DecimalComma,
    #[error("is not a number; write one such as 0.5")]
    NotNumbers,
    #[error("has more numbers than the socket takes; write a decimal as 0.5")]
    TooMany,
}

/// Reads `0.5f`, `1,0,0`, `(0.5, 0)` and the like.
fn parse_numbers(text: &str, rule: Rule) -> Result<Vec<f64>, NumbersError> {
    let text = text.trim().trim_matches(['(', ')', '[', ']']);
    if text.split([' ', ';']).any(may_have_decimal_comma) {
        return Err(NumbersError::DecimalComma);
    }
    let mut numbers: Vec<f64> = Vec::new();
    for word in text.split([',', ' ', ';', '\t']).filter(|word| !word.is_empty()) {
        let digits = word.strip_suffix('f').unwrap_or(word);
        numbers.push(digits.parse().map_err(|_| NumbersError::NotNumbers)?);
    }
    if numbers.is_empty() {
        return Err(NumbersError::NotNumbers);
    }
    // Zeros may pad a value, and a colour may have an alpha.
    if let Rule::Fixed(ty) = rule
        && ty.width() < 3
        && numbers.iter().skip(ty.width()).any(|&number| number != 0.0)
    {
        return Err(NumbersError::TooMany);
    }
    Ok(numbers)
}

fn may_have_decimal_comma(word: &str) -> bool {
    let inner_commas = word.trim_end_matches(',').matches(',').count();
    inner_commas == 1 && !word.contains('.')
}
