"""The signals that rank files and entities. Each gives values from 0 to 1, and docs/search.md describes them."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from posixpath import basename

from librarian.analysis.terms import terms
from librarian.queries.search.matches import File, Hit, Matches, Scores, best_by, scaled
from librarian.queries.search.mentions import module_of
from librarian.shipped import sql


@dataclass(frozen=True)
class Signal:
    group: str  # Signals are tried, and turned off, by group.
    values: Callable[[Matches], Scores]
    finds: bool = True  # False if it only reorders what others have found.


def _total(pairs: Iterable[tuple[str, float]]) -> Scores:
    parts = defaultdict(list)
    for key, value in pairs:
        parts[key].append(value)
    return {key: math.fsum(values) for key, values in parts.items()}


def _damped(counts: Mapping[str, float]) -> Scores:
    return scaled({key: math.log1p(count) for key, count in counts.items()})


def _saturated(counts: Mapping[str, float]) -> Scores:
    """For evidence whose own size means something, so that the best of weak matches does not count as strong."""
    return {key: count / (1 + count) for key, count in counts.items()}


def _field(field: str, title: bool = False) -> Callable[[Matches], Scores]:
    return lambda matches: scaled(matches.in_files(field, title))


def _chunks(by: str, field: str, title: bool = False) -> Callable[[Matches], Scores]:
    return lambda matches: scaled(best_by(by, matches.in_chunks(field, title)))


def _among_source(signal: Callable[[Matches], Scores]) -> Callable[[Matches], Scores]:
    """Against the best source file. Tests and docs repeat a report's words, and make all source look far behind."""
    return lambda matches: scaled({path: x for path, x in signal(matches).items() if _is_source(matches.files[path])})


def _is_source(file: File) -> bool:
    return file.role == "source" and file.is_code


def _asked_role(matches: Matches) -> Scores:
    return {path: 1.0 for path, file in matches.files.items() if file.role in matches.query.roles}


def _smallness(matches: Matches) -> Scores:
    """A large file has more chunks, names and commits with which to match by chance."""
    sizes = _damped({path: file.lines for path, file in matches.files.items()})
    return {path: 1 - size for path, size in sizes.items()}


def _path(matches: Matches) -> Scores:
    """The first word of a path that matches tells the most."""
    return {path: math.sqrt(score) for path, score in scaled(matches.in_files("path")).items()}


def _many_chunks(matches: Matches) -> Scores:
    hits = matches.in_chunks("body")
    return _damped(_total((hit.path, (hit.score / hits[0].score) ** 4) for hit in hits))


def _file_name(title: bool) -> Callable[[Matches], Scores]:
    """The share of the words of a file's name that the query has."""

    def values(matches: Matches) -> Scores:
        asked = matches.query.title_terms if title else matches.query.terms
        names = {
            path: terms(basename(module_of(path)).replace("_", " ")).split() for path in matches.in_files("path", title)
        }
        return {path: sum(term in asked for term in name) / len(name) for path, name in names.items() if name}

    return values


def _paths(matches: Matches) -> Scores:
    found = [*map(matches.paths.files, matches.query.paths), *map(matches.paths.modules, matches.query.names)]
    return {path: 1 / len(files) for files in sorted(found, key=len, reverse=True) for path in files}


def _frames(matches: Matches) -> Scores:
    found = [files for files in map(matches.paths.files, matches.query.frames) if files]
    return {path: 1 / len(files) / depth for depth, files in reversed(list(enumerate(found, 1))) for path in files}


def _defines(hits: list[Hit]) -> Scores:
    return _saturated(
        _total((path, score) for path, _, score in {(h.path, h.entity.rpartition(".")[2], h.score) for h in hits})
    )


def _near(by: str, *facets: str, of_files: bool | None = None) -> Callable[[Matches], Scores]:
    def values(matches: Matches) -> Scores:
        texts = (text for text in matches.nearness.texts if text.facet in facets)
        wanted = (text for text in texts if of_files in (None, text.id == text.path))
        return {getattr(text, by): text.score for text in sorted(wanted, key=lambda text: text.score)}

    return values


def _messages(title: bool) -> Callable[[Matches], Scores]:
    return lambda matches: _damped({path: math.fsum(each) for path, each in matches.in_messages(title).items()})


def _neighbours(query: str) -> Callable[[Matches], Scores]:
    def values(matches: Matches) -> Scores:
        seeds = scaled(matches.seeds)
        rows = matches.db.tuples(sql(query), seeds=json.dumps(list(seeds)))
        return _saturated(_total((other, seeds[seed] * strength) for seed, other, strength in rows))

    return values


def _where(test: Callable[[File], bool]) -> Callable[[Matches], Scores]:
    return lambda matches: {path: 1.0 for path, file in matches.files.items() if test(file)}


def _guides(matches: Matches) -> Scores:
    return dict.fromkeys(matches.db.column("SELECT DISTINCT path FROM guide_passages"), 1.0)


FILE_SIGNALS = {
    "text": Signal("text", _field("body")),
    "title_text": Signal("title", _field("body", title=True)),
    "chunk": Signal("chunks", _chunks("path", "body")),
    "title_chunk": Signal("title", _chunks("path", "body", title=True)),
    "many_chunks": Signal("chunks", _many_chunks),
    "word_order": Signal("word order", lambda matches: scaled(best_by("path", matches.in_order))),
    "names": Signal("defined names", _field("names")),
    "title_names": Signal("title", _field("names", title=True)),
    "one_name": Signal("defined names", _chunks("path", "name", title=True)),
    "path": Signal("paths", _path),
    "title_path": Signal("title", _field("path", title=True)),
    "file_name": Signal("paths", _file_name(title=False)),
    "title_file_name": Signal("title", _file_name(title=True)),
    "mentioned_path": Signal("traces and paths", _paths),
    "stack_frame": Signal("traces and paths", _frames),
    "mentioned_name": Signal("code names", lambda matches: _defines(matches.named)),
    "name_in_title": Signal("code names", lambda matches: _defines(matches.named_in_title)),
    "semantic_file": Signal(
        "semantic vectors", lambda matches: scaled(_near("path", "semantic", of_files=True)(matches))
    ),
    "semantic_entity": Signal("semantic vectors", _near("path", "semantic", of_files=False)),
    "passage": Signal("passage vectors", _near("path", "passage")),
    "structural": Signal("structural vectors", _near("path", "structural")),
    "dependency": Signal("dependency vectors", _near("path", "dependency")),
    "usage": Signal("usage vectors", _near("path", "usage")),
    "messages": Signal("commit messages", _messages(title=False)),
    "title_messages": Signal("commit messages", _messages(title=True)),
    "recent_changes": Signal(
        "recent changes", lambda m: _damped(dict(m.db.tuples(sql("queries/recent_changes")))), False
    ),
    "cochange": Signal("co-change", _neighbours("queries/changed_with_seeds"), False),
    "graph": Signal("graph", _neighbours("queries/used_by_seeds"), False),
    "small": Signal("size", _smallness, False),
    "source": Signal("role", _where(_is_source), False),
    "docs": Signal("role", _where(lambda file: file.role == "docs"), False),
    "own_file": Signal("role", _where(lambda file: file.role not in ("vendored", "generated")), False),
    "not_test": Signal("role", _where(lambda file: file.role != "test"), False),
    "guide": Signal("guides", _guides, False),
    "advice": Signal("guides", lambda matches: _guides(matches) if matches.query.asks_advice else {}),
    "asked_role": Signal("role", _asked_role, False),
    "source_by_default": Signal(
        "role", lambda matches: {} if matches.query.roles else _where(_is_source)(matches), False
    ),
    "source_chunk": Signal("among source", _among_source(_chunks("path", "body"))),
    "title_source_text": Signal("among source", _among_source(_field("body", title=True))),
    "title_source_chunk": Signal("among source", _among_source(_chunks("path", "body", title=True))),
}

# An entity's rank is that of its file and these.
ENTITY_SIGNALS = {
    "own_text": Signal("chunks", _chunks("entity", "body")),
    "own_title_text": Signal("title", _chunks("entity", "body", title=True)),
    "own_name": Signal("defined names", _chunks("entity", "name", title=True)),
    "own_word_order": Signal("word order", lambda matches: scaled(best_by("entity", matches.in_order))),
    "own_mention": Signal("code names", lambda matches: best_by("entity", matches.named)),
    "own_vector": Signal("semantic vectors", _near("id", "semantic", "passage")),
}


def uses_vectors(signal: Signal) -> bool:
    return signal.group.endswith("vectors")
