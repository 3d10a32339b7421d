//! Making naga's GLSL short. It relies on how naga writes: a statement to a line, each name declared once in a function,
//! and a temporary `_eN` for every load and call.

use std::collections::{HashMap, HashSet};

use scumble_model::plan::tokens;

use crate::emit::minify::{is_in_word, most_used_first, short_name};

const TYPES: [&str; 19] = [
    "void",
    "bool",
    "bvec2",
    "bvec4",
    "int",
    "ivec2",
    "ivec4",
    "uint",
    "uvec2",
    "uvec3",
    "uvec4",
    "float",
    "vec2",
    "vec3",
    "vec4",
    "mat2x4",
    "mat3x4",
    "sampler2D",
    "image2D",
];

/// Each of a shader's top-level declarations, shortened.
pub(super) fn all(items: &[String]) -> Vec<String> {
    let is_function = |item: &str| item.ends_with("}\n");
    let functions = items.iter().filter(|item| is_function(item)).map(|item| super::declared_name(item)).collect();
    let inlined = Vec::from_iter(items.iter().map(|item| without_temporaries(item, &functions)));
    let words = Vec::from_iter(inlined.iter().map(|item| without_spare_brackets(item)));

    let structs = Vec::from_iter(words.iter().filter(|item| item[0] == "struct").map(|item| item[1]));
    let is_type = |word: &str| TYPES.contains(&word) || structs.contains(&word);
    let named = items.iter().filter(|item| !item.contains("void main(")).map(|item| super::declared_name(item));
    let blocks = words.iter().flatten().copied().filter(|word| word.contains("_block_"));
    let globals = most_used_first(named.chain(blocks), &words.concat());
    let globals: HashMap<&str, String> = globals.into_iter().zip((0..).map(short_name)).collect();

    let shorten = |item: &Vec<&str>| {
        if item[0] == "struct" {
            // Its members are short already.
            return join(["struct", &globals[item[1]]].into_iter().chain(item[2..].iter().copied()));
        }
        let declared = item.windows(2).filter(|pair| is_type(pair[0]) && pair[1].starts_with(is_in_word));
        let locals = declared.map(|pair| pair[1]).filter(|&name| name != "main" && !globals.contains_key(name));
        let taken = HashSet::<&String>::from_iter(item.iter().filter_map(|word| globals.get(word)));
        let free = (0..).map(short_name).filter(|short| !taken.contains(short));
        let locals: HashMap<&str, String> = most_used_first(locals, item).into_iter().zip(free).collect();
        join(item.iter().enumerate().map(|(index, &word)| {
            let is_member = index > 0 && item[index - 1] == ".";
            globals.get(word).or(locals.get(word)).filter(|_| !is_member).map_or(word, String::as_str)
        }))
    };
    words.iter().map(shorten).collect()
}

/// Writes a temporary's value in its place, where that is its only use and nothing can change the value on the way.
fn without_temporaries(item: &str, functions: &HashSet<&str>) -> String {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for word in tokens(item) {
        *uses.entry(word).or_default() += 1;
    }
    let mut lines: Vec<String> = Vec::new();
    for line in item.strip_suffix("return;\n}\n").map_or(item.into(), |rest| format!("{rest}}}")).lines() {
        let mut line = line.to_owned();
        let mut has_loads = false;
        while let Some((name, value)) = lines.last().and_then(|last| temporary(last)) {
            let words = tokens(&line);
            let is_call = tokens(value).iter().any(|word| functions.contains(word));
            let is_safe = !is_call || !(has_loads || line.contains(['?', '&', '|']));
            if uses[name] != 2 || !words.contains(&name) || !is_safe {
                break;
            }
            let bracketed = format!("({value})");
            let is_one_term = !value.contains(' ') || is_call && value.starts_with(is_in_word);
            let value = if is_one_term { value } else { &bracketed };
            line = words.iter().map(|&word| if word == name { value } else { word }).collect();
            lines.pop();
            has_loads = true;
            if is_call {
                break;
            }
        }
        lines.push(line);
    }
    lines.join("\n")
}

/// The name and the value of a line `TYPE _eN = VALUE;`.
fn temporary(line: &str) -> Option<(&str, &str)> {
    let (declaration, value) = line.strip_suffix(';')?.split_once(" = ")?;
    let (_, name) = declaration.split_once(' ')?;
    (name.strip_prefix("_e")?.parse::<u32>().is_ok()).then_some((name, value))
}

/// The tokens, without spaces, and without brackets round a whole argument, index or value.
fn without_spare_brackets(item: &str) -> Vec<&str> {
    let words = Vec::from_iter(tokens(item).into_iter().filter(|word| !word.trim().is_empty()));
    let mut is_spare = vec![false; words.len()];
    let mut open = Vec::new();
    for (index, &word) in words.iter().enumerate() {
        if word == "(" {
            open.push(index);
        } else if word == ")" {
            let start = open.pop().expect("brackets are balanced");
            let starts_value = match words[..start] {
                [.., "=" | "<" | ">" | "!", "="] => false,
                [.., before] => matches!(before, "=" | "(" | "," | "[" | "return"),
                [] => false,
            };
            if starts_value && matches!(words.get(index + 1), Some(&(";" | "," | ")" | "]"))) {
                is_spare[start] = true;
                is_spare[index] = true;
            }
        }
    }
    words.into_iter().zip(is_spare).filter_map(|(word, is_spare)| (!is_spare).then_some(word)).collect()
}

fn join<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for word in words {
        let joins_words = text.ends_with(is_in_word) && word.starts_with(is_in_word);
        if joins_words || (word == "-" && text.ends_with('-')) {
            text.push(' ');
        }
        text += if word.ends_with(".0") { &word[..word.len() - 1] } else { word };
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_stays_before_a_call_that_may_change_it() {
        let items = [
            "float total = 0.0;\n",
            "float next(float by) {\nfloat _e1 = total;\ntotal = (_e1 - -1.0);\nreturn (by * 2.0);\n}\n",
            "void main() {\nfloat _e1 = total;\nfloat _e2 = next(1.0);\ntotal = (_e1 + _e2);\nreturn;\n}\n",
        ];
        assert_eq!(
            all(&items.map(String::from)).concat(),
            "float a=0.;float b(float c){a=a- -1.;return c*2.;}void main(){float c=a;a=c+b(1.);}"
        );
    }
}
