"""Help with groups and examples, and what the shell can complete."""

import tomllib
from pathlib import Path
from typing import Any

from typer.core import TyperCommand, TyperGroup


def examples() -> dict[str, dict[str, list[str]]]:
    """By group, and then by command."""
    return tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))


def _write_examples(name: str | None, formatter: Any) -> None:
    if lines := next((group[name] for group in examples().values() if name in group), None):
        with formatter.section("Examples"):
            for line in lines:
                formatter.write(f"  librarian {line}\n")


class Command(TyperCommand):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(self.name, formatter)


class Subcommands(TyperGroup):
    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        _write_examples(self.name, formatter)


class Commands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for title, names in examples().items():
            with formatter.section(title):
                summaries = ((name, (self.commands[name].help or "").partition("\n\n")[0]) for name in names)
                formatter.write_dl([(name.ljust(width), summary) for name, summary in summaries])


def repository_names(incomplete: str) -> list[str]:
    from librarian.store import registry
    from librarian.store.home import Home

    return [name for name in registry.registered(Home.from_environment()) if name.startswith(incomplete)]


def map_names(incomplete: str) -> list[str]:
    from librarian import shipped

    return [name for name in shipped.map_names() if name.startswith(incomplete)]
