//! The training pictures, packed so that the CPU and the GPU can draw patches from them in constant time.

use std::sync::OnceLock;

use burn::cubecl::{client::Client, server::Handle};
use fastrand::Rng;
use scumble_model::plan::surround::Placement;
use scumble_pictures::{Frame, Place, Rect, Sample, saturate};

use super::visible::sixteen_bits;

/// About the most visible texels that patches are drawn around.
const ANCHORS: usize = 1 << 16;

/// One pixel of a pair.
///
/// Where the pool's pictures have no partner, the target is a guess, and its alpha is how far the look may stray from that.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Texel {
    pub input: [u16; 4],
    pub target: [u16; 4],
    /// The input's near/z, in 0..1. Without a depth picture it is 0, the sky.
    pub depth: f32,
}

/// One pixel of an input's guide.
pub(crate) type GuideTexel = [u16; 4];

impl Texel {
    /// The input's red, green and blue, in 0..1.
    pub fn before(&self) -> [f32; 3] {
        std::array::from_fn(|channel| self.input[channel].to_unit())
    }

    /// The target's.
    pub fn after(&self) -> [f32; 3] {
        std::array::from_fn(|channel| self.target[channel].to_unit())
    }

    /// An opaque one with these colours, and no depth.
    pub fn opaque(before: [f32; 3], after: [f32; 3]) -> Self {
        let samples = |[red, green, blue]: [f32; 3]| [red, green, blue, 1.0].map(u16::from_unit);
        Self { input: samples(before), target: samples(after), depth: 0.0 }
    }

    /// Whether its colour counts.
    #[inline(always)]
    pub fn is_visible(&self) -> bool {
        (self.input[3] > 0) & (self.target[3] > 0)
    }
}

/// A rectangle of a pair: all of it, unless there are more pictures than the pool holds.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Window {
    /// The index of its first texel.
    pub start: u32,
    /// From the lowest bit: whether its left, top, right and bottom are the picture's.
    edges: u32,
    pub size: [u32; 2],
    /// The picture's column and row at its top left.
    pub origin: [u32; 2],
    /// The position of its top left pixel, and the change from one pixel to the next.
    pub uv: [f32; 2],
    pub uv_step: [f32; 2],
}

impl Window {
    /// `picture` is the size of what it is a part of.
    fn new(start: usize, part: Rect, picture: [usize; 2]) -> Self {
        let left = u32::from(part.x == 0);
        let top = u32::from(part.y == 0);
        let right = u32::from(part.x + part.width == picture[0]);
        let bottom = u32::from(part.y + part.height == picture[1]);
        let whole = Placement::from(Place { origin: [0, 0], picture });
        Self {
            start: start as u32,
            edges: left | top << 1 | right << 2 | bottom << 3,
            size: [part.width as u32, part.height as u32],
            origin: whole.pixel(part.x, part.y),
            uv: whole.uv(part.x, part.y),
            uv_step: picture.map(|side| 2.0 / side as f32),
        }
    }

    /// Where it lies in its picture.
    pub fn place(&self) -> Place {
        Place {
            origin: self.origin.map(|at| at as usize),
            picture: self.uv_step.map(|step| (2.0 / step).round() as usize),
        }
    }

    /// Whether its left is the picture's, if `axis` is 0, or else its top.
    pub fn has_low_edge(&self, axis: usize) -> bool {
        self.edges & (1 << axis) != 0
    }

    /// The same for its right or its bottom.
    pub fn has_high_edge(&self, axis: usize) -> bool {
        self.edges & (4 << axis) != 0
    }
}

/// Windows of pairs, with their texels one after another and row by row.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    pub texels: Vec<Texel>,
    /// One for each texel, if the look reads a guide, and otherwise none.
    pub guides: Vec<GuideTexel>,
    pub windows: Vec<Window>,
    /// The indices of the texels that patches are drawn around. With none hidden this is empty, and any will do.
    pub anchors: Vec<u32>,
    /// How many of the last texels are of pictures that have no partner.
    pub unpartnered: usize,
    buffers: OnceLock<PoolBuffers>,
}

/// A pool on the GPU.
#[derive(Debug)]
pub(crate) struct PoolBuffers {
    /// Any guides follow the last texel.
    pub texels: Handle,
    pub windows: Handle,
    pub anchors: Handle,
}

impl Pool {
    /// These parts of a pair.
    pub fn cut(input: &Frame, target: &Frame, parts: &[Rect]) -> Self {
        let mut pool = Self::default();
        pool.texels.reserve_exact(parts.iter().map(|part| part.width * part.height).sum());
        for &part in parts {
            pool.windows.push(Window::new(pool.texels.len(), part, input.size()));
            for index in part.rows(input.width).flatten() {
                pool.texels.push(Texel {
                    input: sixteen_bits(input, index),
                    target: sixteen_bits(target, index),
                    depth: input.depth.as_ref().map_or(0.0, |depth| saturate(depth[index])),
                });
            }
        }
        pool
    }

    /// Adds the guide of the one pair that it was cut from.
    pub fn with_guide(mut self, guide: Option<&Frame>) -> Self {
        let Some(guide) = guide else { return self };
        for Window { origin, size, .. } in &self.windows {
            let [x, y, width, height] = [origin[0], origin[1], size[0], size[1]].map(|number| number as usize);
            let indices = Rect { x, y, width, height }.rows(guide.width).flatten();
            self.guides.extend(indices.map(|index| sixteen_bits(guide, index)));
        }
        self
    }

    /// All of a pair, with anchors.
    pub fn whole(input: &Frame, target: &Frame) -> Self {
        let whole = Rect { x: 0, y: 0, width: input.width, height: input.height };
        Self::join(vec![Self::cut(input, target, &[whole])], false)
    }

    /// One square window, from the texel for each column and row.
    pub fn square(side: usize, texel: impl Fn(usize, usize) -> Texel) -> Self {
        let whole = Rect { x: 0, y: 0, width: side, height: side };
        Self {
            texels: (0..side * side).map(|index| texel(index % side, index / side)).collect(),
            windows: vec![Window::new(0, whole, [side; 2])],
            ..Self::default()
        }
    }

    /// Joins the pools of several pairs, and chooses the anchors.
    pub fn join(pools: Vec<Self>, learns_alpha: bool) -> Self {
        let mut joined = Self::default();
        joined.texels.reserve_exact(pools.iter().map(|pool| pool.texels.len()).sum());
        for pool in pools {
            joined.append(pool);
        }
        joined.anchors = joined.choose_anchors(learns_alpha);
        joined
    }

    fn append(&mut self, other: Self) {
        let offset = self.texels.len() as u32;
        self.windows.extend(other.windows.iter().map(|window| Window { start: window.start + offset, ..*window }));
        self.texels.extend(other.texels);
        self.guides.extend(other.guides);
    }

    /// Adds pictures that have no partner. No pair may follow them.
    pub fn add_unpartnered(&mut self, other: Self) {
        self.unpartnered += other.texels.len();
        self.texels.reserve_exact(other.texels.len());
        self.append(other);
    }

    /// The texels of the pairs, which come first.
    pub fn paired_texels(&self) -> &[Texel] {
        &self.texels[..self.texels.len() - self.unpartnered]
    }

    /// How many of its guides' first channels a look has to read. The rest never change, or repeat a grey. A look that
    /// read those would go wrong in a game that has something else there.
    pub fn guide_channels(&self) -> usize {
        let Some(first) = self.guides.first() else { return 0 };
        let is_grey = self.guides.iter().all(|guide| guide[0] == guide[1] && guide[0] == guide[2]);
        let varies = |channel: usize| self.guides.iter().any(|guide| guide[channel] != first[channel]);
        (1..4).rfind(|&channel| (channel == 3 || !is_grey) && varies(channel)).map_or(1, |channel| channel + 1)
    }

    pub fn paired_windows(&self) -> &[Window] {
        &self.windows[..self.windows.partition_point(|window| (window.start as usize) < self.paired_texels().len())]
    }

    /// A random pixel of the pairs, as its window, column and row. It is a visible one, if one can be found.
    pub fn visible_place(&self, rng: &mut Rng) -> (&Window, [isize; 2]) {
        let any = |rng: &mut Rng| match rng.choice(&self.anchors) {
            Some(&anchor) => anchor as usize,
            None => rng.usize(..self.paired_texels().len()),
        };
        // At least half of the anchors are visible.
        let texel = (0..32).map(|_| any(rng)).find(|&texel| self.texels[texel].is_visible()).unwrap_or(0);
        let window = self.window_holding(texel);
        let offset = texel as isize - window.start as isize;
        (window, [offset % window.size[0] as isize, offset / window.size[0] as isize])
    }

    /// The texel at a column and row of a window. Beyond its edges, the window is mirrored.
    pub fn mirrored(&self, window: &Window, x: isize, y: isize) -> &Texel {
        let [width, height] = window.size.map(|side| side as usize);
        &self.texels[window.start as usize + mirror(y, height) * width + mirror(x, width)]
    }

    fn choose_anchors(&self, learns_alpha: bool) -> Vec<u32> {
        if self.texels.iter().all(Texel::is_visible) {
            return Vec::new();
        }
        let all = 0..self.texels.len();
        let mut anchors = spread(all.clone().filter(|&index| self.texels[index].is_visible()), ANCHORS);
        // Alpha is learned everywhere, so half of the patches then go anywhere.
        if learns_alpha {
            anchors.extend(spread(all, if anchors.is_empty() { ANCHORS } else { anchors.len() }));
        }
        anchors
    }

    pub fn window_holding(&self, texel: usize) -> &Window {
        &self.windows[self.windows.partition_point(|window| window.start as usize <= texel) - 1]
    }

    /// The longest side of any window, and the longest of their shorter sides.
    pub fn largest_sides(&self) -> [usize; 2] {
        let largest = |side: fn(u32, u32) -> u32| self.windows.iter().map(|it| side(it.size[0], it.size[1])).max();
        [u32::max, u32::min].map(|side| largest(side).unwrap_or(0) as usize)
    }

    /// Uploads it, the first time.
    pub fn buffers(&self, client: &Client) -> &PoolBuffers {
        let texels: &[u8] = bytemuck::cast_slice(&self.texels);
        self.buffers.get_or_init(|| PoolBuffers {
            texels: match &self.guides[..] {
                [] => client.create_from_slice(texels),
                guides => client.create_from_slice(&[texels, bytemuck::cast_slice(guides)].concat()),
            },
            windows: client.create_from_slice(bytemuck::cast_slice(&self.windows)),
            // A buffer can't be empty.
            anchors: client.create_from_slice(bytemuck::cast_slice(&[&self.anchors[..], &[0]].concat())),
        })
    }
}

/// The place within `length` that shows at `at`, if mirror images go on to either side.
pub(super) fn mirror(at: isize, length: usize) -> usize {
    if (0..length as isize).contains(&at) {
        return at as usize;
    }
    let at = at.rem_euclid(2 * length as isize) as usize;
    at.min(2 * length - 1 - at)
}

/// About so many of these texels, or all if there are fewer.
fn spread(texels: impl Iterator<Item = usize> + Clone, most: usize) -> Vec<u32> {
    let count = texels.clone().count();
    let mut rng = Rng::with_seed(0);
    // Chosen at random, since a fixed stride could keep to a few columns.
    texels.filter(|_| rng.usize(..count) < most).map(|index| index as u32).collect()
}

/// The parts of `whole` to keep, given a share of the pool in pixels: all of it, or a random choice of the useful cells of
/// a grid. A cell is at most `side` pixels each way.
pub(super) fn choose_parts(
    whole: Rect,
    share: usize,
    side: usize,
    seed: u64,
    is_useful: impl Fn(Rect) -> bool,
) -> Vec<Rect> {
    if whole.width * whole.height <= share {
        return vec![whole];
    }
    let mut cells = cells(whole, side.min(share.isqrt()));
    let count = share / (cells[0].width * cells[0].height);
    Rng::with_seed(seed).shuffle(&mut cells);
    cells.into_iter().filter(|&cell| is_useful(cell)).take(count).collect()
}

/// A grid that covers `whole`, of cells that are at most `side` pixels each way.
pub(crate) fn cells(whole: Rect, side: usize) -> Vec<Rect> {
    let width = side.min(whole.width);
    let height = side.min(whole.height);
    let mut cells = Vec::new();
    for y in cell_starts(whole.height, height) {
        for x in cell_starts(whole.width, width) {
            cells.push(Rect { x: whole.x + x, y: whole.y + y, width, height });
        }
    }
    cells
}

/// Cells overlap a little, so that they end at the picture's edges.
fn cell_starts(total: usize, cell: usize) -> impl Iterator<Item = usize> {
    let count = total.div_ceil(cell);
    (0..count).map(move |index| index * (total - cell) / (count - 1).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_picture_keeps_to_its_share() {
        let whole = Rect { x: 0, y: 0, width: 1920, height: 1080 };
        assert_eq!(choose_parts(whole, 3_000_000, 256, 0, |_| true), [whole]);
        for share in [5_000, 270_000, 2_000_000] {
            let parts = choose_parts(whole, share, 256, 0, |cell| cell.x > 0);
            let kept: usize = parts.iter().map(|part| part.width * part.height).sum();
            assert!(kept <= share && kept > share / 2, "{kept} of {share}");
            assert!(parts.iter().all(|part| part.x > 0 && part.x + part.width <= 1920 && part.y + part.height <= 1080));
        }
    }
}
