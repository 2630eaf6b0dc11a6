"""Name lookup rules for C#. Its modules are namespaces, and a project adds imports to all of its files."""

import posixpath
import re

from librarian.languages.csharp import razor_files
from librarian.languages.semantics import (
    COMPONENT,
    PARTS,
    PROJECT,
    Files,
    Location,
    Semantics,
    as_namespace,
    directories_above,
    joined,
    words,
)

RAZOR_PAGE = "RazorPage"  # The call that `@page` becomes.
_USING = re.compile(r"""<Using\s+Include=["']([\w.]+)["'](?![^>]*\bAlias=)""")
_REALS = ("float", "double", "decimal")
# The value types of the standard library, each with those that it converts to by itself.
VALUE_TYPES = {
    "sbyte": ("short", "int", "long", *_REALS),
    "byte": ("short", "ushort", "int", "uint", "long", "ulong", *_REALS),
    "short": ("int", "long", *_REALS),
    "ushort": ("int", "uint", "long", "ulong", *_REALS),
    "char": ("ushort", "int", "uint", "long", "ulong", *_REALS),
    "int": ("long", *_REALS),
    "uint": ("long", "ulong", *_REALS),
    "long": _REALS,
    "ulong": _REALS,
    "float": ("double",),
    "DateTime": ("DateTimeOffset",),
    **dict.fromkeys(("bool", "decimal", "double", "CancellationToken", "DateTimeOffset", "Guid", "TimeSpan"), ()),
}
# The runtime's names for them.
KEYWORDS = {
    **{name: name.lower() for name in ("Byte", "Char", "Decimal", "Double", "Object", "SByte", "String")},
    "Boolean": "bool",
    "Single": "float",
    "Int16": "short",
    "Int32": "int",
    "Int64": "long",
    "UInt16": "ushort",
    "UInt32": "uint",
    "UInt64": "ulong",
}
_SEQUENCES = ("IList", "IReadOnlyList", "ICollection", "IReadOnlyCollection", "IEnumerable")
_CONVERSIONS = {
    **{
        name: (f"{name}?", *wider, *(f"{one}?" for one in wider), "IComparable", "IConvertible", "IFormattable")
        for name, wider in VALUE_TYPES.items()
    },
    **{f"{name}?": tuple(f"{one}?" for one in wider) for name, wider in VALUE_TYPES.items()},
    "string": ("ReadOnlySpan", "IEnumerable", "IComparable", "FormattableString"),
    "array": (*_SEQUENCES, "ReadOnlySpan", "Span", "ReadOnlyMemory", "Memory", "Array"),
    "List": _SEQUENCES,
    "Dictionary": ("IDictionary", "IReadOnlyDictionary", *_SEQUENCES[2:]),
    "Type": ("MemberInfo",),
    "void": (),
}
_ELEMENTS = words(
    """Dequeue ElementAt Find First FirstOrDefault GetOrAdd GetValueOrDefault Last LastOrDefault MaxBy MinBy Peek Pop
    Single SingleOrDefault"""
)
_VIEWS = words(
    """Append AsEnumerable AsQueryable AsReadOnly AsSpan Concat Distinct DistinctBy Except GetEnumerator OrderBy
    OrderByDescending Reverse Skip SkipWhile Take TakeWhile ThenBy ThenByDescending ToArray ToHashSet ToImmutableArray
    ToImmutableList ToList Union Where"""
)


def _project(files: Files, directory: str) -> Location:
    above = list(directories_above(joined(directory, "x")))
    projects = files.once(_project_files)
    home = next((folder for folder in above if folder in projects), "")
    manifests = [
        *projects.get(home, ()),
        *(joined(folder, "Directory.Build.props") for folder in directories_above(joined(home, "x"))),
    ]
    return Location(home, members=tuple(name for path in manifests for name in _USING.findall(files.text(path))))


def _project_files(files: Files) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in files.ending(".csproj"):
        found.setdefault(posixpath.dirname(path), []).append(path)
    return found


def _locate(files: Files, importer: str, module: str) -> Location | None:
    if not module.startswith("<"):
        return as_namespace(files, importer, module)
    project = files.once(_project, posixpath.dirname(importer))
    home = project.path or ""
    if module == PARTS:
        return Location(members=razor_files.parts(files, importer, home))
    if module != PROJECT:
        return razor_files.component(files, importer, module.removeprefix(COMPONENT))
    if not importer.endswith(razor_files.EXTENSIONS):
        return project
    manifest = next(iter(files.once(_project_files).get(home, ())), "")
    return project._replace(members=(*razor_files.namespaces(files, importer, manifest), *project.members))


SEMANTICS = Semantics(
    locate=_locate,
    scaffolding=frozenset({RAZOR_PAGE}),
    split_files=(*razor_files.EXTENSIONS, ".razor.cs"),
    shared_namespaces=True,
    nested_namespaces=True,
    private_to_file=True,
    project_imports=True,
    implicit_self=True,
    open_types=True,
    partial_modifier="partial",
    extension_functions=True,
    overloads=True,
    transparent_types=words("Nullable"),
    wrapper_types=words("Task ValueTask"),
    iterates_pairs=words("ConcurrentDictionary Dictionary IDictionary IReadOnlyDictionary SortedDictionary"),
    element_methods=_ELEMENTS,
    view_methods=_VIEWS,
    mapping_methods=words("Select ConvertAll"),
    chaining_methods=words("SelectMany"),
    identity_methods=words("ConfigureAwait"),
    typed_methods=words(
        "CreateInstance Deserialize DeserializeObject GetRequiredService GetService IsAssignableFrom IsType Resolve"
    ),
    element_fields={"Key": 0, "Value": -1, "Result": -1, "Current": -1},
    common_methods=_ELEMENTS
    | _VIEWS
    | words(
        """Add AddRange All Any Clear Close CompareTo Contains ContainsKey CopyTo Count Dispose DisposeAsync Equals
        Flush Format GetHashCode GetType IndexOf Insert Invoke Max Min MoveNext Parse Read Remove Replace Select Split
        StartsWith Sum ToString Trim TryGetValue TryParse Write WriteLine"""
    ),
    conversions=_CONVERSIONS,
    top_type="object",
    known_results={
        **dict.fromkeys(words("Format Join Replace Substring ToLower ToString ToUpper Trim"), "string"),
        **dict.fromkeys(words("Any Contains ContainsKey EndsWith Equals IsNullOrEmpty StartsWith"), "bool"),
        **dict.fromkeys(words("Count GetHashCode IndexOf"), "int"),
        **{f"To{name}": keyword for name, keyword in KEYWORDS.items() if name != "Object"},
        "ToDateTime": "DateTime",
        "GetType": "Type",
    },
)
