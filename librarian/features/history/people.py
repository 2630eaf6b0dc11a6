"""Merges commit authors' names and email addresses into people."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_LONGEST_LINE = 500  # Of a trailer or of .mailmap. No name and address is longer.
_COAUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<>\n]*)<([^<>\n]*)>", re.I | re.M)
_MAILMAP_LINE = re.compile(r"([^<>]*)<([^<>]*)>(?:([^<>]*)<([^<>]*)>)?")
_NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.github\.com|(?:\d+-)?([^@]+)@users\.noreply\.gitlab\.com")
_BOT_NAME = re.compile(
    r"\[bot\]|(?:^|[ _.-])(?:ro)?bot$|^(?:dependabot|renovate|greenkeeper|github[ -]actions?|gitlab[ -]ci|travis[ -]ci"
    r"|jenkins$|semantic-release|pre-commit-ci|copilot$|weblate$|hosted weblate|cursor agent)",
    re.I,
)
_BOT_ADDRESS = re.compile(
    r"\[bot\]@|^(?:actions?|github-actions|copilot)@github\.com$|^noreply@(?:anthropic|openai)\.com$|^cursoragent@"
)
# What git and tutorials fill in for someone who has set nothing. Strangers share these.
_SHARED_ADDRESS = re.compile(
    r"^[^@]*$|^(?:no-?reply|none|unknown|root|admin|user|you|your[._-]?email|email|git|devnull)?@|@(?:localhost|\(none\))$"
)
_SHARED_NAMES = frozenset({"your name", "first last", "unknown user", "no author", "no name", "system administrator"})


class Signature(NamedTuple):
    name: str
    email: str


class Person(NamedTuple):
    id: str
    name: str
    email: str
    is_bot: bool
    commits: int
    last_at: int
    handles: list[str]
    signatures: list[Signature]


def coauthors(message: str) -> list[Signature]:
    return [Signature(name.strip(), email.strip()) for name, email in _COAUTHOR.findall(message)]


class Mailmap:
    """As gitmailmap(5) defines it."""

    def __init__(self, text: str) -> None:
        self._entries: dict[tuple[str, str], Signature] = {}
        for line in text.split("\n"):
            if not line.startswith("#") and (match := _MAILMAP_LINE.match(line[:_LONGEST_LINE])):
                name, email, old_name, old_email = (part.strip() for part in match.groups(""))
                if match[4] is None:
                    email, old_email = "", email
                key = old_name.lower(), old_email.lower()
                before = self._entries.get(key, Signature("", ""))
                self._entries[key] = Signature(name or before.name, email or before.email)

    def proper(self, signature: Signature) -> Signature:
        email = signature.email.lower()
        entry = self._entries.get((signature.name.lower(), email)) or self._entries.get(("", email)) or signature
        return Signature(entry.name or signature.name, entry.email or signature.email)


def merge_people(signed: Iterable[tuple[Signature, int, int]], mailmap: str) -> list[Person]:
    """`signed` has each signature, its commits and the last one's time. After .mailmap, a shared key merges two."""
    counts, latest = {}, {}
    for signature, commits, at in signed:
        counts[signature], latest[signature] = commits, at
    mapping = Mailmap(mailmap)
    proper = {signature: mapping.proper(signature) for signature in sorted(counts)}
    people: dict[str, Person] = {}
    for group in _groups(proper):
        names: Counter[str] = Counter()
        for signature in group:
            names[proper[signature].name] += counts[signature]
        name = max(names, key=lambda each: (" " in each, names[each], each))
        # The address to write to: the latest that takes mail.
        newest = max(group, key=lambda each: ("noreply" not in proper[each].email, latest[each], each))
        email = proper[newest].email
        key = email.lower() if email and email.lower() not in people else f"{name} <{email}>"
        handles = sorted({handle for each in group if (handle := _handle(each.email))})
        activity = sum(counts[each] for each in group), max(latest[each] for each in group)
        people[key] = Person(key, name, email, _is_bot(proper[newest]), *activity, handles, group)
    return list(people.values())


def _groups(proper: dict[Signature, Signature]) -> Iterator[list[Signature]]:
    # A bot that commits under someone's address is not that person.
    keys = {old: [(_is_bot(new), key) for key in _keys(new)] for old, new in proper.items()}
    logins = defaultdict(set)
    for old, new in proper.items():
        if handle := _handle(old.email):
            logins[handle].add(new.name.casefold())
            keys[old].append((_is_bot(new), f"handle {handle}"))
    for old, new in proper.items():
        keys[old] += ((_is_bot(new), f"handle {handle}") for handle in _logins_used(new, logins))
    holders = defaultdict(list)
    for signature, own in keys.items():
        for key in own:
            holders[key].append(signature)
    for first in proper:
        group, stack = [], [first]
        while stack:
            if (signature := stack.pop()) in keys:
                group.append(signature)
                stack += (other for key in keys.pop(signature) for other in holders.pop(key, ()))
        if group:
            yield sorted(group)


def _keys(signature: Signature) -> Iterator[str]:
    """A first name alone, or the part of an address before the @, is too common to be a key."""
    email = signature.email.lower()
    letters = (each for each in unicodedata.normalize("NFKD", signature.name) if not unicodedata.combining(each))
    name = " ".join("".join(letters).casefold().split())
    yield f"signature {name} <{email}>"
    if not _SHARED_ADDRESS.search(email):
        yield f"address {email}"
    if " " in name and name not in _SHARED_NAMES:
        yield f"name {name}"
    if handle := _handle(email):
        yield f"handle {handle}"
    elif name == email.partition("@")[0] and not name.isalpha():
        yield f"nickname {name}"


def _logins_used(signature: Signature, logins: dict[str, set[str]]) -> Iterator[str]:
    """The forge logins that its name or address spells. `logins` has the names signed with each noreply address."""
    if _handle(signature.email):
        return
    name, user = signature.name.casefold(), signature.email.lower().partition("@")[0]
    # `Alex` is a first name, unless the login `alex` signs that way too.
    if name in logins and (not (signature.name.isalpha() and signature.name.istitle()) or name in logins[name]):
        yield name
    # Two different full names are two people, whatever their addresses share.
    is_own = user in logins and not _SHARED_ADDRESS.search(signature.email.lower())
    if is_own and (" " not in name or not any(" " in each for each in logins[user])):
        yield user


def _handle(email: str) -> str | None:
    match = _NOREPLY.fullmatch(email.lower())
    return (match[1] or match[2]) if match else None


def _is_bot(signature: Signature) -> bool:
    names = signature.name, _handle(signature.email) or ""
    return any(map(_BOT_NAME.search, names)) or bool(_BOT_ADDRESS.search(signature.email.lower()))
