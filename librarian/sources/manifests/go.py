"""Go modules and workspaces. Go builds with the very versions that go.mod names, so it is its own lock file."""

from librarian.sources.documents import Malformed
from librarian.sources.manifests.facts import Dependency, Locked, Manifest


def module(path: str, text: str) -> Manifest:
    manifest, block = Manifest(is_package=path.endswith(".mod")), list[str]()
    replaced: dict[str, str] = {}
    for number, line in enumerate(text.split("\n"), 1):
        code, _, comment = line.partition("//")
        match [*block, *(word.strip('"`') for word in code.replace("(", " ( ").split())]:
            case [directive, "("]:
                block = [directive]
            case [_, ")"]:
                block = []
            case ["module", name]:
                manifest.name = name
            case ["use", folder]:
                manifest.members.append(folder)
            case ["require", name, version]:
                is_indirect = comment.strip().startswith("indirect")
                manifest.dependencies.append(
                    Dependency(name, version, "indirect" if is_indirect else "runtime", number)
                )
            case ["replace", name, *rest] if "=>" in rest:
                replaced[name] = " ".join(rest[rest.index("=>") + 1 :]).removeprefix(f"{name} ")
    if block:
        raise Malformed(f"its {block[0]} block is never closed")
    manifest.locked = [Locked(each.name, replaced.get(each.name, each.range)) for each in manifest.dependencies]
    return manifest
