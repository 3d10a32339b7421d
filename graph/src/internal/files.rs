//! What a program that reads a graph's file needs to know beside the graph.

use std::path::{Path, PathBuf};

use crate::{
    Graph, Problem, Stops, Texture,
    fault::Fault,
    language::{self, TextRole},
};

impl Graph {
    /// Every picture that it or its subgraphs name, wired or not, if it was read from `graph_file`.
    #[doc(hidden)]
    pub fn texture_files(&self, graph_file: &Path) -> Vec<PathBuf> {
        let samples = self.nodes.iter().filter(|node| node.has_text_role(TextRole::TexturePath));
        let mut files: Vec<_> = samples.filter_map(|node| Texture::named(&node.text).file(graph_file)).collect();
        for subgraph in &self.subgraphs {
            files.extend(subgraph.graph.texture_files(graph_file));
        }
        files
    }

    /// Whether it or a subgraph has a Parameter node of this name, wired or not.
    #[doc(hidden)]
    pub fn has_parameter(&self, name: &str) -> bool {
        self.nodes.iter().any(|node| node.has_text_role(TextRole::ParameterName) && node.text == name)
            || self.subgraphs.iter().any(|subgraph| subgraph.graph.has_parameter(name))
    }

    /// What in its expressions and ramps, and its subgraphs', may be a slip.
    #[doc(hidden)]
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = Vec::new();
        for node in self.nodes.iter().filter(|node| node.has_text_role(TextRole::Expression)) {
            warnings.extend(language::doubts(&node.text).into_iter().map(|doubt| Problem::on_node(node.id, doubt)));
        }
        for node in &self.nodes {
            let Some(stops) = Stops::of(node) else { continue };
            if stops.has_bytes_for_colours() {
                warnings.push(Problem::on_node(node.id, Fault::BytesForColours));
            }
            if stops.has_scaled_places() {
                warnings.push(Problem::on_node(node.id, Fault::ScaledPlaces));
            }
        }
        for subgraph in &self.subgraphs {
            let inner = &subgraph.graph;
            warnings.extend(inner.warnings().into_iter().map(|warning| warning.in_subgraph(&inner.name)));
        }
        warnings
    }
}
