//! A model's tree of nodes.

use glam::Mat4;
use gltf::{Document, Node};

use super::error::InvalidGltf;

pub(super) struct Hierarchy<'a> {
    /// By node index.
    transforms: Vec<Mat4>,
    /// The nodes of the model's scene, in order of index. With no scene, all are.
    pub visible: Vec<Node<'a>>,
}

/// A node that is still to be walked, with what it takes from its parent.
struct Visit<'a> {
    node: Node<'a>,
    parent_transform: Mat4,
    parent_is_visible: bool,
}

impl<'a> Hierarchy<'a> {
    pub fn new(document: &'a Document) -> Result<Self, InvalidGltf> {
        let is_listed = listed_in_scene(document);
        let mut transforms = vec![None; document.nodes().len()];
        let mut visible = Vec::new();

        // Nodes outside the scene are walked too, since a skin's joints may be among them.
        let mut stack = Vec::new();
        for node in roots(document)? {
            stack.push(Visit { node, parent_transform: Mat4::IDENTITY, parent_is_visible: false });
        }
        while let Some(Visit { node, parent_transform, parent_is_visible }) = stack.pop() {
            let transform = parent_transform * Mat4::from_cols_array_2d(&node.transform().matrix());
            let is_visible = parent_is_visible || is_listed[node.index()];
            transforms[node.index()] = Some(transform);
            for child in node.children() {
                stack.push(Visit { node: child, parent_transform: transform, parent_is_visible: is_visible });
            }
            if is_visible {
                visible.push(node);
            }
        }
        visible.sort_by_key(Node::index);
        if let Some(unreached) = transforms.iter().position(Option::is_none) {
            return Err(InvalidGltf::Cycle(unreached));
        }
        Ok(Self { transforms: transforms.into_iter().flatten().collect(), visible })
    }

    /// From a node's own space to the model's.
    pub fn transform(&self, node: &Node) -> Mat4 {
        self.transforms[node.index()]
    }
}

/// The nodes with no parent. Since no node may have two, a walk from these never meets a cycle.
fn roots(document: &Document) -> Result<Vec<Node<'_>>, InvalidGltf> {
    let mut parent_counts = vec![0; document.nodes().len()];
    for node in document.nodes() {
        for child in node.children() {
            parent_counts[child.index()] += 1;
        }
    }
    if let Some(index) = parent_counts.iter().position(|&count| count > 1) {
        return Err(InvalidGltf::SeveralParents(index));
    }
    Ok(document.nodes().filter(|node| parent_counts[node.index()] == 0).collect())
}

/// For each node, whether the default scene lists it, or else the first scene.
fn listed_in_scene(document: &Document) -> Vec<bool> {
    let node_count = document.nodes().len();
    let Some(scene) = document.default_scene().or(document.scenes().next()) else {
        return vec![true; node_count];
    };
    let mut is_listed = vec![false; node_count];
    for node in scene.nodes() {
        is_listed[node.index()] = true;
    }
    is_listed
}
