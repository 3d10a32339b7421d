//! From the tables of a scene's file to its objects, lights and passes.

use std::{
    collections::{BTreeMap, HashMap, HashSet, hash_map::Entry},
    path::{Path, PathBuf},
    sync::Arc,
};

use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};
use scumble_model::{Controls, Frame, Style, pictures::PictureError};
use toml::Spanned;

use super::{
    Loader, PostPass, Scene, SceneError, Styling,
    camera::Camera,
    draw::MAX_LAMPS,
    file::{self, SceneFile, Shape},
    graphs::{self, Template},
    march::MarchShader,
    material::{AlphaMode, Content, Map, Maps, Material, Sampling, StandardMaterial},
    mesh::{Bounds, MAX_COORDINATE},
    model::{Model, Part},
    object::{Copies, MAX_COPIES, Object},
    read::FileKey,
    shapes::{ShapeError, Shapes},
    styling::{Envelope, EnvelopeError, StylePass},
    values::{Colour, NameOr, RelativePath},
};

const MAX_OBJECTS: usize = 10_000;
const MAX_MATERIALS: usize = 10_000;
const MAX_PASSES: usize = 32;
/// Unless a scene gives its depth scale, this is near/z at the camera's target, where that is nearest.
const DEPTH_AT_TARGET: f32 = 0.4;

#[derive(Debug, thiserror::Error)]
#[error("a scene has at most {limit} {what}, and this has {count}")]
struct LimitError {
    what: &'static str,
    count: usize,
    limit: usize,
}

/// What is wrong with one table.
#[derive(Debug, thiserror::Error)]
enum TableError {
    #[error("a graph decides the whole material; set its parameters instead")]
    GraphWithStandardKeys,
    #[error("parameters are for a graph; name one")]
    ParametersWithoutGraph,
    #[error("there is no material {0:?}; add a [material.{0}] table, or write material = {{ graph = \"FILE\" }}")]
    UnknownMaterial(String),
    #[error("give the object either a shape or a model")]
    NotShapeOrModel,
    #[error("size, bevel, profile and tiles are for shapes; give a model a scale")]
    ModelWithShapeKeys,
    #[error("a pass is either a graph with its parameters, or a style with its strength and other controls")]
    NotGraphOrStyle,
    #[error("{0} doesn't record the height that it learned at; give its scale as a number")]
    NoLearnedHeight(String),
    #[error(transparent)]
    Keys(#[from] EnvelopeError),
    #[error("a scene has at most {MAX_COPIES} copies of meshes, counting each part of a model; repeat fewer")]
    TooManyCopies,
    #[error("the object reaches further than {MAX_COORDINATE:e} from the origin; make it smaller")]
    TooFarOut,
    #[error(transparent)]
    Shape(#[from] ShapeError),
    #[error(transparent)]
    Texture(#[from] PictureError),
    /// A fault of a graph, a model or a style that the table names.
    #[error(transparent)]
    NamedFile(#[from] SceneError),
}

pub(super) struct SceneBuilder<'a> {
    loader: &'a mut Loader,
    path: &'a Path,
    /// The TOML, to find lines in. A bare model or ray-marched file has none.
    text: Option<&'a str>,
    named_materials: BTreeMap<String, Arc<Material>>,
    material_graphs: HashMap<FileKey, Template>,
    /// Whether each texture has any pixel that isn't opaque, by its address, which the loader keeps.
    has_holes: HashMap<*const Frame, bool>,
    shapes: Shapes,
    /// Of shapes that are given none.
    plain_material: Option<Arc<Material>>,
    /// Of the meshes of all objects so far.
    copy_count: usize,
    /// The addresses of the models whose warnings have been taken.
    models: HashSet<*const Model>,
    warnings: Vec<String>,
}

impl<'a> SceneBuilder<'a> {
    pub fn new(loader: &'a mut Loader, path: &'a Path, text: Option<&'a str>) -> Self {
        Self {
            loader,
            path,
            text,
            named_materials: BTreeMap::new(),
            material_graphs: HashMap::new(),
            has_holes: HashMap::new(),
            shapes: Shapes::default(),
            plain_material: None,
            copy_count: 0,
            models: HashSet::new(),
            warnings: Vec::new(),
        }
    }

    pub fn build(mut self, file: SceneFile) -> Result<Scene, SceneError> {
        check_limits(&file).map_err(|cause| SceneError::in_file(self.path, cause))?;

        for (name, table) in &file.material {
            let material = self.material(table.get_ref()).map_err(|cause| self.error_at(table, cause))?;
            self.named_materials.insert(name.clone(), material);
        }

        let mut objects = Vec::new();
        let mut extents = Vec::new();
        for table in &file.object {
            let is_plane = table.get_ref().shape == Some(Shape::Plane);
            for object in self.objects(table.get_ref()).map_err(|cause| self.error_at(table, cause))? {
                let bounds = object.bounds();
                if bounds.is_too_far_out() {
                    return Err(self.error_at(table, TableError::TooFarOut));
                }
                extents.push(Extent { bounds, is_plane });
                objects.push(object);
            }
        }

        let mut post = Vec::new();
        for table in &file.post {
            let pass = self.post_pass(table.get_ref()).map_err(|cause| self.error_at(table, cause))?;
            post.push(pass);
        }

        let bounds = bounds_without_floor(&extents);
        let camera = Camera::new(&file.camera, bounds).map_err(|cause| SceneError::in_file(self.path, cause))?;
        let depth_scale = match file.depth_scale {
            Some(scale) => scale.0,
            None => DEPTH_AT_TARGET * camera.least_distance() / camera.near,
        };
        let march = match &file.march {
            Some(shader) => Some(MarchShader::load(self.loader, &self.resolve(shader))?),
            None => None,
        };
        Ok(Scene {
            camera,
            depth_scale,
            sky: file.sky,
            sun: file.sun,
            lamps: file.light,
            march,
            objects,
            bounds,
            post,
            keeps_normals: false,
            warnings: self.warnings,
        })
    }

    fn resolve(&self, relative: &RelativePath) -> PathBuf {
        self.path.parent().unwrap_or(self.path).join(&relative.0)
    }

    /// Puts a fault down to the line on which its table starts.
    fn error_at<T>(&self, table: &Spanned<T>, cause: TableError) -> SceneError {
        match (self.text, cause) {
            (Some(text), cause) => {
                let line = 1 + text[..table.span().start].matches('\n').count();
                SceneError::at_line(self.path, line, cause)
            }
            (None, TableError::NamedFile(error)) => error,
            (None, cause) => SceneError::part(cause),
        }
    }

    fn material(&mut self, table: &file::Material) -> Result<Arc<Material>, TableError> {
        let material = match &table.graph {
            Some(_) if table.has_standard_keys() => return Err(TableError::GraphWithStandardKeys),
            Some(graph) => self.graph_material(graph, &table.parameters)?,
            None if !table.parameters.is_empty() => return Err(TableError::ParametersWithoutGraph),
            None => self.standard_material(table)?,
        };
        Ok(Arc::new(material))
    }

    fn graph_material(&mut self, file: &RelativePath, values: &file::Parameters) -> Result<Material, SceneError> {
        let path = self.resolve(file);
        let template = match self.material_graphs.entry(FileKey::of(&path)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(graphs::load_material(self.loader, &path)?),
        };
        template.material(values, &mut self.warnings)
    }

    fn standard_material(&mut self, table: &file::Material) -> Result<Material, PictureError> {
        let texture = match &table.texture {
            Some(file) => Some(self.loader.colour_picture(&self.resolve(file))?),
            None => None,
        };
        // The colour multiplies the texture.
        let default_colour = if texture.is_some() { Colour::rgb(1.0, 1.0, 1.0) } else { Colour::rgb(0.8, 0.8, 0.8) };
        let colour = table.colour.unwrap_or(default_colour);
        let has_holes = texture
            .as_ref()
            .is_some_and(|picture| *self.has_holes.entry(Arc::as_ptr(picture)).or_insert_with(|| !picture.is_opaque()));
        let alpha_mode = if colour.alpha < 1.0 {
            AlphaMode::Blend
        } else if has_holes {
            AlphaMode::Mask
        } else {
            AlphaMode::Opaque
        };
        let colour_map = texture.map(|picture| Map { picture, sampling: Sampling::default() });
        let standard = StandardMaterial {
            colour: colour.linear().extend(colour.alpha).to_array(),
            emissive: table.emissive.map_or(Vec3::ZERO, Colour::linear),
            roughness: table.roughness.map_or(0.6, |roughness| roughness.0),
            metalness: table.metalness.map_or(0.0, |metalness| metalness.0),
            normal_scale: 0.0,
            occlusion_strength: 0.0,
            alpha_mode,
            alpha_cutoff: 0.5,
            is_unlit: false,
            is_two_sided: alpha_mode != AlphaMode::Blend,
            colour_content: Content::EncodedColour,
            maps: Maps { colour: colour_map, ..Maps::default() },
        };
        Ok(standard.into_material(self.path))
    }

    /// A shape gives one object, and a model one for each of its parts.
    fn objects(&mut self, table: &file::Object) -> Result<Vec<Object>, TableError> {
        let given_material = match &table.material {
            Some(NameOr::Table(material)) => Some(self.material(material)?),
            Some(NameOr::Name(name)) => Some(self.named_material(name)?),
            None => None,
        };
        let mut scale = table.scale.map_or(Vec3::ONE, |scale| scale.0);
        let is_mirrored = scale.signum().element_product() < 0.0;
        let parts = match (table.shape, &table.model) {
            (Some(shape), None) => {
                let mesh = self.shapes.mesh(shape, table)?;
                scale *= mesh.scale;
                vec![Part { mesh: mesh.unscaled, material: self.plain_material()? }]
            }
            (None, Some(_)) if table.has_shape_keys() => return Err(TableError::ModelWithShapeKeys),
            // With no copies there is nothing to draw, but the file is still checked.
            (None, Some(model)) if table.copies() == 0 => return Ok(self.model(model).map(|_| Vec::new())?),
            (None, Some(model)) => self.model(model)?.parts.clone(),
            (Some(_), Some(_)) | (None, None) => return Err(TableError::NotShapeOrModel),
        };
        self.copy_count = self.copy_count.saturating_add(parts.len().saturating_mul(table.copies()));
        if self.copy_count > MAX_COPIES {
            return Err(TableError::TooManyCopies);
        }

        let pose = Mat4::from_scale_rotation_translation(scale, rotation(table), Vec3::ZERO);
        let tiles = table.tiles.map_or(Vec2::ONE, |tiles| tiles.0);
        let spin = table.spin.map_or(0.0, |degrees| degrees.0.to_radians());
        let copies = copies(table);
        let mut objects = Vec::new();
        for part in parts {
            let material = given_material.clone().unwrap_or(part.material);
            objects.push(Object { mesh: part.mesh, material, pose, is_mirrored, tiles, spin, copies });
        }
        Ok(objects)
    }

    fn named_material(&self, name: &str) -> Result<Arc<Material>, TableError> {
        self.named_materials.get(name).cloned().ok_or_else(|| TableError::UnknownMaterial(name.into()))
    }

    fn plain_material(&mut self) -> Result<Arc<Material>, TableError> {
        if let Some(material) = &self.plain_material {
            return Ok(material.clone());
        }
        let material = self.material(&file::Material::default())?;
        Ok(self.plain_material.insert(material).clone())
    }

    fn model(&mut self, file: &RelativePath) -> Result<Arc<Model>, SceneError> {
        let model = self.loader.model(&self.resolve(file))?;
        if self.models.insert(Arc::as_ptr(&model)) {
            self.warnings.extend_from_slice(&model.warnings);
        }
        Ok(model)
    }

    fn post_pass(&mut self, table: &file::Post) -> Result<PostPass, TableError> {
        match (&table.graph, &table.style) {
            (Some(graph), None) if !table.has_style_controls() => {
                let template = graphs::load_screen_pass(self.loader, &self.resolve(graph))?;
                Ok(PostPass::Graph(Arc::new(template.program(&table.parameters, &mut self.warnings)?)))
            }
            (None, Some(style)) if table.parameters.is_empty() => Ok(PostPass::Style(self.style_pass(style, table)?)),
            _ => Err(TableError::NotGraphOrStyle),
        }
    }

    fn style_pass(&mut self, file: &RelativePath, table: &file::Post) -> Result<StylePass, TableError> {
        let strength = table.strength.map_or(1.0, |strength| strength.0);
        let mut styling = Styling::new(Controls::new(strength, table.depth_scale.map_or(1.0, |scale| scale.0)));
        styling.controls.scale = table.scale.and_then(|scale| scale.0).unwrap_or(1.0);
        styling.controls.at_learned_size = table.at_learned_size.unwrap_or(false);
        styling.controls.marks_seed = table.marks_seed.unwrap_or(0);
        styling.is_scale_auto = table.scale.is_some_and(|scale| scale.0.is_none());
        styling.marks_follow = table.marks_follow.unwrap_or(false);
        styling.boil = table.boil.map_or(0.0, |rate| rate.0);
        if let Some(guide) = &table.guide {
            let mut warnings = Vec::new();
            styling.guide = Some(self.loader.guide(&self.resolve(guide), &mut warnings)?);
            self.warnings.extend(warnings.iter().map(ToString::to_string));
        }
        if let Some(mask) = &table.mask {
            styling.mask = Some(self.loader.mask(&self.resolve(mask))?);
        }
        if let Some(other) = &table.fade_from {
            styling.fade_from = Some(Arc::new(self.style(other, styling.is_scale_auto)?));
        }
        let style = self.style(file, styling.is_scale_auto)?;
        let envelope = Envelope::new(&table.keys, table.period.map(|period| period.0))?;
        Ok(StylePass { envelope, ..StylePass::new(&file.0.display().to_string(), style, styling) })
    }

    /// A folder beside the scene comes before a built-in style of the same name, even if its style is broken.
    fn style(&mut self, file: &RelativePath, is_scale_auto: bool) -> Result<Style, TableError> {
        let name = file.0.display().to_string();
        let path = self.resolve(file);
        let style = match self.loader.style(&path) {
            Err(error) if !path.join(Style::FILE).exists() => Style::builtin(&name).ok_or(error),
            result => result,
        }?;
        if is_scale_auto && style.notes.learned_height.is_none() {
            Err(TableError::NoLearnedHeight(name))
        } else {
            Ok(style)
        }
    }
}

fn check_limits(file: &SceneFile) -> Result<(), LimitError> {
    let check = |what, count, limit| {
        if count > limit { Err(LimitError { what, count, limit }) } else { Ok(()) }
    };
    let copies: usize = file.object.iter().map(|table| table.get_ref().copies()).sum();
    check("objects", file.object.len(), MAX_OBJECTS)?;
    check("copies of objects", copies, MAX_COPIES)?;
    check("named materials", file.material.len(), MAX_MATERIALS)?;
    check("lights", file.light.len(), MAX_LAMPS)?;
    check("post passes", file.post.len(), MAX_PASSES)
}

/// About z, then x, then y.
fn rotation(table: &file::Object) -> Quat {
    let degrees = table.rotation.map_or(Vec3::ZERO, |rotation| rotation.0);
    let radians = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}

fn copies(table: &file::Object) -> Copies {
    let repeat = table.repeat.as_ref();
    Copies {
        count: table.copies(),
        first: table.position.map_or(Vec3::ZERO, |position| position.0),
        step: repeat.and_then(|repeat| repeat.step).map_or(Vec3::ZERO, |step| step.0),
        turn: repeat.and_then(|repeat| repeat.turn).map_or(0.0, |degrees| degrees.0.to_radians()),
    }
}

/// The room that an object takes up.
struct Extent {
    bounds: Bounds,
    is_plane: bool,
}

impl Extent {
    /// Its height, if it is a level plane.
    fn level(&self) -> Option<f32> {
        let is_level = self.is_plane && self.bounds.min.y == self.bounds.max.y;
        is_level.then_some(self.bounds.min.y)
    }
}

/// Round all but the lowest level planes, which shade nothing and may reach the horizon.
fn bounds_without_floor(extents: &[Extent]) -> Bounds {
    let floor = extents.iter().filter_map(Extent::level).fold(f32::INFINITY, f32::min);
    let others = extents.iter().filter(|extent| extent.level() != Some(floor));
    others.flat_map(|extent| extent.bounds.corners(Mat4::IDENTITY)).collect()
}
