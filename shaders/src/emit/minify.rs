//! Making our own WGSL short. It relies on how the frames are written, and is no minifier for any WGSL: there are
//! no block comments, and no declared name is also one of the language's.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap, HashSet},
};

use scumble_model::plan::tokens;

/// The one name that stays as it is.
const MAIN: &str = "main";
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// The tokens of one top-level declaration.
type Item<'a> = &'a [&'a str];

/// Drops comments, spaces and whatever the entry points don't reach, inlines constants, and makes each name short. Gives
/// the text, and the entry points' new names.
pub(super) fn minify(source: &str, entries: &[&str]) -> (String, Vec<String>) {
    let code = source.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let tokens: Vec<&str> = code.flat_map(str::split_whitespace).flat_map(tokens).collect();
    let (constants, others): (Vec<Item>, Vec<Item>) = items(&tokens).into_iter().partition(|item| item[0] == "const");
    let inlined = inline(&constants, &others.concat());
    let kept = reachable(&items(&inlined), entries);

    let mut globals = global_names(&kept);
    let mut text = String::new();
    for item in kept {
        let locals = local_names(item, &globals);
        for &token in item {
            let is_swizzle = text.ends_with('.') && token.chars().all(|c| "xyzwrgba".contains(c));
            let short = match globals.get(token).or(locals.get(token)) {
                Some(short) if !is_swizzle => short,
                _ if token.starts_with("0.") => &token[1..],
                _ => token,
            };
            if text.ends_with(is_in_word) && short.starts_with(is_in_word) {
                text.push(' ');
            }
            text += short;
        }
    }
    (text, entries.iter().map(|&name| globals.remove(name).unwrap_or(name.into())).collect())
}

/// A short name for each item and each member of a struct. Those that are used most get the shortest. A local that has the
/// name of one of them is renamed as that is.
fn global_names<'a>(items: &[Item<'a>]) -> HashMap<&'a str, String> {
    let names = items.iter().flat_map(|item| declared(item).take(if item[0] == "struct" { usize::MAX } else { 1 }));
    let names = most_used_first(names.filter(|&name| name != MAIN), &items.concat());
    names.into_iter().zip((0..).map(short_name)).collect()
}

/// A short name for each of an item's own, which hides no global that it uses.
fn local_names<'a>(item: Item<'a>, globals: &HashMap<&str, String>) -> HashMap<&'a str, String> {
    let taken: HashSet<&String> = item.iter().filter_map(|token| globals.get(token)).collect();
    let names = most_used_first(declared(item).filter(|&name| name != MAIN && !globals.contains_key(name)), item);
    names.into_iter().zip((0..).map(short_name).filter(|short| !taken.contains(short))).collect()
}

/// Each of the names once.
pub(super) fn most_used_first<'a>(names: impl Iterator<Item = &'a str>, tokens: &[&'a str]) -> Vec<&'a str> {
    let mut uses: BTreeMap<&str, usize> = names.map(|name| (name, 0)).collect();
    for token in tokens {
        if let Some(count) = uses.get_mut(token) {
            *count += 1;
        }
    }
    let mut names = Vec::from_iter(uses.keys().copied());
    names.sort_by_key(|name| Reverse(uses[name]));
    names
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// A letter, and once those have run out a letter and a digit, which is never a keyword.
pub(super) fn short_name(index: usize) -> String {
    let letter = &LETTERS[index % LETTERS.len()..][..1];
    match index / LETTERS.len() {
        0 => letter.into(),
        round => format!("{letter}{round}"),
    }
}

fn items<'a>(tokens: &'a [&'a str]) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token {
            "{" => depth += 1,
            "}" => depth -= 1,
            _ => {}
        }
        if depth == 0 && matches!(token, "}" | ";") {
            items.push(&tokens[start..=index]);
            start = index + 1;
        }
    }
    items
}

/// The tokens, with the value of each `const NAME = VALUE;` in place of its name.
fn inline<'a>(constants: &[Item<'a>], tokens: &[&'a str]) -> Vec<&'a str> {
    let values: HashMap<&str, Item> = constants.iter().map(|item| (item[1], &item[3..item.len() - 1])).collect();
    let mut inlined = Vec::new();
    for &token in tokens {
        match values.get(token) {
            Some(value) => inlined.extend_from_slice(value),
            None => inlined.push(token),
        }
    }
    inlined
}

/// The names that these tokens declare, in order.
fn declared<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    (0..tokens.len()).filter_map(|index| match tokens[index..] {
        ["var", "<", _, ",", ..] => None,
        ["var", "<", _, ">", name, ..] | ["alias" | "fn" | "let" | "struct" | "var", name, ..] | [name, ":", ..] => {
            Some(name)
        }
        _ => None,
    })
}

/// The items that the entry points use, directly or not, in their order.
fn reachable<'a>(items: &[Item<'a>], entries: &[&'a str]) -> Vec<Item<'a>> {
    let name_of = |item: Item<'a>| declared(item).next().expect("each item declares a name");
    let by_name: HashMap<&str, Item> = items.iter().map(|&item| (name_of(item), item)).collect();
    let mut reached = HashSet::<&str>::from_iter(entries.iter().copied());
    let mut waiting = entries.to_vec();
    while let Some(name) = waiting.pop() {
        for &token in by_name[name] {
            if by_name.contains_key(token) && reached.insert(token) {
                waiting.push(token);
            }
        }
    }
    items.iter().copied().filter(|&item| reached.contains(name_of(item))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_needed_stays() {
        let source = "
            const SIZE = max(8, limit); // inlined
            var<private> limit = 2;
            var<private> total: vec2f;
            fn unused() { total.x = 1; }
            fn main() { for (var x = 0; x < SIZE; x++) { total.x += 0.5; } }";
        assert_eq!(
            minify(source, &["main"]).0,
            "var<private>a=2;var<private>b:vec2f;fn main(){for(var c=0;c<max(8,a);c++){b.x+=.5;}}"
        );
    }

    #[test]
    fn names_stay_distinct_when_the_letters_run_out() {
        let names: HashSet<String> = (0..200).map(short_name).collect();
        assert_eq!(names.len(), 200);
    }
}
