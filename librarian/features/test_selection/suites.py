"""The `Suite` and `Case` types."""

from dataclasses import dataclass

NOT_BUILT = "These tests are compiled only for another platform or with a compiler flag, so the command may skip them."


@dataclass(frozen=True, order=True)
class Suite:
    """The tests that one command runs."""

    folder: str  # Where to run it. Empty for the root.
    runner: str  # `unknown` where only the files are known.
    launcher: tuple[str, ...] = ()  # The command, up to the tests.
    caveat: str = ""  # Why the command may not run them.
    mounts: bool = False  # Cypress's component tests, which import what they test.

    @property
    def is_opaque(self) -> bool:
        """Whether its tests drive a browser or are made by a macro, so that their code does not show what they run."""
        in_browser = self.runner in ("playwright", "cypress") and not self.mounts
        return in_browser or "--tests" in self.launcher

    def relative(self, path: str) -> str:
        return path.removeprefix(f"{self.folder}/") if self.folder else path


@dataclass(frozen=True)
class Case:
    """A test, as its runner knows it."""

    suite: Suite
    id: str
    group: str  # What the runner calls its file, class or package. Empty if it has no name for that.
    path: str
    line: int
    node: str  # In the graph of ties. It is `entity`, except for a method that a class inherits.
    entity: str
    owner: str  # The class or file that it runs in.
