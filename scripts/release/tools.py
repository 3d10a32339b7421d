"""The programs that the checks run: git, Cargo and Scumble itself."""

import json
import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any


class Failure(Exception):
    """A check could not go on. The text is for the user."""


def run(
    command: Sequence[str | Path], folder: Path, variables: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **(variables or {})}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error}") from error
    if done.returncode != 0:
        last_lines = "\n".join(done.stderr.splitlines()[-40:])
        raise Failure(f"`{shlex.join(map(str, command))}` failed:\n{last_lines}")
    return done


@dataclass(frozen=True)
class Scumble:
    """A binary, and the folder that it runs in."""

    binary: Path
    folder: Path

    def run(self, line: str) -> str:
        return run([self.binary, *shlex.split(line)], self.folder).stdout

    def notices(self, line: str) -> str:
        """Runs it too, but gives what it printed to stderr."""
        return run([self.binary, *shlex.split(line)], self.folder).stderr

    def json(self, line: str) -> Any:
        return json.loads(self.run(f"{line} --json"))


@dataclass(frozen=True)
class Checkout:
    root: Path
    target: Path
    """Cargo's build folder."""

    def cargo(self, line: str, variables: Mapping[str, str] | None = None) -> str:
        environment = {"CARGO_TARGET_DIR": str(self.target), **(variables or {})}
        return run(["cargo", *line.split()], self.root, environment).stdout

    def build(self) -> Path:
        # With --examples, dependencies have the features that they have in the tests, and are not built again.
        self.cargo("build --release --workspace --locked --bins --examples")
        return self.target / "release/scumble"

    def clean_commit(self) -> str:
        if run(["git", "status", "--porcelain"], self.root).stdout:
            raise Failure(f"{self.root} has changes that are not committed, so it is not a release")
        return run(["git", "rev-parse", "--short=7", "HEAD"], self.root).stdout.strip()

    def extract(self, commit: str, folder: Path) -> None:
        """Makes a folder of a commit's files."""
        try:
            run(["git", "cat-file", "-e", f"{commit}^{{commit}}"], self.root)
        except Failure as error:
            raise Failure(
                f"the release {commit} is not in this clone's history; try `git fetch --unshallow`"
            ) from error
        folder.mkdir()
        archive = folder.with_suffix(".tar")
        run(["git", "archive", "--output", archive, commit], self.root)
        # With the commit's old dates, Cargo would take an earlier build of other sources as fresh.
        run(["tar", "-xmf", archive], folder)
