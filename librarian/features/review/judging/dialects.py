"""What each language gives to every file and every type, and which faults can be told in it."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass, field

from librarian.languages.semantics import words

NOTHING = frozenset[str]()


@dataclass(frozen=True)
class Dialect:
    blocks: frozenset[str] = NOTHING  # The rules that are sure enough to block. The others ask for review.
    predeclared: frozenset[str] | None = None  # Names that need no import. None if they cannot be listed.
    universal: frozenset[str] | None = NOTHING  # Members of every object. None if missing members cannot be told.
    known_bases: Mapping[str, frozenset[str]] = field(default_factory=dict)  # Outside types, with their members.
    catch_alls: tuple[str, ...] = ()  # Methods that stand in for any member.
    opening: str = ""  # A pattern. A type whose text or file has it may have more members than are written.
    supplying: str = ""  # A pattern for NAME. Where a file has it, it may give that member to any object.
    plain_decorators: frozenset[str] | None = None  # Any other may change what it decorates. None if none can.
    is_checked: bool = True  # A compiler refuses the fault, so no `try` can catch it.
    takes_extra_arguments: bool = False


def _bases(**members: str) -> dict[str, frozenset[str]]:
    return {name: words(written) for name, written in members.items()}


FAULTS = words("missing-name missing-member unfit-call override unimplemented duplicate")
_JAVA_OBJECT = words(
    "annotationType class clone equals finalize getClass hashCode new notify notifyAll super this toString wait"
)
_JAVA_ENUM = words("compareTo describeConstable getDeclaringClass name ordinal valueOf values")
_JVM_BASES = _bases(
    Serializable="", Cloneable="", Closeable="close use", AutoCloseable="close use", Flushable="flush",
    Runnable="run", Comparable="compareTo",
)  # fmt: skip
_JAVA_LANG = words(
    """Appendable AutoCloseable Boolean Byte CharSequence Character Class ClassLoader ClassValue Cloneable Comparable
    Compiler Deprecated Double Enum Float FunctionalInterface IO InheritableThreadLocal Integer Iterable Long Math
    Module ModuleLayer Number Object Override Package Process ProcessBuilder ProcessHandle Readable Record Runnable
    Runtime RuntimePermission SafeVarargs ScopedValue SecurityManager Short StackTraceElement StackWalker StrictMath
    String StringBuffer StringBuilder SuppressWarnings System Thread ThreadDeath ThreadGroup ThreadLocal Throwable Void
    _ var"""
)
_RUST_PRELUDE = words(
    """AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq Err
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator None Ok
    Option Ord PartialEq PartialOrd Result Self Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec
    _ align_of align_of_val bool char drop f16 f32 f64 f128 i8 i16 i32 i64 i128 isize size_of size_of_val str u8 u16
    u32 u64 u128 usize"""
)
# Of the traits that are derived, or implemented for every type, by the standard library and the commonest crates.
# The last are those of raw pointers, `Pin` and `LocalKey`, which the resolver takes for what they point at.
_RUST_METHODS = words(
    """as_mut as_ref borrow borrow_mut clamp clone clone_from clone_into cmp default deserialize eq fmt from ge gt hash
    in_current_span instrument into le lt max min ne partial_cmp serialize source to_owned to_string try_from try_into
    type_id add cast cast_const cast_mut is_null offset read write get_mut get_ref get_unchecked_mut map_unchecked_mut
    project project_ref set try_with with"""
)
_RUST_TRAITS = words(
    """AsMut AsRef Borrow Clone Copy Debug Default Deserialize Display Drop Eq From Hash Into Ord PartialEq PartialOrd
    Send Serialize Sized Sync TryFrom Unpin"""
)

DIALECTS = {
    "python": Dialect(
        blocks=words("missing-name unfit-call"),
        predeclared=frozenset(dir(builtins))
        | words("WindowsError _ display get_ipython reveal_type")
        | words(
            "basestring execfile long raw_input unichr unicode xrange"
        ),  # Python 2's, behind a test of the version.
        known_bases=_bases(object="", ABC="register", Generic="", Protocol="")
        | dict.fromkeys(words("Exception ValueError RuntimeError TypeError"), frozenset(dir(Exception)))
        | _bases(Enum="name value _name_ _value_", NamedTuple="_asdict _fields _make _replace count index"),
        universal=words("mro"),
        catch_alls=("__get__", "__getattr__", "__getattribute__", "__new__"),
        opening=r"setattr|__dict__|\bvars\(|\blocals\(|metaclass *= *(?!(?:abc\.)?ABCMeta)",
        supplying=r"""(?<!\bself)\.NAME\b *(?::[^=\n]{1,80})?=(?!=)|(?:attr|object)\([^\n]{1,80}["']NAME["']"""
        r"""|\.NAME["'][^\n]{1,80}create=True""",
        plain_decorators=words(
            """abstractmethod asynccontextmanager cache classmethod contextmanager dataclass final lru_cache override
            runtime_checkable staticmethod total_ordering unique"""
        ),
        is_checked=False,
    ),
    "typescript": Dialect(
        blocks=words("missing-name override unimplemented"),
        universal=words(
            """apply bind call constructor hasOwnProperty isPrototypeOf length propertyIsEnumerable prototype
            toLocaleString toString valueOf"""
        ),
        known_bases=_bases(Error="captureStackTrace cause message name stack"),
        opening=r"Object\.(?:assign|definePropert)|\bthis\[|\bProxy\b|\[\w+ *: *string\]",
        supplying=r"(?<!\bthis)\.NAME\b *=(?![=>])",
        plain_decorators=words("Component Controller Directive Injectable Module Pipe"),
    ),
    "go": Dialect(
        blocks=FAULTS,
        predeclared=words(
            """_ any append bool byte cap clear close comparable complex complex64 complex128 copy delete error false
            float32 float64 imag int int8 int16 int32 int64 iota len make max min new nil panic print println real
            recover rune string true uint uint8 uint16 uint32 uint64 uintptr"""
        ),
        known_bases=_bases(error="Error", slice="", map="", string="", int="", Stringer="String", Closer="Close"),
    ),
    "java": Dialect(
        blocks=FAULTS, predeclared=_JAVA_LANG, universal=_JAVA_OBJECT, known_bases=_JVM_BASES, opening="lombok"
    ),
    "kotlin": Dialect(
        blocks=words("override"),
        universal=_JAVA_OBJECT
        | words("Companion INSTANCE also apply copy java javaClass let run serializer takeIf takeUnless to"),
        known_bases=_JVM_BASES,
        opening=r"lombok|\bexpect\b",
    ),
    "csharp": Dialect(
        blocks=words("override"),
        universal=words("Deconstruct Equals GetHashCode GetType MemberwiseClone ReferenceEquals Should ToString")
        | words("GetValueOrDefault HasValue Value"),  # Of what is nullable.
        known_bases=_bases(IDisposable="Dispose", IAsyncDisposable="DisposeAsync ConfigureAwait", IEquatable=""),
        opening=r"\bpartial\b",
    ),
    "rust": Dialect(
        blocks=FAULTS - {"missing-member"},
        predeclared=_RUST_PRELUDE,
        universal=_RUST_METHODS,
        known_bases=dict.fromkeys(_RUST_TRAITS, NOTHING) | _bases(FromStr="from_str Err", IntoIterator="into_iter"),
    ),
    "php": Dialect(
        universal=words("$name $value cases class from tryFrom"),
        catch_alls=("__call", "__callStatic", "__get"),
        opening=r"@(?:method|property|mixin)\b|AllowDynamicProperties",
        supplying=r"(?<!this)->NAME\b *=(?![=>])",
        is_checked=False,
        takes_extra_arguments=True,
    ),
    "ruby": Dialect(universal=None, is_checked=False),
    "c": Dialect(opening=r"(?m)^[ \t]*[A-Z_a-z]*[A-Z_]{4}\w*(?:\(.*\))?;?[ \t]*$", supplying=r"define[ \t]+NAME\b"),
    "cpp": Dialect(universal=None),
}
ENUM_MEMBERS = {"java": _JAVA_ENUM, "kotlin": _JAVA_ENUM | {"entries"}, "php": NOTHING, "rust": NOTHING}
RUST_DERIVES = _RUST_TRAITS | words("Error JsonSchema")
