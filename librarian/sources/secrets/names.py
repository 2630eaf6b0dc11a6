"""Judges whether a name, such as `api_key`, suggests that its value is a secret."""

import re
from functools import lru_cache

from librarian.regex import lazy
from librarian.sources.secrets.values import Grade, grade_of, words_of

# Every name that counts holds one of these. Text without any is not read further.
_HINTS = ("pass", "pw", "psw", "secret", "token", "key", "cred", "auth", "login", "connect", "sensitive")
_HINT = lazy("|".join(_HINTS))
_NAME = lazy(r"[\w-]{0,80}")
_LONG_VALUE = lazy(r"(?<=[\"'`=:>\s])[^\s\"'`<]{16,}")
_REACH = 400  # Characters between a name and a value of it, or the name of the table that holds both.


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORD = lazy(
    r"(?!nopass)\w*(?:passw(?:or)?d|passphrase|passcode)s?|"
    r"(?:\w*(?:db|root|admin|user|sql)|key|store|require|ssh|smtp|ftp|bind)?(?:pass|pwd?|pswd?)|masterauth"
)
_SECRET = lazy(r"\w*secret|\w*(?:api|access|secret|private|app|auth)key|(?:api|auth|access|bot|repo)token")
_TOKEN = lazy(r"\w*token|secrets|credentials?|creds|auth|authorization")
# Before `key` or `token`, or as the name of what holds it, these say that it opens something.
_OPENS = _set(
    """api access secret private signing sign encryption encrypt decryption crypto cipher master license licence account
    auth app application client consumer jwt hmac aes shared subscription service admin bot bearer oauth webhook deploy
    integration write"""
)
_OPENING = lazy(rf"(?<![a-z])(?:{'|'.join(sorted(_OPENS))})(?:\W{{1,3}}$|\W{{0,4}}[{{\[(\n>])")
_ABOUT_LOGINS = lazy(r"(?:log_?[io]n|authenticate|connect(?:ion)?|sensitive|pass(?:word)?|pwd)$|^-\w", re.I)
_NO_SECRET = _set(
    """public pub publishable site cache primary foreign partition sort idempotency storage gpg pgp host page next
    continuation cancel cancellation lookup object row project unique recv"""
)
# After the name, these say which one it is. Any other word leaves in doubt that the value is the secret itself.
_VARIANTS = _set(
    """prod production live stage staging dev development test qa uat local sandbox old new previous current primary
    secondary backup default admin root value plain raw hex b base v string str confirm confirmation"""
)
_ATTRIBUTES = _set(
    """name user username id url uri endpoint host file filename path dir type kind algorithm alg method scheme header
    field label class format pattern regex regexp chars prefix suffix version encoding env ref arn length len size count
    param parameter property attribute column error message title description hint placeholder policy provider mode
    store location alias expiry expires timeout ttl lifetime at date time icon selector template route page domain"""
)
_OTHER_ENDINGS = _ATTRIBUTES | _NO_SECRET | {"addres", "clas"}  # Without a last `s`.
# Before it, these make it the name of an action, a state or a message: `resetPassword`, `INVALID_TOKEN`.
_ACTIONS = _set(
    """reset forgot forgotten change update show hide toggle enter invalid incorrect wrong missing empty no use has is
    allow enable disable get read fetch load find ask prompt create delete remove edit generate verify validate check
    label error err msg icon first second single multi one two"""
)
# Under `password: {...}`, or beside `name: password`, these hold the value.
VALUE_NAMES = _set("value val default defaultvalue default_value parametervalue string secretstring plaintext result")
LABEL_NAMES = _set("name key id parameterkey")
_HOLDERS = _set("secrets passwords tokens credentials")
_NAMES_FOR_PEOPLE = _set(
    "label labels message messages errors placeholder placeholders translation translations locale locales strings en"
)


def lowered(text: str) -> str:
    """With every character in its place."""
    return text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()


def hints_in(text: str) -> list[int]:
    """The places at which the name of a secret may stand. Most files have none, and need no parser."""
    small = lowered(text)
    places = sorted(found.start() for hint in _HINTS if hint in small for found in re.finditer(hint, small))
    return [at for at in places if _may_count(text, small, at)]


def _may_count(text: str, small: str, at: int) -> bool:
    """Most programs have such words on every page: `pass`, `key=len`, `keyword`, `author`."""
    before, rest = _NAME.match(text[max(0, at - 80) : at][::-1]), _NAME.match(text, at)
    assert before and rest
    name = before[0][::-1] + rest[0]
    if name == "pass" and text.startswith("\n", rest.end()):
        return False
    needed = needed_by(name)
    if needed < Grade.RANDOM or _ABOUT_LOGINS.search(name):
        return True
    if needed == Grade.NEVER:
        return False
    start = max(0, at - _REACH)
    if name.lower() == "key" and _OPENING.search(small, start, at):
        return True
    values = _LONG_VALUE.findall(text, at, at + _REACH)
    return any(grade_of(value) == Grade.RANDOM for value in values) or (bool(values) and is_password(name))


def may_name_a_secret(text: str) -> bool:
    return bool(_HINT.search(text.lower()))


@lru_cache(maxsize=10_000)
def needed_by(name: str, parent: str = "") -> Grade:
    """The least grade at which a value of this name, in a table of that name, is a secret."""
    words, above = _words(name), _words(parent)
    while len(words) > 1 and words[-1] in _VARIANTS:
        words.pop()
    if not words or name.strip("\"'").startswith("/"):  # A route.
        return Grade.NEVER
    needed = _as_ending(words, above)
    if needed == Grade.NEVER and words[-1].removesuffix("s") not in _OTHER_ENDINGS:
        # `PASSWORD_ACME` may be a password, and so may anything in a table named `secrets`.
        own = min((_as_ending(words[:end], above) for end in range(1, len(words))), default=Grade.NEVER)
        if grade_of(name) == Grade.RANDOM:  # Base64 ends in `=`, and may spell anything.
            return Grade.NEVER
        is_plain = own == Grade.WORDS and words[0] not in ("pass", "pw") and words[-2] not in ("pass", "pw")
        if is_plain or own <= Grade.MIXED or " ".join(above) in _HOLDERS:
            return Grade.MIXED if is_plain else Grade.RANDOM
    if not (_ACTIONS.isdisjoint(words[:-1]) and _NAMES_FOR_PEOPLE.isdisjoint([*above, *words[:-1]])):
        return max(needed, Grade.MIXED)
    return needed


def _words(name: str) -> list[str]:
    spaced = " ".join(word for word in words_of(name) if not word.isdigit())
    return re.sub(r"pass (?=word|phrase)", "pass", spaced).split()


def _as_ending(words: list[str], above: list[str]) -> Grade:
    last, before = words[-1], (words[:-1] or above or [""])[-1]
    if last == "passwords" or words == ["pw"]:  # A group of settings, and a country's code.
        return Grade.MIXED
    if _PASSWORD.fullmatch(last):
        # A compiler or a renderer has passes too, and a shell has `PWD`.
        is_clear = last not in ("pass", "pwd") or before not in ("render", "proxy", "fastcgi", "uwsgi", "grpc", "old")
        return Grade.WORDS if is_clear else Grade.RANDOM
    if _SECRET.fullmatch(last):
        return Grade.MIXED if before == "existing" else Grade.WORDS
    if before in _NO_SECRET:
        return Grade.NEVER
    if last in ("key", "keys"):
        if before in _OPENS:  # Yet `AUTH_KEY = "session"` is as often the key of a dictionary.
            return Grade.WORDS if before in ("api", "secret", "access", "jwt", "signing", "encryption") else Grade.MIXED
        return Grade.RANDOM
    if _TOKEN.fullmatch(last):  # A lexer has tokens too.
        return Grade.WORDS if last == "token" and before in _OPENS else Grade.MIXED
    return Grade.NEVER


def is_password(name: str) -> bool:
    return any(map(_PASSWORD.fullmatch, words_of(name)))


def repeats(name: str, value: str, exactly: bool) -> bool:
    """Whether the value only spells the name, as a constant's does: `RESET_PASSWORD = "reset-password"`."""
    own, said = words_of(name), words_of(value)
    if exactly or not said:
        return "".join(own) == "".join(said)
    telling = [word for word in own if _HINT.search(word) and word not in ("login", "connect")]
    is_invented = not {"my", "super", "very", "top", "dev", "default", "change", "some"}.isdisjoint({*said} - {*own})
    return "".join(own).endswith("".join(said)) or (any(word in said for word in telling) and not is_invented)
