//! glTF models. Nodes' transforms and skins' rest poses are worked into the vertices.

mod buffers;
mod error;
mod geometry;
mod images;
mod limits;
mod materials;
mod nodes;
mod parse;
mod skin;
mod uri;
mod uvs;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use glam::Mat3;
use gltf::{Node, Primitive, Semantic, Skin};

use self::{
    buffers::Buffers,
    error::{ModelError, Warning},
    geometry::Placement,
    limits::{MAX_FILE_MIB, Totals},
    materials::MaterialReader,
    nodes::Hierarchy,
    parse::Parsed,
    skin::Skins,
    uvs::MaterialUvs,
};
use super::{
    Loader,
    material::Material,
    mesh::{Mesh, MeshSource},
    read,
};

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
        let Parsed { document, blob, material_uvs } = parse::parse(&bytes, &mut warnings)?;
        let hierarchy = Hierarchy::new(&document)?;
        let shown = shown_primitives(&hierarchy, &mut warnings)?;
        let buffers = Buffers::load(loader, path, &document, blob)?;
        let used_images = shown.iter().flat_map(|shown| materials::image_indices(&shown.primitive.material()));
        let images = images::load(loader, path, &document, &buffers, used_images.collect(), &mut warnings)?;

        let mut materials = MaterialReader::new(path, images);
        let mut skins = Skins::default();
        let mut parts = Vec::new();
        for shown in &shown {
            let placement = match shown.skin() {
                Some(skin) => Placement::Skinned(skins.joints(&buffers, &hierarchy, &skin)?),
                None => Placement::Rigid(hierarchy.transform(shown.node)),
            };
            let material = shown.primitive.material();
            let uvs = material.index().map_or_else(MaterialUvs::default, |index| material_uvs[index]);
            let triangles = geometry::triangles(&buffers, &shown.primitive, placement, &uvs)?;
            let bounds = triangles.bounds();
            let is_more_than_a_point = bounds.sphere().is_some();
            if is_more_than_a_point {
                let mesh = Arc::new(Mesh { source: MeshSource::Model(triangles), bounds });
                parts.push(Part { mesh, material: materials.get(&material) });
            }
        }
        if parts.is_empty() {
            return Err(ModelError::NoTriangles);
        }

        let distinct: BTreeSet<_> = warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect();
        Ok(Self { parts, warnings: distinct.into_iter().collect() })
    }
}

/// A primitive of triangles, and a node that shows it.
struct Shown<'a> {
    node: &'a Node<'a>,
    primitive: Primitive<'a>,
}

impl<'a> Shown<'a> {
    /// The skin that moves it, in place of its node.
    fn skin(&self) -> Option<Skin<'a>> {
        self.node.skin().filter(|_| self.primitive.get(&Semantic::Joints(0)).is_some())
    }
}

/// What the model's scene shows, held to the limits before any buffer is read.
fn shown_primitives<'a>(
    hierarchy: &'a Hierarchy<'a>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Shown<'a>>, ModelError> {
    let mut totals = Totals::default();
    let mut all_shown = Vec::new();
    let mut has_points_or_lines = false;
    for node in &hierarchy.visible {
        let Some(mesh) = node.mesh() else { continue };
        // Exporters hide a node by scaling it to a point.
        let is_hidden = Mat3::from_mat4(hierarchy.transform(node)) == Mat3::ZERO;
        for primitive in mesh.primitives() {
            totals.add_part()?;
            let shown = Shown { node, primitive };
            if is_hidden && shown.skin().is_none() {
                continue;
            }
            match geometry::triangle_count(&shown.primitive) {
                Some(triangles) => {
                    totals.add_mesh(geometry::positions(&shown.primitive).count(), triangles)?;
                    all_shown.push(shown);
                }
                None => has_points_or_lines = true,
            }
        }
    }
    if has_points_or_lines {
        warnings.push(Warning::PointsAndLines);
    }
    Ok(all_shown)
}
