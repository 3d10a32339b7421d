//! Refusing WGSL that would overflow a compiler's stack, or that a driver would never finish writing out.
//!
//! naga recurses once for each operator of a chain, each `else if`, and each declaration that uses another, and it
//! limits none of these. They are measured here, from the tokens and without recursion. All that passes fits the 2 MiB
//! stack that Rust gives a new thread.

use std::collections::HashMap;

use super::tokens::{Token, tokens};

const MAX_OPERATORS: usize = 1000;
const MAX_BRACKETS: usize = 100;
const MAX_BLOCKS: usize = 127;
const MAX_USES: usize = 100;
const MAX_WRITTEN_OUT: usize = 1_000_000;

/// A way in which WGSL is too deep or too long to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum WgslLimit {
    #[error("an expression chains at most {MAX_OPERATORS} operators; name its parts with let")]
    Operators,
    #[error("brackets nest at most {MAX_BRACKETS} deep; name the inner parts with let")]
    Brackets,
    #[error("blocks nest at most {MAX_BLOCKS} deep, and each else if is one deeper; use a switch, or return early")]
    Blocks,
    #[error("functions, constants and types use each other at most {MAX_USES} deep; join some")]
    Uses,
    #[error("this comes to more than {MAX_WRITTEN_OUT} operators with all that it uses written out; use a loop")]
    WrittenOut,
}

/// A limit, and the offset in bytes at which it is passed.
pub(super) struct Excess {
    pub limit: WgslLimit,
    pub offset: usize,
}

pub(super) fn check(wgsl: &str) -> Result<(), Excess> {
    let mut expression = Expression::default();
    let mut blocks = Blocks::default();
    let mut declarations = Declarations::default();
    for token in tokens(wgsl) {
        let here = |limit| Excess { limit, offset: token.offset };
        expression.take(token).map_err(here)?;
        blocks.take(token).map_err(here)?;
        declarations.take(token, blocks.open.is_empty());
    }
    declarations.check()
}

/// A member's dot counts, and so does each bracket that opens, as a call or an index.
fn is_operator(token: Token) -> bool {
    token.text == "." || token.text.starts_with(|first| "+-*/%&|^~!<>([".contains(first)) || token.text == "=="
}

/// What is between two brackets, or outside them all.
#[derive(Default)]
struct Level {
    /// In the argument or element that is being read, outside its own brackets.
    operators: usize,
    /// The longest chain inside those brackets.
    inner_chain: usize,
    /// The longest chain of the arguments before it.
    earlier_chain: usize,
    /// Each `<` that may have begun a list of types, whose commas don't end an argument.
    open_angles: usize,
}

impl Level {
    fn chain(&self) -> usize {
        self.earlier_chain.max(self.operators + self.inner_chain)
    }
}

/// The expression that is being read. Its chain is never shorter than its syntax tree is deep.
#[derive(Default)]
struct Expression {
    innermost: Level,
    outer: Vec<Level>,
}

impl Expression {
    fn take(&mut self, token: Token) -> Result<(), WgslLimit> {
        let level = &mut self.innermost;
        level.operators += usize::from(is_operator(token));
        match token.text {
            ";" | "{" | "}" => *self = Self::default(),
            "," if level.open_angles == 0 => *level = Level { earlier_chain: level.chain(), ..Level::default() },
            "<" => level.open_angles += 1,
            ">" | ">=" => level.open_angles = level.open_angles.saturating_sub(1),
            ">>" => level.open_angles = level.open_angles.saturating_sub(2),
            "(" | "[" => self.outer.push(std::mem::take(level)),
            ")" | "]" => {
                let closed = std::mem::replace(level, self.outer.pop().unwrap_or_default());
                level.inner_chain = level.inner_chain.max(closed.chain());
            }
            _ => {}
        }
        if self.outer.len() > MAX_BRACKETS {
            Err(WgslLimit::Brackets)
        } else if self.innermost.chain() > MAX_OPERATORS {
            Err(WgslLimit::Operators)
        } else {
            Ok(())
        }
    }
}

#[derive(Default)]
struct Blocks {
    /// The depth of each block that is open.
    open: Vec<usize>,
    /// That of the one that was closed last.
    last_closed: usize,
    /// That of the next, if it goes on from an `if`.
    next: Option<usize>,
}

impl Blocks {
    fn take(&mut self, token: Token) -> Result<(), WgslLimit> {
        match token.text {
            "else" => self.next = Some(self.last_closed),
            "if" => self.next = self.next.map(|depth| depth + 1),
            "}" => self.last_closed = self.open.pop().unwrap_or(0),
            "{" => {
                let depth = self.next.take().unwrap_or(self.open.last().unwrap_or(&0) + 1);
                if depth > MAX_BLOCKS {
                    return Err(WgslLimit::Blocks);
                }
                self.open.push(depth);
            }
            _ => {}
        }
        Ok(())
    }
}

/// A function, a constant, a variable or a type of the module.
struct Declaration<'a> {
    name: Token<'a>,
    is_function: bool,
    operators: usize,
    /// The names in it, each as often as it comes.
    mentions: Vec<Mention<'a>>,
}

struct Mention<'a> {
    name: &'a str,
    is_call: bool,
}

#[derive(Default)]
struct Declarations<'a> {
    all: Vec<Declaration<'a>>,
    previous: Option<Token<'a>>,
    /// The keyword of a declaration whose name is still to come.
    keyword: Option<&'a str>,
    /// Between the angle brackets of `var<uniform>`.
    is_in_address_space: bool,
}

/// How far a declaration reaches through those that it uses.
#[derive(Clone, Copy, Default)]
struct Reach {
    depth: usize,
    written_out: usize,
}

impl<'a> Declarations<'a> {
    fn take(&mut self, token: Token<'a>, is_at_module_scope: bool) {
        let previous = self.previous.replace(token);
        if let Some(keyword) = self.keyword {
            if token.is_word() && !self.is_in_address_space {
                self.keyword = None;
                self.all.push(Declaration {
                    name: token,
                    is_function: keyword == "fn",
                    operators: 0,
                    mentions: vec![],
                });
            } else if matches!(token.text, "<" | ">") {
                self.is_in_address_space = token.text == "<";
            }
        } else if is_at_module_scope && matches!(token.text, "fn" | "const" | "override" | "var" | "struct" | "alias") {
            self.keyword = Some(token.text);
        } else if let Some(declaration) = self.all.last_mut() {
            declaration.take(token, previous);
        }
    }

    fn check(&self) -> Result<(), Excess> {
        let indices: HashMap<&str, usize> = self.all.iter().zip(0..).map(|(it, index)| (it.name.text, index)).collect();
        // It is set as soon as a declaration is entered, so that a cycle ends. naga reports those.
        let mut reaches: Vec<Option<Reach>> = vec![None; self.all.len()];
        for root in 0..self.all.len() {
            if reaches[root].is_none() {
                self.measure(root, &indices, &mut reaches)?;
            }
        }
        Ok(())
    }

    /// Depth first, with a stack of its own.
    fn measure(
        &self,
        root: usize,
        indices: &HashMap<&str, usize>,
        reaches: &mut [Option<Reach>],
    ) -> Result<(), Excess> {
        struct Visit {
            index: usize,
            next_mention: usize,
            reach: Reach,
        }
        let enter = |index: usize, reaches: &mut [Option<Reach>]| {
            reaches[index] = Some(Reach::default());
            Visit { index, next_mention: 0, reach: Reach { depth: 1, written_out: self.all[index].operators } }
        };

        let mut path = vec![enter(root, reaches)];
        loop {
            let users = path.len().saturating_sub(1);
            let Some(visit) = path.last_mut() else { return Ok(()) };
            let declaration = &self.all[visit.index];
            let here = |limit| Err(Excess { limit, offset: declaration.name.offset });
            if users + visit.reach.depth > MAX_USES {
                return here(WgslLimit::Uses);
            }
            if visit.reach.written_out > MAX_WRITTEN_OUT {
                return here(WgslLimit::WrittenOut);
            }
            let Some(mention) = declaration.mentions.get(visit.next_mention) else {
                reaches[visit.index] = Some(visit.reach);
                path.pop();
                continue;
            };
            // A local variable may have a function's name.
            let used = indices.get(mention.name).filter(|&&used| mention.is_call || !self.all[used].is_function);
            if let Some(&used) = used {
                let Some(inner) = reaches[used] else {
                    path.push(enter(used, reaches));
                    continue;
                };
                visit.reach.depth = visit.reach.depth.max(inner.depth + 1);
                // A function copies the functions that it calls, and only points at the rest.
                if declaration.is_function == self.all[used].is_function {
                    visit.reach.written_out += inner.written_out;
                }
            }
            visit.next_mention += 1;
        }
    }
}

impl<'a> Declaration<'a> {
    fn take(&mut self, token: Token<'a>, previous: Option<Token>) {
        self.operators += usize::from(is_operator(token));
        let last_mention = self.mentions.last_mut();
        let adjacent_mention = last_mention.filter(|mention| previous.is_some_and(|it| it.text == mention.name));
        match (token.text, adjacent_mention) {
            ("(", Some(mention)) => mention.is_call = true,
            // It was the name of a member, a parameter or a variable that is being declared.
            (":", Some(_)) => _ = self.mentions.pop(),
            _ if token.is_word() && previous.is_none_or(|previous| previous.text != ".") => {
                self.mentions.push(Mention { name: token.text, is_call: false });
            }
            _ => {}
        }
    }
}
