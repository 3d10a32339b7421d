//! Editing a subgraph. Each node that runs one holds a copy of it, so the graph is put together again from its file.

use super::{
    check::check,
    schema,
    write::{file_message, graph_message},
};
use crate::{
    Graph, Problem,
    fault::Fault,
    language::{TextRole, same_name},
    library::LIBRARY,
};

impl Graph {
    /// One of its subgraphs as a graph to edit, which also holds the earlier ones that it may use.
    #[doc(hidden)]
    pub fn open_subgraph(&self, name: &str) -> Option<Self> {
        let index = self.subgraphs().position(|other| other == name)?;
        let mut inner = Self::clone(&self.subgraphs[index].graph);
        let is_hidden = |name: &String| inner.subgraphs().any(|own| own == name);
        let mut lent = Vec::from_iter(self.subgraphs[..index].iter().filter(|it| !is_hidden(&it.graph.name)).cloned());
        lent.append(&mut inner.subgraphs);
        inner.subgraphs = lent;
        Some(inner)
    }

    /// Puts back what [`Graph::open_subgraph`] gave, after edits. The nodes that run it follow a change of its name, or
    /// of an input's, and lose the wires of inputs that are gone.
    #[doc(hidden)]
    pub fn replace_subgraph(&mut self, name: &str, edited: &Self) -> Result<(), Problem> {
        let opened = self.open_subgraph(name).ok_or_else(|| Problem::new(Fault::UnknownSubgraph(name.into())))?;
        let index = self.subgraphs().position(|other| other == name).expect("it has been opened");
        let mut file = file_message(self);

        // A lent subgraph goes back to where it came from, with any edits of its own.
        let mut inner = graph_message(edited);
        let lent_count = opened.subgraphs.len() - self.subgraphs[index].graph.subgraphs.len();
        let own = inner.subgraphs.split_off(lent_count.min(inner.subgraphs.len()));
        for (before, lent) in opened.subgraphs().zip(std::mem::replace(&mut inner.subgraphs, own)) {
            let place = self.subgraphs().position(|other| other == before).expect("it was lent from here");
            replace(&mut file, place, lent);
        }
        replace(&mut file, index, inner);
        *self = check(&file, Vec::new()).map_err(|mut problems| problems.0.swap_remove(0))?;
        Ok(())
    }

    /// It, with each texture's path that it or its subgraphs have put through a function.
    #[doc(hidden)]
    pub fn with_texture_paths(&self, change: &dyn Fn(&str) -> String) -> Self {
        let mut file = file_message(self);
        change_paths(&mut file, change);
        check(&file, Vec::new()).expect("any text is a texture's path")
    }
}

fn change_paths(graph: &mut schema::Graph, change: &dyn Fn(&str) -> String) {
    for node in
        graph.nodes.iter_mut().filter(|node| LIBRARY.definition(&node.kind).text_role == Some(TextRole::TexturePath))
    {
        node.text = change(&node.text);
    }
    for inner in &mut graph.subgraphs {
        change_paths(inner, change);
    }
}

fn replace(file: &mut schema::Graph, index: usize, new: schema::Graph) {
    if file.subgraphs[index] == new {
        return;
    }
    let old = std::mem::replace(&mut file.subgraphs[index], new.clone());
    follow(&mut file.nodes, &old, &new);
    for later in &mut file.subgraphs[index + 1..] {
        follow_within(later, &old, &new);
    }
}

fn follow_within(graph: &mut schema::Graph, old: &schema::Graph, new: &schema::Graph) {
    for inner in &mut graph.subgraphs {
        follow_within(inner, old, new);
        // From here on, the name is that of this graph's own subgraph.
        if inner.name == old.name {
            return;
        }
    }
    follow(&mut graph.nodes, old, new);
}

/// Brings the nodes that ran `old` up to date with `new`.
fn follow(nodes: &mut [schema::Node], old: &schema::Graph, new: &schema::Graph) {
    let is_input = |node: &&schema::Node| node.kind == "SubgraphInput";
    let new_name = |socket: &str| {
        let named = |graph: &'_ schema::Graph| {
            graph.nodes.iter().filter(is_input).find(|it| same_name(&it.text, socket)).cloned()
        };
        let renamed =
            || new.nodes.iter().filter(is_input).find(|it| named(old).is_some_and(|old| old.id == it.id)).cloned();
        // An input that takes the name of another becomes that one.
        let is_new = |node: &schema::Node| !old.nodes.iter().filter(is_input).any(|it| same_name(&it.text, &node.text));
        named(new).or_else(|| renamed().filter(is_new)).map(|node| node.text)
    };
    for node in nodes.iter_mut().filter(|node| node.kind == "Subgraph" && node.text == old.name) {
        node.text = new.name.clone();
        node.inputs.retain_mut(|input| new_name(&input.socket).map(|name| input.socket = name).is_some());
    }
}
