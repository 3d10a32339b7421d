//! Reading words, numbers and signs.

use super::error::{Expected, SyntaxError};

const TWO_CHARACTER_SIGNS: [&str; 9] = ["->", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>"];

/// The token that follows the last one.
pub(super) const END: &str = "";

/// A place in some text. A copy can look ahead.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    /// It starts with a token, or is empty.
    rest: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { text, rest: text };
        tokens.skip_spaces_and_comments();
        tokens
    }

    fn skip_spaces_and_comments(&mut self) {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with("//") {
            let (_comment, after) = split_line(self.rest);
            self.rest = after.trim_start();
        }
    }

    pub fn peek(&self) -> &'a str {
        let length = match word_or_number_length(self.rest.as_bytes()) {
            0 => sign_length(self.rest),
            length => length,
        };
        &self.rest[..length]
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        self.skip_spaces_and_comments();
        token
    }

    /// Takes the next token if it is this one.
    pub fn eat(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.next();
        }
        is_next
    }

    pub fn expect(&mut self, token: &'static str) -> Result<(), SyntaxError> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(Expected::Token(token))) }
    }

    /// The error that blames the next token.
    pub fn unexpected(&self, expected: Expected) -> SyntaxError {
        let position = self.consumed().chars().count() + 1;
        match self.peek() {
            END => SyntaxError::UnexpectedEnd { expected },
            "," => SyntaxError::UnexpectedComma { position, expected },
            found => SyntaxError::UnexpectedToken { position, found: found.into(), expected },
        }
    }

    /// Everything before the next token, with its comments.
    pub fn consumed(&self) -> &'a str {
        &self.text[..self.text.len() - self.rest.len()]
    }

    /// Takes all that is left of the line.
    pub fn rest_of_line(&mut self) -> &'a str {
        let (line, after) = split_line(self.rest);
        self.rest = after;
        self.skip_spaces_and_comments();
        line.trim()
    }
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// It is 0 if the bytes start with neither.
fn word_or_number_length(bytes: &[u8]) -> usize {
    let is_number = matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
    let continues = |index: usize| match bytes[index] {
        b'.' => is_number,
        // An exponent's sign.
        b'+' | b'-' => is_number && bytes[index - 1].eq_ignore_ascii_case(&b'e'),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (0..bytes.len()).take_while(|&index| continues(index)).count()
}

fn sign_length(text: &str) -> usize {
    if TWO_CHARACTER_SIGNS.iter().any(|sign| text.starts_with(sign)) {
        2
    } else {
        text.chars().next().map_or(0, char::len_utf8)
    }
}
