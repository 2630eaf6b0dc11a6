"""Name lookup rules for Kotlin, which shares its packages with Java."""

from librarian.languages.semantics import Semantics, words

PLATFORM = "platform"  # Marks `expect` and `actual` classes, which are parts of one type.
INTEGER = "integer literal"  # It takes the type that is wanted.
_NUMBER = ("Number", "Comparable")
_CONVERSIONS = {
    INTEGER: ("Int", "Long", "Short", "Byte", *_NUMBER),
    "IntRange": ("ClosedRange", "IntProgression", "Iterable"),
    **dict.fromkeys(words("Byte Double Float Int Long Short"), _NUMBER),
    **dict.fromkeys(words("Boolean Char"), ("Comparable",)),
    **dict.fromkeys(words("Array ByteArray CharArray IntArray LongArray Unit"), ()),
    "KClass": ("KClassifier", "KAnnotatedElement", "KDeclarationContainer"),
    "Class": ("Type", "AnnotatedElement"),
    **dict.fromkeys(("List", "Set"), ("Collection", "Iterable", "MutableList", "MutableSet", "MutableCollection")),
    "String": ("CharSequence", "Comparable"),
}
_ELEMENTS = words(
    """elementAt find findLast first firstOrNull get getOrDefault getOrElse getOrNull getOrPut getOrThrow getValue
    last lastOrNull maxBy maxByOrNull minBy minByOrNull next peek poll pop removeAt removeFirst removeLast single
    singleOrNull"""
)
_VIEWS = words(
    """asReversed asSequence distinct distinctBy drop dropLast dropWhile filter filterNot filterNotNull iterator
    onEach orEmpty reversed sorted sortedBy sortedByDescending sortedWith subList take takeLast takeWhile toList
    toMutableList toMutableSet toSet toTypedArray"""
)
_MAPPING, _CHAINING = words("map mapIndexed mapNotNull"), words("firstNotNullOfOrNull flatMap")
_IDENTITY, _APPLYING = words("also apply copy takeIf takeUnless"), words("let run use")
# Functions of the standard library whose lambdas have no receiver.
PLAIN_LAMBDAS = (_ELEMENTS | _VIEWS | _MAPPING | _CHAINING) - {"get"} | words(
    "all also any check count forEach forEachIndexed joinToString lazy let none repeat require synchronized takeIf use"
)

SEMANTICS = Semantics(
    realm="jvm",
    shared_namespaces=True,
    private_to_file=True,
    implicit_self=True,
    separate_methods=True,
    overloads=True,
    open_types=True,
    partial_modifier=PLATFORM,
    capitals_construct=True,
    extension_functions=True,
    implicit_extension=True,
    trailing_functions=True,
    constructors=("constructor",),
    call_method="invoke",
    iterates_pairs=words("HashMap LinkedHashMap Map MutableMap"),
    element_methods=_ELEMENTS,
    view_methods=_VIEWS,
    mapping_methods=_MAPPING,
    chaining_methods=_CHAINING,
    numbering_methods=words("withIndex"),
    identity_methods=_IDENTITY,
    applying_methods=_APPLYING,
    typed_methods=words("assertFailsWith assertIs getBean mock mockk"),
    element_fields={"key": 0, "first": 0, "value": -1, "second": -1},
    common_methods=_ELEMENTS
    | _VIEWS
    | _MAPPING
    | _CHAINING
    | _IDENTITY
    | _APPLYING
    | words(
        """add addAll all and any append build check clear close compareTo contains containsKey count endsWith equals
        error flush forEach format hashCode hasNext indexOf invoke isEmpty isNotEmpty joinToString lastIndexOf length
        name or plus put read remove replace require set shl shr size split startsWith substring toByteArray toInt
        toLong toString trim write xor"""
    ),
    conversions=_CONVERSIONS,
    top_type="Any",
    known_results={
        **dict.fromkeys(words("joinToString repeat replace substring toString trim trimIndent trimMargin"), "String"),
        **dict.fromkeys(words("hashCode indexOf toInt"), "Int"),
        **dict.fromkeys(words("contains equals isEmpty isNotEmpty"), "Boolean"),
        **dict.fromkeys(words("encodeToByteArray toByteArray"), "ByteArray"),
        "toLong": "Long",
        "toByte": "Byte",
    },
)
