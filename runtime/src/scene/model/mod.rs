//! glTF models. Nodes' transforms and skins' rest poses are worked into the vertices.

mod data;
mod geometry;
mod materials;
mod parse;

use std::{collections::HashMap, path::Path, sync::Arc};

use glam::Mat4;
use gltf::Document;

use self::{data::Data, parse::Parsed};
use super::{Loader, SceneError, material::Material, mesh::Mesh, sources};

const MAX_FILE_MIB: u64 = 1024;
/// Up to here, an index is exact as a float, and a mesh fits WebGPU's default limit on a buffer.
const MAX_VERTICES: usize = 5_000_000;

#[derive(Debug)]
pub(super) struct Model {
    pub parts: Vec<(Arc<Mesh>, Arc<Material>)>,
    pub warnings: Vec<String>,
}

impl Loader {
    pub(super) fn model(&mut self, path: &Path) -> Result<Arc<Model>, SceneError> {
        self.note_kept(path);
        if !self.models.contains_key(path) {
            let model =
                read(self, path, &sources::read(path, MAX_FILE_MIB)?).map_err(|cause| SceneError::of(path, cause))?;
            self.models.insert(path.into(), Arc::new(model));
        }
        Ok(self.models[path].clone())
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("this is cut short, or is not valid glTF 2.0 ({cause}); export it again")
}

fn read(loader: &mut Loader, path: &Path, bytes: &[u8]) -> Result<Model, String> {
    let Parsed { document, blob, warning } = parse::parse(bytes)?;
    let mut data = Data::new(loader, path, &document, blob)?;
    data.warnings.extend(warning);

    let (world, shown) = arrange(&document)?;
    let (mut parts, mut materials, mut vertices) = (Vec::new(), HashMap::new(), 0);
    for node in shown {
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let Some(mesh) = data.mesh(&node, &primitive, &world)? else { continue };
            vertices += mesh.vertices.len();
            if vertices > MAX_VERTICES {
                return Err(too_many());
            }
            let material = primitive.material();
            let material = materials.entry(material.index()).or_insert_with(|| Arc::new(data.material(&material)));
            parts.push((Arc::new(mesh), material.clone()));
        }
    }
    if parts.is_empty() {
        return Err("the model has no triangles; export it with its meshes".into());
    }
    let warnings = data.warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
    Ok(Model { parts, warnings })
}

fn too_many() -> String {
    format!("a model has at most {MAX_VERTICES} vertices; simplify it")
}

/// Every node's place in the model, and the nodes of its scene.
fn arrange(document: &Document) -> Result<(Vec<Mat4>, Vec<gltf::Node<'_>>), String> {
    let mut parents = vec![0; document.nodes().len()];
    document.nodes().flat_map(|node| node.children()).for_each(|child| parents[child.index()] += 1);
    let scene = document.default_scene().or(document.scenes().next());
    let mut is_listed = vec![scene.is_none(); parents.len()];
    scene.iter().flat_map(gltf::Scene::nodes).for_each(|node| is_listed[node.index()] = true);
    if let Some(node) = parents.iter().position(|&count| count > 1) {
        return Err(damaged(format!("node {node} has several parents")));
    }
    let roots = document.nodes().filter(|node| parents[node.index()] == 0);
    let mut open: Vec<_> = roots.map(|node| (node, Mat4::IDENTITY, false)).collect();
    let (mut world, mut shown) = (vec![Mat4::IDENTITY; parents.len()], Vec::new());
    while let Some((node, parent, is_shown)) = open.pop() {
        let (place, is_shown) =
            (parent * Mat4::from_cols_array_2d(&node.transform().matrix()), is_shown || is_listed[node.index()]);
        world[node.index()] = place;
        open.extend(node.children().map(|child| (child, place, is_shown)));
        shown.extend(is_shown.then_some(node));
    }
    shown.sort_by_key(gltf::Node::index);
    Ok((world, shown))
}
