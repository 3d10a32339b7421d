"""The public Rust items of the library crates, read from rustdoc's JSON."""

import json
from pathlib import Path

from release.api.crates import Crates
from release.api.items import describe_crates
from release.api.packages import Packages
from release.facts import Facts
from release.tools import Checkout

RUSTDOC = Path(__file__).with_name("rustdoc-json")
RUSTDOC_FLAGS = ["-Zunstable-options", "--output-format=json"]


def document(checkout: Checkout) -> tuple[Crates, Packages]:
    packages = Packages(json.loads(checkout.cargo("metadata --no-deps --format-version 1"))["packages"])
    # With --examples, dependencies have the features that they have under clippy, and are not checked again.
    checkout.cargo(
        "doc --release --workspace --locked --no-deps --all-features --lib --examples",
        {"RUSTDOC": str(RUSTDOC), "RUSTDOCFLAGS": " ".join(RUSTDOC_FLAGS)},
    )
    return Crates.load(checkout.target / "doc", packages.libraries()), packages


def describe(checkout: Checkout, released: Facts | None) -> Facts:
    """The checkout's interface, in the names that a release has for it, or else in its own."""
    crates, packages = document(checkout)
    return describe_crates(crates, packages, released)
