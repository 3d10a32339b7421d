"""The comparison of Rust items finds what would break a program, and lets the rest through.

Each case documents two versions of a tiny crate `lib` with the real rustdoc.
"""

import tempfile
import unittest
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from release import facts
from release.api import RUSTDOC, RUSTDOC_FLAGS
from release.api.crates import Crates
from release.api.items import describe_crates
from release.api.packages import Packages
from release.tools import run


@dataclass
class Version:
    """Of `lib`, and of a crate `inner` that it depends on."""

    lib: str
    inner: str = ""
    features: dict[str, list[str]] = field(default_factory=dict)
    inner_features: dict[str, list[str]] = field(default_factory=dict)


def package(name: str, features: dict[str, list[str]], dependencies: list[str]) -> Any:
    plain: dict[str, Any] = {"kind": None, "optional": False, "features": [], "uses_default_features": True, "req": "*"}
    return {
        "name": name,
        "targets": [{"kind": ["lib"]}],
        "features": features,
        "dependencies": [{"name": dependency, **plain} for dependency in dependencies],
    }


def crate_arguments(file: str, features: dict[str, list[str]]) -> list[str]:
    return [file, "--edition=2024", "--crate-type=lib", *(f'--cfg=feature="{feature}"' for feature in features)]


def describe(version: Version, released: facts.Facts | None) -> facts.Facts:
    with tempfile.TemporaryDirectory() as work:
        folder = Path(work)
        (folder / "lib.rs").write_text(version.lib)
        metadata = [package("lib", version.features, ["inner"] if version.inner else [])]
        arguments = crate_arguments("lib.rs", version.features)
        if version.inner:
            (folder / "inner.rs").write_text(version.inner)
            inner_arguments = crate_arguments("inner.rs", version.inner_features)
            run(["rustc", *inner_arguments, "--emit=metadata"], folder)
            run([RUSTDOC, *RUSTDOC_FLAGS, *inner_arguments], folder)
            metadata.append(package("inner", version.inner_features, []))
            arguments.append("--extern=inner=libinner.rmeta")
        run([RUSTDOC, *RUSTDOC_FLAGS, *arguments], folder)
        packages = Packages(metadata)
        return describe_crates(Crates.load(folder / "doc", packages.libraries()), packages, released)


def breaks(before: Version, after: Version) -> str:
    released = describe(before, None)
    return "\n".join(facts.breaks(released, describe(after, released)))


def breaks_of_each(cases: Sequence[tuple[str, ...]]) -> list[str]:
    """Each case is a module of one crate, which saves running rustdoc for each."""
    before = "".join(f"pub mod case{number} {{ {case[0]} }}" for number, case in enumerate(cases))
    after = "".join(f"pub mod case{number} {{ {case[1]} }}" for number, case in enumerate(cases))
    lines = breaks(Version(before), Version(after)).splitlines()
    messages = []
    for number in range(len(cases)):
        prefix = f"lib::case{number}::"
        messages.append("\n".join(line.replace(prefix, "lib::") for line in lines if line.startswith(prefix)))
    return messages


# The source before, the source after, and a part of the message.
BREAKING = [
    ("pub fn f() {}", "", "lib::f is gone"),
    ("pub fn f() {}", "#[doc(hidden)] pub fn f() {}", "lib::f is gone"),
    ("pub mod a { pub fn f() {} }", "pub mod a {} pub fn f() {}", "lib::a::f is gone"),
    ("pub fn f(_: u8) {}", "pub fn f(_: u16) {}", "`function: fn(u8)`, and has `function: fn(u16)`"),
    ("pub fn f() -> Vec<u8> { vec![] }", "pub fn f() -> Vec<i8> { vec![] }", "Vec<i8>"),
    ("pub fn f(_: std::io::Error) {}", "pub fn f(_: std::fmt::Error) {}", "std::fmt::Error"),
    ("pub fn f<T>(_: T) {}", "pub fn f<T: Send>(_: T) {}", "where T0: std::marker::Send"),
    ("pub fn f(_: &mut dyn FnMut(u8)) {}", "pub fn f(_: &mut dyn FnMut(i8)) {}", "FnMut(i8)"),
    ("pub fn f() {}", "pub unsafe fn f() {}", "unsafe"),
    ("pub const fn f() {}", "pub fn f() {}", "is const"),
    ("pub const N: u32 = 1;", "pub const N: u64 = 1;", "const u32"),
    ("pub type Id = u32;", "pub type Id = u64;", "stands for: u32"),
    ("pub struct S; impl S { pub fn f(&self) {} }", "pub struct S; impl S { pub fn f(&mut self) {} }", "&mut self"),
    ("pub struct S; impl S { pub const N: u8 = 1; }", "pub struct S;", "N: const u8"),
    ("pub struct S { pub a: u8, b: u8 }", "pub struct S { pub a: i8, b: u8 }", "field a: u8"),
    ("pub struct S { pub a: u8 }", "pub struct S { pub a: u8, pub b: u8 }", "all fields"),
    ("pub struct S { pub a: u8 }", "pub struct S { pub a: u8, b: u8 }", "all fields"),
    ("pub struct S(pub u8);", "#[non_exhaustive] pub struct S(pub u8);", "all fields"),
    ("pub enum E { A }", "pub enum E { A, B }", "all variants"),
    ("pub enum E { A }", "#[non_exhaustive] pub enum E { A }", "all variants"),
    ("pub enum E { A, B }", "pub enum E { B, A }", "as a number"),
    ("#[non_exhaustive] pub enum E { A, B }", "#[non_exhaustive] pub enum E { A }", "variant B"),
    ("pub enum E { A(u8) }", "pub enum E { A(String) }", "variant A, field 0: u8"),
    ("pub enum E { A { a: u8 } }", "pub enum E { A { a: u8, b: u8 } }", "variant A, all fields"),
    ("#[derive(Clone)] pub struct S;", "pub struct S;", "impl std::clone::Clone"),
    ("pub struct S(u8);", "pub struct S(std::rc::Rc<u8>);", "impl std::marker::Send"),
    ("pub struct S; impl From<S> for u8 { fn from(_: S) -> u8 { 0 } }", "pub struct S;", "From<lib::S> for u8"),
    ("#[repr(C)] pub struct S(pub u8);", "pub struct S(pub u8);", "repr kind: c"),
    ("pub trait T {}", "pub trait T { fn f(&self); }", "needs an impl to give f"),
    ("pub struct A; pub use A as B;", "pub struct A; pub struct B;", "same as: lib::A"),
]

# The source before, and the source after.
HARMLESS = [
    ("pub fn f() {}", "pub const fn f() {} pub fn g() {} pub struct S;"),
    ("#[doc(hidden)] pub fn f() {} fn g() {}", ""),
    ("pub fn f<A: Send>(a: A, b: &str) {}", "pub fn f<B>(x: B, y: &'_ str) where B: Send {}"),
    ("pub fn f(_: Vec<u8>) {}", "pub type List<T> = Vec<T>; pub fn f(_: List<u8>) {}"),
    ("pub struct S; impl S { pub fn f() -> S { S } }", "pub struct S; impl S { pub fn f() -> Self { S } }"),
    ("pub struct S; pub fn f(_: S) {}", "mod a { pub struct A; } pub use a::{A, A as S}; pub fn f(_: A) {}"),
    ("pub fn f() {}", "mod a { pub fn f() {} } pub use a::*;"),
    ("pub struct S { pub a: u8, b: u8 }", "#[derive(Clone)] pub struct S { c: String, pub a: u8, pub d: u8 }"),
    ("#[non_exhaustive] pub struct S { pub a: u8 }", "#[non_exhaustive] pub struct S { pub a: u8, pub b: u8 }"),
    ("#[non_exhaustive] pub enum E { A(u8) }", "#[non_exhaustive] pub enum E { B, A(u8) }"),
    ("pub trait T {}", "pub trait T { fn f(&self) {} }"),
]


class Items(unittest.TestCase):
    def test_breaking_changes_are_named(self) -> None:
        for (before, after, expected), found in zip(BREAKING, breaks_of_each(BREAKING), strict=True):
            with self.subTest(before=before, after=after):
                self.assertIn(expected, found)

    def test_harmless_changes_pass(self) -> None:
        for (before, after), found in zip(HARMLESS, breaks_of_each(HARMLESS), strict=True):
            with self.subTest(before=before, after=after):
                self.assertEqual(found, "")

    def test_an_item_is_followed_into_another_crate(self) -> None:
        moved = "pub mod files { pub struct Batch; impl Batch { pub fn add(&self, _: u8) {} } }"
        staying = "pub fn batch() -> files::Batch { files::Batch }"
        before = Version(f"{moved} {staying}")
        lib = f"pub use inner::files; {staying}"
        self.assertEqual(breaks(before, Version(lib, moved)), "")
        self.assertIn("lib::files::Batch lost `add", breaks(before, Version(lib, moved.replace("u8", "i8"))))


class Features(unittest.TestCase):
    GATED = '#[cfg(feature = "a")] pub fn f() {}'

    def test_a_feature_must_stay(self) -> None:
        self.assertIn("feature a", breaks(Version("", features={"a": []}), Version("")))

    def test_an_item_may_come_out_from_behind_a_feature_but_not_go_there(self) -> None:
        free = Version("pub fn f() {}", features={"a": []})
        gated = Version(self.GATED, features={"a": []})
        self.assertEqual(breaks(gated, free), "")
        self.assertEqual(breaks(free, gated), "lib::f now needs a feature")

    def test_nor_may_a_method(self) -> None:
        free = Version("pub struct S; impl S { pub fn f() {} }")
        gated = Version(f"pub struct S; impl S {{ {self.GATED} }}", features={"a": []})
        self.assertIn("needs a feature for `f: fn()`", breaks(free, gated))

    def test_a_feature_must_reach_the_crate_that_an_item_has_moved_to(self) -> None:
        before = Version(self.GATED, features={"a": []})
        lib = '#[cfg(feature = "a")] pub use inner::f;'
        inner = '#[cfg(feature = "b")] pub fn f() {}'
        self.assertEqual(breaks(before, Version(lib, inner, {"a": ["inner/b"]}, {"b": []})), "")
        self.assertIn("needs a feature besides a", breaks(before, Version(lib, inner, {"a": []}, {"b": []})))
