"""The form in which an interface is recorded and compared: lines of text, listed under their subject.

A later version may offer more than a release, and ask for less. So a fact that starts with "needs" may go but not
come, and any other may come but not go.
"""

from pathlib import Path

Facts = dict[str, set[str]]

INDENT = "    "


def is_need(fact: str) -> bool:
    return fact.startswith("needs ")


def write(path: Path, facts: Facts) -> None:
    lines = []
    for subject in sorted(facts):
        lines.append(subject)
        lines.extend(INDENT + fact for fact in sorted(facts[subject]))
    path.write_text("\n".join(lines) + "\n")


def read(path: Path) -> Facts:
    facts: Facts = {}
    subject = ""
    for line in path.read_text().splitlines():
        if line.startswith(INDENT):
            facts[subject].add(line.strip())
        else:
            subject = line
            facts[subject] = set()
    return facts


def breaks(released: Facts, today: Facts) -> list[str]:
    """A message for each way in which today's interface fails a user of the released one."""
    messages = []
    for subject, promised in sorted(released.items()):
        if subject not in today:
            messages.append(f"{subject} is gone")
            continue
        added = sorted(today[subject] - promised)
        for fact in sorted(promised - today[subject]):
            if not is_need(fact):
                messages.append(f"{subject} lost `{fact}`{successor(fact, added)}")
        messages.extend(f"{subject} now {fact}" for fact in added if is_need(fact))
    return messages


def successor(lost: str, added: list[str]) -> str:
    """A hint at what a lost fact has become: a new one that reads the same up to its colon."""
    head, colon, _ = lost.partition(": ")
    for fact in added:
        if colon and fact.startswith(head + colon):
            return f", and has `{fact}`"
    return ""
