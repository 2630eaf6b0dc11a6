"""Where a text has secrets: by their shape, by the name that they are given, or by the kind of file."""

import re
from collections.abc import Iterator
from posixpath import basename

from librarian.sources.secrets import MASK

# Each with text that it must contain: a substring test is far cheaper than a scan that finds nothing.
_TOKENS = [
    (kind, hints, re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)"))
    for kind, hints, pattern in (
        ("aws_key", ("AKIA", "ASIA"), r"A[KS]IA[A-Z0-9]{16}"),
        ("github_token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{20,}"),
        ("github_token", ("github_pat_",), r"github_pat_\w{20,}"),
        ("gitlab_token", ("glpat-",), r"glpat-[\w-]{20,}"),
        ("slack_token", ("xox",), r"xox[abeprs]-[A-Za-z0-9-]{10,}"),
        ("stripe_key", ("k_live_", "k_test_", "whsec_"), r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
        ("google_key", ("AIza",), r"AIza[\w-]{30,}"),
        ("api_key", ("sk-",), r"sk-(?=[\w-]{0,200}\d)[\w-]{20,}"),
        ("npm_token", ("npm_",), r"npm_[A-Za-z0-9]{36}"),
        ("pypi_token", ("pypi-AgE",), r"pypi-AgE[\w-]{40,}"),
        ("huggingface_token", ("hf_",), r"hf_[A-Za-z0-9]{34,}"),
        ("sendgrid_key", ("SG.",), r"SG\.[\w-]{20,}\.[\w-]{20,}"),
        ("jwt", ("eyJ",), r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    )
]
_EMBEDDED = [
    ("url_password", "://", re.compile(r"://[^\s/:@'\"]{0,200}:(?!%s@|\d{1,5}[?#])([^\s/'\"]{1,500})@")),
    ("url_token", "://", re.compile(r"://([\w-]{20,500})@")),
    ("webhook", "hooks.slack.com", re.compile(r"hooks\.slack\.com/services/([\w/]{20,})")),
    ("bearer_token", "Bearer ", re.compile(r"Bearer ((?=[\w.~+/-]{0,200}\d)[\w.~+/-]{16,}=*)")),
    ("basic_login", "Basic ", re.compile(r"Authorization\W{1,6}Basic ([A-Za-z0-9+/]{8,}=*)")),
    ("password", "assword(", re.compile(r"""[sS]et_?[pP]assword\(["']([^"'\n]{4,500})["']\)""")),
    ("password", "PASSWORD '", re.compile(r"\bPASSWORD '([^'\s%]{4,500})'")),
    ("password", "IDENTIFIED BY '", re.compile(r"IDENTIFIED BY '([^'\s%]{4,500})'")),
    ("password", "--password ", re.compile(r"""--password ["']?(?!-)((?=[^\s"']{0,200}\d)[^\s"'`]{4,500})""")),
    (
        "password",
        "curl ",
        re.compile(r"""curl [^\n]{0,200}?(?<!\S)(?:-u|--user) ["']?[\w.@-]{1,200}:([^\s"'`]{4,500})"""),
    ),
    ("password", "requirepass ", re.compile(r"""(?:^|--)requirepass ["']?([^\s"'`]{4,500})""", re.M)),
]
# The key itself must follow, after any headers: code that handles keys quotes the first line alone.
_KEY_START = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=(?s:.){0,300}?[A-Za-z0-9+/]{32})")
_SHAPE_HINTS = [
    *(hint for _, hints, _ in _TOKENS for hint in hints),
    *(hint for _, hint, _ in _EMBEDDED),
    "PRIVATE KEY",
]
_ANY_SHAPE = re.compile("|".join(map(re.escape, _SHAPE_HINTS)))
_KEY_BYTES = 16_000  # An RSA key of 16,384 bits is about 12,600 characters.
_KEY_LINE = re.compile(r"(?<!\\)[A-Za-z0-9+/]{16,}=*|(?<![A-Za-z0-9+/\\])[A-Za-z0-9+/]+={1,2}")

_NAME_HINTS = ("pass", "pwd", "secret", "token", "key", "credential", "auth")
_NAME_ENDING = re.compile(
    r"(?:pass(?:word|wd|phrase)|(?<![a-z])(?:pass|pwd|auth)|(?<=db)pass|secret_key_base|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|auth|app|client)[_.-]?key|secret)s?\d?"
)
# What follows such a name. `PASSWORD_PROD` is a password, `PASSWORD_FILE` is not, and `PASSWORD_ACME` may be.
_SUFFIX = re.compile(r"(?:[_-]{1,2}[A-Za-z0-9]{1,30}+|(?<=[a-z])[A-Z][A-Za-z0-9]{0,30}+|\d{1,4}+){1,4}+")
_VARIANT = re.compile(
    r"(?:[_-]*(?:prod(?:uction)?|live|stag(?:e|ing)|dev(?:elopment)?|test|qa|uat|local|sandbox|old|new|previous"
    r"|current|primary|secondary|backup|default|admin|root|value|plain|raw|hex|b(?:ase)?64|v?\d++))++"
)
_ATTRIBUTE = re.compile(
    r"(?:name|user|id|ur[il]|endpoint|host|file|path|dir|type|kind|algorithm|alg|method|scheme|header|field|label"
    r"|class|format|pattern|regex|chars|prefix|version|encoding|env|ref|arn)s?$"
)
_EXPANDED = re.compile(r"\$\{\w*$")
_FALLBACK = re.compile(r":?[-=](?![$\s])([^}\n]{4,500})\}|:(?![?+$\s=-])([^}\n]{4,500})\}")  # A shell's, or Spring's.
_TYPE = r":[ \t]*+&?[\w\[\]|. ]{1,30}[ \t]*(?==)|(?<=[ \t])string[ \t]*(?==)"
# The last two: a literal that a formatter has moved to the next line, and the `value` beside a `name` in YAML or XML.
_ASSIGNS = r""":=|\?=|=>|=(?: \()?\n(?=[ \t]++["'])|=(?!=)|:|(?:\n[ \t]*+value:|(?<=["'] )value=)"""
_LITERAL = (
    r"""[a-z@]?(?:"")?"(?P<double>(?:[^"\\\n]|\\.){1,4000})"|[a-z]?'(?P<single>(?:[^'\\\n]|\\.){1,4000})'"""
    r"""|\\"(?P<escaped>[^"\\\n]{1,4000})\\"|`(?P<tick>[^`\n]{1,4000})`|(?P<bare>[^\s"'`=>][^\s"'`]{0,4000})"""
)
_VALUE = re.compile(
    rf"""\\?["'\]]{{0,2}}[ \t]*+(?:{_TYPE})?(?:{_ASSIGNS})[ \t]*+(?:{_LITERAL})"""
    r"""|(?:["'],[ \t]*(?:default=)?|["'\])]{0,2} (?:\|\||\?\?|or) )"""
    r"""["'](?P<default>[^"'\s]{1,4000})["'] ?(?:[);]|,?$)"""
    r"""|>(?P<element>[^<\s]{1,4000})</""",
    re.M,
)
_DECLARED_VALUE = re.compile(rf"[ \t]++(?:{_LITERAL})")
_DECLARES = re.compile(r"[ \t]*(?:#[ \t]*define|ENV)[ \t]+\w*")  # These take a value with no sign before it.
_BRANCH = re.compile(r"""\? ?["'][\w -]{0,40}$""")
_BETWEEN_STRINGS = re.compile(r"[\s+,.;%)\]}<|&]")
_GENERATED = re.compile(r"(?=[^\d;&]*+\d)(?=[^A-Za-z;&]*+[A-Za-z])[A-Za-z0-9+/=!@#-]{8,}+(?=[,.]?$|[;&)])")
_EXPRESSION = re.compile(
    r"[A-Za-z_]\w*+(?: ?[,;)}{|]| =|\+[a-z]+\d?\b)|[A-Za-z]\w*(?:Token|Password|Key|Secret|Credentials?)\b"
)
_YAML_BLOCK = r"^( *+)(?:{key}):{sign} *\n((?:\1 .*\n?|\n)++)"
_SECRET_BLOCK = re.compile(
    _YAML_BLOCK.format(key=r"[\w.-]{0,80}(?:password|secret|token|(?:api|private|secret)_?key)", sign=" [|>][+-]?"),
    re.M | re.I,
)
_DATA_BLOCK = re.compile(_YAML_BLOCK.format(key="data|stringData", sign=""), re.M)
_BLOCK_VALUE = re.compile(r"^ ++(?:[\w.-]++: ++)?+(?![#|>{$])(\S.*)", re.M)
_REFERENCE = re.compile(
    r"[$%<{\[(|>&*!~#]|(?:true|false|null|none|nil|yes|no|read|write|inherit)(?![\w-])|\d{1,3}$", re.I
)
_VERSION = re.compile(r"[\^~<>=v ]{0,3}\d{1,4}(?:\.(?:\d{1,4}|[x*])){1,2}(?:, ?[<>=!]{1,2} ?[\d.]{1,14})?")
_WORDS = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)(?:[_./: -]{1,2}(?:[A-Z]?[a-z]+|[A-Z]+))*+[.:]?")
# Text for people that speaks of the secret, such as "Forgot your password?", and the place of a file that holds one.
_LABEL = re.compile(
    r"(?=[A-Z])(?=.*\b(?i:password|passphrase|secret|token|key)s?\b)[A-Za-z]++(?:[ ,.']++[A-Za-z]++)*+[.:?]?"
)
_FILE = re.compile(r"(?:\.{1,2}|~)?/[\w./-]{1,300}\.[a-z]{2,4}")
_TRANSLATIONS = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/|(?:^|/)messages_\w+\.properties$")
_SETTING_LINE = re.compile(r"^[ \t#]*(?:export[ \t]+)?[\w.-]+[ \t]*=[ \t]*(\"[^\"]*\"|'[^']*'|\S[^\n]*)", re.M)
_CONFIG = re.compile(
    r"\.(?:ya?ml|ini|cfg|conf|properties|env|toml|tfvars|npmrc|pypirc|(?:ba|z)?sh)$|^\.env|^dockerfile|^credentials$"
)
_CODE = re.compile(r"\.(?:pyi?|[cm]?[jt]sx?|go|rs|java|kts?|scala|swift|cs|[ch](?:pp)?|cc|rb|php|lua|exs?|zig|vue)$")
_DOTENV = re.compile(r"^\.env(?:\.(?!example|sample|template|dist)[\w.-]+)?$|\.env$")
_LOGIN_FILES = frozenset({".netrc", "_netrc", ".pgpass", ".htpasswd"})
_SHORTEST = 4  # Shorter values are flags and separators.
_SHORTEST_TOKEN = 12  # "token" and "key" also name lexer tokens and dictionary keys, whose values are short or words.
_LOOK_BACK = 300  # Characters of a name's own line. Longer lines are data, and may hold any number of names.

Span = tuple[int, int, str]


def find_secrets(text: str, path: str) -> list[Span]:
    """In order. They may overlap."""
    if not path and not _ANY_SHAPE.search(text) and not any(map(_lowered(text).__contains__, _NAME_HINTS)):
        return []  # As for nearly every commit message.
    name = basename(path).lower()
    return sorted([*_by_shape(text), *_private_keys(text), *_by_name(text, path), *_by_file(text, name)])


def _by_shape(text: str) -> Iterator[Span]:
    for kind, hints, pattern in _TOKENS:
        if any(map(text.__contains__, hints)):
            yield from ((*match.span(), kind) for match in pattern.finditer(text))
    for kind, hint, pattern in _EMBEDDED:
        if hint in text:
            yield from ((*match.span(1), kind) for match in pattern.finditer(text) if match[1][0] not in "${<")


def _private_keys(text: str) -> Iterator[Span]:
    """Only the key's own characters go, as it is often spread over the string literals of a program."""
    for start in _KEY_START.finditer(text):
        end = text.find("-----", start.end(), start.end() + _KEY_BYTES)
        body = _KEY_LINE.finditer(text, start.end(), end if end >= 0 else start.end() + _KEY_BYTES)
        yield from ((*match.span(), "private_key") for match in body)


def _by_name(text: str, path: str) -> Iterator[Span]:
    file_name, is_translation = basename(path).lower(), bool(_TRANSLATIONS.search(path))
    lowered = _lowered(text)
    is_config = bool(_CONFIG.search(file_name))
    for name in _secret_names(lowered):
        before = text[max(0, name.start() - _LOOK_BACK) : name.start()].rpartition("\n")[2]
        kind = "password" if "pass" in name[0] or "pwd" in name[0] else "secret"
        suffix = found[0].lower() if (found := _SUFFIX.match(text, name.end())) else ""
        if is_expanded := bool(_EXPANDED.search(before)):
            suffix = suffix.partition("-")[0]
        is_in_doubt = bool(suffix) and not _VARIANT.fullmatch(suffix)
        if is_in_doubt and (name[0] in ("pass", "auth") or _ATTRIBUTE.search(suffix)):
            continue
        after = name.end() + len(suffix)
        if is_expanded:
            if (fallback := _FALLBACK.match(text, after)) and not is_in_doubt:
                yield *fallback.span(fallback.lastindex or 0), kind
            continue
        value = _VALUE.match(text, after)
        if not value and _DECLARES.fullmatch(before):
            value = _DECLARED_VALUE.match(text, after)
            if value and value["bare"] and not is_config:  # A macro's number or expression.
                continue
        if not (value and (form := value.lastgroup)):
            continue
        start, end = value.span(form)
        if _is_code(text, before, value, form, file_name):
            continue
        if form == "bare" and not is_config:
            # Outside configuration a bare value is prose or an expression, unless it has the look of a generated key.
            end = start + len(generated[0]) if (generated := _GENERATED.match(value[form])) else start
        elif form == "bare" and not file_name.endswith("sh"):
            end = start + len(text[start : start + _KEY_BYTES].partition("\n")[0].partition(" #")[0].rstrip())
        if (is_in_doubt or is_translation) and not _looks_generated(text[start:end]):
            continue
        if _is_secret(name[0], text[start:end], form, is_config):
            yield start, end, kind


def _lowered(text: str) -> str:
    """With every character in its place."""
    return text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()


def _looks_generated(value: str) -> bool:
    return bool(_GENERATED.fullmatch(value.replace("_", "-"))) and not value.startswith(("/", "-", "#"))


def _is_code(text: str, before: str, value: re.Match[str], form: str, file_name: str) -> bool:
    """Whether what looks like a value is part of the program. `before` is the line up to the name."""
    start = value.start(form)
    if form == "bare":
        is_text = before.count('"') % 2 or before.count("'") % 2 or any(mark in before for mark in ("#", "//", "`"))
        return bool(_CODE.search(file_name) and not is_text and _EXPRESSION.match(text, start, start + _LOOK_BACK))
    if form not in ("double", "single", "tick"):
        return False
    # In `"password=" + quote(word) + "&"`, the first quote after the name ends a string.
    ends_a_string = (before + text[value.start() : start - 1]).count(text[start - 1]) % 2
    is_branch = value[0].startswith(('" :', "' :")) and _BRANCH.search(before)  # hidden ? "password" : "text"
    return bool(is_branch or (ends_a_string and _BETWEEN_STRINGS.match(text, start)))


def _secret_names(lowered: str) -> Iterator[re.Match[str]]:
    longest_prefix = len("encryption_")
    for hint in _NAME_HINTS:
        at = lowered.find(hint)
        while at >= 0:
            start = max(0, at - longest_prefix) if hint == "key" else at
            names = _NAME_ENDING.finditer(lowered, start, at + len("secret_key_base"))
            yield from (name for name in names if name.start() <= at < name.end())
            at = lowered.find(hint, at + len(hint))


def _is_secret(name: str, value: str, form: str, is_config: bool) -> bool:
    if len(value) < _SHORTEST or value == MASK or _VERSION.fullmatch(value):  # As in `jsonwebtoken = "9.2"`.
        return False
    if _LABEL.fullmatch(value) or _FILE.fullmatch(value):
        return False
    if form == "bare":
        is_count = name == "tokens" and value.isdigit()
        return not (is_config and (is_count or _REFERENCE.match(value)))
    if value.startswith(("${", "{{", "$(", "<", "%(")) or re.fullmatch(r"\$[A-Z_]+|\{\w*\}", value):
        return False
    if form == "default":
        return not _WORDS.fullmatch(value) or (value.islower() and len(value) >= _SHORTEST_TOKEN and "-" in value)
    if is_config or not name.startswith(("token", "auth", "credential")):
        return True
    return len(value) >= _SHORTEST_TOKEN and " " not in value and not _WORDS.fullmatch(value)


def _by_file(text: str, file_name: str) -> Iterator[Span]:
    """Some files exist to hold secrets, under any name."""
    if _DOTENV.search(file_name):
        yield from ((*match.span(1), "environment_value") for match in _SETTING_LINE.finditer(text))
    elif file_name in _LOGIN_FILES:
        yield from ((*match.span(), "login") for match in re.finditer(r"[^\n]+", text))
    elif file_name.endswith((".yml", ".yaml")):
        yield from _yaml_blocks(text)


def _yaml_blocks(text: str) -> Iterator[Span]:
    """Values on the lines below their name, and all the data of a Kubernetes Secret."""
    blocks = [*_SECRET_BLOCK.finditer(text)] if ": |" in text or ": >" in text else []
    start = 0
    for document in text.split("\n---"):
        if re.search(r"^kind: Secret *$", document, re.M):
            blocks += _DATA_BLOCK.finditer(text, start, start + len(document))
        start += len(document) + len("\n---")
    for block in blocks:
        yield from ((*value.span(1), "secret") for value in _BLOCK_VALUE.finditer(text, *block.span(2)))
