"""Name lookup rules for C++. A module that begins with `::` is a namespace, and any other is a header."""

from dataclasses import replace

from librarian.languages.c.semantics import SEMANTICS as C
from librarian.languages.semantics import Files, Location, as_namespace, words

_NUMBERS = (
    *("int", "long", "long long", "int64_t", "int32_t", "size_t", "unsigned", "unsigned int", "unsigned long"),
    *("uint64_t", "uint32_t", "uint16_t", "uint8_t", "short", "double", "float", "char", "unsigned char", "bool"),
)


def _locate(files: Files, importer: str, module: str) -> Location | None:
    return (as_namespace if module.startswith("::") else C.locate)(files, importer, module)


SEMANTICS = replace(
    C,
    locate=_locate,
    nested_namespaces=True,
    implicit_self=True,
    overloads=True,
    virtual_keyword=True,
    call_method="operator()",
    enter_method="operator->",
    wrapper_types=words("optional shared_ptr unique_ptr weak_ptr"),
    element_methods=words("at back front get load lock release top value"),
    common_methods=words(
        """append assign at back begin c_str clear close compare count data emplace emplace_back empty end erase find
        front get insert length load lock pop pop_back push push_back read release reserve reset resize size store str
        substr swap top unlock value what write"""
    ),
    conversions={
        **{name: tuple(other for other in _NUMBERS if other != name) for name in _NUMBERS},
        "char*": ("string_view", "string", "void*"),
        "string": ("string_view",),
    },
    known_results={
        **dict.fromkeys(words("c_str data what"), "char*"),
        **dict.fromkeys(words("str substr to_string string"), "string"),
        **dict.fromkeys(words("size length"), "size_t"),
    },
)
