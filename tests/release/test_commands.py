"""The checks on the binary fail when they should. A shell script stands in for it."""

import json
import shutil
import tempfile
import unittest
from pathlib import Path

from release import facts, flags, outputs, pixels, snippets, stored
from release.tools import Checkout, Failure, Scumble

ROOT = Path(__file__).parents[2]
PICTURES = ROOT / "tests/release/b15f4b5/pictures"

HELP = """Usage: scumble [OPTIONS] --out <PATH> [STYLE]

Arguments:
  [STYLE]  A style

Options:
      --out <PATH>
          Where to write

      --to <TO>
          Possible values:
          - wgsl: A folder
          - mpv

          [default: wgsl]

      --check
          Write nothing
"""

EFFECT = """alias Picture = texture_2d<f32>;
@group(0) @binding(0) var colour: Picture;
@compute @workgroup_size(64) fn main() {}"""


class WithStandIn(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def stand_in(self, script: str) -> Scumble:
        binary = self.folder / "scumble"
        binary.write_text(f"#!/bin/sh\n{script}\n")
        binary.chmod(0o755)
        return Scumble(binary, self.folder)

    def printing(self, text: str) -> Scumble:
        return self.stand_in(f"cat <<'END'\n{text}\nEND")


class Flags(WithStandIn):
    def breaks(self, old: str, new: str) -> str:
        released = flags.describe(self.printing(HELP))
        return "\n".join(facts.breaks(released, flags.describe(self.printing(HELP.replace(old, new)))))

    def test_what_a_script_would_trip_on_is_named(self) -> None:
        self.assertIn("lost `--check", self.breaks("--check", "--verify"))
        self.assertIn("--check: takes a value", self.breaks("--check", "--check <HOW>"))
        self.assertIn("--to can be mpv", self.breaks("- mpv", "- placebo"))
        self.assertIn("--to by default: mpv", self.breaks("default: wgsl", "default: mpv"))
        self.assertIn("now needs --to", self.breaks("[OPTIONS]", "[OPTIONS] --to <TO>"))
        self.assertIn("now needs argument 1", self.breaks("[STYLE]", "<STYLE>"))

    def test_more_choices_and_other_words_pass(self) -> None:
        self.assertEqual(self.breaks("- mpv", "- mpv\n          - godot"), "")
        self.assertEqual(self.breaks("PATH", "DIR"), "")
        self.assertEqual(self.breaks(" --out <PATH> [STYLE]", " [STYLE]"), "")


class Outputs(WithStandIn):
    def breaks(self, script: str, old: str, new: str, command: str = "bake") -> str:
        released = outputs.describe(self.stand_in(script), [command])
        today = outputs.describe(self.stand_in(script.replace(old, new)), released)
        return "\n".join(facts.breaks(released, today))

    def test_a_shader_keeps_its_name_bindings_and_entry_point(self) -> None:
        script = f"echo '{EFFECT}' >effect.wgsl"
        self.assertIn("writes effect.wgsl", self.breaks(script, "effect.wgsl", "look.wgsl"))
        self.assertIn("bindings", self.breaks(script, "binding(0)", "binding(1)"))
        self.assertIn("bindings", self.breaks(script, "<f32>", "<u32>"))
        self.assertIn("bindings", self.breaks(script, "@compute", "@group(0) @binding(4) var s: sampler; @compute"))
        self.assertIn("entry point main", self.breaks(script, "main", "run"))
        self.assertEqual(self.breaks(script, "Picture", "P"), "")

    def test_a_manifest_keeps_its_version(self) -> None:
        self.assertIn("version: 1", self.breaks("""echo '{"version": 1}' >manifest.json""", "1", "2"))

    def test_json_keeps_its_keys_and_its_single_pass(self) -> None:
        script = """echo '{"bytes": 1, "passes": [{"entry": "main"}]}'"""
        self.assertIn("bytes: number", self.breaks(script, "bytes", "size", "info --json"))
        self.assertIn("passes: 2", self.breaks(script, "}]", '}, {"entry": "more"}]', "info --json"))
        self.assertEqual(self.breaks(script, "1", '2, "more": true', "info --json"), "")

    def test_a_snippet_keeps_its_functions(self) -> None:
        released = snippets.describe(self.printing("fn cnn_gate(x: vec4f) -> vec4f {}"), ["activations"])
        renamed = snippets.describe(self.printing("fn cnn_gate(value: vec4f) -> vec4f {}"), released)
        retyped = snippets.describe(self.printing("fn cnn_gate(x: f32) -> vec4f {}"), released)
        self.assertEqual(facts.breaks(released, renamed), [])
        self.assertIn("cnn_gate", facts.breaks(released, retyped)[0])


class StoredFiles(WithStandIn):
    def pixel_breaks(self, command: str, script: str) -> list[str]:
        shutil.copy(PICTURES / "input.png", self.folder / "kept.png")
        (self.folder / pixels.COMMANDS_FILE).write_text(json.dumps({"kept.png": command}))
        return list(pixels.breaks(self.stand_in(script), self.folder))

    def test_other_pixels_fail(self) -> None:
        for command in ["apply", "render"]:
            self.assertEqual(self.pixel_breaks(command, "cp kept.png drawn.png"), [])
            [message] = self.pixel_breaks(command, f"cp '{PICTURES}/styles-ink.json.png' drawn.png")
            self.assertIn("differs from kept.png", message)

    def test_a_file_that_does_not_open_fails(self) -> None:
        [message] = self.pixel_breaks("apply", "echo unknown version >&2; exit 1")
        self.assertIn("unknown version", message)

    def test_a_graph_that_loses_a_value_fails(self) -> None:
        (self.folder / "graph.json").write_text('{"version": 1, "nodes": [{"id": 1, "x": 5}]}')
        scumble = self.stand_in("""echo '{"version": 2, "nodes": [{"id": 1, "more": 0}]}' >converted.json""")
        self.assertEqual(list(stored.graph_losses(scumble, Path("graph.json"))), ["nodes[0].x was 5, and is null"])

    def test_a_commit_that_the_clone_lacks_is_explained(self) -> None:
        with self.assertRaisesRegex(Failure, "0000000 is not in this clone's history"):
            Checkout(ROOT, self.folder).extract("0000000", self.folder / "source")
