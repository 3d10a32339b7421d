//! Making our own WGSL short. It relies on how `compact.wgsl` is written, and is no minifier for any WGSL: there are
//! no structs or block comments, and no declared name is also one of the language's.

use std::collections::{HashMap, HashSet};

const ENTRY: &str = "main";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// Drops comments, spaces and whatever `main` doesn't reach, inlines constants, and gives each name one letter.
pub(super) fn minify(source: &str) -> String {
    let tokens = tokens(source);
    let (constants, items): (Vec<_>, Vec<_>) = items(&tokens).into_iter().partition(|item| item[0] == "const");
    let tokens = reachable(&items).concat();
    let mut names: HashMap<&str, &str> = constants.iter().map(|item| (item[1], item[3])).collect();
    let mut letters = (0..LETTERS.len()).map(|index| &LETTERS[index..=index]);
    for name in declared(&tokens).filter(|&name| name != ENTRY) {
        names.entry(name).or_insert_with(|| letters.next().expect("no shader declares more names than letters"));
    }
    let mut text = String::new();
    for (index, &token) in tokens.iter().enumerate() {
        let is_member = index > 0 && tokens[index - 1] == ".";
        let token = names.get(token).filter(|_| !is_member).unwrap_or(&token);
        if text.ends_with(is_word) && token.starts_with(is_word) {
            text.push(' ');
        }
        text += token;
    }
    text
}

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// Words and single marks. An operator of two marks is two tokens, which are joined again.
fn tokens(source: &str) -> Vec<&str> {
    let code = source.lines().map(|line| line.split("//").next().unwrap_or(line));
    let pieces = code.flat_map(str::split_whitespace).flat_map(|run| run.split_inclusive(|c| !is_word(c)));
    let split = pieces.flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len())));
    split.filter(|token| !token.is_empty()).collect()
}

/// The top-level declarations.
fn items<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let mut depth = 0;
    let ends_item = |&token: &&str| {
        depth += i32::from(token == "{") - i32::from(token == "}");
        depth == 0 && matches!(token, "}" | ";")
    };
    tokens.split_inclusive(ends_item).collect()
}

/// The names that these tokens declare, in order.
fn declared<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    (0..tokens.len()).filter_map(|index| match tokens[index..] {
        ["var", "<", _, ">", name, ..] | ["alias" | "fn" | "let" | "var", name, ..] | [name, ":", ..] => Some(name),
        _ => None,
    })
}

fn reachable<'a>(items: &[&'a [&'a str]]) -> Vec<&'a [&'a str]> {
    let name = |item: &[&'a str]| declared(item).next().unwrap_or_default();
    let by_name: HashMap<_, _> = items.iter().map(|item| (name(item), *item)).collect();
    let (mut reached, mut waiting) = (HashSet::from([ENTRY]), vec![ENTRY]);
    while let Some(next) = waiting.pop() {
        waiting.extend(by_name[next].iter().filter(|token| by_name.contains_key(*token) && reached.insert(token)));
    }
    items.iter().copied().filter(|item| reached.contains(name(item))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_stays() {
        let source = "
            const SIZE = 8; // inlined
            var<private> total: vec2f;
            fn unused() { total.x = 1; }
            fn main() { for (var x = 0; x < SIZE; x++) { total.x += .5; } }";
        assert_eq!(minify(source), "var<private>a:vec2f;fn main(){for(var b=0;b<8;b++){a.x+=.5;}}");
    }
}
