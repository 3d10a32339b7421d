//! From a file's nodes to a sound graph, or to everything that is wrong with them.

use rustc_hash::FxHashMap;

use super::schema;
use crate::{
    Graph, Node, NodeId, Problem, Problems, Purpose,
    graph::{MAX_NODES, Places, Subgraph},
    types::Value,
};

/// The subgraphs that can be named. `None` is one that has faults of its own.
#[derive(Default)]
struct Scope<'a> {
    own: FxHashMap<&'a str, Option<Subgraph>>,
    outer: Option<&'a Scope<'a>>,
}

impl Scope<'_> {
    fn find(&self, name: &str) -> Option<&Option<Subgraph>> {
        self.own.get(name).or_else(|| self.outer?.find(name))
    }
}

pub(super) fn check(file: &schema::Graph, mut problems: Vec<Problem>) -> Result<Graph, Problems> {
    let graph = check_in(file, None, &mut problems);
    graph.filter(|_| problems.is_empty()).ok_or(Problems(problems))
}

fn check_in(file: &schema::Graph, outer: Option<&Scope>, problems: &mut Vec<Problem>) -> Option<Graph> {
    let too_large = || Problem::new(format!("a graph has at most {MAX_NODES} nodes, with its subgraphs written out"));
    if file.nodes.len() > MAX_NODES {
        problems.push(too_large());
        return None;
    }
    let (mut scope, mut subgraphs) = (Scope { own: Default::default(), outer }, Vec::new());
    for inner in &file.subgraphs {
        let before = problems.len();
        let subgraph = check_in(inner, Some(&scope), problems).and_then(|graph| keep(Subgraph::new(graph), problems));
        problems[before..]
            .iter_mut()
            .for_each(|problem| _ = problem.subgraph.get_or_insert_with(|| inner.name.clone()));
        subgraphs.extend(subgraph.clone());
        if scope.own.insert(&inner.name, subgraph).is_some() {
            problems.push(Problem::new(format!("two subgraphs are called {:?}; rename one", inner.name)));
        }
    }

    let before = problems.len();
    let mut places = Places::for_nodes(file.nodes.len());
    let mut nodes = Vec::with_capacity(file.nodes.len());
    for (place, node) in file.nodes.iter().enumerate() {
        if !places.insert(node.id, place) {
            problems.push(Problem::on(node.id, "two nodes have this id; give each its own"));
        }
        nodes.push(make(node, &scope, problems));
    }
    for place in 0..nodes.len() {
        wire(&file.nodes[place], place, &mut nodes, &places, problems);
    }
    find_cycles(&file.nodes, &places, problems);
    let output = find_output(&nodes, problems);

    let (output, nodes) = (output?, nodes.into_iter().collect::<Option<_>>()?);
    let graph = Graph { name: file.name.clone(), nodes, places, output, subgraphs };
    problems.extend((graph.size() > MAX_NODES).then(too_large));
    (problems.len() == before).then_some(graph)
}

fn keep<T>(result: Result<T, Problem>, problems: &mut Vec<Problem>) -> Option<T> {
    result.map_err(|problem| problems.push(problem)).ok()
}

fn make(file: &schema::Node, scope: &Scope, problems: &mut Vec<Problem>) -> Option<Node> {
    let mut is_broken = false;
    let made = Node::new(file.id, &file.kind, &file.text, |name| {
        let found = scope.find(name)?;
        is_broken = found.is_none();
        found.as_ref()
    });
    let mut node = if is_broken { None } else { keep(made, problems) }?;
    if !file.r#type.is_empty() {
        let ty = file.r#type.parse().map_err(|cause| Problem::on(file.id, cause));
        keep(ty.and_then(|ty| node.force(Some(ty))), problems);
    }
    keep(node.place([file.x, file.y]), problems);
    Some(node)
}

/// Gives a node its values and wires. Nodes that couldn't be made have had their faults named already.
fn wire(file: &schema::Node, place: usize, nodes: &mut [Option<Node>], places: &Places, problems: &mut Vec<Problem>) {
    let mut wired = [None; Node::MOST_INPUTS];
    for schema::Input { socket, from, output, value } in &file.inputs {
        let fault = |message: String| Problem::at(file.id, socket, message);
        let node = nodes[place].as_ref();
        let index = node.and_then(|node| keep(node.input(socket), problems));
        let missing = |from| fault(format!("it is wired to node {from}, which does not exist"));
        let source = from.and_then(|from| keep(places.get(from).ok_or_else(|| missing(from)), problems));
        let source = source.and_then(|source| nodes[source].as_ref());
        let source = source.and_then(|source| Some((source, keep(source.output(output), problems)?)));
        let value = (!value.is_empty()).then(|| keep(Value::new(value).map_err(fault), problems)).flatten();
        let (Some(node), Some(index)) = (node, index) else { continue };
        if let Some(from) = from
            && let Some(first) = wired[index].replace(*from)
        {
            problems.push(fault(format!("two wires go into it, from nodes {first} and {from}; remove one")));
        }
        if value.is_some() && node.inputs[index].value.is_some_and(|earlier| Some(earlier) != value) {
            problems.push(fault("it is given two values; remove one".into()));
        }
        let wire = source.and_then(|(source, output)| keep(node.wire(index, source, output), problems));
        let input = &mut nodes[place].as_mut().expect("it was there just now").inputs[index];
        (input.wire, input.value) = (wire.or(input.wire), value.or(input.value));
    }
}

/// Names the nodes of each knot of cycles, by Tarjan's algorithm with a stack of its own.
fn find_cycles(nodes: &[schema::Node], places: &Places, problems: &mut Vec<Problem>) {
    const DONE: usize = usize::MAX;
    // For each node that has been met, one more than the lowest place in `open` that it reaches.
    let (mut reach, mut open, mut path) = (vec![0; nodes.len()], Vec::new(), Vec::new());
    for start in 0..nodes.len() {
        let mut next = Some(start).filter(|_| reach[start] == 0);
        loop {
            if let Some(place) = next.take() {
                path.push((place, open.len(), nodes[place].inputs.iter()));
                open.push(place);
                reach[place] = open.len();
            }
            let Some((place, height, inputs)) = path.last_mut() else { break };
            let (place, height) = (*place, *height);
            match inputs.find_map(|input| places.get(input.from?)) {
                Some(source) if reach[source] == 0 => next = Some(source),
                Some(source) => reach[place] = reach[place].min(reach[source]),
                None => {
                    path.pop();
                    if reach[place] > height {
                        problems.extend(cycle(nodes, &open[height..], places));
                        open.drain(height..).for_each(|closed| reach[closed] = DONE);
                    } else if let Some(&(reader, ..)) = path.last() {
                        reach[reader] = reach[reader].min(reach[place]);
                    }
                }
            }
        }
    }
}

fn cycle(nodes: &[schema::Node], knot: &[usize], places: &Places) -> Option<Problem> {
    let first = &nodes[knot[0]];
    let is_inside = |from| places.get(from) == Some(*knot.get(1).unwrap_or(&knot[0]));
    let input = first.inputs.iter().find(|input| input.from.is_some_and(is_inside));
    if knot.len() == 1 {
        return Some(Problem::at(
            first.id,
            &input?.socket,
            "it is wired to its own node, which is a cycle; remove the wire",
        ));
    }
    let ids: Vec<_> = knot.iter().map(|&place| nodes[place].id.to_string()).collect();
    let message = format!("there is a cycle through the nodes {}; remove one of its wires", ids.join(", "));
    Some(Problem { socket: input.map(|input| input.socket.clone()), ..Problem::on(first.id, message) })
}

fn find_output(nodes: &[Option<Node>], problems: &mut Vec<Problem>) -> Option<NodeId> {
    let mut outputs = nodes.iter().flatten().filter(|node| node.kind.is_output);
    let Some(first) = outputs.next() else {
        problems
            .push(Problem::new("the graph has no output node; add a SurfaceOutput, an UnlitOutput or a ScreenOutput"));
        return None;
    };
    let second = |node: &Node| format!("this {} is a second output, beside node {}; keep one", node.kind(), first.id);
    problems.extend(outputs.map(|node| Problem::on(node.id, second(node))));
    let purpose = Purpose::ALL.into_iter().find(|purpose| purpose.output() == first.kind())?;
    problems.extend(nodes.iter().flatten().filter_map(|node| node.belongs(purpose).err()));
    Some(first.id)
}
