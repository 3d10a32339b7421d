//! glTF models. Nodes' transforms and skins' rest poses are worked into the vertices.

mod buffers;
mod error;
mod geometry;
mod materials;
mod nodes;
mod parse;
mod skin;
mod uri;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use self::{
    buffers::Buffers,
    error::{ModelError, Warning},
    materials::MaterialReader,
    nodes::Hierarchy,
};
use super::{Loader, material::Material, mesh::Mesh, read};

const MAX_FILE_MIB: u64 = 1024;
/// Up to here, an index is exact as a float, and a mesh fits WebGPU's default limit on a buffer.
const MAX_VERTICES: usize = 5_000_000;

#[derive(Debug)]
pub(super) struct Model {
    pub parts: Vec<Part>,
    /// What was left out, for people. Each names the model's file.
    pub warnings: Vec<String>,
}

/// One primitive of one node.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub mesh: Arc<Mesh>,
    pub material: Arc<Material>,
}

impl Model {
    /// `loader` is told of the buffers and pictures that the model names.
    pub fn load(loader: &mut Loader, path: &Path) -> Result<Self, ModelError> {
        let bytes = read::bytes(path, MAX_FILE_MIB)?;
        let mut warnings = Vec::new();
        let gltf = parse::parse(&bytes, &mut warnings)?;
        let buffers = Buffers::load(loader, path, &gltf.document, gltf.blob)?;
        let hierarchy = Hierarchy::new(&gltf.document)?;
        let mut materials = MaterialReader::new(loader, path, &gltf.document, &buffers);

        let mut parts = Vec::new();
        let mut vertex_count = 0;
        for node in &hierarchy.visible {
            let Some(gltf_mesh) = node.mesh() else { continue };
            for primitive in gltf_mesh.primitives() {
                let Some(mesh) = geometry::mesh(&buffers, &hierarchy, node, &primitive)? else {
                    warnings.push(Warning::PointsAndLines);
                    continue;
                };
                // Exporters hide a node by scaling it to a point.
                if mesh.bounds.sphere().is_none() {
                    continue;
                }
                vertex_count += mesh.vertices.len();
                if vertex_count > MAX_VERTICES {
                    return Err(ModelError::TooManyVertices);
                }
                parts.push(Part { mesh: Arc::new(mesh), material: materials.get(&primitive.material()) });
            }
        }
        if parts.is_empty() {
            return Err(ModelError::NoTriangles);
        }

        warnings.append(&mut materials.warnings);
        let distinct: BTreeSet<_> = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { parts, warnings: distinct.into_iter().collect() })
    }
}
