"""The commands, their arguments and flags, and those flags' values and defaults, as `--help` lists them."""

import re

from release.facts import Facts
from release.tools import Scumble

ENTRY_HEAD = re.compile(
    r"""^[ ]{2,6}(?:
        (?:(?P<short>-\w),[ ])?(?P<long>--[\w-]+)(?P<value>[ =]\[?<[^>]+>)?
        | (?P<positional><[^>]+>|\[[A-Z][^\]]*\])
    )(?P<many>\.\.\.)?""",
    re.MULTILINE | re.VERBOSE,
)


def describe(scumble: Scumble, command: str = "") -> Facts:
    """Of a command and all those under it."""
    text = scumble.run(f"{command} --help")
    facts = {f"scumble {command}".strip(): help_facts(text)}
    for name in subcommands(text):
        facts |= describe(scumble, f"{command} {name}".strip())
    return facts


def subcommands(text: str) -> list[str]:
    section = text.partition("\nCommands:\n")[2].partition("\n\n")[0]
    return [name for name in re.findall(r"^  (\S+)", section, re.MULTILINE) if name != "help"]


def help_facts(text: str) -> set[str]:
    usage = text.partition("Usage: ")[2].partition("\n")[0]
    facts = {f"needs {flag}" for flag in re.findall(r" (--[\w-]+)", usage)}
    positionals = 0
    for head in ENTRY_HEAD.finditer(text):
        if head["long"]:
            name = head["long"]
            facts.add(f"{name}: takes {'a value' if head['value'] else 'no value'}")
        elif f"[-- <{head['positional'][1:-1]}>" in usage:
            name = "what follows --"
            facts.add(name)
        else:
            positionals += 1
            name = f"argument {positionals}"
            facts.add(name)
            if head["positional"].startswith("<"):
                facts.add(f"needs {name}")
        if head["short"]:
            facts.add(f"{name} is also {head['short']}")
        if head["many"]:
            facts.add(f"{name} repeats")
        facts.update(f"{name} {fact}" for fact in value_facts(entry_body(text, head.end())))
    return facts


def entry_body(text: str, start: int) -> str:
    """Up to the next entry or heading."""
    following = ENTRY_HEAD.search(text, start)
    body = text[start : following.start() if following else None]
    return re.split(r"\n(?=\S)", body)[0]


def value_facts(body: str) -> set[str]:
    values = re.findall(r"^ +- ([^\s:]+)", body.partition("Possible values:")[2], re.MULTILINE)
    unwrapped = " ".join(body.split())
    if listed := re.search(r"\[possible values: ([^\]]+)\]", unwrapped):
        values += listed[1].split(", ")
    facts = {f"can be {value}" for value in values}
    # A default that is told in words may be reworded, so only a single word counts.
    if default := re.search(r"\[default: ([^\s,\]]+)[,\]]", unwrapped):
        facts.add(f"by default: {default[1]}")
    return facts
