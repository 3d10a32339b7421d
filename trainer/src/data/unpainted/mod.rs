//! Pictures that have no partner, which show a look the colours that its pairs don't: the user's, and built-in ones.

mod collage;
pub(crate) mod colours;
mod slack;

use std::path::PathBuf;

use fastrand::Rng;
use rayon::prelude::*;
use scumble_pictures::{
    Frame,
    codecs::{self, PictureError, PictureFile, ReadOptions, Warning},
    files::Inputs,
    saturate,
};

pub(super) use self::slack::with_guesses;
use super::{Pool, Texel, fingerprint, pool::mirror};
use crate::Event;

/// What shows where a picture is hidden.
const BACKDROP: [f32; 3] = [0.5; 3];

/// The user's pictures.
pub(super) fn list(
    paths: &[PathBuf],
    inputs: &mut Inputs,
    observer: &mut dyn FnMut(Event),
) -> Result<Vec<PictureFile>, PictureError> {
    let mut files = Vec::new();
    let mut warnings = Vec::new();
    for path in paths {
        files.extend(codecs::list_with(path, &mut warnings)?);
    }
    inputs.extend(files.iter().flat_map(PictureFile::paths));
    for warning in warnings {
        inputs.add(&warning.path);
        observer(Event::PictureWarning(warning));
    }
    Ok(files)
}

/// How many square windows are wanted.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub side: usize,
    pub count: usize,
    /// So many more, which are not trained on.
    pub held: usize,
    /// One collage in so many is vivid.
    pub vivid_share: usize,
}

/// Pools of one opaque window each, whose targets are still to be filled in.
#[derive(Default)]
pub(crate) struct Unpainted {
    pub trained: Vec<Pool>,
    pub held: Vec<Pool>,
    /// The user's picture that is held back, if there are several, with its name.
    pub unseen: Option<(String, Frame)>,
    /// One for each of the user's pictures that was read.
    pub(super) checksums: Vec<u32>,
    pub(super) warnings: Vec<Warning>,
}

impl Unpainted {
    /// The user's pictures give three windows in four. Collages give the rest, since no game shows every colour.
    pub(super) fn read(files: &[PictureFile], options: &ReadOptions, order: Order) -> Result<Self, PictureError> {
        let mut unpainted = Self::default();
        let mut files = files;
        if let ([others @ .., last], true) = (files, order.held > 0 && files.len() > 1) {
            let frame = last.read_with(options, &mut unpainted.warnings)?;
            unpainted.held = cut(&frame, order.side, order.held, 0);
            unpainted.unseen = Some((last.name.clone(), frame));
            files = others;
        }

        let own_count = 3 * order.count / 4;
        let file_count = files.len().min(own_count);
        let read = |index: usize| {
            let mut warnings = Vec::new();
            let frame = files[index * files.len() / file_count].read_with(options, &mut warnings)?;
            let count = (own_count + index) / file_count;
            let windows = cut(&frame, order.side, count, index as u64);
            Ok(Cuttings { windows, checksum: fingerprint::checksum_alone(&frame), warnings })
        };
        // Collecting every result makes the first fault the one that is reported.
        let results: Vec<Result<_, PictureError>> = (0..file_count).into_par_iter().map(read).collect();
        for result in results {
            let cuttings = result?;
            unpainted.trained.extend(cuttings.windows);
            unpainted.checksums.push(cuttings.checksum);
            unpainted.warnings.extend(cuttings.warnings);
        }

        let collage = |seed: usize| {
            let colours = collage::collage(order.side, seed as u64, seed.is_multiple_of(order.vivid_share));
            Pool::square(order.side, |x, y| Texel::opaque(colours[y * order.side + x], [0.0; 3]))
        };
        unpainted.trained.par_extend((unpainted.trained.len()..order.count).into_par_iter().map(collage));
        unpainted
            .held
            .par_extend((order.count + unpainted.held.len()..order.count + order.held).into_par_iter().map(collage));
        Ok(unpainted)
    }
}

/// What one of the user's pictures gives.
struct Cuttings {
    windows: Vec<Pool>,
    checksum: u32,
    warnings: Vec<Warning>,
}

/// So many windows at random places in a picture. One that is too small is mirrored to fill them.
fn cut(frame: &Frame, side: usize, count: usize, seed: u64) -> Vec<Pool> {
    let mut rng = Rng::with_seed(seed);
    let window = |_| {
        let [left, top] = frame.size().map(|length| rng.usize(..=length.saturating_sub(side)));
        Pool::square(side, |x, y| {
            let index =
                mirror((top + y) as isize, frame.height) * frame.width + mirror((left + x) as isize, frame.width);
            let [red, green, blue, alpha] = frame.pixels.unit(index);
            let depth = frame.depth.as_ref().map_or(0.0, |depth| saturate(depth[index]));
            Texel { depth, ..Texel::opaque(if alpha > 0.0 { [red, green, blue] } else { BACKDROP }, [0.0; 3]) }
        })
    };
    (0..count).map(window).collect()
}
