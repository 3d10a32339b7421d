//! Patterns: text with `$T` where a type goes, and `$0` to `$9` where arguments go.

pub(super) enum Piece<'a> {
    Text(&'a str),
    Type,
    Argument(usize),
}

/// It panics at a `$` that is followed by anything else.
pub(super) fn pieces(mut pattern: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, length) = match pattern.as_bytes() {
            [] => return None,
            [b'$', b'T', ..] => (Piece::Type, 2),
            [b'$', digit @ b'0'..=b'9', ..] => (Piece::Argument(usize::from(digit - b'0')), 2),
            [b'$', ..] => panic!("a pattern has an unknown placeholder at {pattern:?}"),
            bytes => {
                let length = bytes.iter().position(|&byte| byte == b'$').unwrap_or(bytes.len());
                (Piece::Text(&pattern[..length]), length)
            }
        };
        pattern = &pattern[length..];
        Some(piece)
    })
}

/// Writes a pattern out. It panics if the pattern asks for a type or an argument that is not given.
pub(crate) fn fill(out: &mut String, pattern: &str, ty: Option<&str>, arguments: &[&str]) {
    for piece in pieces(pattern) {
        out.push_str(match piece {
            Piece::Text(text) => text,
            Piece::Type => ty.expect("this pattern needs a type"),
            Piece::Argument(index) => arguments[index],
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_filled_in_any_order() {
        let mut text = String::new();
        fill(&mut text, "$T($1, $0)$1", Some("vec2"), &["a", "b"]);
        assert_eq!(text, "vec2(b, a)b");
    }

    #[test]
    #[should_panic(expected = "unknown placeholder")]
    fn a_mistyped_placeholder_is_not_passed_over() {
        fill(&mut String::new(), "$t(1)", Some("vec2"), &[]);
    }
}
