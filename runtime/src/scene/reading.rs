//! From the tables of a scene's file to its objects, lights and passes.

use std::{collections::BTreeMap, ops::Range, path::Path, sync::Arc};

use glam::{EulerRot, Mat4, Quat, Vec3};
use scumble_model::{Controls, Style};
use toml::Spanned;

use super::{
    Loader, Object, Post, Scene, SceneError,
    camera::Camera,
    draw::MAX_LAMPS,
    file::{self, SceneFile, Shape},
    load::read_text,
    material::{Alpha, Material, Standard},
    mesh::Bounds,
    shapes,
    values::{Colour, Link, Named},
};

const MAX_OBJECTS: usize = 10_000;
const MAX_COPIES: usize = 1_000_000;
const MAX_PASSES: usize = 32;
/// Unless a scene gives its depth scale, this is near/z at the camera's target, where that is nearest.
const DEPTH_AT_TARGET: f32 = 0.4;

pub(super) struct Reading<'a> {
    pub loader: &'a mut Loader,
    pub path: &'a Path,
    pub text: &'a str,
}

impl Reading<'_> {
    fn find(&self, link: &Link) -> std::path::PathBuf {
        self.path.parent().unwrap_or(self.path).join(&link.0)
    }

    /// Puts a fault down to the table that starts here. A bare model has no text to point into.
    fn at(&self, span: Range<usize>, error: SceneError) -> SceneError {
        let line = 1 + self.text[..span.start].matches('\n').count();
        if self.text.is_empty() { error } else { SceneError::Part(format!("{}:{line}: {error}", self.path.display())) }
    }

    pub fn scene(mut self, file: SceneFile) -> Result<Scene, SceneError> {
        let copies =
            |object: &Spanned<file::Object>| object.get_ref().repeat.as_ref().map_or(1, |it| it.count as usize);
        for (what, count, most) in [
            ("objects", file.object.len(), MAX_OBJECTS),
            ("copies of objects", file.object.iter().map(copies).sum(), MAX_COPIES),
            ("lights", file.light.len(), MAX_LAMPS),
            ("post passes", file.post.len(), MAX_PASSES),
        ] {
            if count > most {
                return Err(SceneError::of(
                    self.path,
                    format!("a scene has at most {most} {what}, and this has {count}"),
                ));
            }
        }
        let mut materials = BTreeMap::new();
        for (name, material) in &file.material {
            materials.insert(
                name.as_str(),
                self.material(material.get_ref()).map_err(|error| self.at(material.span(), error))?,
            );
        }
        let (mut objects, mut boxes, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
        for object in &file.object {
            let parts = self
                .object(object.get_ref(), &materials, &mut warnings)
                .map_err(|error| self.at(object.span(), error))?;
            boxes.extend(parts.iter().map(|part| (part.bounds(), object.get_ref().shape == Some(Shape::Plane))));
            objects.extend(parts);
        }
        if objects.iter().map(|part| part.places.len()).sum::<usize>() > MAX_COPIES {
            return Err(SceneError::of(self.path, format!("a scene has at most {MAX_COPIES} copies of meshes")));
        }
        let mut post = Vec::new();
        for pass in &file.post {
            post.push(self.post(pass.get_ref()).map_err(|error| self.at(pass.span(), error))?);
        }
        let march = file.march.as_ref().map(|link| self.find(link)).map(|path| {
            self.loader.note(&path);
            self.loader.march(&path, &read_text(&path)?).map(|wgsl| (path, wgsl))
        });
        let bounds = above_the_floor(&boxes);
        let camera = Camera::new(&file.camera, bounds).map_err(|cause| SceneError::of(self.path, cause))?;
        let depth_scale = file.depth_scale.map_or(DEPTH_AT_TARGET * camera.closest() / camera.near, |it| it.0);
        let SceneFile { sky, sun, light: lamps, .. } = file;
        Ok(Scene { camera, depth_scale, sky, sun, lamps, march: march.transpose()?, objects, bounds, post, warnings })
    }

    fn material(&mut self, file: &file::Material) -> Result<Arc<Material>, SceneError> {
        let file::Material { graph, parameters, colour, texture, roughness, metalness, emissive } = file;
        let is_standard = colour.or(*emissive).is_some() || roughness.or(*metalness).is_some() || texture.is_some();
        match graph {
            Some(_) if is_standard => {
                return Err(SceneError::part("a graph decides the whole material; set its parameters instead"));
            }
            Some(graph) => return self.loader.graph_material(&self.find(graph), parameters).map(Arc::new),
            None if !parameters.is_empty() => return Err(SceneError::part("parameters are for a graph; name one")),
            None => {}
        }
        let picture =
            texture.as_ref().map(|link| self.loader.picture(&self.find(link))).transpose().map_err(SceneError::part)?;
        let colour = colour.unwrap_or(if picture.is_some() { Colour([1.0; 4]) } else { Colour::rgb(0.8, 0.8, 0.8) });
        let has_holes = picture.as_ref().is_some_and(|picture| !picture.is_opaque());
        let alpha = if colour.0[3] < 1.0 {
            Alpha::Blended
        } else if has_holes {
            Alpha::Cut
        } else {
            Alpha::Opaque
        };
        let standard = Standard {
            colour: colour.linear().extend(colour.0[3]).to_array(),
            emissive: emissive.map_or(Vec3::ZERO, Colour::linear),
            roughness: roughness.map_or(0.6, |share| share.0),
            metalness: metalness.map_or(0.0, |share| share.0),
            normal_scale: 0.0,
            occlusion: 0.0,
            cutoff: 0.5,
            is_unlit: false,
            textures: [picture, None, None, None, None],
            sampling: Default::default(),
        };
        Ok(Arc::new(standard.material(self.path, alpha, alpha != Alpha::Blended)))
    }

    /// A model gives one for each of its parts.
    fn object(
        &mut self,
        file: &file::Object,
        materials: &BTreeMap<&str, Arc<Material>>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Object>, SceneError> {
        let material = match &file.material {
            Some(Named::Inline(material)) => Some(self.material(material)?),
            Some(Named::Name(name)) => Some(materials.get(name.as_str()).cloned().ok_or_else(|| {
                SceneError::Part(format!("there is no material {name:?}; add a [material.{name}] table, or write material = {{ graph = \"FILE\" }}"))
            })?),
            None => None,
        };
        let is_shaped = file.size.is_some() || file.bevel.is_some() || file.profile.is_some() || file.tiles.is_some();
        let parts = match (file.shape, &file.model) {
            (Some(shape), None) => {
                let mesh = Arc::new(shapes::mesh(shape, file).map_err(SceneError::Part)?);
                vec![(mesh, self.material(&Default::default())?)]
            }
            (None, Some(_)) if is_shaped => {
                return Err(SceneError::part("size, bevel, profile and tiles are for shapes; give a model a scale"));
            }
            (None, Some(link)) => {
                let model = self.loader.model(&self.find(link))?;
                let fresh: Vec<_> =
                    model.warnings.iter().filter(|warning| !warnings.contains(warning)).cloned().collect();
                warnings.extend(fresh);
                model.parts.clone()
            }
            _ => return Err(SceneError::part("give the object either a shape or a model")),
        };
        let [x, y, z] = file.rotation.map_or([0.0; 3], |degrees| degrees.0.to_array().map(f32::to_radians));
        let scale = file.scale.map_or(Vec3::ONE, |scale| scale.0);
        let pose = Mat4::from_scale_rotation_translation(scale, Quat::from_euler(EulerRot::YXZ, y, x, z), Vec3::ZERO);
        let (places, spin) = (places(file), file.spin.map_or(0.0, |degrees| degrees.0.to_radians()));
        let object = |(mesh, own)| Object {
            mesh,
            material: material.clone().unwrap_or(own),
            places: places.clone(),
            pose,
            spin,
        };
        Ok(parts.into_iter().map(object).collect())
    }

    fn post(&mut self, file: &file::Post) -> Result<Post, SceneError> {
        match (&file.graph, &file.style) {
            (Some(graph), None) if file.strength.is_none() && file.depth_scale.is_none() => {
                Ok(Post::Graph(Arc::new(self.loader.screen_graph(&self.find(graph), &file.parameters)?)))
            }
            (None, Some(link)) if file.parameters.is_empty() => {
                let (path, name) = (self.find(link), link.0.display().to_string());
                let builtin = || Style::builtin(&name).filter(|_| !path.join(Style::FILE).exists());
                let style = self.loader.style(&path).or_else(|error| builtin().ok_or(error))?;
                let (strength, depth_scale) =
                    (file.strength.map_or(1.0, |it| it.0), file.depth_scale.map_or(1.0, |it| it.0));
                Ok(Post::Style { name, style: Arc::new(style), controls: Controls::new(strength, depth_scale) })
            }
            _ => Err(SceneError::part(
                "a pass is either a graph with its parameters, or a style with its strength and depth_scale",
            )),
        }
    }
}

/// Round all but the lowest level planes, which shade nothing and may reach the horizon. The flags mark planes.
fn above_the_floor(boxes: &[(Bounds, bool)]) -> Bounds {
    let level =
        |(bounds, is_plane): &(Bounds, bool)| (*is_plane && bounds.least.y == bounds.most.y).then_some(bounds.least.y);
    let floor = boxes.iter().filter_map(level).fold(f32::INFINITY, f32::min);
    boxes.iter().filter(|it| level(it) != Some(floor)).flat_map(|(bounds, _)| bounds.corners(Mat4::IDENTITY)).collect()
}

/// Each copy is a step further on, and turned further about the scene's vertical axis.
fn places(file: &file::Object) -> Vec<Mat4> {
    let first = file.position.map_or(Vec3::ZERO, |point| point.0);
    let Some(repeat) = &file.repeat else { return vec![Mat4::from_translation(first)] };
    let (step, turn) = (repeat.step.map_or(Vec3::ZERO, |it| it.0), repeat.turn.map_or(0.0, |it| it.0.to_radians()));
    let place = |copy| Mat4::from_rotation_y(turn * copy as f32) * Mat4::from_translation(first + step * copy as f32);
    (0..repeat.count).map(place).collect()
}

impl Object {
    /// Round all its copies, however far they have spun.
    fn bounds(&self) -> Bounds {
        let mut own: Bounds = self.mesh.bounds.corners(self.pose).collect();
        if self.spin != 0.0 {
            let reach = Vec3::splat(own.least.abs().max(own.most.abs()).with_y(0.0).length());
            own = Bounds { least: (-reach).with_y(own.least.y), most: reach.with_y(own.most.y) };
        }
        self.places.iter().flat_map(|&place| own.corners(place)).collect()
    }
}
