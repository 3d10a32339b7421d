"""Rustdoc's JSON of all our crates as one whole, so that a re-export can be followed from one into another.

The format is that of the `rustdoc-types` crate, at version 57 in Rust 1.95. Private and hidden items are not in it.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from release.api.packages import Feature


class Origin(NamedTuple):
    """Where an item is defined, which is the same in every crate's JSON. The path may run through private modules."""

    path: tuple[str, ...]
    kind: str


def tagged(value: Any) -> tuple[str, Any]:
    """The variant and the contents of an enum, as serde writes it."""
    if isinstance(value, str):
        return value, None
    [(tag, contents)] = value.items()
    return tag, contents


class Item:
    def __init__(self, crate: "Crate", raw: Any) -> None:
        self.crate = crate
        self.id: int = raw["id"]
        self.name: str = raw["name"] or ""
        self.attributes: list[Any] = raw["attrs"]
        self.kind, self.inner = tagged(raw["inner"])

    def children(self, key: str) -> list["Item"]:
        return [self.crate.items[child] for child in self.inner[key]]

    def origin(self) -> Origin | None:
        return self.crate.origins.get(self.id)

    def gates(self) -> frozenset[Feature]:
        """The features that its `#[cfg]` names. All are taken to be needed."""
        names = re.findall(r"""name: \\"feature\\", value: Some\(\\"([^\\]+)""", json.dumps(self.attributes))
        return frozenset(Feature(self.crate.name, name) for name in names)


class Crate:
    def __init__(self, name: str, raw: Any) -> None:
        self.name = name
        self.items = {item["id"]: Item(self, item) for item in raw["index"].values() if item["crate_id"] == 0}
        self.origins = {int(key): Origin(tuple(entry["path"]), entry["kind"]) for key, entry in raw["paths"].items()}
        self.root = self.items[raw["root"]]


@dataclass(frozen=True)
class Export:
    """A path by which a program can name something."""

    path: str
    origin: Origin
    item: Item | None
    """None for another project's item."""
    gates: frozenset[Feature]


class Crates:
    def __init__(self, crates: list[Crate]) -> None:
        self.crates = {crate.name: crate for crate in crates}
        self.definitions: dict[Origin, Item] = {}
        for item in self.items():
            if origin := item.origin():
                self.definitions[origin] = item

    @staticmethod
    def load(folder: Path, names: list[str]) -> "Crates":
        return Crates([Crate(name, json.loads((folder / f"{name}.json").read_text())) for name in names])

    def items(self) -> Iterator[Item]:
        for crate in self.crates.values():
            yield from crate.items.values()

    def is_ours(self, origin: Origin) -> bool:
        return origin.path[0] in self.crates

    def exports(self) -> Iterator[Export]:
        for crate in self.crates.values():
            yield from self.exports_in(crate.root, crate.name, frozenset())

    def exports_in(self, module: Item, prefix: str, outer_gates: frozenset[Feature]) -> Iterator[Export]:
        for child in module.children("variants" if module.kind == "enum" else "items"):
            is_use = child.kind == "use"
            target = child.inner["id"] if is_use else child.id
            origin = child.crate.origins.get(target)
            # A private module that is exported by a glob has no origin.
            item = self.definitions.get(origin) if origin else child.crate.items.get(target)
            gates = outer_gates | child.gates() | (item.gates() if item else frozenset())
            if item and is_use and child.inner["is_glob"]:
                yield from self.exports_in(item, prefix, gates)
                continue
            if origin is None or (item is None and self.is_ours(origin)):
                continue  # It is hidden.
            path = f"{prefix}::{child.inner['name'] if is_use else child.name}"
            yield Export(path, origin, item, gates)
            if item and item.kind == "module":
                yield from self.exports_in(item, path, gates)
