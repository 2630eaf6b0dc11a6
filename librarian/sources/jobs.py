"""The jobs, targets and scripts of CI and build files, as written. Nothing is expanded or run."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from librarian.sources.documents import (
    Lines,
    Malformed,
    Placed,
    at,
    from_ini,
    from_json,
    from_toml,
    from_yaml,
    several,
    string,
    strings,
    table,
)

_LONGEST_COMMAND = 300
_MOST_INHERITED = 11  # Templates that a GitLab job may extend. GitLab itself stops at this many levels.
_CHATTER = re.compile(r"(?:echo|printf|set -\w+)(?: [^>|&;]*)?")  # Commands that do nothing but print or set options.
_PLACE = r"(?:-C|--prefix|--dir|--cwd|--filter|--workspace)[ =]+"
_RULE = re.compile(r"([^\s:=#][^:=#]*)::?(?![:=])([^;#]*)(?:;(.*))?")
_INVOCATION = re.compile(
    r"(?:\b(?P<make>make)|\$\(MAKE\))(?P<targets>(?: +[^\s;&|]+)*)"
    r"|\b(?:npm|pnpm|yarn|bun|composer) +(?:run(?:-script)? +)?(?P<script>\w[\w:.-]*)"
    r"|\b(?:run-[sp]|npm-run-all2?)(?P<scripts>(?: +[^\s;&|]+)+)"
    r"|\btox +(?:run +|r +)?-e *(?P<environments>[\w,.-]+)"
)


class Job(NamedTuple):
    name: str
    line: int
    triggers: list[str]
    needs: list[str]  # Other jobs, or files, that come first.
    uses: list[str]  # Actions, images and packages.
    commands: list[str]
    directory: str = ""  # Where the commands run, from the root. Empty means beside the file.


def read(path: str, text: str) -> tuple[str, list[Job], str | None]:
    """The tool, its jobs, and why the file cannot be read if it cannot. The path must match PATHS."""
    tool, reader = next((tool, reader) for pattern, tool, reader in _READERS if re.search(f"(^|/)({pattern})$", path))
    try:
        return tool, list(reader(path, text)), None
    except Malformed as error:
        return tool, [], str(error)


def invoked(job: Job, path: str) -> list[tuple[str, str, str]]:
    """The tool, directory and name of each job that its commands seem to start."""
    found = []
    for command in job.commands:
        moved = re.search(rf"(?:\bcd +|\s{_PLACE})([\w./-]+)", command)
        start = job.directory or posixpath.dirname(path)
        directory = posixpath.normpath(posixpath.join(start, moved[1] if moved else ""))
        for call in _INVOCATION.finditer(re.sub(rf"\s{_PLACE}\S+", "", command)):
            tool = "tox" if call["environments"] else "script" if call["targets"] is None else "make"
            if call[0].startswith("composer"):  # Its scripts may have the same names as npm's beside them.
                tool = "composer"
            names = call["environments"] or call["targets"] or call["script"] or call["scripts"] or ""
            found += [(tool, directory, name) for name in re.findall(r"[^\s,\"']+", names)]
    return list(dict.fromkeys(found))


def _github(path: str, text: str) -> Iterator[Job]:
    workflow, triggers = from_yaml(text), []
    events = workflow.get("on")
    for event, filters in (events if isinstance(events, dict) else dict.fromkeys(strings(events))).items():
        only = [each for key in ("branches", "types", "workflows") for each in strings(filters, key)]
        only += (f"tag {each}" for each in strings(filters, "tags"))
        only += filter(None, (string(each, "cron") for each in several(filters)))
        triggers.append(f"{event}({', '.join(only)})" if only else event)
    for name, job in table(workflow, "jobs").items():
        steps, commands = several(job, "steps"), []
        for step in steps:
            folder = string(step, "working-directory")
            commands += [f"cd {folder} && {each}" if folder else each for each in _commands([string(step, "run")])]
        images = [at(job, "container"), *table(job, "services").values()]
        uses = [*(string(each, "uses") for each in (job, *steps)), *(string(x) or string(x, "image") for x in images)]
        uses = [re.sub(r"(@[0-9a-f]{7})[0-9a-f]{33}$", r"\1", each) for each in uses]
        condition = [f"if {' '.join(string(job, 'if').split())}"] if string(job, "if") else []
        folder = string(job, "defaults", "run", "working-directory")
        folder = folder or string(workflow, "defaults", "run", "working-directory") or "."
        yield Job(
            name,
            cast(Placed, name).line,
            triggers + condition,
            strings(job, "needs"),
            _distinct(uses),
            commands,
            folder,
        )


def _gitlab(path: str, text: str) -> Iterator[Job]:
    pipeline = from_yaml(text)
    for name, written in pipeline.items():
        if name.startswith(".") or not isinstance(written, dict):
            continue
        chain = [written]
        for each in chain:
            chain += [table(pipeline, parent) for parent in reversed(strings(each, "extends"))][
                : _MOST_INHERITED - len(chain)
            ]
        job = {key: value for each in (table(pipeline, "default"), *reversed(chain)) for key, value in each.items()}
        if "script" not in job and "trigger" not in job:
            continue
        rules = (string(rule, "if") for rule in several(job, "rules") if string(rule, "when") != "never")
        triggers = [*strings(job, "only"), *strings(job, "only", "refs"), *(f"if {rule}" for rule in rules if rule)]
        needs = [string(each) or string(each, "job") for each in several(job, "needs")]
        images = [job.get("image") or pipeline.get("image"), *several(job, "services")]
        scripts = [each for key in ("before_script", "script", "after_script") for each in several(job, key)]
        yield Job(
            name,
            cast(Placed, name).line,
            [*(triggers or ["push"]), *strings(job, "when")],
            _distinct(needs),
            _distinct(string(each) or string(each, "name") for each in images),
            _commands(line for each in scripts for line in strings(each)),
            ".",
        )


def _make(path: str, text: str) -> Iterator[Job]:
    jobs: dict[str, Job] = {}
    current, in_definition = list[Job](), False
    for number, line in _logical_lines(text):
        if line.startswith(("define ", "endef")) or in_definition:
            in_definition = not line.startswith("endef")
        elif line.startswith("\t"):
            for job in current:
                job.commands.extend(_commands([line.strip().lstrip("@-+")]))
        elif (rule := _RULE.match(line)) and "=" not in rule[2] and rule[1].count("(") == rule[1].count(")"):
            names = [name for name in rule[1].split() if not name.startswith(".") and "%" not in name]
            names = [] if " " in re.sub(r"^[^(]*|[^)]*$", "", rule[1]) else names  # A function's arguments.
            current = [
                jobs.setdefault(name, Job(name, number, [] if jobs else ["default"], [], [], [])) for name in names
            ]
            for job in current:
                job.needs.extend(rule[2].replace("|", " ").split())
                job.commands.extend(_commands([rule[3] or ""]))
    return iter(jobs.values())


def _docker(path: str, text: str) -> Iterator[Job]:
    stages: list[Job] = []
    for number, line in _logical_lines(text):
        instruction, *words = line.split() or [""]
        plain = [word for word in words if not word.startswith("--")]
        sources = [word.removeprefix("--from=") for word in words if word.startswith("--from=")]
        if instruction.upper() == "FROM" and plain and "import" not in plain:
            stages.append(Job(plain[2] if len(plain) > 2 else str(len(stages)), number, [], [], [], [], "."))
            sources = plain[:1]
        if not stages:
            continue
        for source in sources:
            is_stage = any(source == stage.name for stage in stages[:-1])
            (stages[-1].needs if is_stage else stages[-1].uses).append(source)
        if instruction.upper() in ("RUN", "CMD", "ENTRYPOINT"):
            command = re.sub(r"^RUN(?: +--\S+)* +", "", " ".join([instruction.upper(), *words]))
            stages[-1].commands.extend(_commands([command]))
    return (stage._replace(needs=_distinct(stage.needs), uses=_distinct(stage.uses)) for stage in stages)


def _scripts(path: str, text: str) -> Iterator[Job]:
    scripts, lines = table(from_json(text), "scripts"), Lines(text)
    for name, command in scripts.items():
        event = re.sub(r"^(pre|post)-?", "", name)
        is_hook = event != name and (
            event in scripts or event in ("install", "publish", "publishOnly", "pack", "version")
        )
        triggers = [f"{'before' if name.startswith('pre') else 'after'} {event}"] if is_hook else []
        yield Job(name, lines.of_key("scripts", name), triggers, [], [], _commands(strings(command)))


def _tox_ini(path: str, text: str) -> Iterator[Job]:
    sections, lines = from_ini(text), Lines(text)
    for section, own in sections.items():
        if section.partition(":")[0] == "testenv":
            settings = sections.get("testenv", {}) | own
            needs, uses, commands = (_commands([settings.get(key, "")]) for key in ("depends", "deps", "commands"))
            yield Job(section.rpartition(":")[2], lines.at(text.find(f"[{section}]")), [], needs, uses, commands)


def _tox_toml(path: str, text: str) -> Iterator[Job]:
    is_own_file = path.endswith("tox.toml")
    if not is_own_file and "tool.tox" not in text:
        return
    tox, lines = from_toml(text) if is_own_file else table(from_toml(text), "tool", "tox"), Lines(text)
    common = table(tox, "env_run_base")
    for name, own in ({"env_run_base": common} | table(tox, "env")).items():
        settings = common | table(own)
        commands = _commands(" ".join(strings(command)) for command in several(settings, "commands"))
        uses = [*strings(settings, "deps"), *strings(settings, "dependency_groups")]
        triggers = ["default"] if name in ("env_run_base", *strings(tox, "env_list")) else []
        if own:
            line = lines.at(max(0, text.find(name if own is common else f"env.{name}]")))
            yield Job(name, line, triggers, strings(settings, "depends"), uses, commands)


def _commands(scripts: Iterable[str]) -> list[str]:
    lines = (" ".join(line.split()) for script in scripts for _, line in _logical_lines(script))
    return [line[:_LONGEST_COMMAND] for line in lines if line and not _CHATTER.fullmatch(line)]


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """With continued lines joined, and without comment lines."""
    parts: list[tuple[int, str]] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        if not line.lstrip().startswith("#"):
            parts.append((number, line.removesuffix("\\")))
            if not line.endswith("\\"):
                yield parts[0][0], " ".join(part for _, part in parts)
                parts = []


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


_READERS: list[tuple[str, str, Callable[[str, str], Iterator[Job]]]] = [
    (r"\.(github|gitea|forgejo)/workflows/[^/]+\.ya?ml", "github", _github),
    (r"[^/]*\.gitlab-ci\.ya?ml|\.gitlab/ci/.+\.ya?ml", "gitlab", _gitlab),
    (r"(GNUm|M|m)akefile", "make", _make),
    (r"(Docker|Container)file(\.[\w-]+)?|[^/]+\.[Dd]ockerfile", "docker", _docker),
    (r"(package|composer)\.json", "script", _scripts),
    (r"tox\.ini", "tox", _tox_ini),
    (r"(tox|pyproject)\.toml", "tox", _tox_toml),
]
PATHS = f"(^|/)({'|'.join(pattern for pattern, _, _ in _READERS)})$"  # For Python and for DuckDB.
