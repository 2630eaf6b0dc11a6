"""Detects secrets by their own format, or by their position in a URL, command or statement."""

import re
from collections.abc import Iterator

from librarian.regex import lazy
from librarian.sources.secrets.fields import Field
from librarian.sources.secrets.values import Grade, grade_of, is_placeholder

Span = tuple[int, int, str]

# How each issuer's tokens begin. The rest must look generated, which leaves out examples.
_PREFIXES = {
    "aws_key": r"(?:A[KS]IA|ABIA|ACCA)(?=[A-Z0-9]{16}\b)|ABSK(?=\w{40})",
    "github_token": r"gh[pousr]_|github_pat_",
    "gitlab_token": r"gl(?:pat|cbt|dt|ffct|ft|imt|agent|oas|ptt|rt|soat)-|GR1348941",
    "slack_token": r"xox[abeoprs]-|xapp-\d-",
    "stripe_key": r"[sr]k_(?:live|test|prod)_|whsec_",
    "google_key": r"AIza|GOCSPX-|ya29\.",
    "npm_token": r"npm_(?=\w{36})",
    "pypi_token": r"pypi-AgE",
    "huggingface_token": r"(?:hf|api_org)_(?=[A-Za-z0-9]{34})",
    "sendgrid_key": r"SG\.(?=[\w-]{20,30}\.)",
    "jwt": r"eyJ(?=[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8})",
    "api_key": r"""sk-|gsk_|xai-|pplx-|do[opr]_v1_|shp(?:at|ca|pa|ss)_|sq0(?:atp|csp)-|hv[sb]\.|dapi(?=[\da-f]{32})
        |dp\.(?:pt|st)\.|dt0c01\.|glc_|glsa_|eyJrIjoi|lin_api_|ntn_|PMAK-|pnu_|pul-|pscale_(?:tkn|oauth|pw)_|rubygems_
        |sntry[su]_|xkeysib-|HRKU-|AKCp|LTAI|ops_eyJ|dckr_pat_|sbp_|sb_secret_|tskey-|SWMTKN-1-|fo1_|fm2_|EAA[AMC]
        |AGE-SECRET-KEY-1|sha256~|SK(?=[\da-f]{32}\b)|key-(?=[\da-f]{32}\b)|[\da-f]{32}-us(?=\d\d?\b)
        |\d{8,10}:AA(?=[\w-]{33}\b)|\w{14}\.atlasv1\.|[\w.~-]{3}\dQ~""",
}
_LONG_WORD = lazy(r"[A-Za-z0-9][\w.~:-]{19,}+", re.A)
_IN_WORDS = re.sub(rb"[^w]", b" ", re.sub(rb"[\w.~:-]", b"w", bytes(range(256))))
_TOKEN = lazy(
    r"(?<![\w-])(?:{})[\w~-]++(?>(?:\.[\w~-]{{6,}}+)*)".format("|".join(f"(?P<{k}>{v})" for k, v in _PREFIXES.items())),
    re.X,
)
_SHORTEST_TOKEN = 20

_ARGUMENT = (
    r"""\\?(?:"(?P<a>[^"\\\n]{1,500})\\?"|'(?P<b>[^'\\\n]{1,500})\\?'|(?P<c>[^\s"'`;|\\-][^\s"'`;|\\]{0,500}))"""
)
_PORTS = r"[\d.]+:\d"
_QUOTED = r"""\\?["'](?P<a>[^"'\\\n]{1,500})\\?["']"""
_NAME = r"(?P<name>[\w.-]{0,60}(?i:pass|pw|secret|token|key|auth)[\w.-]{0,40})"
_SURE, _PLAIN, _DOUBTFUL = (Grade.WORDS, True), (Grade.WORDS, False), (Grade.MIXED, False)
# Each with words of which its line must hold one: finding those is far cheaper than a scan that finds nothing.
_PLACES = [
    (hints, name, *how, lazy(pattern, re.M))
    for hints, name, how, pattern in (
        (
            ("://",),
            "url_password",
            _SURE,
            r"://(?!user(?:name)?:pass(?:word)?@|git@)[^\s/:'\"]{0,200}:(?!\d{1,5}[?#])(?P<a>[^\s/'\"]{1,500})@",
        ),
        (("://",), "url_token", (Grade.RANDOM, False), r"://(?P<a>[\w-]{20,500})(?::x-oauth-basic|:)?@"),
        (("@tcp(", "@unix("), "url_password", _SURE, r"\b\w{1,60}:(?P<a>[^\s:'\"]{1,200})@(?:tcp|unix)\("),
        (("jdbc:oracle", "sqlplus"), "password", _SURE, r"(?:thin:|sqlplus (?:-\w )?)\w+/(?P<a>[^\s@/'\"]{1,200})[@ ]"),
        (
            ("hooks.slack.com", "/api/webhooks/", "webhook.office.com"),
            "webhook_token",
            _DOUBTFUL,
            r"(?:slack\.com/(?:services|workflows|triggers)|/api/webhooks/\d+|/webhookb2)/(?P<a>[\w/@-]{20,})",
        ),
        (("bearer ",), "bearer_token", _DOUBTFUL, r"(?i:Bearer) (?P<a>[\w.~+/|-]{16,}=*)"),
        (
            ("basic ", "token "),
            "login_token",
            _DOUBTFUL,
            r"(?i:authorization\W{1,6}(?:basic|token)) (?P<a>[\w+/-]{8,}=*)",
        ),
        (("basic ",), "login_token", (Grade.RANDOM, False), r"""["']Basic (?P<a>[A-Za-z0-9+/]{12,}=*)["']"""),
        (
            ("password", "identified"),
            "password",
            _PLAIN,
            rf"(?:(?i:\bidentified (?:with \w+ )?by)|\bPASSWORD\(?|= ?password\(|--password) ?{_QUOTED}",
        ),
        (("password",), "password", _PLAIN, rf"(?i)\b(?:role|user) [^\n]{{1,80}}? password {_QUOTED}"),
        (("identified",), "password", _DOUBTFUL, r"(?i)\bidentified by (?P<a>[\w#$]{1,200})"),
        (
            ("mysql", "mariadb"),
            "password",
            _PLAIN,
            rf"""(?i:\bmysql|\bmariadb)[^\n|;]{{0,200}}?[ "']-p(?!a[rs]|l|r|{_PORTS}){_ARGUMENT}""",
        ),
        # Other commands have these options too: `sudo -u git ssh -p2222`, `gcc -undef -pthread`.
        (("-u",), "password", _DOUBTFUL, rf""" -u[^\n|;]{{0,200}}?[ "']-p(?!a[rs]|l|r|{_PORTS}){_ARGUMENT}"""),
        ((" -p",), "password", (Grade.RANDOM, False), rf" -p{_ARGUMENT}"),
        (
            ("sshpass", " login ", "mongo"),
            "password",
            _PLAIN,
            rf"(?:\bsshpass|\w login|\bmongo\w*)(?: [^\n|;]{{0,200}}?)? -p (?![\d:]+\s){_ARGUMENT}",
        ),
        (("sqlcmd",), "password", _PLAIN, rf"\bsqlcmd\b[^\n|;]{{0,200}}? -P ?{_ARGUMENT}"),
        (("redis-cli",), "password", _PLAIN, rf"\bredis-cli\b[^\n|;]{{0,200}}? -a {_ARGUMENT}"),
        (
            ("-u",),
            "password",
            _PLAIN,
            r"""(?:curl\b[^\n]{0,300}?|^\s*) (?:-u|--user) ?["']?[\w.@-]{1,200}:(?P<a>[^\s"'`]{1,500})""",
        ),
        (("chpasswd",), "password", _PLAIN, r"""echo ["']?\w+:(?P<a>[^\s"'|]{1,200})["']? ?\| ?(?:sudo )?chpasswd"""),
        (("requirepass", "masterauth"), "password", _PLAIN, rf"(?:^ *|--)(?:requirepass|masterauth) {_ARGUMENT}"),
    )
]
_PLACE_WORDS = frozenset(word for words, *_ in _PLACES for word in words)
# These give the name too.
_NAMED = [
    (least, lazy(pattern, re.M))
    for least, pattern in (
        (Grade.MIXED, rf"""(?<![\w-])--?{_NAME}(?: +|["'], ?(?=["'])){_ARGUMENT}"""),  # An option.
        (Grade.WORDS, rf"^[ \t]*(?:ENV|setenv|SetEnv)[ \t]+{_NAME}[ \t]+{_ARGUMENT}"),
        (Grade.MIXED, rf"^[ \t]*{_NAME}[ \t]+(?![=:({{\[]){_ARGUMENT};?[ \t]*$"),  # As nginx and msmtp set things.
        (Grade.WORDS, rf"\$\{{{_NAME.replace('.-]', '.]')}:?[-=](?P<a>[^}}\n]{{1,500}})\}}"),  # A shell's default.
        (Grade.WORDS, rf"\$\{{{_NAME}:(?![?+=-])(?P<a>[^}}\n]{{1,500}})\}}"),  # Spring's.
        (Grade.MIXED, rf"""s:\d+:\\?"{_NAME}\\?";s:\d+:{_QUOTED}"""),  # As PHP serializes.
        (
            Grade.MIXED,
            r"""(?i)\b(?P<name>(?:\w+ )?\w*(?:pass(?:word|phrase)|pw|secret|token|key))"""
            r"""(?: (?:for|of) [\w .-]{1,40}?)? (?:is|was)(?: now| still)?:? """
            r"""["'`]?(?P<a>[^\s"'`]{0,200}[^\s"'`.,;)])""",
        ),
    )
]
_HASH = lazy(r"\$(?:2[aby]\$\d\d|apr1|[156y]|argon2i?d?)\$[\w./$=,+]{22,}")
# The key itself must follow, after any headers: code that handles keys quotes the first line alone.
_KEY_START = lazy(
    r"(?:-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+)(?=(?s:.){0,300}?[A-Za-z0-9+/]{32})"
)
_KEY_BYTES = 16_000  # An RSA key of 16,384 bits is about 12,600 characters.
_KEY_LINE = lazy(r"(?:(?<=\\n)|(?<![A-Za-z0-9+/\\]))(?:[A-Za-z0-9+/]{16,}+=*|[A-Za-z0-9+/]++={1,2})")
_NEARBY = 600  # Characters on either side of a hint. A line may hold a whole file.


def known_shapes(text: str) -> Iterator[Span]:
    words = " ".join(_LONG_WORD.findall(" ".join(_long_runs(text))))
    if _TOKEN.search(words):
        for token in _TOKEN.finditer(text):
            rest = text[token.end(token.lastgroup or 0) : token.end()]
            is_generated = grade_of(rest) == Grade.RANDOM or (
                re.search(r"\d.*\d|[^\W_]{16}", rest) and token.lastgroup != "api_key"
            )
            if len(token[0]) >= _SHORTEST_TOKEN and (is_generated or len(rest) < 3) and not is_placeholder(rest):
                yield *token.span(), token.lastgroup or ""
    yield from ((*found.span(), "password_hash") for found in _HASH.finditer(text))
    # Only the key's own characters go, as it is often spread over the string literals of a program.
    for start in _KEY_START.finditer(text) if "PRIVATE KEY" in text or "Private-Lines" in text else ():
        end = text.find("-----", start.end(), start.end() + _KEY_BYTES)
        body = _KEY_LINE.finditer(text, start.end(), end if end >= 0 else start.end() + _KEY_BYTES)
        yield from ((*match.span(), "private_key") for match in body)


def _long_runs(text: str) -> Iterator[str]:
    """All that can hold a `_LONG_WORD`. They are found ten times as fast as that."""
    marks, end = text.encode("ascii", "replace").translate(_IN_WORDS) + b" ", 0
    while (start := marks.find(b"w" * _SHORTEST_TOKEN, end)) >= 0:
        yield text[start : (end := marks.find(b" ", start))]


def fields_by_place(text: str, lowered: str, hints: list[int]) -> Iterator[Field]:
    present = {word for word in _PLACE_WORDS if word in lowered}
    for words, name, least, is_certain, pattern in _PLACES if present else ():
        places = sorted(
            each.start() for word in present.intersection(words) for each in re.finditer(re.escape(word), lowered)
        )
        for found in _near(pattern, text, places):
            yield Field(name, *found.span(found.lastindex or 0), least, is_certain=is_certain)
    for least, pattern in _NAMED if hints else ():
        for found in _near(pattern, text, hints):
            yield Field(found["name"], *found.span(found.lastindex or 0), least, may_be_code=found.lastgroup == "c")


def _near(pattern: re.Pattern[str], text: str, places: list[int]) -> Iterator[re.Match[str]]:
    """On the lines of these places."""
    end = -1
    for at in places:
        if at > end or (at > end - _NEARBY // 2 and end < len(text) and text[end] != "\n"):
            start = max(text.rfind("\n", max(0, at - _NEARBY), at) + 1, at - _NEARBY)
            end = found if (found := text.find("\n", at, at + 10 * _NEARBY)) >= 0 else at + 10 * _NEARBY
            yield from pattern.finditer(text, start, end)
