"""Parses the fields of a library entry. Each parser raises ValueError with a message that follows the field's name."""

import calendar
import re
from datetime import date

MOST_ENTRIES = 9_999  # An id has four digits.
TYPES, STATUSES, SOURCES = (
    ("book", "article", "reference", "other"),
    ("active", "deprecated"),
    ("manual", "path", "url"),
)

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_TIME = re.compile(r"[T ]+\d{1,2}:\d\d.*")


def entry_id(text: str) -> str:
    if not (found := re.fullmatch(r"LIB-(\d{4})", text, re.I | re.ASCII)):
        raise ValueError("is not of the form LIB-0001")
    return f"LIB-{found[1]}"


def read_id(text: str) -> str:
    if not (found := re.fullmatch(r"READ-(\d{4})", text, re.I | re.ASCII)):
        raise ValueError("is not of the form READ-0001")
    return f"READ-{found[1]}"


def one_of(text: str, allowed: tuple[str, ...]) -> str:
    if text.lower() not in allowed:
        raise ValueError(f"is not one of {', '.join(allowed)}")
    return text.lower()


def priority(text: str) -> int:
    if not re.fullmatch(r"[+-]?\d{1,6}", text, re.ASCII):
        raise ValueError("is not a whole number of up to six digits")
    return int(text)


def isbn(text: str) -> str:
    """As thirteen digits."""
    digits = re.sub(r"^ISBN(?:-1[03])?:?|[\s\u2010-\u2015-]", "", text.upper())
    if re.fullmatch(r"\d{9}[\dX]", digits, re.ASCII):
        is_right = sum((10 - at) * "0123456789X".index(digit) for at, digit in enumerate(digits)) % 11 == 0
        digits = f"978{digits[:9]}{_check_digit(f'978{digits[:9]}')}"
    elif re.fullmatch(r"97[89]\d{10}", digits, re.ASCII):
        is_right = _check_digit(digits[:12]) == int(digits[12])
    else:
        raise ValueError("has neither 10 digits nor 13 that start with 978 or 979")
    if not is_right:
        raise ValueError("has a wrong check digit, so one of its digits is mistyped")
    return digits


def _check_digit(twelve: str) -> int:
    return -sum(int(digit) * (3 if at % 2 else 1) for at, digit in enumerate(twelve)) % 10


def day(text: str) -> date:
    """Year first, or with the month's name, or with the year last where day and month can be told apart."""
    parts = re.findall(
        r"\d+|[a-z]{3,}", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _TIME.sub("", text)).lower(), re.ASCII
    )
    months = [number for part in parts for number, name in enumerate(_MONTHS, 1) if name.startswith(part)]
    years = [int(part) for part in parts if len(part) == 4 and part.isdigit()]
    small = [int(part) for part in parts if len(part) <= 2]
    if len(parts) != 3 or len(years) != 1 or len(months + small) != 2 or len(months) == 2:
        raise ValueError("is not a whole date. Write it as YYYY-MM-DD")
    month, number = months + small
    if not months and len(parts[0]) != 4:
        if month != number and max(small) <= 12:
            raise ValueError("is ambiguous: either number could be the month. Write it as YYYY-MM-DD")
        month, number = sorted(small)
    if not (years[0] and 1 <= month <= 12 and 1 <= number <= calendar.monthrange(years[0], month)[1]):
        raise ValueError("is not a valid date")
    return date(years[0], month, number)
