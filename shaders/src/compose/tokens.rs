//! WGSL as words and signs, in just enough detail to measure it.

/// WGSL ends a line at any of these.
const LINE_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
/// They are blank in WGSL, and not in Rust.
const DIRECTION_MARKS: [char; 2] = ['\u{200e}', '\u{200f}'];
const LONG_SIGNS: [&str; 9] = ["<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"];

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    /// In bytes, from the start of the shader.
    pub offset: usize,
}

impl Token<'_> {
    /// A name or a keyword.
    pub fn is_word(self) -> bool {
        self.text.starts_with(|first: char| is_in_word(first) && !first.is_ascii_digit())
    }
}

/// The tokens of any text, valid or not, without its comments. An exponent's sign is a token of its own.
pub(super) fn tokens(wgsl: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = wgsl;
    std::iter::from_fn(move || {
        rest = without_blanks_and_comments(rest);
        let offset = wgsl.len() - rest.len();
        let (text, after) = rest.split_at(token_length(rest)?);
        rest = after;
        Some(Token { text, offset })
    })
}

fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || DIRECTION_MARKS.contains(&letter)
}

fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || !(letter.is_ascii() || is_blank(letter))
}

fn word_length(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}

fn token_length(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    let word = word_length(text);
    let is_number = matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    if is_number && let Some(fraction) = text[word..].strip_prefix('.') {
        Some(word + 1 + word_length(fraction))
    } else if word > 0 {
        Some(word)
    } else if LONG_SIGNS.iter().any(|sign| text.starts_with(sign)) {
        Some(2)
    } else {
        Some(first.len_utf8())
    }
}

fn without_blanks_and_comments(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(is_blank);
        if text.starts_with("//") {
            text = text.trim_start_matches(|letter| !LINE_BREAKS.contains(&letter));
        } else if text.starts_with("/*") {
            text = after_block_comment(text);
        } else {
            return text;
        }
    }
}

/// Block comments nest.
fn after_block_comment(text: &str) -> &str {
    let mut rest = &text.as_bytes()[2..];
    let mut open = 1;
    while open > 0 {
        match rest {
            [] => break,
            [b'/', b'*', after @ ..] => {
                open += 1;
                rest = after;
            }
            [b'*', b'/', after @ ..] => {
                open -= 1;
                rest = after;
            }
            [_, after @ ..] => rest = after,
        }
    }
    &text[text.len() - rest.len()..]
}
