//! Scumble's WGSL snippets, include composer and shader emitters
