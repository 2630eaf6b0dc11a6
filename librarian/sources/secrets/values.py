"""Grades how much a value looks like a secret, regardless of its name."""

import re
from enum import IntEnum
from functools import lru_cache

from librarian.regex import lazy


class Grade(IntEnum):
    HARMLESS = 0  # A reference, a placeholder, a path, a rule or a sentence.
    WORDS = 1  # zebrafish
    MIXED = 2  # hunter22
    RANDOM = 3  # What a generator makes.
    NEVER = 4  # As a requirement: no value meets it.


SHORTEST = 4  # Shorter values are flags and separators.
LONGEST = 8_000  # Longer ones are data. Private keys are found by their shape.
_SHORTEST_MIXED = 6  # Shorter ones are ports, and names such as `saml2`.
_SHORTEST_RANDOM = 8
_MOST_IN_WORDS = 0.6  # Of a random value's characters, the share that happen to spell something pronounceable.
_LONGEST_RUN = 3  # Letters between changes of case, on average: about 2 in a random value, and 5 in a name.

_WORD = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_UNPRONOUNCEABLE = lazy(r"[^aeiouy]{5}|^[^aeiouy]{4}|^[^aeiouy]+$|[jqx][^aeiouyptcm]|[^aeiouns][jq]", re.I)
_HEX = lazy(r"(?=.*\d)(?=.*[a-f])[\da-f-]{16,}", re.I)
_TEMPLATE = lazy(r"\{\{.*\}\}|[$#%]\{[!#]?[\w@$].*\}|\$\([\w./-]+[ )]|<%|%\(\w+\)[sd]|\{[\w.\[\]]{0,40}\}")
_PLACEHOLDER = lazy(
    r"x{4}|\*{3}|\.{3}|###|^your|[\W_]your|(?<![a-z])(?:goes|here|insert|replace)(?![a-z])"
    r"|^(\S)\1+$|^<.*>$|^\[[\w -]*\]$|^__\w+__$|^([%@#$])+[\w.-]+\2+$"
    r"|^(?-i:[A-Z_]*(?:PASSWORD|TOKEN|SECRET|KEY))$",
    re.I,
)
_EXAMPLE = lazy(r"x{6}|…|•|abcdefghijklmnopq|example|placeholder|redacted", re.I)  # Never there by chance.
_PLACE = lazy(
    r"[a-z][\w+.-]{1,20}://|(?:arn|urn|env|file|vault|ref|secretsmanager|ssm|classpath|projects)[:/]|ENC[(\[]|[A-Z]:\\"
    r"|sha(?:1|256|384|512)[-:]"  # A checksum.
)
_NOT_A_VALUE = lazy(
    r"""(?:\\?\$[A-Za-z_]|[&*!@:][a-z_/]|--?[a-z])[\w.:>\[\]'"/-]*  # A variable, an alias, a symbol or an option
    | .*\$[A-Z][A-Z_]{2}.* | [$%]\d+\W* | (?:\w+[=:])?%[-\d.$]*[a-z].*  # Built from a variable, or a format
    | [\^~<>=v ]{0,3}\d{1,4}(?:\.(?:\d{1,4}|[x*])){1,2}(?:[-,+ ].*)?  # A version
    | [.~#]{0,2}/[\w./:{}@*?=&#-]*
    | [\w./-]+\.(?:pem|key|crt|p12|jks|json|txt|ya?ml|html|[jt]sx?|py|php|rb|sh|gpg|enc|png|svg|md)
    | [\w-]+(?:/[\w.-]+){2,}  # A path or a route
    | [a-z_]+(?::[\w,.]+)?(?:\|[a-z_]+(?::[^|]*)?)+\|? | (?:min|max|size|same):\w+  # Rules of validation
    | \^.*\$ | .*(?:\\[dwsS][*+{]|\[\^|\[a-z|\[A-Z|\(\?[:P=]|\.[*+]\)).*  # A regular expression
    | [\w.:$>-]+[(\[](?:.*[)\]]|[\w.$'"]*)[;,]? | [\w.-]+\ ?[=:]\ ? | \#[\da-fA-F]{3,8} | [.\#][a-z-]+ | \W+ | <\w.*
    | \d{1,5}(?:px|ms|[smhd]|\.[a-z.]+) | [A-Z]{2,10}-\d+ | \d{4}-\d\d-\d\d.* | [\w.+-]+@[\w-]+\.[a-z.]+""",
    re.X,
)
_REFERENCE = lazy(
    r"\\?[$@:](?:[A-Z_][A-Z\d_]*|(?i:[\w.:>-]*(?:pass|pw|secret|key|token)\w*))|%\w|[{#$]*\{.*|true|false"
)
_SYMBOL_FOR_LETTER = lazy(r"[$@!*&](?=\w{7})[A-Za-z]{3,}(?:\d[A-Za-z]{2,}\d*|\d{3,})")  # `@dmin123` is no variable.
_EXPRESSION = lazy(
    r"[A-Za-z_]\w*(?:(?:\.|::|->|[+*])\w+)+|\w*(?i:pass(?:word)?|token|secret|key|credential)s?\d?|[\w.]+[(\[<].*|0x\w+"
)
_KEYWORDS = frozenset(
    """true false null none nil undefined yes off empty unset read write inherit auto enabled disabled required optional
    nullable sometimes confirmed hashed encrypted hidden masked filtered string str text bytes char varchar number int
    integer boolean bool object array any value unknown basic bearer digest plain include omit keyword variable field
    input error invalid missing same origin oauth sha md bcrypt base utf ascii hs rs aes scram""".split()  # noqa: SIM905
)
_SMALL_WORDS = frozenset("a an the is are be to of for or and not in with if as by no must this".split())  # noqa: SIM905
# What people put into a value that they make up for a test or an example.
_MADE_UP = lazy(
    r"p[a@][s$]{2}|pwd|s[e3]cr[e3]t|s3kr|token|key|test|fake|dummy|mock|sample|demo|foo|bar|baz|qwer|asdf|abc|123|321|456"
    r"|hunter|wrong|valid|change|some|user|admin|hello|expired|access|refresh",
    re.I,
)


def words_of(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


@lru_cache(maxsize=10_000)
def grade_of(value: str) -> Grade:
    if not SHORTEST <= len(value) <= LONGEST or _PLACE.match(value) or is_placeholder(value):
        return Grade.HARMLESS
    if _is_random(value):
        return Grade.RANDOM
    words = [word for word in words_of(value) if not word.isdigit()]
    if _SYMBOL_FOR_LETTER.fullmatch(value) and not _REFERENCE.fullmatch(value):
        return Grade.MIXED
    if _NOT_A_VALUE.fullmatch(value) or (words and _KEYWORDS.issuperset(words)):
        return Grade.HARMLESS
    if " " in value or not value.isascii():
        return Grade.HARMLESS if _is_for_people(value, words) else Grade.WORDS
    is_mixed = re.search(r"[\d!@#$%^&*+]", value) and len(value) >= _SHORTEST_MIXED
    return Grade.MIXED if is_mixed else Grade.WORDS


def is_placeholder(value: str) -> bool:
    """A long generated value may hold `{a}` or `xXxx` by chance, so what is left without those is judged."""
    if _EXAMPLE.search(value):
        return True
    rest = _PLACEHOLDER.sub("", _TEMPLATE.sub("", value))
    return rest != value and not (len(rest) >= 2 * _SHORTEST_RANDOM and _is_random(rest))


def is_reference(value: str) -> bool:
    """Whether it stands for a value that is filled in later, even in a place where only a secret can stand."""
    return is_placeholder(value) or bool(_REFERENCE.fullmatch(value))


def is_expression(value: str) -> bool:
    return bool(_EXPRESSION.fullmatch(value))


def is_made_up(value: str) -> bool:
    return bool(_MADE_UP.search(value))


def _is_random(value: str) -> bool:
    if len(value) < _SHORTEST_RANDOM or not value.isascii() or value.count(" ") * 12 > len(value):
        return False
    if _HEX.fullmatch(value):
        return True
    runs = _WORD.findall(value)
    letters = [run for run in runs if not run.isdigit()]
    spelled = sum(len(run) for run in letters if len(run) > 2 and not _UNPRONOUNCEABLE.search(run))
    count = sum(map(len, letters))
    # Abbreviations spell nothing either, but they stand between separators: `db_pw`, `x-csrf`.
    longest = max(map(len, re.split(r"[_./:|,()\[\]\\ -]", value)))
    is_varied = len(runs) > 3 or longest >= 2 * _SHORTEST_RANDOM
    is_gibberish = spelled < _MOST_IN_WORDS * count or (len(letters) > 5 and count < _LONGEST_RUN * len(letters))
    return is_varied and is_gibberish and longest >= _SHORTEST_RANDOM and count >= SHORTEST


def _is_for_people(value: str, words: list[str]) -> bool:
    """A label or a message, as against a passphrase."""
    if " " not in value:
        return not re.search(r"\d", value)
    return not re.fullmatch(r"[a-z][a-z\d !]*", value) or not _SMALL_WORDS.isdisjoint(words)
