"""What a program can rely on in each public item."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from release.api.crates import Crates, Export, Item, Origin, tagged
from release.api.packages import Feature, Packages
from release.api.spelling import UNPROMISED, Names, Speller
from release.facts import Facts

UNSTABLE_TRAITS = {"Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"}
"""The compiler implements these, but a program can't name them."""


def describe_crates(crates: Crates, packages: Packages, released: Facts | None) -> Facts:
    """Given a release, it describes only the paths that the release has, and names types by those."""
    exports = [export for export in crates.exports() if released is None or export.path in released]
    names = Names(crates, {})
    for export in sorted(exports, key=lambda export: export.path):
        names.promised.setdefault(export.origin, export.path)

    facts: Facts = defaultdict(set)
    for crate in packages.libraries():
        facts[crate] = {f"feature {feature}" for feature in packages.features(crate)}
    gates = Gates(packages, released or facts)
    impls = impls_by_type(names)
    for export in exports:
        needs = gates.needs(export, frozenset())
        facts[export.path].update(needs)
        if export.item is None or names.of(export.origin) != export.path:
            facts[export.path].add(f"same as: {names.of(export.origin)}")
            continue
        facts[export.path].update(item_facts(export.item, Speller(names, export.item.crate)))
        for impl in impls[export.origin]:
            for fact, member_gates in impl_facts(impl, Speller(names, impl.crate)):
                facts[export.path].add(fact)
                if released is None or fact in released[export.path]:
                    further_needs = gates.needs(export, member_gates) - needs
                    facts[export.path].update(f"{need} for `{fact}`" for need in further_needs)

    # A program passes us types of its own wgpu, so a new major version of that would break it.
    for crate in names.outside_crates:
        if versions := packages.versions(crate):
            facts[f"the dependency {crate}"] = {f"version: {', '.join(sorted(versions))}"}
    return dict(facts)


class Gates:
    """Says which of a release's features are not enough to reach an item."""

    def __init__(self, packages: Packages, released: Facts) -> None:
        self.packages = packages
        self.released = released

    def needs(self, export: Export, further_gates: frozenset[Feature]) -> set[str]:
        crate = export.path.split("::")[0]
        gates = export.gates | further_gates
        if gates <= self.packages.enabled_by(crate, None):
            return set()
        needs = {"needs a feature"}
        for feature in self.packages.features(crate):
            is_released = f"feature {feature}" in self.released.get(crate, set())
            if is_released and not gates <= self.packages.enabled_by(crate, feature):
                needs.add(f"needs a feature besides {feature}")
        return needs


def impls_by_type(names: Names) -> dict[Origin, list[Item]]:
    """Each impl in any of our crates, under the first promised type or trait that its head names."""
    impls = defaultdict(list)
    for item in names.crates.items():
        if item.kind != "impl" or item.inner["blanket_impl"]:
            continue
        for mentioned in mentioned_ids([item.inner["for"], item.inner["trait"]]):
            origin = item.crate.origins.get(mentioned)
            if origin and names.crates.is_ours(origin):
                if origin in names.promised:
                    impls[origin].append(item)
                break
    return impls


def mentioned_ids(raw: Any) -> Iterator[int]:
    if isinstance(raw, dict):
        if "id" in raw:
            yield raw["id"]
        yield from mentioned_ids(list(raw.values()))
    elif isinstance(raw, list):
        for part in raw:
            yield from mentioned_ids(part)


def item_facts(item: Item, speller: Speller) -> Iterator[str]:
    match item.kind:
        case "struct" | "enum" | "trait" | "type_alias":
            yield from type_facts(item, speller.entering(item.inner["generics"]["params"]))
        case "function" | "constant":
            # Its own name may differ from the one that it is exported by.
            yield from member_facts(item.kind, item, speller)
        case "static":
            yield f"static: {'mut ' if item.inner['is_mutable'] else ''}{speller.type(item.inner['type'])}"
        case _:
            yield item.kind


def type_facts(item: Item, speller: Speller) -> Iterator[str]:
    generics = item.inner["generics"]
    yield f"{item.kind}{speller.parameters(generics)}{speller.where(generics)}"
    for kind, layout in map(tagged, item.attributes):
        if kind == "repr":
            yield from (f"repr {key}: {value}" for key, value in layout.items() if value not in (None, "rust"))
    match item.kind:
        case "struct":
            yield from field_facts(item, speller)
        case "enum":
            yield from enum_facts(item, speller)
        case "trait":
            yield from trait_facts(item, speller)
        case "type_alias":
            yield f"stands for: {speller.type(item.inner['type'])}"


def field_facts(item: Item, speller: Speller) -> Iterator[str]:
    """Of a struct or a variant. If a program can list all the fields, then one more would break it."""
    shape, contents = tagged(item.inner["kind"])
    if contents is None:
        ids = []
        is_whole = True
    elif shape == "tuple":
        ids = contents
        is_whole = None not in contents
    else:
        ids = contents["fields"]
        is_whole = not contents["has_stripped_fields"]

    fields = [item.crate.items[field] for field in ids if field is not None]
    for field in fields:
        yield f"field {field.name}: {speller.type(field.inner)}"
    if is_whole and "non_exhaustive" not in item.attributes:
        listed = ", ".join(sorted(field.name for field in fields))
        if contents is None:
            yield "all fields: none"
        else:
            yield f"all fields: ({listed})" if shape == "tuple" else f"all fields: {{{listed}}}"


def enum_facts(item: Item, speller: Speller) -> Iterator[str]:
    variants = item.children("variants")
    if "non_exhaustive" not in item.attributes and not item.inner["has_stripped_variants"]:
        yield f"all variants: {', '.join(sorted(variant.name for variant in variants))}"

    can_be_cast = all(variant.inner["kind"] == "plain" for variant in variants)
    number = 0
    for variant in variants:
        yield f"variant {variant.name}"
        yield from (f"variant {variant.name}, {fact}" for fact in field_facts(variant, speller))
        if discriminant := variant.inner["discriminant"]:
            number = int(discriminant["value"])
        if can_be_cast:
            yield f"variant {variant.name}, as a number: {number}"
        number += 1


def trait_facts(item: Item, speller: Speller) -> Iterator[str]:
    yield f"supertraits: {' + '.join(speller.bounds(item.inner['bounds'])) or 'none'}"
    if item.inner["is_dyn_compatible"]:
        yield "can be dyn"
    if item.inner["is_unsafe"]:
        yield "needs an unsafe impl"
    for member in item.children("items"):
        yield from member_facts(member.name, member, speller)
        default_key = {"function": "has_body", "assoc_const": "value", "assoc_type": "type"}[member.kind]
        if not member.inner[default_key]:
            yield f"needs an impl to give {member.name}"


def member_facts(name: str, item: Item, speller: Speller) -> Iterator[str]:
    """Of a function, a constant or an associated type."""
    if item.kind == "function":
        yield f"{name}: {speller.function(item.inner)}"
        if item.inner["header"]["is_const"]:
            yield f"{name} is const"
    elif item.kind == "assoc_type":
        yield f"{name}: type {' + '.join(speller.bounds(item.inner['bounds']))}".strip()
    else:
        yield f"{name}: const {speller.type(item.inner['type'])}"


def impl_facts(impl: Item, outer: Speller) -> Iterator[tuple[str, frozenset[Feature]]]:
    """Each fact, with the features that it is behind."""
    generics = impl.inner["generics"]
    trait = impl.inner["trait"]
    speller = outer.entering(generics["params"])
    self_type = speller.type(impl.inner["for"])
    speller = speller.with_self(self_type)
    is_plain = self_type in speller.names.promised.values()
    condition = ("" if is_plain else f" for {self_type}") + speller.where(generics)

    if trait is None:
        for member in impl.children("items"):
            for fact in member_facts(member.name, member, speller):
                yield fact + condition, impl.gates() | member.gates()
        return
    if impl.inner["is_negative"] or trait["path"].split("::")[-1] in UNSTABLE_TRAITS:
        return
    head = f"impl {speller.path(trait)}{condition}"
    if UNPROMISED in head:
        return
    yield head, impl.gates()
    for member in impl.children("items"):
        if member.kind == "assoc_type":
            yield f"{head}, type {member.name}: {speller.type(member.inner['type'])}", impl.gates()
