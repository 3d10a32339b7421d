//! Reading pictures as a GPU reads textures.

use scumble_model::Frame;

use crate::Texture;

/// The two pixels on either side of a coordinate, along one axis.
struct Neighbours {
    before: usize,
    after: usize,
    /// How far the coordinate is from one to the other, in 0..1.
    share: f32,
}

impl Neighbours {
    /// The picture repeats, so the last pixel comes before the first.
    fn of(coordinate: f32, side: usize) -> Self {
        let position = (coordinate - coordinate.floor()) * side as f32 + 0.5;
        let after = position as usize;
        Self { before: (after + side - 1) % side, after: after % side, share: position.fract() }
    }
}

fn mix(a: [f32; 4], b: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| a[channel] + share * (b[channel] - a[channel]))
}

/// Bilinear, and repeating.
pub(super) fn sample(picture: &Frame, [u, v]: [f32; 2]) -> [f32; 4] {
    let columns = Neighbours::of(u, picture.width);
    let rows = Neighbours::of(v, picture.height);
    let along_row = |y: usize| {
        let left = picture.pixels.unit(y * picture.width + columns.before);
        let right = picture.pixels.unit(y * picture.width + columns.after);
        mix(left, right, columns.share)
    };
    mix(along_row(rows.before), along_row(rows.after), rows.share)
}

/// One pixel's colour or depth. Beyond the picture its edge repeats.
pub(super) fn load(picture: &Frame, texture: &Texture, [x, y]: [f32; 2]) -> [f32; 4] {
    let column = (x as usize).min(picture.width - 1);
    let row = (y as usize).min(picture.height - 1);
    let index = row * picture.width + column;
    match texture {
        Texture::SceneDepth => {
            let depth = picture.depth.as_ref().map_or(0.0, |depth| depth[index]);
            [depth, 0.0, 0.0, 1.0]
        }
        Texture::SceneColor | Texture::File(_) => picture.pixels.unit(index),
    }
}
