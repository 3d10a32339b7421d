"""What commands leave for other programs: the names of files, the bindings of shaders, and the keys of JSON."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from release import shaders
from release.facts import Facts
from release.tools import Scumble

PAIR = "--input tests/formats/v1/before.png --target tests/formats/v1/after.png"
DEPTH_PAIR = "--input data/pairs/before-with-depth/val --target data/pairs/mist/val"
BRIEFLY = "--steps 20 --batch 2 --patch 16 --device cpu"
STYLES = ["model/styles/depth.json", "tests/formats/v1/style.json"]

COMMANDS = [
    f"train {PAIR} {BRIEFLY}",
    f"train {PAIR} {BRIEFLY} --layers 8:3x3:gate,4:3x3:d2:silu,4:position:leaky,4:input:linear,4 --out out",
    f"train {DEPTH_PAIR} {BRIEFLY} --preset classic --loss texture --steady 2 --seed 1 --rate 0.02 --out out",
    *(f"bake {style} --to {host} --out out" for style in STYLES for host in ["wgsl", "glsl", "hlsl"]),
    "bake ink --to mpv --out ink.glsl",
    "bake ink --to html --out ink.html",
    "apply ink data/pairs/before/val --strength -0.5 --path cpu --out out",
    "render --size 32x20 --out scene.png",
    "render --size 32x20 --frames 2 --fps 10 --style ink --out out",
    "pairs --size 32x20 --count 2 --look data/graphs/outline.json --out out",
    "evolve --target input.png --evaluations 500 --out bred.json",
    *(f"graph compile data/graphs/brick.json --to {host} --live --out out --json" for host in ["wgsl", "glsl", "hlsl"]),
    "graph compile data/graphs/outline.json --out out --json",
    "info --json",
    *(f"info {style} --json" for style in STYLES),
    f"eval ink {PAIR} --json",
    "bench --layers 4 --size 32x32 --json",
    "bench --layers 4 --training cpu --pairs 1 --json",
]
"""What a new record runs, in the release's own files. A check runs what the record lists."""

PROMISED_VALUES = {
    "builtin_styles[]",
    "passes[].entry",
    "scratch_bytes_per_pixel",
    "version",
    "vertex.hlsl",
    "vertex.opengl",
    "vertex.webgl2",
}
"""Of other keys, only the type is promised."""

JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "empty list", type(None): "null"}


def describe(scumble: Scumble, commands: Iterable[str]) -> Facts:
    return {command: set(command_facts(scumble, command)) for command in commands}


def files_in(folder: Path) -> set[Path]:
    return {path for path in folder.rglob("*") if path.is_file()}


def command_facts(scumble: Scumble, command: str) -> Iterator[str]:
    """Runs the command, and removes what it wrote."""
    before = files_in(scumble.folder)
    printed = scumble.run(command)
    if "--json" in command:
        report = json.loads(printed)
        yield from (f"prints {fact}" for fact in json_facts(report))
        if "passes" in report:
            yield f"passes: {len(report['passes'])}"
    for path in files_in(scumble.folder) - before:
        # A host finds the passes in the manifest, so their number is free.
        name = re.sub(r"pass_\d+", "pass_N", path.relative_to(scumble.folder).as_posix())
        yield f"writes {name}"
        if path.name == "manifest.json":
            yield from (f"{name} has {fact}" for fact in json_facts(json.loads(path.read_text())))
        elif command.startswith(("bake", "graph")) or path.name == "effect.wgsl":
            yield from (f"{name} {fact}" for fact in shaders.interface(path))
        path.unlink()


def json_facts(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, member in value.items():
            yield from json_facts(member, f"{key}.{name}" if key else name)
    elif isinstance(value, list) and value:
        for member in value:
            yield from json_facts(member, f"{key}[]")
    elif key in PROMISED_VALUES:
        yield f"{key}: {json.dumps(value)}"
    else:
        yield f"{key}: {JSON_TYPES[type(value)]}"
