//! Names, however they are written: `SmoothStep`, `smooth_step` and `Smooth Step` are one.

use rustc_hash::FxHashMap;

/// A name without its case and its separators.
fn normalised(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

pub(crate) fn same_name(a: &str, b: &str) -> bool {
    a == b || normalised(a).eq(normalised(b))
}

/// Definitions' indices by name. Those that share a name are known by the first.
pub(crate) struct Names(FxHashMap<Vec<u8>, usize>);

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut indices = FxHashMap::default();
        for (index, name) in names.enumerate() {
            // The exact spelling is kept too, so that the usual look-up allocates nothing.
            indices.entry(name.as_bytes().to_vec()).or_insert(index);
            indices.entry(normalised(name).collect()).or_insert(index);
        }
        Self(indices)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        if let Some(&index) = self.0.get(name.as_bytes()) {
            return Some(index);
        }
        let key: Vec<u8> = normalised(name).collect();
        self.0.get(&key).copied()
    }
}
