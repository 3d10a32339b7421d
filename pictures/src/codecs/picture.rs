//! Reading one picture: from what its file stores to a frame in sRGB, with straight alpha and no hidden colour.

use std::{io::Cursor, path::Path};

use super::{
    Concern, PictureError, ReadOptions, Warning,
    colour_space::{self, ColourSpace},
    formats::{self, Pass},
    hdr::{Excess, Gains},
    stored::{AlphaKind, Stored},
};
use crate::{Frame, Pixels, Sample, saturate};

/// Reads a picture upright and in sRGB, without depth. Float pictures are clamped to 0..1, with NaN as 0, and become
/// 16-bit. Colour under alpha 0 is replaced, as by [`Frame::replace_hidden_colour`].
pub fn read(path: &Path) -> Result<Frame, PictureError> {
    read_with(path, &ReadOptions::default(), &mut Vec::new())
}

/// Reads a picture as [`read`] does, with options, and adds to `warnings`.
pub fn read_with(path: &Path, options: &ReadOptions, warnings: &mut Vec<Warning>) -> Result<Frame, PictureError> {
    let mut excess = Excess::default();
    let frame = read_by_the_rules(path, options, &mut excess, warnings)?;
    if excess.is_cut_off {
        warnings.push(Warning::new(path, Concern::LightCutOff));
    }
    Ok(frame)
}

/// The same as [`read_with`], tone-mapped so that light above 1 can be brought back.
pub(super) fn read_hdr(
    path: &Path,
    options: &ReadOptions,
    warnings: &mut Vec<Warning>,
) -> Result<(Frame, Gains), PictureError> {
    let mut excess = Excess::kept();
    let mut frame = read_by_the_rules(path, options, &mut excess, warnings)?;
    let gains = excess.tone_map(&mut frame);
    Ok((frame, gains))
}

fn read_by_the_rules(
    path: &Path,
    options: &ReadOptions,
    excess: &mut Excess,
    warnings: &mut Vec<Warning>,
) -> Result<Frame, PictureError> {
    let mut stored = formats::decode_file(path, Pass::Colour(options.layer.as_deref()))?;
    let mut warn = |concern| warnings.push(Warning::new(path, concern));
    if stored.has_more_frames {
        warn(Concern::MoreFrames);
    }
    if options.ignore_alpha {
        stored.alpha = AlphaKind::Unused;
    }
    let alpha = stored.alpha;
    let stated = stored.colour_space.clone();

    let mut frame = into_frame(stored, excess);
    colour_space::convert_to_srgb(&mut frame, &stated, &mut warn);
    if is_transparency(&frame, alpha, &mut warn) {
        frame.replace_hidden_colour();
    } else {
        make_opaque(&mut frame);
    }
    Ok(frame)
}

/// Reads a texture, whose numbers are data, as an engine would: profiles are not applied, and colour under alpha 0
/// stays. Premultiplied colour is made straight, and float pictures become 16-bit sRGB.
pub fn read_texture(path: &Path) -> Result<Frame, PictureError> {
    formats::decode_file(path, Pass::Colour(None)).map(|stored| into_frame(stored, &mut Excess::default()))
}

/// Reads a texture from memory, as [`read_texture`] does from a file. Errors call it `name`.
pub fn read_embedded(name: &Path, bytes: &[u8]) -> Result<Frame, PictureError> {
    formats::decode(name, &mut Cursor::new(bytes), Pass::Colour(None))
        .map(|stored| into_frame(stored, &mut Excess::default()))
}

/// Whether a frame's fourth channel says what is visible. Games leave zeros and other things in that of a screenshot.
fn is_transparency(frame: &Frame, kind: AlphaKind, warn: &mut dyn FnMut(Concern)) -> bool {
    let pixels = || (0..frame.area()).map(|index| frame.pixels.unit(index));
    let first = frame.pixels.unit(0);
    match kind {
        AlphaKind::Unused => false,
        AlphaKind::Undeclared => {
            let varies = pixels().any(|pixel| pixel[3] != first[3]);
            if varies {
                warn(Concern::UndeclaredAlpha);
            }
            varies
        }
        AlphaKind::Straight | AlphaKind::Premultiplied => {
            // An empty frame of a sprite's animation is of one colour, and stays empty.
            let hides_a_picture = pixels().all(|pixel| pixel[3] == 0.0) && pixels().any(|pixel| pixel != first);
            if hides_a_picture {
                warn(Concern::AllHidden);
            }
            !hides_a_picture
        }
    }
}

fn make_opaque(frame: &mut Frame) {
    match &mut frame.pixels {
        Pixels::Eight(pixels) => pixels.iter_mut().for_each(|pixel| pixel[3] = u8::MAX),
        Pixels::Sixteen(pixels) => pixels.iter_mut().for_each(|pixel| pixel[3] = u16::MAX),
    }
}

/// Straight alpha in 8 or 16 bits. Linear light becomes sRGB here, before it is cut off at 1.
fn into_frame(stored: Stored, excess: &mut Excess) -> Frame {
    let [width, height] = stored.size();
    let is_premultiplied = stored.alpha == AlphaKind::Premultiplied;
    let pixels = match stored.bytes_per_sample() {
        1 => Pixels::Eight(integer_pixels(stored.image.into_rgba8().into_raw(), is_premultiplied)),
        2 => Pixels::Sixteen(integer_pixels(stored.image.into_rgba16().into_raw(), is_premultiplied)),
        _ => {
            Pixels::Sixteen(float_pixels(&stored.image.into_rgba32f(), is_premultiplied, &stored.colour_space, excess))
        }
    };
    Frame { width, height, pixels, depth: None }
}

/// Makes pixels of samples, without copying them.
pub(super) fn integer_pixels<T: Sample + bytemuck::Pod>(samples: Vec<T>, is_premultiplied: bool) -> Vec<[T; 4]> {
    // Casting a `Vec` in place needs a capacity that is a whole number of pixels.
    let without_spare_capacity = samples.into_boxed_slice().into_vec();
    let mut pixels: Vec<[T; 4]> = bytemuck::cast_vec(without_spare_capacity);
    if is_premultiplied {
        for pixel in &mut pixels {
            *pixel = divide_by_alpha(pixel.map(T::to_unit)).map(T::from_unit);
        }
    }
    pixels
}

fn float_pixels(samples: &[f32], is_premultiplied: bool, stated: &ColourSpace, excess: &mut Excess) -> Vec<[u16; 4]> {
    let encode = stated.encoder_of_floats();
    let mut pixels = Vec::with_capacity(samples.len() / 4);
    for &pixel in samples.as_chunks().0 {
        let [red, green, blue, alpha] = if is_premultiplied { divide_by_alpha(pixel) } else { pixel };
        // Dividing by a small alpha makes much of a rounding error.
        let shown = if is_premultiplied && alpha > 0.0 { alpha } else { 1.0 };
        let [red, green, blue] = excess.take(encode([red, green, blue]), shown, stated);
        pixels.push([red, green, blue, alpha].map(Sample::from_unit));
    }
    pixels
}

/// Colour under alpha 0 is left, since the whole picture may yet turn out to be opaque.
fn divide_by_alpha([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    let alpha = saturate(alpha);
    let divisor = if alpha > 0.0 { alpha } else { 1.0 };
    [red / divisor, green / divisor, blue / divisor, alpha]
}
