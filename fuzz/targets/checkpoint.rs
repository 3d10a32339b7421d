//! Any bytes are read as a checkpoint or refused.

use super::{Target, project_files};

pub const TARGET: Target = Target { name: "checkpoint", is_text: true, seeds, run: scumble_trainer::fuzz_checkpoint };

fn seeds() -> Vec<Vec<u8>> {
    project_files("tests/formats", "checkpoint")
}
