//! The rule for colour: whatever a file states of its primaries and its curve is converted to sRGB, by moxcms.

use moxcms::{
    Chromaticity, CicpProfile, CmsError, ColorPrimaries, ColorProfile, DataColorSpace, Layout, MatrixCoefficients,
    RenderingIntent, ToneReprCurve, TransferCharacteristics, Transform16BitExecutor, TransformOptions,
};

use super::Concern;
use crate::{Frame, Pixels, Sample, colour};

/// Pixels are converted so many at a time, so that a huge picture isn't held twice.
const PIXELS_AT_A_TIME: usize = 4096;

/// Programs' sRGB profiles differ from each other by up to this much. Converting between them would only add noise.
const SAME_AS_SRGB: f32 = 2.0 / 255.0;

/// The gammas that stand for sRGB's curve and for video's, and how far files round them. Video's curve is the camera's,
/// and players show it as sRGB, so a frame that is saved from a video must read as it does in the video.
const SRGB_GAMMA: f32 = 2.2;
const VIDEO_GAMMA: f32 = 1.961;
const GAMMA_TOLERANCE: f32 = 0.05;

/// The signal of a white sheet of paper in HDR, by ITU-R BT.2408.
const PQ_REFERENCE_WHITE: f64 = 0.58;
const HLG_REFERENCE_WHITE: f64 = 0.75;
const HDR_CURVE_POINTS: usize = 4096;

const D65: [f32; 2] = [0.3127, 0.329];
const ACES_WHITE: [f32; 2] = [0.32168, 0.33767];

/// CIE x and y of the three primaries and of white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Chromaticities {
    pub red: [f32; 2],
    pub green: [f32; 2],
    pub blue: [f32; 2],
    pub white: [f32; 2],
}

impl Chromaticities {
    const SRGB: Self = Self { red: [0.64, 0.33], green: [0.3, 0.6], blue: [0.15, 0.06], white: D65 };
    pub const DISPLAY_P3: Self = Self { red: [0.68, 0.32], green: [0.265, 0.69], blue: [0.15, 0.06], white: D65 };
    pub const BT2020: Self = Self { red: [0.708, 0.292], green: [0.17, 0.797], blue: [0.131, 0.046], white: D65 };
    pub const ACES_AP0: Self =
        Self { red: [0.7347, 0.2653], green: [0.0, 1.0], blue: [0.0001, -0.077], white: ACES_WHITE };
    pub const ACES_AP1: Self =
        Self { red: [0.713, 0.293], green: [0.165, 0.83], blue: [0.128, 0.044], white: ACES_WHITE };

    fn points(self) -> [[f32; 2]; 4] {
        [self.red, self.green, self.blue, self.white]
    }

    fn are_srgb(self) -> bool {
        let coordinates = self.points().into_iter().flatten().zip(Self::SRGB.points().into_iter().flatten());
        coordinates.into_iter().all(|(stated, srgb)| (stated - srgb).abs() < 0.002)
    }

    /// A profile with these primaries and sRGB's curve.
    fn profile(self) -> ColorProfile {
        let [red, green, blue, white] = self.points().map(|[x, y]| Chromaticity { x, y });
        let mut profile = ColorProfile::new_srgb();
        profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
        profile
    }

    /// The matrix from light in these primaries to light in sRGB's, unless they span no colours, as zeros don't.
    fn matrix_to_srgb(self) -> Option<[[f32; 3]; 3]> {
        let profile = self.profile();
        let spans_colours = profile.profile_volume().is_some_and(|volume| volume.is_normal());
        spans_colours.then(|| profile.transform_matrix(&Self::SRGB.profile()).to_f32().v)
    }
}

/// What a file says that its colours are.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum ColourSpace {
    /// Or it says nothing.
    Srgb,
    /// Floats that are light, in these primaries or else in sRGB's.
    Linear(Option<Chromaticities>),
    /// An ICC profile's bytes.
    Profile(Vec<u8>),
    /// As by PNG's `gAMA` and `cHRM`. The gamma is the display's, such as 2.2.
    Described { gamma: Option<f32>, primaries: Option<Chromaticities> },
    /// PNG's `cICP`: numbers from ITU-T H.273.
    CodePoints { primaries: u8, transfer: u8 },
    /// A name that is not known.
    Unknown { name: String, is_linear: bool },
}

impl ColourSpace {
    /// A function that makes sRGB of linear light, and leaves other floats for [`convert_to_srgb`].
    pub fn encoder_of_floats(&self) -> impl Fn([f32; 3]) -> [f32; 3] {
        let is_light = matches!(self, Self::Linear(_) | Self::Unknown { is_linear: true, .. });
        let matrix = match self {
            Self::Linear(Some(primaries)) if !primaries.are_srgb() => primaries.matrix_to_srgb(),
            _ => None,
        };
        move |values| match matrix {
            Some(matrix) => multiply(matrix, values).map(colour::encoded),
            None if is_light => values.map(colour::encoded),
            None => values,
        }
    }

    /// `None` if there is nothing to convert.
    fn profile(&self, warn: &mut dyn FnMut(Concern)) -> Result<Option<ColorProfile>, Unusable> {
        match *self {
            Self::Srgb | Self::Linear(None) => Ok(None),
            Self::Linear(Some(primaries)) => primaries.matrix_to_srgb().map(|_| None).ok_or(Unusable::Primaries),
            Self::Profile(ref bytes) => Ok(Some(ColorProfile::new_from_slice(bytes)?)),
            Self::Described { gamma, primaries } => described_profile(gamma, primaries),
            Self::CodePoints { primaries, transfer } => coded_profile(primaries, transfer, warn).map(Some),
            Self::Unknown { ref name, .. } => Err(Unusable::Name(name.clone())),
        }
    }
}

/// Why what a file states can't be applied.
#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("it is for inks, or for another kind of colour than the picture has")]
    OtherKind,
    #[error("its primaries are not valid")]
    Primaries,
    #[error("its curve is not valid")]
    Curve,
    #[error("the name {0} is not known")]
    Name(String),
    #[error(transparent)]
    Library(#[from] CmsError),
}

/// Infinity and NaN are made finite first, or they would spoil all three channels.
fn multiply(matrix: [[f32; 3]; 3], light: [f32; 3]) -> [f32; 3] {
    let light = light.map(|value| if value.is_nan() { 0.0 } else { value.clamp(-1e6, 1e6) });
    matrix.map(|row| row[0] * light[0] + row[1] * light[1] + row[2] * light[2])
}

fn described_profile(gamma: Option<f32>, primaries: Option<Chromaticities>) -> Result<Option<ColorProfile>, Unusable> {
    let primaries = primaries.unwrap_or(Chromaticities::SRGB);
    let gamma = gamma.filter(|gamma| (gamma - VIDEO_GAMMA).abs() >= GAMMA_TOLERANCE);
    // With other primaries, 2.2 is a true power, as in Adobe RGB.
    if primaries.are_srgb() && gamma.is_none_or(|gamma| (gamma - SRGB_GAMMA).abs() < GAMMA_TOLERANCE) {
        return Ok(None);
    }
    primaries.matrix_to_srgb().ok_or(Unusable::Primaries)?;
    let mut profile = primaries.profile();
    match gamma {
        Some(gamma @ 0.1..=10.0) => set_curve(&mut profile, ToneReprCurve::Parametric(vec![gamma])),
        Some(_) => return Err(Unusable::Curve),
        None => {}
    }
    Ok(Some(profile))
}

fn coded_profile(primaries: u8, transfer: u8, warn: &mut dyn FnMut(Concern)) -> Result<ColorProfile, Unusable> {
    use TransferCharacteristics::{Bt601, Bt709, Bt202010bit, Bt202012bit, Srgb};
    let transfer = match transfer.try_into()? {
        Bt709 | Bt601 | Bt202010bit | Bt202012bit => Srgb,
        other => other,
    };
    let mut profile = ColorProfile::new_from_cicp(CicpProfile {
        color_primaries: primaries.try_into()?,
        transfer_characteristics: transfer,
        matrix_coefficients: MatrixCoefficients::Identity,
        full_range: true,
    });
    if !profile.is_matrix_shaper() {
        return Err(Unusable::Primaries);
    }
    let reference_white = match transfer {
        TransferCharacteristics::Smpte2084 => PQ_REFERENCE_WHITE,
        TransferCharacteristics::Hlg => HLG_REFERENCE_WHITE,
        _ => return Ok(profile),
    };
    // Left to itself, the library would make white of the brightest signal, and leave the picture almost black.
    warn(Concern::Hdr);
    let light = |point| transfer.linearize(point as f64 / (HDR_CURVE_POINTS - 1) as f64);
    let white = transfer.linearize(reference_white);
    let curve = (0..HDR_CURVE_POINTS).map(|point| u16::from_unit((light(point) / white) as f32));
    set_curve(&mut profile, ToneReprCurve::Lut(curve.collect()));
    Ok(profile)
}

fn set_curve(profile: &mut ColorProfile, curve: ToneReprCurve) {
    profile.cicp = None;
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
}

/// Converts a frame's colours, cutting off those that sRGB doesn't have. If that can't be done, it warns.
pub(super) fn convert_to_srgb(frame: &mut Frame, stated: &ColourSpace, warn: &mut dyn FnMut(Concern)) {
    let converted = stated.profile(warn).and_then(|profile| match profile {
        Some(profile) => apply_profile(frame, &profile),
        None => Ok(()),
    });
    if let Err(cause) = converted {
        warn(Concern::UnusableProfile(cause.to_string()));
    }
}

fn apply_profile(frame: &mut Frame, profile: &ColorProfile) -> Result<(), Unusable> {
    let layout = match profile.color_space {
        DataColorSpace::Rgb => Layout::Rgb,
        DataColorSpace::Gray if is_grey(frame) => Layout::Gray,
        _ => return Err(Unusable::OtherKind),
    };
    let options = TransformOptions {
        rendering_intent: RenderingIntent::RelativeColorimetric,
        prefer_fixed_point: false,
        ..TransformOptions::default()
    };
    let transform = profile.create_transform_16bit(layout, &ColorProfile::new_srgb(), Layout::Rgb, options)?;
    let conversion = Conversion { transform: &*transform, channels: layout.channels() };
    if conversion.changes_nothing()? {
        return Ok(());
    }
    match &mut frame.pixels {
        Pixels::Eight(pixels) => conversion.apply(pixels),
        Pixels::Sixteen(pixels) => conversion.apply(pixels),
    }
}

fn is_grey(frame: &Frame) -> bool {
    (0..frame.area()).map(|index| frame.pixels.eight(index)).all(|[red, green, blue, _]| red == green && red == blue)
}

/// A transform to sRGB.
struct Conversion<'a> {
    transform: &'a Transform16BitExecutor,
    /// How many of each pixel's channels it reads: 1 for grey, or 3.
    channels: usize,
}

impl Conversion<'_> {
    fn apply<T: Sample>(&self, pixels: &mut [[T; 4]]) -> Result<(), Unusable> {
        for part in pixels.chunks_mut(PIXELS_AT_A_TIME) {
            let samples = part.iter().flat_map(|pixel| &pixel[..self.channels]);
            let before: Vec<u16> = samples.map(|sample| u16::from_unit(sample.to_unit())).collect();
            let mut after = vec![[0; 3]; part.len()];
            self.transform.transform(&before, after.as_flattened_mut())?;
            for (pixel, colour) in part.iter_mut().zip(after) {
                pixel[..3].copy_from_slice(&colour.map(|sample| T::from_unit(sample.to_unit())));
            }
        }
        Ok(())
    }

    /// Tries a lattice of colours, or of greys.
    fn changes_nothing(&self) -> Result<bool, Unusable> {
        let levels = [0.0, 0.05, 0.15, 0.3, 0.5, 0.75, 1.0].map(u16::from_unit);
        let mut before = Vec::new();
        for red in levels {
            for green in levels {
                before.extend(levels.map(|blue| if self.channels == 1 { [red; 4] } else { [red, green, blue, 0] }));
            }
        }
        let mut after = before.clone();
        self.apply(&mut after)?;
        let mut samples = before.as_flattened().iter().zip(after.as_flattened());
        Ok(samples.all(|(before, after)| before.abs_diff(*after).to_unit() <= SAME_AS_SRGB))
    }
}
