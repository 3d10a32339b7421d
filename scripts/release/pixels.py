"""A release's styles, graphs and scenes draw what they drew in that release."""

import json
from collections.abc import Iterator
from pathlib import Path

from release import png, stored
from release.tools import Failure, Scumble

COMMANDS_FILE = "commands.json"
SCENE_RMS = 3.0
"""In 255ths. Scenes are drawn by whatever adapter there is, and those differ along edges."""


def commands_for(source: Path) -> dict[str, str]:
    """A command for each stored file, by the name of the picture that it draws."""
    commands = {}
    for style in stored.find(source, stored.STYLES):
        commands[picture_name(style)] = f"apply {style} input.png --path cpu"
    for graph in stored.find(source, stored.GRAPHS):
        is_screen_graph = b"ScreenOutput" in (source / graph).read_bytes()
        canvas = "--input input.png" if is_screen_graph else "--size 32x32"
        commands[picture_name(graph)] = f"graph preview {graph} {canvas} --time 0.7 --device cpu"
    for scene in stored.find(source, stored.SCENES):
        commands[picture_name(scene)] = f"render {scene} --size 96x54 --time 1.5"
    return commands


def picture_name(file: Path) -> str:
    return f"{file.parent.name}-{file.name}.png"


def record(scumble: Scumble, pictures: Path) -> None:
    commands = commands_for(scumble.folder)
    for name, command in commands.items():
        scumble.run(f"{command} --out drawn.png")
        (pictures / name).write_bytes((scumble.folder / "drawn.png").read_bytes())
    (pictures / COMMANDS_FILE).write_text(json.dumps(commands, indent=2) + "\n")


def breaks(scumble: Scumble, pictures: Path) -> Iterator[str]:
    for name, command in json.loads((pictures / COMMANDS_FILE).read_text()).items():
        try:
            scumble.run(f"{command} --out drawn.png")
            difference = png.difference(png.read(pictures / name), png.read(scumble.folder / "drawn.png"))
        except Failure as failure:
            yield str(failure)
            continue
        is_close = difference.rms <= SCENE_RMS if command.startswith("render") else difference.largest <= 1
        if not is_close:
            yield f"`{command}` differs from {name} by up to {difference.largest}/255 (RMS {difference.rms:.2f})"
