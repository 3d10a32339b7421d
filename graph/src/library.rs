//! The node table and its helpers, read once.

use std::sync::{LazyLock, OnceLock};

use crate::{
    Target, Type,
    build::Builder,
    interpret::Routine,
    ir::Function,
    language::{self, Definition, Form, Names},
};

const SOURCE: &str = concat!(include_str!("../nodes/table.nodes"), include_str!("../nodes/helpers.nodes"));

pub(crate) static LIBRARY: LazyLock<Library> = LazyLock::new(Library::new);

/// An index into the library's helpers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct HelperId(u8);

/// A bit for each helper.
#[derive(Clone, Copy)]
pub(crate) struct HelperSet(u128);

impl HelperSet {
    pub const EMPTY: Self = Self(0);

    pub fn only(helper: HelperId) -> Self {
        Self(1_u128.checked_shl(helper.0.into()).expect("there are at most 128 helpers"))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    fn contains(self, helper: HelperId) -> bool {
        (self.0 >> helper.0) & 1 == 1
    }
}

/// An `fn` at one type, which becomes one function of a shader.
pub(crate) struct Helper {
    /// An index into the library's definitions.
    pub definition: usize,
    /// Its name in shaders.
    pub name: String,
    pub parameters: Vec<Type>,
    pub function: Function,
    pub routine: Routine,
    /// It, and every helper that it calls, however indirectly.
    pub reaches: HelperSet,
    /// Its text in each target, written when it is first needed.
    pub texts: [OnceLock<String>; Target::COUNT],
}

pub(crate) struct Library {
    pub names: Names,
    pub definitions: Vec<Definition>,
    /// Each comes after those that it calls.
    helpers: Vec<Helper>,
    /// For each definition and type, its helper. Overloads are all listed under the first definition of their name.
    instances: Vec<[Option<HelperId>; Type::ALL.len()]>,
}

impl Library {
    fn new() -> Self {
        let (names, definitions) = language::definitions(SOURCE).unwrap_or_else(|cause| panic!("nodes/: {cause}"));
        let instances = vec![[None; Type::ALL.len()]; definitions.len()];
        let mut library = Self { names, definitions, helpers: Vec::new(), instances };
        for index in 0..library.definitions.len() {
            let definition = &library.definitions[index];
            if definition.form.is_function() {
                for ty in definition.types.clone() {
                    library.add_helper(index, ty);
                }
            }
        }
        library
    }

    fn add_helper(&mut self, index: usize, ty: Type) {
        let id = HelperId(self.helpers.len() as u8);
        let definition = &self.definitions[index];
        let parameters: Vec<Type> = definition.inputs.iter().map(|input| input.rule.fixed().unwrap_or(ty)).collect();
        let function = Builder::new(self).helper(definition, ty, &parameters);
        let name = match ty {
            Type::Float => format!("sg_{}", definition.name),
            _ => format!("sg_{}_{ty}", definition.name),
        };
        let helper = Helper {
            definition: index,
            name,
            reaches: function.helpers(self, &function.uses()).union(HelperSet::only(id)),
            routine: Routine::new(self, &function, parameters.len()),
            parameters,
            function,
            texts: Default::default(),
        };
        let first_overload = self.index(definition.name);
        self.instances[first_overload][ty as usize] = Some(id);
        self.helpers.push(helper);
    }

    /// The index of a definition that this crate names in its own code. It panics if there is none.
    pub fn index(&self, name: &str) -> usize {
        self.names.find(name).unwrap_or_else(|| panic!("nodes/ does not define {name}"))
    }

    /// Likewise, the definition itself.
    pub fn definition(&self, name: &str) -> &Definition {
        &self.definitions[self.index(name)]
    }

    /// Likewise, the helper of an `fn` at a type.
    pub fn helper_id(&self, name: &str, ty: Type) -> HelperId {
        self.instance(self.index(name), ty).unwrap_or_else(|| panic!("nodes/ has no fn {name} for {ty}"))
    }

    /// The helper of the definition with this index, if it is an `fn` that works at the type.
    pub fn instance(&self, definition: usize, ty: Type) -> Option<HelperId> {
        self.instances[definition][ty as usize]
    }

    pub fn helper(&self, id: HelperId) -> &Helper {
        &self.helpers[usize::from(id.0)]
    }

    /// Each after those that it calls.
    pub fn helpers_in(&self, set: HelperSet) -> impl Iterator<Item = &Helper> {
        let ids = (0..self.helpers.len() as u8).map(HelperId);
        ids.filter(move |&id| set.contains(id)).map(|id| self.helper(id))
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Definition> {
        self.definitions.iter().filter(|definition| definition.form == Form::Node)
    }

    /// A kind of node, by a name that a user gave.
    pub fn node(&self, name: &str) -> Option<&Definition> {
        let definition = &self.definitions[self.names.find(name)?];
        (definition.form == Form::Node).then_some(definition)
    }
}
