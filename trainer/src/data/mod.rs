//! From folders of pictures to what is trained on and what is held back.

mod alpha;
mod fingerprint;
mod held;
mod listing;
mod loader;
mod matching;
mod painting;
mod parts;
mod pool;
mod unpainted;
mod visible;

use std::{collections::HashMap, mem, sync::Arc};

use scumble_model::Network;
use scumble_pictures::{
    Halo,
    codecs::{Concern, Pair, Warning},
};

use self::{
    alpha::Verdict,
    listing::Role,
    loader::{LoadedPair, Loader},
    unpainted::{Order, Unpainted},
};
pub(crate) use self::{
    fingerprint::Fingerprint,
    held::{Held, Probe},
    listing::Listing,
    pool::{Pool, Texel, Window, cells},
    unpainted::colours,
    visible::{Visibility, colour_target},
};
use crate::{Alpha, Event, Loss, TrainError, paint, recipe::Recipe};

/// Warnings of one kind name at most so many pictures.
const MOST_NAMED: usize = 8;

pub(crate) struct Dataset {
    pub fingerprint: Fingerprint,
    pub pool: Arc<Pool>,
    /// Whether the pool's one pair is a painting, as its own before and after.
    pub is_painting: bool,
    /// For the paint loss. With the others, these pictures are in the pool.
    pub unpainted: Unpainted,
    pub trained_pairs: usize,
    /// The median of the pictures'.
    pub height: usize,
    pub changes_alpha: bool,
    pub depth_range: Option<[f32; 2]>,
    /// Everything that is scored at the end.
    pub held: Vec<Held>,
    /// The part of it that is scored while training.
    pub probes: Vec<Probe>,
    /// What `held` is, in words.
    pub measured_on: String,
    /// That of the network which it was cut for.
    halo: Halo,
}

impl Dataset {
    /// Reads every pair, so that any fault shows before training. Only what the pairs' alpha shows can make it read
    /// them again, so opaque ones are read once.
    pub fn load(
        mut listing: Listing,
        recipe: &Recipe,
        pool_bytes: usize,
        observer: &mut dyn FnMut(Event),
    ) -> Result<Self, TrainError> {
        let mut loaded = Loader::new(&listing, recipe, Alpha::Keep, pool_bytes).read_all()?;
        let mut unpainted = Unpainted::read(&listing.unpainted, &listing.options, order_for(recipe))?;
        report_warnings(loaded.iter().flat_map(|pair| &pair.warnings).chain(&unpainted.warnings), observer);
        warn_of_mixed_signs(&loaded, observer);
        let fingerprint = Fingerprint::new(loaded.iter().map(|pair| pair.checksum).collect(), &unpainted.checksums);
        let is_painted = recipe.loss == Loss::Paint;
        let alpha = if is_painted { Alpha::Keep } else { choose_alpha(&loaded, recipe.alpha, observer) };
        let is_blank: Vec<bool> = loaded.iter().map(|pair| pair.is_blank).collect();
        if alpha == Alpha::Learn || is_blank.contains(&true) {
            listing.leave_out_blank(&is_blank, &mut |warning| observer(Event::Warning(warning)))?;
            // The first reading's memory is freed before the second takes as much.
            loaded.clear();
            loaded = Loader::new(&listing, recipe, alpha, pool_bytes).read_all()?;
        }

        let measured_on = describe_held(&listing, &loaded);
        let depth_range = loaded.iter().filter_map(|pair| pair.depth_range).reduce(range_holding_both);
        let mut heights = Vec::from_iter(loaded.iter().map(|pair| pair.height));
        heights.sort_unstable();
        let mut surveys = Vec::new();
        let mut pools = Vec::new();
        let mut held = Vec::new();
        let mut probes = Vec::new();
        for pair in loaded {
            surveys.push(pair.survey);
            pools.push(pair.pool);
            held.extend(pair.held);
            probes.extend(pair.probe);
        }
        let changes_alpha = alpha == Alpha::Learn;
        let files: Vec<_> = listing.pairs.iter().map(|pair| &pair.files).collect();
        matching::events(&files, &surveys, changes_alpha, listing.options.align).into_iter().for_each(&mut *observer);
        let mut pool = Pool::join(pools, changes_alpha);
        if !is_painted {
            pool.add_unpartnered(unpainted::with_guesses(mem::take(&mut unpainted.trained), &pool));
        }
        let is_painting = listing.is_painting;
        let trained_pairs = if is_painting { 0 } else { listing.trained_pairs() };
        let halo = recipe.network.plan().halo();
        Ok(Self {
            fingerprint,
            pool: Arc::new(pool),
            is_painting,
            unpainted,
            trained_pairs,
            height: heights[heights.len() / 2],
            changes_alpha,
            depth_range,
            held,
            probes,
            measured_on,
            halo,
        })
    }

    /// Whether its probes have all that this network sees round them.
    pub fn suits(&self, network: &Network) -> bool {
        let needed = network.plan().halo();
        needed.radius <= self.halo.radius && needed.alignment <= self.halo.alignment
    }
}

/// The pictures without a partner that a loss needs. One on pixels wants only the colours that the pairs lack.
fn order_for(recipe: &Recipe) -> Order {
    if recipe.loss != Loss::Paint {
        return Order { side: 128, count: 32, held: 0, vivid_share: 2 };
    }
    let side = paint::window_side(recipe);
    Order { side, count: (40 * 256 * 256 / (side * side)).clamp(8, 40), held: 6, vivid_share: 5 }
}

/// A folder's pictures are mostly made alike, so after the first few that share a concern the rest are only counted.
fn report_warnings<'a>(warnings: impl Iterator<Item = &'a Warning>, observer: &mut dyn FnMut(Event)) {
    let mut counts = HashMap::new();
    let mut unnamed = 0;
    for warning in warnings {
        let count = counts.entry(mem::discriminant(&warning.concern)).or_insert(0);
        *count += 1;
        if *count <= MOST_NAMED {
            observer(Event::PictureWarning(warning.clone()));
        } else {
            unnamed += 1;
        }
    }
    if unnamed > 0 {
        observer(Event::Warning(format!("the same goes for {unnamed} more of the pictures")));
    }
}

/// A guide of signed numbers that happens to have no negative one can't be told from any other.
fn warn_of_mixed_signs(loaded: &[LoadedPair], observer: &mut dyn FnMut(Event)) {
    let is_signed = |pair: &&LoadedPair| pair.warnings.iter().any(|warning| warning.concern == Concern::SignedGuide);
    let signed = loaded.iter().filter(is_signed).count();
    if (1..loaded.len()).contains(&signed) {
        observer(Event::Warning(format!(
            "only {signed} of the {} guides have negative numbers, and the rest are taken as 0..1; if those are in -1..1 \
             too, save all of them in 0..1",
            loaded.len()
        )));
    }
}

/// What was asked for, or else what the pairs suggest. Alpha that no target changes is always kept.
fn choose_alpha(loaded: &[LoadedPair], asked: Option<Alpha>, observer: &mut dyn FnMut(Event)) -> Alpha {
    let shown = loaded.iter().filter(|pair| !pair.is_blank);
    let evidence: Vec<_> = shown.filter_map(|pair| pair.alpha_evidence.as_ref()).collect();
    if evidence.is_empty() {
        return Alpha::Keep;
    }
    asked.unwrap_or_else(|| {
        let verdict = Verdict::new(&evidence);
        observer(Event::Notice(verdict.notice().into()));
        observer(Event::AlphaChosen(verdict.alpha()));
        verdict.alpha()
    })
}

fn range_holding_both(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

fn describe_held(listing: &Listing, loaded: &[LoadedPair]) -> String {
    let count = loaded.iter().filter(|pair| pair.held.is_some()).count();
    let pictures = if count == 1 { "1 picture".into() } else { format!("{count} pictures") };
    if listing.has_validation {
        format!("{pictures} given for validation")
    } else if loaded.iter().any(|pair| pair.is_seen) {
        format!("{pictures} too small to hold any back: a training score")
    } else if listing.pairs.iter().any(|pair| pair.role == Role::Split) {
        format!("a held-back region of {pictures}")
    } else {
        format!("{pictures} held back")
    }
}
