//! From statements and expressions to steps.

use super::{Body, Builtin, Definition, Step, same_name, tokens::Tokens};
use crate::{
    Type,
    ir::{Op, SCENE_COLOR, SCENE_DEPTH},
    library::{LIBRARY, Names},
    native::Family,
};

const MAX_BYTES: usize = 16_384;
const MAX_DEPTH: usize = 64;

/// From the loosest to the tightest, as in C.
const OPERATORS: [&[(&str, &str)]; 10] = [
    &[("||", "Or")],
    &[("&&", "And")],
    &[("|", "BitwiseOr")],
    &[("^", "BitwiseXor")],
    &[("&", "BitwiseAnd")],
    &[("==", "same"), ("!=", "differ")],
    &[("<", "Less"), ("<=", "LessEqual"), (">", "Greater"), (">=", "GreaterEqual")],
    &[("<<", "BitwiseLeftShift"), (">>", "BitwiseRightShift")],
    &[("+", "Add"), ("-", "Subtract")],
    &[("*", "Multiply"), ("/", "Divide"), ("%", "Modulo")],
];

pub(super) struct Parser<'a, 'b> {
    pub tokens: Tokens<'a>,
    names: &'b Names,
    /// For a user's text, what it may call. The library's own text may call anything.
    checked: Option<&'b [Definition]>,
    locals: Vec<&'a str>,
    steps: Vec<Step>,
    depth: usize,
}

/// The Custom node with a user's code in it.
pub(crate) fn custom(blank: &Definition, text: &str) -> Result<Definition, String> {
    if text.len() > MAX_BYTES {
        return Err(format!("an expression is at most {MAX_BYTES} bytes; split it between nodes"));
    }
    let mut parser = Parser::new(Tokens::new(text), &LIBRARY.names, vec!["a", "b", "c", "d"]);
    parser.checked = Some(&LIBRARY.definitions);
    let parsed = parser.body(&[], "");
    let body = parsed.map_err(|cause| format!("the expression {:?} is not understood: {cause}", shortened(text)))?;
    Ok(Definition { reads_scene: body.reads_scene(&LIBRARY.definitions), body, ..blank.clone() })
}

fn shortened(text: &str) -> String {
    text.chars().take(60).chain(text.chars().nth(60).map(|_| '…')).collect()
}

impl Body {
    pub fn reads_scene(&self, definitions: &[Definition]) -> bool {
        let reads = |step: &Step| match *step {
            Step::Builtin(Builtin::Read(op, _), _) => matches!(op, Op::Load(_) | Op::Size),
            Step::Call(index, _) => definitions.get(index).is_some_and(|callee| callee.reads_scene),
            _ => false,
        };
        matches!(self, Self::Code { steps, .. } if steps.iter().any(reads))
    }
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(tokens: Tokens<'a>, names: &'b Names, locals: Vec<&'a str>) -> Self {
        Self { tokens, names, checked: None, locals, steps: Vec::new(), depth: 0 }
    }

    /// Statements up to the token `end`. They finish with an expression, or else have assigned these `outputs`.
    pub fn body(&mut self, outputs: &[&str], end: &str) -> Result<Body, String> {
        loop {
            let mut ahead = self.tokens;
            let name = ahead.next();
            if !is_word(name) || !ahead.eat("=") {
                break;
            }
            self.tokens = ahead;
            self.expression()?;
            self.tokens.expect(";")?;
            self.steps.push(Step::Set(self.locals.len()));
            self.locals.push(name);
        }
        if self.tokens.peek() == end && !outputs.is_empty() {
            let assigned: Vec<_> = outputs.iter().filter_map(|name| self.local(name)).collect();
            self.steps.extend(assigned.into_iter().map(Step::Get));
        } else {
            self.expression()?;
            self.tokens.eat(";");
        }
        match self.tokens.eat(end) {
            true => Ok(Body::Code { steps: std::mem::take(&mut self.steps), locals: self.locals.len() }),
            false => Err(self.tokens.unexpected("an operator or the end")),
        }
    }

    fn local(&self, name: &str) -> Option<usize> {
        let loosely = || self.locals.iter().rposition(|local| self.checked.is_some() && same_name(local, name));
        self.locals.iter().rposition(|&local| local == name).or_else(loosely)
    }

    fn call(&mut self, name: &str, count: usize) {
        self.steps.push(Step::Call(self.names.find(name).expect("operators are in the library"), count));
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<(), String>) -> Result<(), String> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep; name its parts, as in x = a + b; x * x"));
        }
        parse(self).map(|()| self.depth -= 1)
    }

    fn expression(&mut self) -> Result<(), String> {
        self.binary(0)?;
        if self.tokens.eat("?") {
            self.nested(Self::expression)?;
            self.tokens.expect(":")?;
            self.nested(Self::expression)?;
            self.call("Switch", 3);
        }
        Ok(())
    }

    fn binary(&mut self, loosest: usize) -> Result<(), String> {
        self.unary()?;
        loop {
            let sign = self.tokens.peek();
            let find = |level: usize| Some((level, OPERATORS[level].iter().find(|operator| operator.0 == sign)?.1));
            let Some((level, name)) = (loosest..OPERATORS.len()).find_map(find) else { return Ok(()) };
            self.tokens.next();
            self.binary(level + 1)?;
            self.call(name, 2);
        }
    }

    fn unary(&mut self) -> Result<(), String> {
        for (sign, name) in [("-", "Negate"), ("!", "Not"), ("~", "BitwiseNot")] {
            if self.tokens.eat(sign) {
                return self.nested(Self::unary).map(|()| self.call(name, 1));
            }
        }
        self.primary()?;
        while self.tokens.eat(".") {
            let letters = self.tokens.peek();
            let lanes: Option<Vec<_>> =
                letters.chars().map(|letter| Some("xyzwrgba".find(letter)? as u8 % 4)).collect();
            let lanes = lanes.filter(|lanes| (1..=4).contains(&lanes.len()));
            let lanes = lanes.ok_or_else(|| self.tokens.unexpected("up to four of x, y, z and w"))?;
            let padded = std::array::from_fn(|index| lanes.get(index).copied().unwrap_or(0));
            self.steps.push(Step::Swizzle(Type::floats(lanes.len()), padded));
            self.tokens.next();
        }
        Ok(())
    }

    fn primary(&mut self) -> Result<(), String> {
        if self.tokens.eat("(") {
            return self.nested(Self::expression).and_then(|()| self.tokens.expect(")"));
        }
        let is_native = self.checked.is_none() && self.tokens.eat("$");
        let word = self.tokens.peek();
        if !is_word(word) {
            let literal = literal(word).ok_or_else(|| self.tokens.unexpected("a value"))?;
            self.tokens.next();
            self.steps.push(literal);
            return Ok(());
        }
        self.tokens.next();
        if let Some(local) = self.local(word).filter(|_| self.tokens.peek() != "(") {
            self.steps.push(Step::Get(local));
            return Ok(());
        }
        let mut count = 0;
        if self.tokens.eat("(") {
            while !self.tokens.eat(")") {
                if count > 0 && !self.tokens.eat(",") {
                    return Err(self.tokens.unexpected("',' or ')'"));
                }
                self.nested(Self::expression)?;
                count += 1;
            }
        }
        let step = if is_native { native(word, count) } else { self.named(word, count)? };
        self.steps.push(step.ok_or_else(|| format!("there is no variable or function called {word}"))?);
        Ok(())
    }

    fn named(&self, word: &str, count: usize) -> Result<Option<Step>, String> {
        let too_many = |most| format!("{word} takes up to {most} arguments, not {count}; decimals are written as 0.5");
        let vector = |width| {
            [format!("vec{width}"), format!("vec{width}f"), format!("float{width}")].iter().any(|it| it == word)
        };
        if let Some(width) = (2..=4).find(|&width| vector(width)) {
            return if count > width {
                Err(too_many(width))
            } else {
                Ok(Some(Step::Vector(Type::floats(width), count)))
            };
        }
        let Some(index) = self.names.find(word) else { return Ok(None) };
        match self.checked.map(|definitions| &definitions[index]) {
            Some(callee) if callee.is_hidden => Ok(None),
            Some(callee) if count > callee.inputs.len() => Err(too_many(callee.inputs.len())),
            _ => Ok(Some(Step::Call(index, count))),
        }
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

fn literal(token: &str) -> Option<Step> {
    Some(match (token.strip_suffix('i'), token.strip_suffix('u')) {
        (Some(digits), _) => Step::Literal(Type::Int, digits.parse::<i32>().ok()?.cast_unsigned()),
        (_, Some(digits)) => Step::Literal(Type::Uint, digits.parse().ok()?),
        _ => {
            let number: f32 = token.strip_suffix('f').unwrap_or(token).parse().ok()?;
            Step::Literal(Type::Float, number.is_finite().then_some(number.to_bits())?)
        }
    })
}

fn native(name: &str, count: usize) -> Option<Step> {
    let builtin = match name {
        "uv" => Builtin::Attribute(0),
        "position" => Builtin::Attribute(1),
        "normal" => Builtin::Attribute(2),
        "camera" => Builtin::Read(Op::Camera, Type::Vec3),
        "time" => Builtin::Read(Op::Time, Type::Float),
        "size" => Builtin::Read(Op::Size, Type::Vec2),
        "color" => Builtin::Read(Op::Load(SCENE_COLOR), Type::Vec4),
        "depth" => Builtin::Read(Op::Load(SCENE_DEPTH), Type::Vec4),
        "sample" => Builtin::Sample,
        "ddx" => Builtin::Slope(Op::Slope(0)),
        "ddy" => Builtin::Slope(Op::Slope(1)),
        "dot" => Builtin::Dot,
        "is_safe_divisor" => Builtin::IsSafeDivisor,
        _ => return Some(Step::Native(Family::named(name)?, count)),
    };
    Some(Step::Builtin(builtin, count))
}
