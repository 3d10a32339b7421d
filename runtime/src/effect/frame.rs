//! The textures of one frame, given whole or as views.

use scumble_pictures::Place;
use wgpu::{Texture, TextureFormat, TextureView};

use crate::textures;

/// A texture view, with what wgpu can't tell about it.
///
/// It must be a 2D view of one mip level and one array layer, and of a depth and stencil texture only the depth. It
/// must keep its texture's usage, but for storage if it is sRGB. It is taken to show the top mip level in the texture's own format, unless it
/// says otherwise.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    view: &'a TextureView,
    format: TextureFormat,
    mip_level: u32,
}

impl<'a> View<'a> {
    /// A view of a texture's top mip level, in the texture's format.
    pub fn new(view: &'a TextureView) -> Self {
        Self { view, format: view.texture().format(), mip_level: 0 }
    }

    /// Says that the view has a format of its own, as an sRGB view of a plain surface texture does.
    pub fn with_format(self, format: TextureFormat) -> Self {
        Self { format, ..self }
    }

    /// Says which mip level the view shows.
    pub fn with_mip_level(self, mip_level: u32) -> Self {
        Self { mip_level, ..self }
    }
}

impl<'a> From<&'a TextureView> for View<'a> {
    fn from(view: &'a TextureView) -> Self {
        Self::new(view)
    }
}

/// Textures that steer a look. Each needs the usage `TEXTURE_BINDING`. All but the guide are stretched over the frame, with
/// no filtering.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExtraViews<'a> {
    /// Its red multiplies the strength at each pixel.
    pub mask: Option<View<'a>>,
    /// What a strength of 0 gives, in place of the frame. With another look's result here, the two cross-fade.
    pub under: Option<View<'a>>,
    /// Four more channels in 0..1, for a style that [learned from them](scumble_model::Style::uses_guide). It has the
    /// frame's size, and is not sRGB.
    pub guide: Option<View<'a>>,
}

/// A picture that the effect reads or writes.
#[derive(Clone, Copy)]
pub(crate) enum Image<'a> {
    /// Its first array layer's top mip level.
    Texture(&'a Texture),
    View(View<'a>),
}

impl<'a> Image<'a> {
    pub fn texture(self) -> &'a Texture {
        match self {
            Self::Texture(texture) => texture,
            Self::View(view) => view.view.texture(),
        }
    }

    pub fn format(self) -> TextureFormat {
        match self {
            Self::Texture(texture) => texture.format(),
            Self::View(view) => view.format,
        }
    }

    pub fn size(self) -> [u32; 2] {
        let mip_level = match self {
            Self::Texture(_) => 0,
            Self::View(view) => view.mip_level,
        };
        let size = self.texture().size().mip_level_size(mip_level, wgpu::TextureDimension::D2);
        [size.width, size.height]
    }

    pub fn view(self) -> TextureView {
        match self {
            Self::Texture(texture) => textures::layer(texture, 0),
            Self::View(view) => view.view.clone(),
        }
    }

    /// The mip level of the texture's first array layer that it shows. It is unknown which layer a view of an array shows.
    pub fn mip_level(self) -> Option<u32> {
        match self {
            Self::Texture(_) => Some(0),
            Self::View(view) => (self.texture().depth_or_array_layers() == 1).then_some(view.mip_level),
        }
    }

    /// A view that a compute shader can write, which an sRGB view of a plain texture is not.
    pub fn storage_view(self) -> TextureView {
        match self.mip_level().filter(|_| self.format().is_srgb()) {
            Some(base_mip_level) => self.texture().create_view(&wgpu::TextureViewDescriptor {
                base_mip_level,
                mip_level_count: Some(1),
                ..Default::default()
            }),
            None => self.view(),
        }
    }

    /// Whether both are known to be the same pixels. Two views of a texture array may show different layers.
    pub fn is(self, other: Self) -> bool {
        if self.texture() != other.texture() {
            return false;
        }
        let (Self::View(this), Self::View(that)) = (self, other) else { return true };
        let has_one_layer = self.texture().depth_or_array_layers() == 1;
        this.view == that.view || (has_one_layer && this.mip_level == that.mip_level)
    }
}

/// What one frame reads and writes.
#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    pub colour: Image<'a>,
    pub depth: Option<Image<'a>>,
    pub guide: Option<Image<'a>>,
    pub target: Image<'a>,
    pub mask: Option<Image<'a>>,
    pub under: Option<Image<'a>>,
    /// Set if they are a tile of a larger picture.
    pub place: Option<Place>,
    /// Set to stop early, on a path that has a pass for each layer.
    pub last_layer: Option<usize>,
}

impl<'a> Frame<'a> {
    pub fn new(colour: &'a Texture, depth: Option<&'a Texture>, target: &'a Texture) -> Self {
        Self::of_images(Image::Texture(colour), depth.map(Image::Texture), Image::Texture(target))
    }

    pub fn of_images(colour: Image<'a>, depth: Option<Image<'a>>, target: Image<'a>) -> Self {
        Self { colour, depth, guide: None, target, mask: None, under: None, place: None, last_layer: None }
    }
}
