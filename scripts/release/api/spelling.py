"""Types and signatures as text, spelled so that what a caller can't tell apart reads the same.

Aliases and `Self` are written out, generic parameters are numbered, all bounds go into one sorted `where`, and our
types go by a released path, wherever they are defined now.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from release.api.crates import Crate, Crates, Origin, tagged
from release.tools import Failure

STANDARD_CRATES = {"alloc", "core", "std"}
UNPROMISED = "<unpromised>"
"""Stands for the path of a type of ours that the release has no public name for."""


@dataclass
class Names:
    crates: Crates
    promised: dict[Origin, str]
    """The one path that each of our promised items goes by."""
    outside_crates: set[str] = field(default_factory=set)
    """Other projects' crates that have been named so far."""

    def of(self, origin: Origin) -> str:
        crate = origin.path[0]
        name = origin.path[-1]
        if self.crates.is_ours(origin):
            return self.promised.get(origin, f"{UNPROMISED}::{name}")
        # The modules in between are mostly private, and move. In std, the first tells `io::Error` from `fmt::Error`.
        if crate in STANDARD_CRATES:
            return "::".join(["std", *origin.path[1:-1][:1], name])
        self.outside_crates.add(crate)
        return crate if len(origin.path) == 1 else f"{crate}::{name}"


def angled(parts: list[str]) -> str:
    return f"<{', '.join(parts)}>" if parts else ""


def is_impl_trait(parameter: Any) -> bool:
    kind, details = tagged(parameter["kind"])
    return kind == "type" and bool(details["is_synthetic"])


@dataclass(frozen=True)
class Speller:
    names: Names
    crate: Crate
    scope: dict[str, str] = field(default_factory=dict)
    """What to write for `Self` and for each generic parameter."""

    def entering(self, parameters: list[Any]) -> "Speller":
        scope = dict(self.scope)
        for parameter in parameters:
            prefix = "'l" if parameter["name"].startswith("'") else "T"
            scope[parameter["name"]] = f"{prefix}{len(scope.keys() - {'Self'})}"
        return replace(self, scope=scope)

    def with_self(self, self_type: str) -> "Speller":
        return replace(self, scope={**self.scope, "Self": self_type})

    def scoped(self, name: str) -> str:
        return self.scope.get(name, name)

    def type(self, raw: Any) -> str:
        kind, inner = tagged(raw)
        match kind:
            case "primitive" | "generic":
                return self.scoped(inner)
            case "resolved_path":
                return self.path(inner)
            case "tuple":
                return f"({self.types(inner)}{',' if len(inner) == 1 else ''})"
            case "slice":
                return f"[{self.type(inner)}]"
            case "array":
                return f"[{self.type(inner['type'])}; {self.scoped(inner['len'])}]"
            case "borrowed_ref":
                lifetime = "" if inner["lifetime"] in (None, "'_") else f"{self.scoped(inner['lifetime'])} "
                return f"&{lifetime}{'mut ' if inner['is_mutable'] else ''}{self.type(inner['type'])}"
            case "raw_pointer":
                return f"*{'mut' if inner['is_mutable'] else 'const'} {self.type(inner['type'])}"
            case "impl_trait":
                return f"impl {' + '.join(self.bounds(inner))}"
            case "dyn_trait":
                bounds = sorted(self.trait(bound) for bound in inner["traits"])
                if inner["lifetime"]:
                    bounds.append(self.scoped(inner["lifetime"]))
                return f"dyn {' + '.join(bounds)}"
            case "function_pointer":
                speller = self.entering(inner["generic_params"])
                return f"{qualifiers(inner['header'])}fn{speller.call(inner['sig'])}"
            case "qualified_path":
                return f"{self.type(inner['self_type'])}::{inner['name']}{angled(self.arguments(inner['args']))}"
        raise Failure(f"rustdoc wrote a kind of type that the check doesn't know: {kind}")

    def types(self, raws: Iterable[Any]) -> str:
        return ", ".join(self.type(raw) for raw in raws)

    def returns(self, raw: Any) -> str:
        return "" if raw in (None, {"tuple": []}) else f" -> {self.type(raw)}"

    def path(self, raw: Any) -> str:
        origin = self.crate.origins.get(raw["id"])
        if origin is None:
            return f"{UNPROMISED}::{raw['path'].split('::')[-1]}{angled(self.arguments(raw['args']))}"
        if raw["args"] and (call := raw["args"].get("parenthesized")):
            return f"{self.names.of(origin)}({self.types(call['inputs'])}){self.returns(call['output'])}"
        arguments = self.arguments(raw["args"])
        definition = self.names.crates.definitions.get(origin)
        if definition and definition.kind == "type_alias":
            parameters = [parameter["name"] for parameter in definition.inner["generics"]["params"]]
            scope = dict(zip(parameters, arguments, strict=False))
            return Speller(self.names, definition.crate, scope).type(definition.inner["type"])
        return self.names.of(origin) + angled([argument for argument in arguments if argument != "'_"])

    def arguments(self, raw: Any) -> list[str]:
        if raw is None:
            return []
        arguments = [self.term(argument) for argument in raw["angle_bracketed"]["args"]]
        for constraint in raw["angle_bracketed"]["constraints"]:
            kind, binding = tagged(constraint["binding"])
            if kind == "equality":
                arguments.append(f"{constraint['name']} = {self.term(binding)}")
            else:
                arguments.append(f"{constraint['name']}: {' + '.join(self.bounds(binding))}")
        return arguments

    def term(self, raw: Any) -> str:
        """A type, a lifetime or a constant."""
        kind, inner = tagged(raw)
        if kind == "type":
            return self.type(inner)
        return self.scoped(inner if kind == "lifetime" else inner["expr"])

    def trait(self, bound: Any) -> str:
        prefix = "?" if bound.get("modifier") == "maybe" else ""
        return prefix + self.entering(bound["generic_params"]).path(bound["trait"])

    def bounds(self, raws: list[Any]) -> list[str]:
        bounds = []
        for kind, inner in map(tagged, raws):
            if kind == "trait_bound":
                bounds.append(self.trait(inner))
            elif kind == "outlives":
                bounds.append(self.scoped(inner))
            else:
                bounds.append(f"use<{', '.join(self.scoped(tagged(captured)[1]) for captured in inner)}>")
        return sorted(bounds)

    def parameters(self, generics: Any) -> str:
        parameters = []
        for parameter in generics["params"]:
            if is_impl_trait(parameter):
                continue
            kind, details = tagged(parameter["kind"])
            text = self.scoped(parameter["name"])
            if kind == "const":
                text = f"const {text}: {self.type(details['type'])}"
            if default := details.get("default"):
                text += f" = {default if kind == 'const' else self.type(default)}"
            parameters.append(text)
        return angled(parameters)

    def where(self, generics: Any) -> str:
        clauses: set[str] = set()
        for parameter in generics["params"]:
            if not is_impl_trait(parameter):
                clauses.update(self.clauses(self.scoped(parameter["name"]), tagged(parameter["kind"])[1]))
        for _, predicate in map(tagged, generics["where_predicates"]):
            speller = self.entering(predicate.get("generic_params", []))
            subject = speller.type(predicate["type"]) if "type" in predicate else self.scoped(predicate["lifetime"])
            clauses.update(speller.clauses(subject, predicate))
        return f" where {', '.join(sorted(clauses))}" if clauses else ""

    def clauses(self, subject: str, limits: Any) -> list[str]:
        lifetimes = [self.scoped(lifetime) for lifetime in limits.get("outlives", [])]
        return [f"{subject}: {bound}" for bound in self.bounds(limits.get("bounds", [])) + lifetimes]

    def call(self, signature: Any) -> str:
        inputs = []
        for name, raw in signature["inputs"]:
            # Only a receiver's name matters, since it lets the function be called as a method.
            inputs.append(self.with_self("self").type(raw) if name == "self" else self.type(raw))
        return f"({', '.join(inputs)}){self.returns(signature['output'])}"

    def function(self, function: Any) -> str:
        generics = function["generics"]
        speller = self.entering(generics["params"])
        head = f"{qualifiers(function['header'])}fn{speller.parameters(generics)}"
        return f"{head}{speller.call(function['sig'])}{speller.where(generics)}"


def qualifiers(header: Any) -> str:
    text = "async " if header["is_async"] else ""
    text += "unsafe " if header["is_unsafe"] else ""
    return text if header["abi"] == "Rust" else f"{text}extern {tagged(header['abi'])[0]} "
