//! From a file's nodes to a sound graph, or to everything that is wrong with them.
//!
//! Checking goes on past a fault. What could not be made is `None` from then on, and raises no further problems.

use rustc_hash::FxHashMap;

use super::{cycles::find_cycles, schema};
use crate::{
    Graph, Node, NodeId, Problem, Problems, Purpose, Type,
    fault::Fault,
    graph::{Input, MAX_NODES, NodeIndices, Subgraph},
    types::Value,
};

/// `problems` are those that were found while reading.
pub(super) fn check(file: &schema::Graph, problems: Vec<Problem>) -> Result<Graph, Problems> {
    let mut checker = Checker { problems };
    match checker.graph(file, None) {
        Some(graph) if checker.problems.is_empty() => Ok(graph),
        _ => Err(Problems(checker.problems)),
    }
}

/// The subgraphs that can be named.
struct Scope<'a> {
    /// `None` is one that has faults of its own.
    own: FxHashMap<&'a str, Option<Subgraph>>,
    outer: Option<&'a Scope<'a>>,
}

impl Scope<'_> {
    fn find(&self, name: &str) -> Option<&Option<Subgraph>> {
        self.own.get(name).or_else(|| self.outer?.find(name))
    }
}

/// A graph's nodes in the order of its file, while they are being checked.
struct PartialNodes {
    nodes: Vec<Option<Node>>,
    indices: NodeIndices,
}

struct Checker {
    problems: Vec<Problem>,
}

impl Checker {
    /// Notes the problem, if there is one.
    fn record<T>(&mut self, result: Result<T, Problem>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(problem) => {
                self.problems.push(problem);
                None
            }
        }
    }

    fn graph(&mut self, file: &schema::Graph, outer: Option<&Scope>) -> Option<Graph> {
        let mut scope = Scope { own: FxHashMap::default(), outer };
        let mut subgraphs = Vec::new();
        for inner in &file.subgraphs {
            let subgraph = self.subgraph(inner, &scope);
            subgraphs.extend(subgraph.clone());
            if scope.own.insert(&inner.name, subgraph).is_some() {
                self.problems.push(Problem::new(Fault::DuplicateSubgraph(inner.name.clone())));
            }
        }

        let problems_before = self.problems.len();
        let mut partial = self.nodes(&file.nodes, &scope)?;
        for (index, node) in file.nodes.iter().enumerate() {
            self.inputs(node, index, &mut partial);
        }
        self.problems.extend(find_cycles(&file.nodes, &partial.indices));
        let output = self.output(&partial.nodes)?;

        let nodes = partial.nodes.into_iter().collect::<Option<Vec<Node>>>()?;
        let graph = Graph { name: file.name.clone(), nodes, indices: partial.indices, output, subgraphs };
        (self.problems.len() == problems_before).then_some(graph)
    }

    fn subgraph(&mut self, file: &schema::Graph, scope: &Scope) -> Option<Subgraph> {
        let problems_before = self.problems.len();
        let subgraph = self.graph(file, Some(scope)).and_then(|graph| self.record(Subgraph::new(graph)));
        let own_problems = self.problems.split_off(problems_before);
        self.problems.extend(own_problems.into_iter().map(|problem| problem.in_subgraph(&file.name)));
        subgraph
    }

    /// Makes the nodes, as yet without wires or values. It stops as soon as they come to too many.
    fn nodes(&mut self, files: &[schema::Node], scope: &Scope) -> Option<PartialNodes> {
        let mut size = 0;
        let mut indices = NodeIndices::with_capacity(files.len());
        let mut nodes = Vec::with_capacity(files.len());
        for (index, file) in files.iter().enumerate() {
            if !indices.insert(file.id, index) {
                self.problems.push(Problem::on_node(file.id, Fault::DuplicateId));
            }
            let node = self.node(file, scope);
            size += node.as_ref().map_or(1, Node::size);
            if size > MAX_NODES {
                self.problems.push(Problem::new(Fault::TooManyNodesExpanded));
                return None;
            }
            nodes.push(node);
        }
        Some(PartialNodes { nodes, indices })
    }

    fn node(&mut self, file: &schema::Node, scope: &Scope) -> Option<Node> {
        let mut uses_faulty_subgraph = false;
        let made = Node::new(file.id, &file.kind, &file.text, |name| {
            let subgraph = scope.find(name)?;
            uses_faulty_subgraph = subgraph.is_none();
            subgraph.as_ref()
        });
        if uses_faulty_subgraph {
            return None;
        }
        let mut node = self.record(made)?;
        if !file.r#type.is_empty() {
            let ty = Type::named(&file.r#type).map_err(|error| Problem::on_node(file.id, error));
            if let Some(ty) = self.record(ty) {
                self.record(node.force_type(Some(ty)));
            }
        }
        node.label = file.label.clone();
        self.record(node.move_to([file.x, file.y]));
        Some(node)
    }

    /// Gives the node at this index its wires and values. A socket may be named more than once, for one of each.
    fn inputs(&mut self, file: &schema::Node, node_index: usize, partial: &mut PartialNodes) {
        // For each socket, the node that the file last wired to it, whether or not that wire was sound.
        let mut wired_from = [None; Node::MAX_INPUTS];
        for entry in &file.inputs {
            let problem = |fault: Fault| Problem::on_socket(file.id, &entry.socket, fault);
            let node = partial.nodes[node_index].as_ref();
            let socket = node.and_then(|node| self.record(node.input_index(&entry.socket)));
            let source = self.source(file.id, entry, partial);
            let value = self.record(Value::unless_empty(&entry.value).map_err(|error| problem(error.into()))).flatten();
            let (Some(node), Some(socket)) = (node, socket) else { continue };

            if let Some(second) = entry.from
                && let Some(first) = wired_from[socket].replace(second)
            {
                self.problems.push(problem(Fault::TwoWires { first, second }));
            }
            let earlier = node.inputs[socket];
            if value.is_some() && earlier.value.is_some() && value != earlier.value {
                self.problems.push(problem(Fault::TwoValues));
            }
            let wire = source.and_then(|(source, output)| self.record(node.check_wire(socket, source, output)));
            if let Some(node) = &mut partial.nodes[node_index] {
                node.inputs[socket] = Input { wire: wire.or(earlier.wire), value: value.or(earlier.value) };
            }
        }
    }

    /// The node that an input of `reader` is wired to, and the index of that output.
    fn source<'a>(
        &mut self,
        reader: NodeId,
        entry: &schema::Input,
        partial: &'a PartialNodes,
    ) -> Option<(&'a Node, usize)> {
        if entry.from.is_none() && !entry.output.is_empty() {
            let fault = Fault::OutputWithoutSource(entry.output.clone());
            self.problems.push(Problem::on_socket(reader, &entry.socket, fault));
        }
        let from = entry.from?;
        let Some(index) = partial.indices.get(from) else {
            self.problems.push(Problem::on_socket(reader, &entry.socket, Fault::MissingSource(from)));
            return None;
        };
        let source = partial.nodes[index].as_ref()?;
        let output = self.record(source.output_index(&entry.output))?;
        Some((source, output))
    }

    /// Finds the one output node, and checks that every node belongs in a graph that ends with it.
    fn output(&mut self, nodes: &[Option<Node>]) -> Option<NodeId> {
        let mut outputs = nodes.iter().flatten().filter(|node| node.kind.is_output);
        let Some(first) = outputs.next() else {
            self.problems.push(Problem::new(Fault::NoOutput));
            return None;
        };
        for other in outputs {
            self.problems.push(Problem::on_node(other.id, Fault::SecondOutput { kind: other.kind(), first: first.id }));
        }
        let purpose = Purpose::of(first);
        for node in nodes.iter().flatten() {
            self.record(node.check_belongs_in(purpose));
        }
        Some(first.id)
    }
}
