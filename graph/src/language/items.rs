//! Reading the library's definitions. `nodes/table.nodes` describes their form.

use super::{Default, Definition, Form, Rule, Socket, expression::Parser, tokens::Tokens};
use crate::{Type, library::Names, types::Value};

pub(crate) fn definitions(text: &'static str) -> Result<(Names, Vec<Definition>), String> {
    let name = |line: &'static str| {
        ["node ", "inline ", "fn "].iter().find_map(|word| line.strip_prefix(word)?.split(' ').next())
    };
    let names = Names::new(text.lines().filter_map(name));
    let (mut tokens, mut section, mut all) = (Tokens::new(text), "", Vec::new());
    while !tokens.peek().is_empty() {
        if tokens.eat("section") {
            section = tokens.line();
            continue;
        }
        let mut definition = definition(&mut tokens, &names, section)?;
        definition.reads_scene = definition.body.reads_scene(&all);
        all.push(definition);
    }
    Ok((names, all))
}

fn definition(tokens: &mut Tokens<'static>, names: &Names, section: &'static str) -> Result<Definition, String> {
    let mut help: Vec<_> = tokens.read().lines().rev().map_while(|line| line.strip_prefix("/// ")).collect();
    help.reverse();
    let (keyword, name) = (tokens.next(), tokens.next());
    let number = tokens.peek().parse().ok().inspect(|_| _ = tokens.next());
    tokens.expect("(")?;
    let inputs = if tokens.peek() == ")" { Vec::new() } else { sockets(tokens, names)? };
    tokens.expect(")")?;
    let outputs = match tokens.eat("->") {
        true => sockets(tokens, names)?,
        false => vec![socket("Out", if keyword == "node" { Rule::Shared } else { Rule::Free })],
    };
    let flags: Vec<_> = std::iter::from_fn(|| Some(tokens.next()).filter(|flag| !["{", ""].contains(flag))).collect();
    let has = |flag| flags.contains(&flag);
    let form = match keyword {
        "node" => Form::Node,
        "inline" => Form::Inline,
        _ if has("each") => Form::Each,
        _ => Form::Function,
    };
    let is_function = matches!(form, Form::Function | Form::Each);
    let is_generic = inputs.iter().any(|(_, input)| input.rule == Rule::Shared);
    let allows = |&ty: &Type| match ty {
        _ if !is_generic => ty == Type::Float,
        _ if has("whole") => ty >= Type::Int,
        _ if ty.is_float() => !(is_function && (has("int") || has("uint"))),
        _ => has(ty.name()),
    };

    let mut parser = Parser::new(*tokens, names, inputs.iter().map(|input| input.0).collect());
    let body = parser.body(&outputs.iter().map(|output| output.0).collect::<Vec<_>>(), "}")?;
    *tokens = parser.tokens;
    let [inputs, outputs] = [inputs, outputs].map(|sockets| sockets.into_iter().map(|(_, socket)| socket).collect());
    Ok(Definition {
        name,
        form,
        section,
        help: help.join(" "),
        number,
        inputs,
        outputs,
        types: Type::ALL.into_iter().filter(allows).collect(),
        has_text: has("text"),
        is_output: has("output"),
        is_hidden: is_function || has("hidden") || has("text") || has("output"),
        reads_scene: false,
        body,
    })
}

fn socket(name: &'static str, rule: Rule) -> (&'static str, Socket) {
    (name, Socket { name: name.into(), rule, default: Default::Value(Value::ZERO), is_constant: false })
}

fn sockets(tokens: &mut Tokens<'static>, names: &Names) -> Result<Vec<(&'static str, Socket)>, String> {
    let mut all = Vec::new();
    while all.is_empty() || tokens.eat(",") {
        let (is_constant, name) = (tokens.eat("const"), tokens.next());
        let rule = match tokens.eat(":") {
            false => Rule::Shared,
            true if tokens.eat("free") => Rule::Free,
            true => Rule::Fixed(tokens.next().parse()?),
        };
        let (name, mut socket) = socket(name, rule);
        socket.is_constant = is_constant;
        if tokens.eat("=") {
            socket.default = default(tokens, names)?;
        }
        all.push((name, socket));
    }
    Ok(all)
}

fn default(tokens: &mut Tokens, names: &Names) -> Result<Default, String> {
    let words = match tokens.next() {
        "(" => std::iter::from_fn(|| Some(tokens.next()).filter(|&token| token != ")")).step_by(2).collect(),
        word => vec![word],
    };
    match words.iter().map(|word| word.parse()).collect::<Result<Vec<_>, _>>() {
        Ok(numbers) => Value::new(&numbers).map(Default::Value),
        Err(_) => names.find(words[0]).map(Default::Call).ok_or_else(|| tokens.unexpected("a default")),
    }
}
