//! Naming the textures between the draws of a host that has no texture arrays.

use std::collections::HashMap;

use scumble_model::Style;

use crate::schedule::{Pass, Slot};

/// The texture in which each slot is handed on.
///
/// The passes at each level take turns with two sets. A slot that must outlast the next pass has a texture of its own,
/// so that nothing is drawn just to copy it. No name is used for two formats.
pub(super) fn names(style: &Style, passes: &[Pass]) -> HashMap<Slot, String> {
    let plan = style.network().plan();
    let is_half = |pass: &Pass| pass.hands_on_half(plan, style.precision());
    let mut names = HashMap::new();
    // For each number of halvings, the passes so far.
    let mut counts: HashMap<usize, usize> = HashMap::new();
    for (index, pass) in passes.iter().enumerate() {
        let halvings = pass.level.halvings();
        let level = if halvings == 0 { String::new() } else { format!("level{halvings}_") };
        let format = if is_half(pass) && !is_half(&passes[0]) { "half_" } else { "" };
        let count = counts.entry(halvings).or_default();
        for (number, slot) in pass.made().into_iter().enumerate() {
            let set = if passes[index + 1..].iter().any(|later| later.writes.contains(&slot)) {
                format!("kept{count}_")
            } else if count.is_multiple_of(2) {
                "even".into()
            } else {
                "odd".into()
            };
            names.insert(slot, format!("cnn_{level}{format}{set}{number}"));
        }
        *count += 1;
    }
    names
}
