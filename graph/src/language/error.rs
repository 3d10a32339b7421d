//! Why some code can't be read.

use std::fmt;

use thiserror::Error;

use super::expression::{MAX_EXPRESSION_BYTES, MAX_NESTING};
use crate::types::{UnknownType, ValueError};

/// A fault of a Custom node's text.
#[derive(Debug, Error)]
pub(crate) enum ExpressionError {
    #[error("an expression is at most {MAX_EXPRESSION_BYTES} bytes; split it between nodes")]
    TooLong,
    #[error("the expression {excerpt:?} is not understood: {cause}")]
    Syntax { excerpt: String, cause: SyntaxError },
    #[error("in the expression {excerpt:?}, {advice}")]
    Mistake { excerpt: String, advice: String },
}

/// A fault of any code. Positions count characters from 1.
#[derive(Debug, Error)]
pub(crate) enum SyntaxError {
    #[error("it ends where {expected} should be")]
    UnexpectedEnd { expected: Expected },
    #[error("character {position} is a comma where {expected} should be; write decimals as 0.5, not 0,5")]
    UnexpectedComma { position: usize, expected: Expected },
    #[error("character {position} is {found:?} where {expected} should be")]
    UnexpectedToken { position: usize, found: String, expected: Expected },
    #[error("** is not an operator; write a power as pow({base}, …)")]
    StarsForPower { base: String },
    #[error("it nests more than {MAX_NESTING} deep; name its parts, as in x = a + b; x * x")]
    TooDeep,
    #[error("there is no variable or function called {0}")]
    UnknownName(String),
    #[error("{function} takes up to {most} arguments, not {given}; decimals are written as 0.5")]
    TooManyArguments { function: String, most: usize, given: usize },
}

/// What should have come next.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Expected {
    Token(&'static str),
    Value,
    OperatorOrEnd,
    CommaOrParenthesis,
    Components,
    Keyword,
    Flag,
    Default,
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Token(token) => write!(f, "'{token}'"),
            Self::Value => f.write_str("a value"),
            Self::OperatorOrEnd => f.write_str("an operator or the end"),
            Self::CommaOrParenthesis => f.write_str("',' or ')'"),
            Self::Components => f.write_str("up to four of x, y, z and w"),
            Self::Keyword => f.write_str("node, inline or fn"),
            Self::Flag => f.write_str("a flag or '{'"),
            Self::Default => f.write_str("a default"),
        }
    }
}

/// A fault of the files in `nodes/`.
#[derive(Debug, Error)]
pub(crate) enum TableError {
    #[error(transparent)]
    Syntax(#[from] SyntaxError),
    #[error(transparent)]
    Type(#[from] UnknownType),
    #[error(transparent)]
    Value(#[from] ValueError),
    #[error("{0} has text, and nothing says what it means; give it a TextRole")]
    UnknownTextRole(&'static str),
}
