//! Reading DDS, of whose many formats `image` reads only three.

use std::{fs::File, io::BufReader, path::Path};

use dds::{ColorFormat, Decoder, ImageViewMut};
use image::{DynamicImage, RgbaImage};

use super::{PictureError, error::check_size};

/// The first surface's top level, in 8 bits.
pub(super) fn decode(path: &Path) -> Result<DynamicImage, PictureError> {
    let file = File::open(path).map_err(|cause| PictureError::Open(path.into(), cause))?;
    let mut decoder = Decoder::new(BufReader::new(file)).map_err(|error| PictureError::undecodable(path, error))?;
    let size = decoder.main_size();
    check_size(path, [size.width as usize, size.height as usize])?;
    let mut picture = RgbaImage::new(size.width, size.height);
    let view = ImageViewMut::new(&mut picture, size, ColorFormat::RGBA_U8).expect("it is of that size");
    decoder.read_surface(view).map_err(|error| PictureError::undecodable(path, error))?;
    Ok(picture.into())
}
