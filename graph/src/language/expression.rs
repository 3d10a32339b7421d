//! From statements and expressions to steps, by recursive descent.

use super::{
    Body, Builtin, Definition, Form, Names, Rule, Socket, Step,
    doubts::is_digits,
    error::{Expected, ExpressionError, SyntaxError},
    mistake::{Mistake, Span},
    same_name,
    tokens::{END, Tokens},
};
use crate::{
    Type,
    ir::{Attribute, Axis, Read, SCENE_COLOR, SCENE_DEPTH},
    library::LIBRARY,
    native::Family,
};

pub(super) const MAX_EXPRESSION_BYTES: usize = 16_384;
pub(super) const MAX_NESTING: usize = 64;
/// How many characters of an expression an error quotes.
const EXCERPT_LENGTH: usize = 60;

/// The Custom node with a user's code in it.
pub(crate) fn custom(blank: &Definition, text: &str) -> Result<Definition, ExpressionError> {
    if text.len() > MAX_EXPRESSION_BYTES {
        return Err(ExpressionError::TooLong);
    }
    let mut tokens = Tokens::new(text);
    match Parser::for_user(&mut tokens).body(&[], END) {
        Ok(body) => Ok(Definition { reads_scene: body.reads_scene(&LIBRARY.definitions), body, ..blank.clone() }),
        Err(cause) => Err(ExpressionError::Syntax { excerpt: excerpt(text), cause }),
    }
}

pub(super) fn excerpt(text: &str) -> String {
    let mut excerpt: String = text.chars().take(EXCERPT_LENGTH).collect();
    if excerpt.len() < text.len() {
        excerpt.push('…');
    }
    excerpt
}

#[derive(Clone, Copy, PartialEq)]
enum Author {
    /// It may call anything, and use `$` operations.
    Library,
    /// It may call only what is not hidden, and may spell its variables loosely.
    User,
}

pub(super) struct Parser<'a, 'text> {
    tokens: &'a mut Tokens<'text>,
    names: &'a Names,
    author: Author,
    /// The inputs, and then a variable for each assignment so far. A later one hides an earlier one of its name.
    locals: Vec<&'a str>,
    steps: Vec<Step>,
    nesting: usize,
    /// The last operand so far, without any sign before it.
    last_operand: Span,
}

impl<'a, 'text> Parser<'a, 'text> {
    pub fn for_library(tokens: &'a mut Tokens<'text>, names: &'a Names, inputs: &'a [Socket]) -> Self {
        let locals = inputs.iter().map(|input| input.name.as_str()).collect();
        Self::new(tokens, names, Author::Library, locals)
    }

    fn for_user(tokens: &'a mut Tokens<'text>) -> Self {
        Self::new(tokens, &LIBRARY.names, Author::User, vec!["a", "b", "c", "d"])
    }

    fn new(tokens: &'a mut Tokens<'text>, names: &'a Names, author: Author, locals: Vec<&'a str>) -> Self {
        Self { tokens, names, author, locals, steps: Vec::new(), nesting: 0, last_operand: Span::default() }
    }

    /// Statements up to the token `end`. They finish with an expression, or else have assigned these `outputs`.
    pub fn body(mut self, outputs: &[Socket], end: &str) -> Result<Body, SyntaxError> {
        while let Some(name) = self.assignment_target() {
            self.expression()?;
            self.tokens.expect(";")?;
            self.steps.push(Step::Set(self.locals.len()));
            self.locals.push(name);
        }
        if self.tokens.peek() == end && !outputs.is_empty() {
            for output in outputs {
                if let Some(local) = self.local(&output.name) {
                    self.steps.push(Step::Get(local));
                }
            }
        } else {
            self.expression()?;
            self.tokens.eat(";");
        }
        if !self.tokens.eat(end) {
            return Err(self.tokens.unexpected(Expected::OperatorOrEnd));
        }
        Ok(Body::Code { steps: self.steps, locals: self.locals.len() })
    }

    /// Takes `name =`, if that comes next.
    fn assignment_target(&mut self) -> Option<&'text str> {
        let mut ahead = *self.tokens;
        let name = ahead.next();
        if !is_word(name) || !ahead.eat("=") {
            return None;
        }
        *self.tokens = ahead;
        Some(name)
    }

    fn local(&self, name: &str) -> Option<usize> {
        let exact = self.locals.iter().rposition(|&local| local == name);
        match self.author {
            Author::Library => exact,
            Author::User => exact.or_else(|| self.locals.iter().rposition(|local| same_name(local, name))),
        }
    }

    /// Calls the definition that an operator stands for.
    fn push_operator(&mut self, name: &str, arguments: usize) {
        let definition = self.names.find(name).expect("operators are in the library");
        self.steps.push(Step::Call { definition, arguments });
    }

    /// Has the next step checked, if it is a user's.
    fn suspect(&mut self, mistake: Mistake) {
        if self.author == Author::User {
            self.steps.push(Step::Check(mistake));
        }
    }

    /// Where the next token starts.
    fn offset(&self) -> usize {
        self.tokens.consumed().len()
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: start as u16, end: self.offset() as u16 }
    }

    /// All recursion goes through here, so that no text can overflow the stack.
    fn nested(&mut self, parse: fn(&mut Self) -> Result<(), SyntaxError>) -> Result<(), SyntaxError> {
        if self.nesting == MAX_NESTING {
            return Err(SyntaxError::TooDeep);
        }
        self.nesting += 1;
        parse(self)?;
        self.nesting -= 1;
        Ok(())
    }

    fn expression(&mut self) -> Result<(), SyntaxError> {
        self.unary()?;
        self.binary_operators(0)?;
        if self.tokens.eat("?") {
            self.nested(Self::expression)?;
            self.tokens.expect(":")?;
            self.nested(Self::expression)?;
            self.push_operator("Switch", 3);
        }
        Ok(())
    }

    /// After an operand, the operators that bind at least this tightly, each with its other operand.
    fn binary_operators(&mut self, least_precedence: u8) -> Result<(), SyntaxError> {
        let mut last_precedence = None;
        while let Some((name, precedence)) = binary_operator(self.tokens.peek())
            && precedence >= least_precedence
        {
            let before_sign = self.last_operand;
            let sign_start = self.offset();
            let sign = self.tokens.next();
            if sign == "*" && self.tokens.peek() == "*" {
                return Err(SyntaxError::StarsForPower { base: before_sign.of(self.tokens.consumed()) });
            }
            let sign_span = self.span_from(sign_start);
            self.unary()?;
            let after_sign = self.span_from(sign_span.end.into());
            self.binary_operators(precedence + 1)?;

            match sign {
                "^" => {
                    let is_float_literal = matches!(self.steps.last(), Some(Step::Literal { ty: Type::Float, .. }));
                    self.suspect(Mistake::CaretForPower { base: before_sign, exponent: after_sign, is_float_literal });
                }
                "&" | "|" | "<<" | ">>" => self.suspect(Mistake::BitsOfVectors { sign: sign_span }),
                "<" | "<=" | ">" | ">=" | "==" | "!=" if last_precedence == Some(precedence) => {
                    self.suspect(Mistake::ChainedComparison);
                }
                _ => {}
            }
            self.push_operator(name, 2);
            last_precedence = Some(precedence);
        }
        Ok(())
    }

    fn unary(&mut self) -> Result<(), SyntaxError> {
        if let Some(name) = unary_operator(self.tokens.peek()) {
            let sign = self.tokens.next();
            self.nested(Self::unary)?;
            if sign == "~" {
                self.suspect(Mistake::TildeForNot);
            }
            self.push_operator(name, 1);
            return Ok(());
        }
        let start = self.offset();
        self.primary()?;
        while self.tokens.eat(".") {
            self.single_token(swizzle, Expected::Components)?;
        }
        self.last_operand = self.span_from(start);
        Ok(())
    }

    /// Takes a token that makes a step by itself.
    fn single_token(&mut self, read: fn(&str) -> Option<Step>, expected: Expected) -> Result<(), SyntaxError> {
        let step = read(self.tokens.peek()).ok_or_else(|| self.tokens.unexpected(expected))?;
        self.tokens.next();
        self.steps.push(step);
        Ok(())
    }

    /// An expression in parentheses, a number, a variable or a call.
    fn primary(&mut self) -> Result<(), SyntaxError> {
        if self.tokens.eat("(") {
            self.nested(Self::expression)?;
            return self.tokens.expect(")");
        }
        let is_intrinsic = self.author == Author::Library && self.tokens.eat("$");
        if !is_word(self.tokens.peek()) {
            return self.single_token(literal, Expected::Value);
        }
        let start = self.offset();
        let name = self.tokens.next();
        let function = self.span_from(start);
        if self.tokens.peek() != "("
            && let Some(local) = self.local(name)
        {
            self.steps.push(Step::Get(local));
            return Ok(());
        }
        let arguments = self.arguments()?;
        let step = if is_intrinsic { intrinsic(name, arguments)? } else { self.call(name, arguments)? };
        if let Step::Call { definition, .. } = step
            && self.author == Author::User
            && lacks_arguments(&LIBRARY.definitions[definition], arguments)
        {
            self.suspect(Mistake::MissingArguments { function });
        }
        self.steps.push(step);
        Ok(())
    }

    /// Takes a call's arguments, and counts them. A call with none needs no parentheses.
    fn arguments(&mut self) -> Result<usize, SyntaxError> {
        if !self.tokens.eat("(") {
            return Ok(0);
        }
        let mut count = 0;
        while !self.tokens.eat(")") {
            if count > 0 && !self.tokens.eat(",") {
                return Err(self.tokens.unexpected(Expected::CommaOrParenthesis));
            }
            self.check_for_decimal_comma();
            self.nested(Self::expression)?;
            count += 1;
        }
        Ok(count)
    }

    /// Whether the next argument is the `05` of `0,05`.
    fn check_for_decimal_comma(&mut self) {
        let token = self.tokens.peek();
        let before_comma = self.tokens.consumed().strip_suffix(',').unwrap_or_default();
        let follows_digit = before_comma.ends_with(|last: char| last.is_ascii_digit());
        if follows_digit && token.strip_prefix('0').is_some_and(is_digits) {
            let start = self.offset();
            let fraction = Span { start: start as u16, end: (start + token.len()) as u16 };
            self.suspect(Mistake::DecimalComma { fraction });
        }
    }

    fn call(&self, name: &str, arguments: usize) -> Result<Step, SyntaxError> {
        if let Some(ty) = vector_type(name) {
            check_argument_count(name, arguments, ty.width())?;
            return Ok(Step::Vector { ty, arguments });
        }
        let unknown = || SyntaxError::UnknownName(name.into());
        let definition = self.names.find(name).ok_or_else(unknown)?;
        if self.author == Author::User {
            let callee = &LIBRARY.definitions[definition];
            if callee.is_hidden {
                return Err(unknown());
            }
            check_argument_count(name, arguments, callee.inputs.len())?;
        }
        Ok(Step::Call { definition, arguments })
    }
}

/// A node's later inputs have defaults, but a helper such as `pow` has none, and a bare `sin` is no variable.
fn lacks_arguments(callee: &Definition, given: usize) -> bool {
    if callee.form == Form::Node {
        given == 0 && callee.inputs.first().is_some_and(|input| input.rule == Rule::Shared)
    } else {
        given < callee.inputs.len()
    }
}

fn check_argument_count(function: &str, given: usize, most: usize) -> Result<(), SyntaxError> {
    if given > most {
        return Err(SyntaxError::TooManyArguments { function: function.into(), most, given });
    }
    Ok(())
}

fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// The definition that a sign stands for, and how tightly it binds, as in C.
fn binary_operator(sign: &str) -> Option<(&'static str, u8)> {
    Some(match sign {
        "||" => ("Or", 0),
        "&&" => ("And", 1),
        "|" => ("BitwiseOr", 2),
        "^" => ("BitwiseXor", 3),
        "&" => ("BitwiseAnd", 4),
        "==" => ("same", 5),
        "!=" => ("differ", 5),
        "<" => ("Less", 6),
        "<=" => ("LessEqual", 6),
        ">" => ("Greater", 6),
        ">=" => ("GreaterEqual", 6),
        "<<" => ("BitwiseLeftShift", 7),
        ">>" => ("BitwiseRightShift", 7),
        "+" => ("Add", 8),
        "-" => ("Subtract", 8),
        "*" => ("Multiply", 9),
        "/" => ("Divide", 9),
        "%" => ("Modulo", 9),
        _ => return None,
    })
}

fn unary_operator(sign: &str) -> Option<&'static str> {
    match sign {
        "-" => Some("Negate"),
        "!" => Some("Not"),
        "~" => Some("BitwiseNot"),
        _ => None,
    }
}

/// In the spelling of GLSL, WGSL or HLSL.
fn vector_type(name: &str) -> Option<Type> {
    match name {
        "vec2" | "vec2f" | "float2" => Some(Type::Vec2),
        "vec3" | "vec3f" | "float3" => Some(Type::Vec3),
        "vec4" | "vec4f" | "float4" => Some(Type::Vec4),
        _ => None,
    }
}

fn swizzle(letters: &str) -> Option<Step> {
    if !(1..=4).contains(&letters.len()) {
        return None;
    }
    let mut components = [0; 4];
    for (component, letter) in components.iter_mut().zip(letters.chars()) {
        *component = match letter {
            'x' | 'r' => 0,
            'y' | 'g' => 1,
            'z' | 'b' => 2,
            'w' | 'a' => 3,
            _ => return None,
        };
    }
    Some(Step::Swizzle { ty: Type::floats(letters.len()), components })
}

fn literal(token: &str) -> Option<Step> {
    if let Some(digits) = token.strip_suffix('i') {
        let number: i32 = digits.parse().ok()?;
        return Some(Step::Literal { ty: Type::Int, bits: number.cast_unsigned() });
    }
    if let Some(digits) = token.strip_suffix('u') {
        return Some(Step::Literal { ty: Type::Uint, bits: digits.parse().ok()? });
    }
    let number: f32 = token.strip_suffix('f').unwrap_or(token).parse().ok()?;
    number.is_finite().then_some(Step::Literal { ty: Type::Float, bits: number.to_bits() })
}

/// What `$name` stands for: one of the builtins, or an operation of `native.rs`.
fn intrinsic(name: &str, arguments: usize) -> Result<Step, SyntaxError> {
    let builtin = match name {
        "uv" => Builtin::Attribute(Attribute::Uv),
        "position" => Builtin::Attribute(Attribute::Position),
        "normal" => Builtin::Attribute(Attribute::Normal),
        "vertex_color" => Builtin::Attribute(Attribute::Color),
        "to_sun" => Builtin::Read(Read::ToSun, Type::Vec3),
        "sunlight" => Builtin::Read(Read::Sunlight, Type::Vec3),
        "shadow" => Builtin::Read(Read::Shadow, Type::Float),
        "view_x" => Builtin::Read(Read::ViewRow(0), Type::Vec4),
        "view_y" => Builtin::Read(Read::ViewRow(1), Type::Vec4),
        "view_z" => Builtin::Read(Read::ViewRow(2), Type::Vec4),
        "view_w" => Builtin::Read(Read::ViewRow(3), Type::Vec4),
        "scene_normal" => Builtin::Read(Read::SceneNormal, Type::Vec4),
        "has_normals" => Builtin::HasNormals,
        "camera" => Builtin::Read(Read::Camera, Type::Vec3),
        "time" => Builtin::Read(Read::Time, Type::Float),
        "size" => Builtin::Read(Read::Size, Type::Vec2),
        "color" => Builtin::Read(Read::Load(SCENE_COLOR), Type::Vec4),
        "depth" => Builtin::Read(Read::Load(SCENE_DEPTH), Type::Vec4),
        "sample" => Builtin::Sample,
        "ddx" => Builtin::Derivative(Axis::X),
        "ddy" => Builtin::Derivative(Axis::Y),
        "dot" => Builtin::Dot,
        "is_safe_divisor" => Builtin::IsSafeDivisor,
        _ => {
            let family = Family::named(name).ok_or_else(|| SyntaxError::UnknownName(name.into()))?;
            return Ok(Step::Native { family, arguments });
        }
    };
    Ok(Step::Builtin { builtin, arguments })
}
