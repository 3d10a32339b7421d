//! Resolving `#include`, and tracing errors back to the file and line that they were written on.

mod limits;
mod lines;
mod tokens;

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use naga::valid::{Capabilities, ValidationFlags, Validator};

pub use self::limits::WgslLimit;
use self::lines::{Lines, Origin};
use crate::snippets::{self, DepthTexture};

const MAX_DEPTH: usize = 64;
const MAX_BYTES: usize = 16 << 20;

/// Why a shader can't be composed, or isn't valid. The first field is the place, as `file:line`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ComposeError {
    #[error("{0}: cannot read {path}: {2}; check the path", path = .1.display())]
    Read(String, PathBuf, io::Error),
    #[error("{0}: there is no built-in snippet '{1}'; they are {names}", names = snippets::snippet_names().collect::<Vec<_>>().join(", "))]
    Unknown(String, String),
    #[error("{0}: write an include as #include <snippet> or #include \"file.wgsl\"")]
    Syntax(String),
    #[error("{0}: files include each other in a cycle: {1}; remove one of these includes")]
    Cycle(String, String),
    #[error("{0}: includes may be {MAX_DEPTH} deep and come to {mib} MiB, and these go further", mib = MAX_BYTES >> 20)]
    Limit(String),
    #[error("{0}: {1}")]
    Wgsl(String, String),
    #[error("{0}: {1}")]
    WgslLimit(String, WgslLimit),
}

/// WGSL with its includes resolved.
#[derive(Clone, Debug)]
pub struct Shader {
    name: String,
    lines: Lines,
    files: Vec<PathBuf>,
}

impl Shader {
    /// Resolves the includes of `source`, as if it were the file `name`.
    ///
    /// `#include <name>` is a [built-in snippet](crate::snippet_names). `#include "path"` is a file, relative to the
    /// one that names it, or else a built-in snippet. Each is included once.
    pub fn compose(name: impl AsRef<Path>, source: &str) -> Result<Self, ComposeError> {
        Self::compose_noting(name, source, &mut |_| {})
    }

    /// The same, telling `note` of each file before it is read, so that a program can watch them for changes.
    pub fn compose_noting(
        name: impl AsRef<Path>,
        source: &str,
        note: &mut dyn FnMut(&Path),
    ) -> Result<Self, ComposeError> {
        Composer::new(DepthTexture::Plain, note).compose(name.as_ref(), source)
    }

    /// Reads a file and resolves its includes.
    pub fn compose_file(path: impl AsRef<Path>) -> Result<Self, ComposeError> {
        let path = path.as_ref();
        Self::compose(path, &read(path, "the shader")?)
    }

    /// Checks that it is within each [`WgslLimit`], and then checks it with naga.
    pub fn validate(&self) -> Result<(), ComposeError> {
        let text = &self.lines.text;
        limits::check(text).map_err(|excess| ComposeError::WgslLimit(self.place(Some(excess.offset)), excess.limit))?;
        let module = naga::front::wgsl::parse_str(text).map_err(|error| {
            let span = error.labels().next().map(|(span, _)| span);
            self.fault(span, error.message().into())
        })?;
        Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|error| {
            let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
            let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // Spans run from the enclosing function to the expression at fault.
            let span = error.spans().last().map(|&(span, _)| span);
            self.fault(span, message)
        })?;
        Ok(())
    }

    /// The files that it was made from: its own, and then each that it includes.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The WGSL.
    pub fn into_text(self) -> String {
        self.lines.text
    }

    fn fault(&self, span: Option<naga::Span>, message: String) -> ComposeError {
        let offset = span.and_then(naga::Span::to_range).map(|range| range.start);
        ComposeError::Wgsl(self.place(offset), message)
    }

    /// The file and line of a byte, or else the shader's name.
    fn place(&self, offset: Option<usize>) -> String {
        let origin = offset.and_then(|offset| self.lines.origin_at(offset));
        origin.map_or_else(|| self.name.clone(), |origin| origin.to_string())
    }
}

/// The WGSL of an emitter's text, which includes built-in snippets alone.
pub(crate) fn generated(source: &str, depth: DepthTexture) -> String {
    let shader = Composer::new(depth, &mut |_| {}).compose(Path::new("generated"), source);
    shader.expect("emitters include only built-in snippets").into_text()
}

fn read(path: &Path, place: &str) -> Result<String, ComposeError> {
    let unreadable = |cause| ComposeError::Read(place.into(), path.into(), cause);
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(unreadable)?;
    if bytes.len() > MAX_BYTES {
        return Err(ComposeError::Limit(path.display().to_string()));
    }
    io::read_to_string(&bytes[..]).map_err(unreadable)
}

/// A file or a built-in snippet.
#[derive(Clone)]
struct Unit {
    /// The same however it was reached.
    identity: PathBuf,
    name: Arc<str>,
    folder: PathBuf,
}

impl Unit {
    fn file(path: &Path) -> Self {
        Self {
            identity: fs::canonicalize(path).unwrap_or_else(|_| path.into()),
            name: path.display().to_string().into(),
            folder: path.parent().unwrap_or(path).into(),
        }
    }

    fn snippet(name: &str) -> Self {
        let name = format!("<{name}>");
        Self { identity: name.clone().into(), name: name.into(), folder: PathBuf::new() }
    }
}

struct Composer<'a> {
    /// `enable` and its kin, which WGSL wants before every declaration.
    directives: Lines,
    lines: Lines,
    files: Vec<PathBuf>,
    bytes: usize,
    /// The chain of includes that leads to the line being read.
    open: Vec<Unit>,
    seen: HashSet<PathBuf>,
    depth: DepthTexture,
    note: &'a mut dyn FnMut(&Path),
}

impl<'a> Composer<'a> {
    fn new(depth: DepthTexture, note: &'a mut dyn FnMut(&Path)) -> Self {
        Self {
            directives: Lines::default(),
            lines: Lines::default(),
            files: vec![],
            bytes: 0,
            open: vec![],
            seen: HashSet::new(),
            depth,
            note,
        }
    }

    fn compose(mut self, name: &Path, source: &str) -> Result<Shader, ComposeError> {
        self.files.push(name.into());
        self.add(&Unit::file(name), source)?;
        let mut lines = self.directives;
        lines.append(self.lines);
        Ok(Shader { name: name.display().to_string(), lines, files: self.files })
    }

    fn add(&mut self, unit: &Unit, source: &str) -> Result<(), ComposeError> {
        self.bytes += source.len();
        if self.bytes > MAX_BYTES || self.open.len() > MAX_DEPTH {
            return Err(ComposeError::Limit(unit.name.to_string()));
        }
        self.seen.insert(unit.identity.clone());
        self.open.push(unit.clone());
        let mut open_comments = 0;
        for (index, line) in source.trim_start_matches('\u{feff}').lines().enumerate() {
            let origin = Origin { file: unit.name.clone(), line: index + 1 };
            let is_code = open_comments == 0;
            if is_code && let Some(directive) = line.trim_start().strip_prefix('#') {
                self.include(unit, directive, &origin.to_string())?;
                continue;
            }
            open_comments = comments_open_after(line, open_comments);
            if is_code && is_wgsl_directive(line) {
                self.directives.push(line, origin);
            } else {
                self.lines.push(line, origin);
            }
        }
        self.open.pop();
        Ok(())
    }

    fn include(&mut self, from: &Unit, directive: &str, place: &str) -> Result<(), ComposeError> {
        let (name, may_be_file) = parse_include(directive).ok_or_else(|| ComposeError::Syntax(place.into()))?;
        let path = from.folder.join(name.replace('\\', "/"));
        if may_be_file {
            (self.note)(&path);
        }
        let snippet = snippets::find(name).filter(|_| !(may_be_file && path.is_file()));
        let unit = match snippet {
            Some(snippet) => Unit::snippet(snippet.name),
            None if may_be_file => Unit::file(&path),
            None => return Err(ComposeError::Unknown(place.into(), name.into())),
        };
        if let Some(start) = self.open.iter().position(|open| open.identity == unit.identity) {
            let names: Vec<&str> = self.open[start..].iter().chain([&unit]).map(|unit| &*unit.name).collect();
            return Err(ComposeError::Cycle(place.into(), names.join(" -> ")));
        }
        if self.seen.contains(&unit.identity) {
            return Ok(());
        }
        match snippet {
            Some(snippet) => self.add(&unit, &(snippet.text)(self.depth)),
            None => {
                let source = read(&path, place)?;
                self.files.push(path);
                self.add(&unit, &source)
            }
        }
    }
}

/// The name in what follows a `#`, and whether it was in quotes.
fn parse_include(directive: &str) -> Option<(&str, bool)> {
    let rest = directive.trim_start().strip_prefix("include")?.trim_start();
    let quoted = rest.starts_with('"');
    let (name, after) = rest.strip_prefix(['"', '<'])?.split_once(if quoted { '"' } else { '>' })?;
    let after = after.trim_start().trim_start_matches(';').trim();
    let is_comment = after.starts_with("//") || (after.starts_with("/*") && after.ends_with("*/"));
    (after.is_empty() || is_comment).then_some((name, quoted))
}

fn is_wgsl_directive(line: &str) -> bool {
    let code = line.split_once("//").map_or(line, |(code, _)| code).trim();
    code.ends_with(';') && ["enable ", "requires ", "diagnostic("].iter().any(|word| code.starts_with(word))
}

/// How many block comments, which nest, are open after a line.
fn comments_open_after(line: &str, mut open: usize) -> usize {
    let mut rest = line.as_bytes();
    loop {
        match rest {
            [] => return open,
            [b'/', b'/', ..] if open == 0 => return 0,
            [b'/', b'*', after @ ..] => {
                open += 1;
                rest = after;
            }
            [b'*', b'/', after @ ..] if open > 0 => {
                open -= 1;
                rest = after;
            }
            [_, after @ ..] => rest = after,
        }
    }
}
