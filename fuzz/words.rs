//! Changing a whole number or word of a text. Unlike most changes to its bytes, that leaves JSON or TOML well formed.

use std::{collections::BTreeSet, ops::Range};

use fastrand::Rng;

/// Ordinary values, values at Scumble's limits, and the ends of each type of number.
const NUMBERS: &str = "0 1 2 3 4 5 8 12 16 17 32 64 65 127 128 255 256 1000 65535 65536 1000000 2147483647 2147483648 \
    4294967295 4294967296 9223372036854775807 18446744073709551615 -1 -2 -127 -128 -2147483648 -9223372036854775808 \
    0.5 -0.0 1e-9 1e-45 1e-320 1e9 1e19 3.4e38 -3.4e38 1e39 1e308 nan inf null";
/// Anything longer is data, such as Base64.
const LONGEST_WORD: usize = 40;

/// What may be put into a text.
pub struct Words {
    numbers: Vec<&'static [u8]>,
    words: Vec<&'static [u8]>,
}

impl Words {
    /// The words are those of the seeds.
    pub fn of(seeds: &'static [Vec<u8>]) -> Self {
        let mut words = BTreeSet::from([b"true".as_slice(), b"false", b"null"]);
        for seed in seeds {
            words.extend(tokens(seed).into_iter().map(|span| &seed[span]).filter(|token| !is_number(token)));
        }
        Self { numbers: NUMBERS.split(' ').map(str::as_bytes).collect(), words: words.into_iter().collect() }
    }

    /// The text with another number for one of its numbers, or another word for one of its words, if it has any.
    pub fn replace_one(&self, text: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        // Most words are keys, which are better left alone.
        let wants_number = rng.u8(..4) > 0;
        let mut spans = tokens(text);
        spans.retain(|span| is_number(&text[span.clone()]) == wants_number);
        let span = rng.choice(spans)?;
        let replacement = rng.choice(if wants_number { &self.numbers } else { &self.words })?;
        Some([&text[..span.start], replacement, &text[span.end..]].concat())
    }
}

/// Where the numbers and words are. Of a list without spaces, only the first counts, so that a style's weights don't
/// crowd out its shape.
fn tokens(text: &[u8]) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = 0;
    for token in text.split(|byte| !byte.is_ascii_alphanumeric() && !b"_.+-/".contains(byte)) {
        if (1..=LONGEST_WORD).contains(&token.len()) && !text[..start].ends_with(b",") {
            spans.push(start..start + token.len());
        }
        start += token.len() + 1;
    }
    spans
}

fn is_number(token: &[u8]) -> bool {
    matches!(token, [b'0'..=b'9' | b'-', ..])
}
