"""File and name lookup rules for Ruby. Constants are global, whichever file loads them."""

import posixpath
import re

from librarian.languages.facts import Declaration
from librarian.languages.semantics import (
    APPLICATION,
    DECLARES_VARIABLES,
    PARTS,
    Files,
    Location,
    Semantics,
    joined,
    words,
)

_LOAD_PATHS = ("lib", "test", "spec", "")
_HELPERS = re.compile(r"(?:^|/)app/helpers/")
_COMPONENTS = re.compile(r"(?:^|/)app/components/")
_SEES_HELPERS = re.compile(r"(?:^|/)app/(?:views|helpers)/")


def _is_helper(path: str, declaration: Declaration) -> bool:
    """Rails mixes every helper module into every view, with what the controllers name in `helper_method`."""
    if declaration.kind != "method" or "static" in declaration.modifiers:
        return declaration.kind == "export"
    return bool(_HELPERS.search(path)) and (declaration.parent or "").partition("#")[0].endswith("Helper")


def _component_class(files: Files, template: str) -> Location | None:
    """A ViewComponent's template runs on the class beside it, or beside its folder."""
    folder, name = posixpath.split(template)
    paths = (joined(folder, f"{name.partition('.')[0]}.rb"), f"{folder}.rb") if _COMPONENTS.search(template) else ()
    return Location(members=tuple(filter(files.exists, paths))[:1])


def _locate(files: Files, importer: str, module: str) -> Location | None:
    if module == APPLICATION:
        return Location("", members=("",)) if _SEES_HELPERS.search(importer) else None
    if module == PARTS:
        return _component_class(files, importer)
    if not module:
        return Location(namespace="")
    file = module if module.endswith((".rb", ".rake")) else f"{module}.rb"
    if module.startswith("."):
        path = joined(posixpath.dirname(importer), file)
        return Location(path if files.exists(path) else None)
    found = [
        path
        for path in files.named(posixpath.basename(file))
        if f"/{path}".endswith(f"/{file}") and posixpath.basename(path.removesuffix(file).rstrip("/")) in _LOAD_PATHS
    ]
    return Location(max(found, key=lambda path: len(posixpath.commonpath([path, importer])))) if found else None


SEMANTICS = Semantics(
    locate=_locate,
    provided=_is_helper,
    scaffolding=frozenset({DECLARES_VARIABLES}),
    takes_variables=lambda path: path.endswith(".erb") and posixpath.basename(path).startswith("_"),
    core_types=words(
        """ArgumentError Array BasicObject BigDecimal Binding Class Comparable Complex Date DateTime Dir Encoding
        Enumerable Enumerator Exception FalseClass File Float Hash IO Integer Kernel MatchData Math Module NameError
        NilClass NoMethodError Numeric Object Pathname Proc Process Random Range Rational Regexp RuntimeError Set
        StandardError String StringIO Struct Symbol Thread Time TrueClass TypeError URI"""
    ),
    object_templates=(".erb",),
    shared_namespaces=True,
    nested_namespaces=True,
    private_to_file=True,
    open_types=True,
    implicit_self=True,
    class_methods=True,
    separate_methods=True,
    dynamic=True,
    constructors=("initialize",),
    identity_methods=words("clone dup freeze itself tap"),
    class_member="class",
    system_functions=words(
        """Array Float Hash Integer String abort alias_method attr_accessor attr_reader attr_writer autoload binding
        block_given? caller catch class_eval const_get const_set define_method exit extend fail format freeze include
        instance_eval instance_exec instance_of? instance_variable_get instance_variable_set is_a? lambda loop method
        module_function p prepend print private private_class_method private_constant proc protected public public_send
        puts raise rand require require_relative respond_to? send sleep sprintf system throw warn"""
    ),
    common_methods=words(
        """[] []= all? any? call clear close collect compact concat count delete dig dup each each_pair empty? end_with?
        eql? fetch filter find first flatten flush gsub hash include? index inject inspect is_a? join key? keys last
        length map match match? merge merge! message name nil? open parse pop push puts read reduce reject replace
        respond_to? rewind select send shift size slice sort sort_by split start_with? strip sub to_a to_h to_hash to_i
        to_json to_s to_str to_sym uniq unshift update values write"""
    ),
)
