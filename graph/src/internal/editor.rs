//! What lets an editor draw less, and on several threads.

use std::thread;

use scumble_model::{Frame, Pixels};

use crate::{
    Graph, Interpreter, Node, Texture,
    interpret::Drawing,
    ir::{Attribute, Op, Read},
    language::TextRole,
};

impl Graph {
    /// Whether one of its nodes may read the time. In doubt it says yes.
    #[doc(hidden)]
    pub fn may_move(&self, node: &Node) -> bool {
        if node.has_text_role(TextRole::SubgraphName) { subgraphs_mention_time(self) } else { mentions_time(node) }
    }
}

impl Node {
    /// Whether an input is one that most graphs leave alone, such as a noise's Tile.
    #[doc(hidden)]
    pub fn is_optional(&self, input: usize) -> bool {
        self.kind.inputs[input].is_optional
    }
}

fn mentions_time(node: &Node) -> bool {
    if node.has_text_role(TextRole::Expression) {
        node.text().to_lowercase().contains("time")
    } else {
        node.kind() == "Time"
    }
}

fn subgraphs_mention_time(graph: &Graph) -> bool {
    let mut inner_graphs = graph.subgraphs.iter().map(|subgraph| &*subgraph.graph);
    inner_graphs.any(|inner| inner.nodes.iter().any(mentions_time) || subgraphs_mention_time(inner))
}

impl Interpreter {
    /// How many it runs for each pixel. A driver has as many to compile, since it writes every call out.
    #[doc(hidden)]
    pub fn operations(&self) -> usize {
        self.routine.operations
    }

    /// Whether it reads the mesh's normal, so that a flat quad shows little of it.
    #[doc(hidden)]
    pub fn reads_normal(&self) -> bool {
        self.routine.has(|op| op == Op::Read(Read::Attribute(Attribute::Normal)))
    }

    /// Whether it is a screen graph that reads more of the scene than a picture holds: its camera or its sun.
    #[doc(hidden)]
    pub fn reads_view(&self) -> bool {
        let is_screen = self.textures().first() == Some(&Texture::SceneColor);
        is_screen && self.routine.has(|op| matches!(op, Op::Read(Read::ViewRow(_) | Read::ToSun | Read::Sunlight)))
    }

    /// The picture that [`Interpreter::draw`] gives, with a band of rows on each of so many threads.
    #[doc(hidden)]
    pub fn draw_in_bands(&self, size: [usize; 2], time: f32, textures: &[&Frame], threads: usize) -> Frame {
        let [width, height] = size;
        let drawing = Drawing { size, time, pictures: textures, margin: 0 };
        // Slopes are taken across pairs of rows, which a band must not part.
        let band_height = height.div_ceil(threads).next_multiple_of(2);
        let mut pixels = vec![[0; 4]; width * height];
        thread::scope(|scope| {
            for (index, band) in pixels.chunks_mut(band_height * width).enumerate() {
                scope.spawn(move || self.fill_rows(drawing, index * band_height, band));
            }
        });
        Frame { width, height, pixels: Pixels::Eight(pixels), depth: None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Options, testing::random};

    #[test]
    fn bands_make_the_interpreters_whole_picture() {
        let size = [37, 21];
        for seed in 0..20 {
            let interpreter = Interpreter::new(&random(seed), &Options::default()).unwrap();
            let threads = 1 + seed as usize;
            assert_eq!(interpreter.draw_in_bands(size, 1.0, &[], threads), interpreter.draw(size, 1.0, &[]));
        }
    }
}
