//! Reading words, numbers and signs.

/// A place in some text. Faults are messages.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a> {
    all: &'a str,
    rest: &'a str,
}

const PAIRS: [&str; 9] = ["->", "<=", ">=", "==", "!=", "&&", "||", "<<", ">>"];

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Self { all: text, rest: text };
        tokens.skip();
        tokens
    }

    fn skip(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some(comment) = self.rest.strip_prefix("//") {
            self.rest = comment.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let bytes = self.rest.as_bytes();
        let is_number = matches!(bytes, [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..]);
        let goes_on = |index: usize| match bytes[index] {
            b'.' => is_number,
            b'+' | b'-' => is_number && bytes[index - 1].eq_ignore_ascii_case(&b'e'),
            byte => byte.is_ascii_alphanumeric() || byte == b'_',
        };
        let length = match (0..bytes.len()).find(|&index| !goes_on(index)).unwrap_or(bytes.len()) {
            0 if PAIRS.iter().any(|pair| self.rest.starts_with(pair)) => 2,
            0 => self.rest.chars().next().map_or(0, char::len_utf8),
            length => length,
        };
        &self.rest[..length]
    }

    pub fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest[token.len()..];
        self.skip();
        token
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && (self.next(), true).1
    }

    pub fn expect(&mut self, token: &str) -> Result<(), String> {
        self.eat(token).then_some(()).ok_or_else(|| self.unexpected(&format!("'{token}'")))
    }

    pub fn unexpected(&self, wanted: &str) -> String {
        let place = self.read().chars().count() + 1;
        match self.peek() {
            "" => format!("it ends where {wanted} should be"),
            "," => format!("character {place} is a comma where {wanted} should be; write decimals as 0.5, not 0,5"),
            token => format!("character {place} is {token:?} where {wanted} should be"),
        }
    }

    /// Everything before the next token.
    pub fn read(&self) -> &'a str {
        &self.all[..self.all.len() - self.rest.len()]
    }

    /// Skips to the end of the line, and gives what was on it.
    pub fn line(&mut self) -> &'a str {
        let line;
        (line, self.rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.skip();
        line.trim()
    }
}
