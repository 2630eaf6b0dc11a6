"""A repository of any size, in four languages, with all that could make an index grow faster than its input.

At size 1 it has 600,000 lines and 10,000 commits. These grow with the size:

- Common names. Every file has a `run`, a `close` and a `helper`, and calls them on values of unknown type.
- A hierarchy. Every file's class overrides the hub's methods, and every file calls those through the hub's type.
- Hub files. Every file imports its language's, and one commit in three changes one of them, or the changelog.
- Huge commits. Three touch every file.
"""

import random
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

FILES, COMMITS, AUTHORS = 1500, 10_000, 60
FILES_IN_A_PACKAGE, FUNCTIONS, STATEMENTS = 25, 23, 12
_FIRST_COMMIT, _HISTORY_SECONDS = 1_400_000_000, 300_000_000
_WORDS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", ["n", "rt", "st", "ld", "mp"], ["er", "al"])]
_VERBS = ("Fix", "Add", "Update", "Refactor", "Remove", "Speed up")


@dataclass(frozen=True)
class Language:
    path: str
    test_path: str
    hub_path: str
    hub: str
    head: str
    function: str
    statements: tuple[str, ...]
    tail: str
    comment: str


LANGUAGES = (
    Language(
        "app/{package}/{name}.py",
        "tests/{package}/test_{name}.py",
        "app/hub.py",
        "class Base:\n    def run(self, x):\n        return x\n\n    def close(self):\n        pass\n\n\n"
        "def log(x):\n    return x\n",
        "import os\nfrom app.hub import Base, log\nfrom app.{other_package}.{other} import {Other}\n\n"
        'LIMIT = os.environ.get("LIMIT")\n\n\ndef helper(x):\n    return log(x)\n\n\nclass {Name}(Base):\n'
        "    def run(self, x):\n        return helper(x)\n\n    def close(self):\n        log(0)\n\n",
        '    def {function}(self, base: Base, thing, x):\n        """{words}."""\n{body}        return x\n\n',
        (
            "        {word} = helper(x) + {number}\n",
            "        x = log(x) * {number}\n",
            "        x = base.run(x)\n",
            "        thing.close()\n",
            "        x = {Other}().run({number})\n",
            "        x = self.{sibling}(base, thing, {number})\n",
            "        x = x * {number} if x > 1 else {number}\n",
            "        # {words}\n",
        ),
        "",
        "#",
    ),
    Language(
        "web/{package}/{name}.ts",
        "web/{package}/{name}.test.ts",
        "web/hub.ts",
        "export class Base {\n  run(x: number) { return x }\n  close() {}\n}\n"
        "export function log(x: number) { return x }\n",
        'import {{ Base, log }} from "../hub"\nimport {{ {Other} }} from "../{other_package}/{other}"\n\n'
        "function helper(x: number) {{ return log(x) }}\n\nexport class {Name} extends Base {{\n"
        "  run(x: number) {{ return helper(x) }}\n  close() {{ log(0) }}\n\n",
        "  /** {words}. */\n  {function}(base: Base, thing: any, x: number) {{\n{body}    return x\n  }}\n\n",
        (
            "    var {word} = helper(x) + {number}\n",
            "    x = log(x) * {number}\n",
            "    x = base.run(x)\n",
            "    thing.close()\n",
            "    x = new {Other}().run({number})\n",
            "    x = this.{sibling}(base, thing, {number})\n",
            "    x = x > 1 ? x * {number} : {number}\n",
            "    // {words}\n",
        ),
        "}\n",
        "//",
    ),
    Language(
        "src/main/java/big/{package}/{Name}.java",
        "src/test/java/big/{package}/{Name}.java",
        "src/main/java/big/Base.java",
        "package big;\n\npublic class Base {\n  public int run(int x) { return x; }\n  public void close() {}\n"
        "  public static int log(int x) { return x; }\n}\n",
        "package big.{package};\n\nimport big.Base;\nimport big.{other_package}.{Other};\n\n"
        "public class {Name} extends Base {{\n  int helper(int x) {{ return log(x); }}\n"
        "  public int run(int x) {{ return helper(x); }}\n  public void close() {{ log(0); }}\n\n",
        "  /** {words}. */\n  public int {function}(Base base, Thing thing, int x) {{\n{body}    return x;\n  }}\n\n",
        (
            "    int {word}{number} = helper(x);\n",
            "    x = Base.log(x) * {number};\n",
            "    x = base.run(x);\n",
            "    thing.close();\n",
            "    x = new {Other}().run({number});\n",
            "    x = {sibling}(base, thing, {number});\n",
            "    x = x > 1 ? x * {number} : {number};\n",
            "    // {words}\n",
        ),
        "}\n",
        "//",
    ),
    Language(
        "pkg/{package}/{name}.go",
        "pkg/{package}/{name}_test.go",
        "pkg/hub/hub.go",
        "package hub\n\ntype Base interface {\n\tRun(x int) int\n\tClose()\n}\n\nfunc Log(x int) int { return x }\n",
        'package {package}\n\nimport (\n\t"example.com/big/pkg/hub"\n\tother "example.com/big/pkg/{other_package}"\n)\n'
        "\ntype {Name} struct{{}}\n\nfunc (s {Name}) helper(x int) int {{ return hub.Log(x) }}\n"
        "func (s {Name}) Run(x int) int {{ return s.helper(x) }}\nfunc (s {Name}) Close() {{ hub.Log(0) }}\n\n",
        "// {words}.\nfunc (s {Name}) {function}(base hub.Base, thing Thing, x int) int {{\n{body}\treturn x\n}}\n\n",
        (
            "\t{word}{number} := s.helper(x)\n",
            "\tx = hub.Log(x) * {number}\n",
            "\tx = base.Run(x)\n",
            "\tthing.Close()\n",
            "\tx = other.{Other}{{}}.Run({number})\n",
            "\tx = s.{sibling}(base, thing, {number})\n",
            "\tx = x*{number} + 1\n",
            "\t// {words}\n",
        ),
        "",
        "//",
    ),
)


def names_of(number: int) -> dict[str, str]:
    nth = number // len(LANGUAGES)
    name, package = f"{_WORDS[nth % len(_WORDS)]}{nth}", nth // FILES_IN_A_PACKAGE
    return {"name": name, "Name": name.title(), "package": f"{_WORDS[-package % len(_WORDS)]}{package}"}


def is_test(number: int) -> bool:
    return number // len(LANGUAGES) % 5 == 4


def words(chance: random.Random) -> str:
    return " ".join(chance.choices(_WORDS, k=5))


def source_file(number: int) -> tuple[str, str]:
    """Its path and text, which are the same at every size."""
    chance, language, names = random.Random(number), LANGUAGES[number % len(LANGUAGES)], names_of(number)
    earlier = [n for n in range(number % len(LANGUAGES), number, len(LANGUAGES))[-200:] if not is_test(n)]
    other = names_of(chance.choice(earlier or [number]))
    names |= {"other": other["name"], "Other": other["Name"], "other_package": other["package"]}
    functions = [("test_" if is_test(number) else "") + word for word in chance.sample(_WORDS, FUNCTIONS)]
    text = [language.head.format(**names)]
    for function in functions:
        body = "".join(
            statement.format(
                **names,
                word=chance.choice(_WORDS),
                words=words(chance),
                number=chance.randrange(1000),
                sibling=chance.choice(functions),
            )
            for statement in chance.choices(language.statements, k=STATEMENTS + 1)
        )
        text.append(language.function.format(**names, function=function, words=words(chance), body=body))
    return (language.test_path if is_test(number) else language.path).format(**names), "".join(text) + language.tail


def commits(size: float) -> Iterator[tuple[str, dict[str, str]]]:
    """Each one's message and files."""
    chance, count = random.Random(0), int(COMMITS * size)
    texts = dict(map(source_file, range(int(FILES * size))))
    paths, hubs = list(texts), [language.hub_path for language in LANGUAGES]
    marks = {path: LANGUAGES[n % len(LANGUAGES)].comment for each in (paths, hubs) for n, path in enumerate(each)}
    texts |= {language.hub_path: language.hub for language in LANGUAGES}
    texts |= {"go.mod": "module example.com/big\n", "README.md": "# Big\n", "CHANGES.md": "# Changes\n"}
    yield "Import the code", texts
    for number in range(1, count):
        first = chance.randrange(len(paths))
        touched = paths[first : first + chance.choice([1, 1, 5, 9]) : len(LANGUAGES)]
        if number in (count // 2, count - 10):
            touched = paths
        elif number % 3 == 0:
            touched = [*touched, chance.choice([hubs[first % len(LANGUAGES)], "CHANGES.md"])]
        changed = {path: f"{texts[path]}{marks.get(path, '-')} {words(chance)}\n" for path in touched}
        yield f"{chance.choice(_VERBS)} {words(chance)} (#{number})", changed


def generate(root: Path, size: float) -> Path:
    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    with subprocess.Popen(["git", "fast-import", "--quiet"], cwd=root, stdin=subprocess.PIPE, text=True) as git:
        for number, (message, files) in enumerate(commits(size)):
            author = number * 7919 % max(1, int(AUTHORS * size))
            at = _FIRST_COMMIT + int(number * _HISTORY_SECONDS / (COMMITS * size))
            git.stdin.write(f"commit refs/heads/main\ncommitter Author {author} <a{author}@example.com> {at} +0000\n")
            git.stdin.write(data(message))
            git.stdin.writelines(f"M 100644 inline {path}\n{data(text)}" for path, text in files.items())
            if number % 500 == 499:
                git.stdin.write(f"reset refs/tags/v1.{number // 500}.0\nfrom refs/heads/main\n\n")
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)
    return root
