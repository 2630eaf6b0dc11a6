"""A pattern is compiled only when a file needs it, so a mistake in a rare one would otherwise go unseen."""

import gc
import pkgutil
from importlib import import_module

from librarian import regex
from librarian.languages import catalog
from librarian.languages.patterns.rules import patterns_of
from librarian.sources import secrets


def test_every_pattern_of_the_masking_rules_and_of_the_languages_compiles():
    for module in pkgutil.iter_modules(secrets.__path__):
        import_module(f"{secrets.__name__}.{module.name}")
    for folder in {one.folder for one in catalog.languages().values() if one.folder}:
        patterns_of(folder)
    kind = type(regex.lazy(""))
    compiled = [one.search for one in gc.get_objects() if type(one) is kind]
    assert len(compiled) > 300
