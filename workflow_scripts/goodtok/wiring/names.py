"""Which rules are ours. A workflow that imports them may rename them, and has rules of its own."""

from pathlib import Path
from typing import Any


def own_name(rule: Any) -> str | None:
    """The name that it has in rules/."""
    return getattr(rule, "goodtok_name", None)


def own_rule(workflow: Any, name: str) -> Any:
    return {own_name(rule): rule for rule in workflow.rules}[name]


def mark_as_own(rules: Any, folder: Path) -> None:
    """Snakemake's `rules` has the names from before any renaming."""
    for name, proxy in rules._rules.items():
        file = Path(str(proxy.rule.snakefile)).absolute()
        if file == folder / "Snakefile" or file.parent == folder / "rules":
            proxy.rule.goodtok_name = name
