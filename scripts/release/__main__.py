"""Checks that what was written against each release in tests/release/, or stored with it, still works."""

import argparse
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from release.records import PARTS, Record
from release.tools import Checkout, Failure, Scumble

ROOT = Path(__file__).resolve().parents[2]
RECORDS = ROOT / "tests/release"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/check-release", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--record", action="store_true", help="record the checkout's commit as a release instead")
    parser.add_argument("--checkout", type=Path, default=ROOT, help="another checkout to check or record")
    parser.add_argument("--binary", type=Path, help="the checkout's binary, if it is built already")
    return parser.parse_args()


def record(checkout: Checkout, binary: Path) -> None:
    commit = checkout.clean_commit()
    if (RECORDS / commit).exists():
        raise Failure(f"{commit} is recorded already")
    with tempfile.TemporaryDirectory() as work:
        draft = Record(Path(work) / commit)
        draft.make(checkout, Scumble(binary, Path(work) / "source"))
        shutil.move(draft.folder, RECORDS)
    print(f"recorded {RECORDS / commit}")


def check(release: Record, parts: list[str], checkout: Checkout, binary: Path) -> bool:
    """Prints each part's outcome, and says whether all hold."""
    all_hold = True
    with tempfile.TemporaryDirectory() as work:
        scumble = Scumble(binary, Path(work) / "source")
        release.unpack(checkout, scumble.folder)
        for part in parts:
            start = time.monotonic()
            try:
                breaks = list(release.breaks(part, checkout, scumble))
            except Failure as failure:
                breaks = [str(failure)]
            outcome = "FAILED" if breaks else "ok"
            print(f"{release.folder.name} {part}: {outcome}, in {time.monotonic() - start:.0f} s", flush=True)
            for message in breaks:
                print(f"    {message}", flush=True)
                all_hold = False
    return all_hold


def main() -> int:
    arguments = parse_arguments()
    root = arguments.checkout.resolve()
    checkout = Checkout(root, Path(os.environ.get("CARGO_TARGET_DIR", root / "target")).resolve())
    binary = arguments.binary.resolve() if arguments.binary else checkout.build()
    if arguments.record:
        record(checkout, binary)
        return 0

    releases = [Record(folder) for folder in sorted(RECORDS.glob("[0-9a-f]" * 7))]
    if not releases:
        raise Failure(f"{RECORDS} has no record of a release")
    outcomes = [check(release, arguments.only, checkout, binary) for release in releases]
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"error: {failure}")
