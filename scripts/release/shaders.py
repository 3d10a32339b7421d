"""What a host, or a shader that includes one of ours, sees of a shader's text."""

import re
from collections.abc import Iterator
from pathlib import Path


def interface(path: Path) -> Iterator[str]:
    text = re.sub(r"//.*", "", path.read_text())
    if path.name == "cnn_weights_generated.wgsl":
        # Only the first of each layer's groups, since the rest are numbered likewise and would fill the record.
        names = re.findall(r"\bconst (\w+)", text)
        yield from (f"declares {name}" for name in names if not re.search(r"_(OUT|IN)[1-9]", name))
    elif path.suffix == ".wgsl":
        yield from wgsl_interface(text)
    elif path.suffix == ".hlsl":
        yield from (f"binds {register}" for register in re.findall(r"register\((\w+)\)", text))
        yield from main_function(text)
    elif path.suffix in (".glsl", ".frag", ".vert"):
        yield from (f"binds {number}" for number in re.findall(r"\bbinding\s*=\s*(\d+)", text))
        uniforms = re.findall(r"\buniform (?:highp )?(\w+) (cnn_colour|cnn_depth|cnn_controls)\b", text)
        yield from (f"uniform {name}: {kind}" for kind, name in uniforms)
        yield from main_function(text)


def main_function(text: str) -> Iterator[str]:
    if re.search(r"\bmain\s*\(", text):
        yield "has the entry point main"


def wgsl_interface(text: str) -> Iterator[str]:
    # A host must fill every binding, so they are one fact, which a further binding changes.
    yield f"bindings: {'; '.join(wgsl_bindings(text))}"
    for stage, name in re.findall(r"@(compute|vertex|fragment)\b[^{]*?\bfn\s+(\w+)", text):
        yield f"has the {stage} entry point {name}"


def wgsl_bindings(text: str) -> list[str]:
    aliases = dict(re.findall(r"\balias\s+(\w+)\s*=\s*([^;]+);", text))
    # A struct's name and its members' names are the shader's own business, but their types are the host's too.
    for name, members in re.findall(r"\bstruct\s+(\w+)\s*\{([^}]*)\}", text):
        aliases[name] = f"{{{without_names(members)}}}"
    pattern = r"@group\((\d+)\)\s*@binding\((\d+)\)\s*var\s*(<[^>]*>)?\s*\w+\s*:\s*([^;]+);"
    bindings = []
    for group, number, space, kind in re.findall(pattern, text):
        written_out = "".join(aliases.get(kind, kind).split())
        bindings.append(f"{group}.{number} {space}{written_out}")
    return sorted(bindings)


def wgsl_functions(text: str) -> Iterator[str]:
    """Each function's name, with the types that it takes and gives."""
    bare = re.sub(r"//.*|@\w+(\([^)]*\))?", "", text)
    for name, parameters, result in re.findall(r"\bfn\s+(\w+)\s*\(([^)]*)\)([^{]*)", bare):
        yield " ".join(f"fn {name}: ({without_names(parameters)}) {result}".split())


def without_names(declarations: str) -> str:
    """`f32, vec2i` of `a: f32, b: vec2i,`."""
    return re.sub(r"\w+\s*:", "", declarations).strip().rstrip(",")
