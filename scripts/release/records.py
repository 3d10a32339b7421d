"""A release's record: making one, and checking the checkout against it."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from release import api, examples, facts, flags, outputs, pixels, snippets, stored
from release.tools import Checkout, Scumble

PARTS = ["api", "flags", "outputs", "snippets", "stored", "pixels", "examples"]


@dataclass(frozen=True)
class Record:
    folder: Path
    """Named after the release's commit."""

    @property
    def pictures(self) -> Path:
        return self.folder / "pictures"

    def read(self, part: str) -> facts.Facts:
        return facts.read(self.folder / f"{part}.txt")

    def write(self, part: str, contents: facts.Facts) -> None:
        facts.write(self.folder / f"{part}.txt", contents)

    def make(self, checkout: Checkout, scumble: Scumble) -> None:
        """From the release's checkout, and its binary in an empty place."""
        self.pictures.mkdir(parents=True)
        # The picture, with depth, that styles and screen graphs are put on.
        Scumble(scumble.binary, self.pictures).run("render --size 64x40 --out input.png")
        self.unpack(checkout, scumble.folder)
        self.write("api", api.describe(checkout, None))
        self.write("flags", flags.describe(scumble))
        self.write("outputs", outputs.describe(scumble, outputs.COMMANDS))
        self.write("snippets", snippets.describe(scumble, snippets.names_in(scumble.folder)))
        pixels.record(scumble, self.pictures)

    def unpack(self, checkout: Checkout, folder: Path) -> None:
        """Makes the folder that commands run in: the release's files, and the input picture."""
        checkout.extract(self.folder.name, folder)
        for picture in self.pictures.glob("input.*"):
            shutil.copy(picture, folder)

    def breaks(self, part: str, checkout: Checkout, scumble: Scumble) -> Iterable[str]:
        match part:
            case "api":
                return facts.breaks(self.read(part), api.describe(checkout, self.read(part)))
            case "flags":
                return facts.breaks(self.read(part), flags.describe(scumble))
            case "outputs":
                return facts.breaks(self.read(part), outputs.describe(scumble, self.read(part)))
            case "snippets":
                return facts.breaks(self.read(part), snippets.describe(scumble, self.read(part)))
            case "stored":
                return stored.breaks(scumble)
            case "pixels":
                return pixels.breaks(scumble, self.pictures)
            case "examples":
                return examples.breaks(scumble, checkout)
        raise ValueError(f"there is no part called {part}")
