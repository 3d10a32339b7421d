"""The WGSL snippets that a user's shader can `#include`, and the functions that each gives."""

from collections.abc import Iterable
from pathlib import Path

from release import shaders
from release.facts import Facts
from release.tools import Scumble

SCENES = {"island"}
"""These can be included, but their functions are their own."""


def names_in(source: Path) -> list[str]:
    return [path.stem for path in (source / "shaders/wgsl").glob("*.wgsl")]


def describe(scumble: Scumble, names: Iterable[str]) -> Facts:
    facts: Facts = {}
    for name in names:
        (scumble.folder / "including.wgsl").write_text(f"#include <{name}>\n")
        text = scumble.run("compose including.wgsl")
        facts[name] = set() if name in SCENES else set(shaders.wgsl_functions(text))
    return facts
