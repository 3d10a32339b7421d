//! A contact sheet: the target, and then each graph with its size and score.

use scumble_model::Frame;

use crate::{Bred, Outcome};

const MOST_COLUMNS: usize = 5;
const BACKGROUND: [u8; 4] = [27, 28, 32, 255];
const INK: [u8; 4] = [230, 230, 230, 255];

/// In pixels: a thumbnail's longer side, and the least width that a caption needs.
const THUMBNAIL_SIDE: usize = 256;
const CAPTION_WIDTH: usize = 144;
const CAPTION_HEIGHT: usize = 22;
/// Between a thumbnail and its caption's letters.
const CAPTION_GAP: usize = 6;
const MARGIN: usize = 8;
/// The side of each dot of a letter.
const DOT: usize = 2;

/// Each letter is five rows of three dots, an octal digit a row.
const LETTERS: &str = "0123456789.-ABDEGNORST";
const GLYPHS: [u16; 22] = [
    0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717, 0o00002, 0o00700,
    0o25755, 0o65656, 0o65556, 0o74647, 0o34553, 0o65555, 0o25552, 0o65655, 0o34216, 0o72222,
];

/// Whether a line of text has a dot there. A letter takes four columns, of which the last is blank.
fn has_dot(text: &str, x: usize, row: usize) -> bool {
    let column = x % 4;
    if column == 3 || row >= 5 {
        return false;
    }
    let Some(index) = text.chars().nth(x / 4).and_then(|letter| LETTERS.find(letter)) else { return false };
    let bit = 3 * (4 - row) + (2 - column);
    (GLYPHS[index] >> bit) & 1 == 1
}

struct Cell {
    thumbnail: Frame,
    caption: String,
}

impl Cell {
    fn of_target(target: &Frame, [width, height]: [usize; 2]) -> Self {
        let thumbnail = Frame::from_fn(width, height, |x, y| {
            let column = x * target.width / width;
            let row = y * target.height / height;
            target.pixels.eight(row * target.width + column)
        });
        Self { thumbnail, caption: "TARGET".into() }
    }

    fn of_graph(bred: &Bred, size: [usize; 2]) -> Self {
        let nodes = bred.graph.nodes().len();
        let noun = if nodes == 1 { "NODE" } else { "NODES" };
        Self { thumbnail: bred.draw(size), caption: format!("{nodes} {noun}  {:.1} DB", bred.score) }
    }

    fn pixel(&self, x: usize, y: usize) -> [u8; 4] {
        let [width, height] = self.thumbnail.size();
        if x < width && y < height {
            return self.thumbnail.pixels.eight(y * width + x);
        }
        let text_top = height + CAPTION_GAP;
        if y >= text_top && has_dot(&self.caption, x / DOT, (y - text_top) / DOT) { INK } else { BACKGROUND }
    }
}

impl Outcome {
    /// A picture of the target and the front's graphs side by side, each with its number of nodes and its score.
    pub fn contact_sheet(&self, target: &Frame) -> Frame {
        let longer_side = target.width.max(target.height);
        let size = target.size().map(|side| (side * THUMBNAIL_SIDE).div_ceil(longer_side));
        let mut cells = vec![Cell::of_target(target, size)];
        cells.extend(self.front.iter().map(|bred| Cell::of_graph(bred, size)));

        let columns = cells.len().min(MOST_COLUMNS);
        let rows = cells.len().div_ceil(columns);
        let cell_width = size[0].max(CAPTION_WIDTH) + MARGIN;
        let cell_height = size[1] + CAPTION_HEIGHT + MARGIN;
        Frame::from_fn(MARGIN + columns * cell_width, MARGIN + rows * cell_height, |x, y| {
            let Some(x) = x.checked_sub(MARGIN) else { return BACKGROUND };
            let Some(y) = y.checked_sub(MARGIN) else { return BACKGROUND };
            let cell = cells.get(y / cell_height * columns + x / cell_width);
            cell.map_or(BACKGROUND, |cell| cell.pixel(x % cell_width, y % cell_height))
        })
    }
}
