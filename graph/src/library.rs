//! The node table and its helpers, read once.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::{
    Type,
    build::Builder,
    interpret::Routine,
    ir::Function,
    language::{self, Definition, Form, folded},
};

const SOURCE: &str = concat!(include_str!("../nodes/table.nodes"), include_str!("../nodes/helpers.nodes"));

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(Library::new);

/// Definitions by name, however it is written. Those that share a name are known by the first.
pub(crate) struct Names(FxHashMap<Vec<u8>, usize>);

impl Names {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let mut places = FxHashMap::default();
        for (index, name) in names.enumerate() {
            for key in [name.as_bytes().to_vec(), folded(name).collect()] {
                places.entry(key).or_insert(index);
            }
        }
        Self(places)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.0.get(name.as_bytes()).or_else(|| self.0.get(&folded(name).collect::<Vec<_>>())).copied()
    }
}

/// An `fn` at one type.
pub(crate) struct Helper {
    pub definition: usize,
    /// Its name in shaders.
    pub name: String,
    pub parameters: Vec<Type>,
    pub function: Function,
    pub routine: Routine,
    /// It and every helper that it reaches, as a bit for each.
    pub needs: u128,
    /// For each target.
    pub texts: [OnceLock<String>; 3],
}

pub(crate) struct Library {
    pub names: Names,
    pub definitions: Vec<Definition>,
    /// Each comes after those that it calls.
    pub helpers: Vec<Helper>,
    /// For each definition and type, its helper.
    pub instances: Vec<[Option<u8>; Type::ALL.len()]>,
}

impl Library {
    fn new() -> Self {
        let (names, definitions) = language::definitions(SOURCE).unwrap_or_else(|cause| panic!("nodes/: {cause}"));
        let mut library =
            Self { instances: vec![Default::default(); definitions.len()], names, definitions, helpers: vec![] };
        for index in 0..library.definitions.len() {
            let Definition { form, name, types, .. } = library.definitions[index].clone();
            for ty in types.into_iter().filter(|_| matches!(form, Form::Function | Form::Each)) {
                let (known_as, helper) = (library.index(name), library.instantiate(index, ty));
                library.instances[known_as][ty as usize] = Some(library.helpers.len() as u8);
                library.helpers.push(helper);
            }
        }
        library
    }

    fn instantiate(&self, index: usize, ty: Type) -> Helper {
        let definition = &self.definitions[index];
        let (parameters, function) = Builder::new(self).helper(definition, ty);
        let suffix = if ty == Type::Float { String::new() } else { format!("_{ty}") };
        Helper {
            definition: index,
            name: format!("sg_{}{suffix}", definition.name),
            needs: function.helpers(self, &function.uses())
                | 1_u128.checked_shl(self.helpers.len() as u32).expect("they fit"),
            routine: Routine::new(self, &function, parameters.len()),
            parameters,
            function,
            texts: Default::default(),
        }
    }

    /// The place of a definition that is known to exist.
    pub fn index(&self, name: &str) -> usize {
        self.names.find(name).expect("it is in the library")
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.form == Form::Node)
    }

    /// A kind of node by its name.
    pub fn node(&self, name: &str) -> Option<&Definition> {
        Some(&self.definitions[self.names.find(name)?]).filter(|definition| definition.form == Form::Node)
    }
}
