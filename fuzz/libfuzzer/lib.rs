//! Cargo needs a package to have a target. `scripts/fuzz` builds only its dependency.
