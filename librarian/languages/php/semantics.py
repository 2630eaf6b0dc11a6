"""Name lookup rules for PHP. A module that begins with `./` is an included file, and any other is a namespace."""

from librarian.languages.semantics import Files, Location, Semantics, as_namespace, directories_above, joined, words

# The call that stands for each Blade directive that names a template, and for a component's tag.
BLADE_CALLS = {
    **dict.fromkeys(("include", "includeIf", "includeIsolated", "includeFirst", "component"), "blade_include"),
    **dict.fromkeys(("includeWhen", "includeUnless"), "blade_include_when"),  # The template is the second argument.
    **dict.fromkeys(("extends", "extendsFirst"), "blade_extends"),
    "each": "blade_each",
    "<x-": "blade_component",
}


def _locate(files: Files, importer: str, module: str) -> Location | None:
    if not module.startswith("./"):
        return as_namespace(files, importer, module)
    # A relative path is also sought from the directory of the script that was started, which is one further up.
    candidates = (joined(directory, module) for directory in directories_above(importer))
    return next((Location(path) for path in candidates if files.exists(path)), None)


SEMANTICS = Semantics(
    locate=_locate,
    scaffolding=frozenset(BLADE_CALLS.values()),
    shared_namespaces=True,
    root_namespace=True,
    constructors=("__construct",),
    call_method="__invoke",
    common_methods=words("count current format getCode getFile getLine getMessage getPrevious key next rewind valid"),
)
