//! A contact sheet: the target, and then each graph with its size and score.

use scumble_graph::{Interpreter, Options};
use scumble_model::Frame;

use crate::Bred;

const SIDE: usize = 256;
const COLUMNS: usize = 5;
const MARGIN: usize = 8;
const CAPTION: usize = 22;
/// Pixels for each dot of a letter.
const DOT: usize = 2;

/// Each letter is five rows of three dots, an octal digit a row.
const LETTERS: &str = "0123456789.-ABDEGNORST";
const DOTS: [u16; 22] = [
    0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717, 0o00002, 0o00700,
    0o25755, 0o65656, 0o65556, 0o74647, 0o34553, 0o65555, 0o25552, 0o65655, 0o34216, 0o72222,
];

fn is_inked(text: &str, x: usize, y: usize) -> bool {
    let dots = text.chars().nth(x / 4).and_then(|letter| LETTERS.find(letter)).map_or(0, |index| DOTS[index]);
    x % 4 < 3 && y < 5 && dots >> (3 * (4 - y) + 2 - x % 4) & 1 == 1
}

impl Bred {
    /// What was matched to the target: the colour of an unlit graph, or a surface's albedo.
    pub fn draw(&self, size: [usize; 2]) -> Frame {
        let (graph, mut options) = (&self.graph, Options::default());
        let output = graph.output();
        match (output.source("Albedo"), output.value("Albedo")) {
            (Some((from, index)), _) => {
                options.node = graph.node(from).and_then(|it| Some((from, it.outputs().nth(index)?.into())))
            }
            (None, Some(colour)) => {
                let level = |channel: usize| {
                    colour.get(if colour.len() == 1 { 0 } else { channel }).map_or(0, |it| (255.0 * it).round() as u8)
                };
                return Frame::from_fn(size[0], size[1], |_, _| [level(0), level(1), level(2), 255]);
            }
            (None, None) => {}
        }
        Interpreter::new(graph, &options).expect("it was drawn while breeding").draw(size, 0.0, &[])
    }
}

/// The target and some graphs, side by side.
pub fn contact_sheet(target: &Frame, graphs: &[Bred]) -> Frame {
    let [width, height] = target.size().map(|side| (side * SIDE).div_ceil(target.width.max(target.height)));
    let original = Frame::from_fn(width, height, |x, y| {
        target.pixels.eight(y * target.height / height * target.width + x * target.width / width)
    });
    let caption = |bred: &Bred| match bred.graph.nodes().len() {
        1 => format!("1 NODE  {:.1} DB", bred.score),
        nodes => format!("{nodes} NODES  {:.1} DB", bred.score),
    };
    let drawn = graphs.iter().map(|bred| (bred.draw([width, height]), caption(bred)));
    let cells: Vec<_> = [(original, "TARGET".into())].into_iter().chain(drawn).collect();
    let (columns, across, down) =
        (cells.len().min(COLUMNS), width.max(SIDE / 2 + 16) + MARGIN, height + CAPTION + MARGIN);
    Frame::from_fn(columns * across + MARGIN, cells.len().div_ceil(columns) * down + MARGIN, |x, y| {
        let cell = x.checked_sub(MARGIN).zip(y.checked_sub(MARGIN));
        match cell.and_then(|(x, y)| Some((cells.get(y / down * columns + x / across)?, x % across, y % down))) {
            Some(((picture, _), x, y)) if x < width && y < height => picture.pixels.eight(y * width + x),
            Some(((_, text), x, y)) if y >= height + 6 && is_inked(text, x / DOT, (y - height - 6) / DOT) => {
                [230, 230, 230, 255]
            }
            _ => [27, 28, 32, 255],
        }
    })
}
