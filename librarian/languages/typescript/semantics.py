"""Name lookup rules for TypeScript and JavaScript. Module lookup is in `modules.py`."""

from librarian.languages.expressions import TEMPLATE
from librarian.languages.semantics import Semantics, words
from librarian.languages.typescript.automatic import is_provided
from librarian.languages.typescript.modules import locate

SEMANTICS = Semantics(
    locate=locate,
    provided=is_provided,
    scaffolding=frozenset({TEMPLATE}),
    explicit_exports=True,
    dynamic=True,
    constructors=("constructor",),
    call_method="()",
    transparent_types=words("Readonly Partial Required NonNullable Omit Pick Awaited Exclude Extract"),
    wrapper_types=words("Promise PromiseLike"),
    iterates_pairs=words("Map ReadonlyMap"),
    element_methods=words("at find findLast get pop shift deref"),
    view_methods=words("concat filter reverse slice sort splice toReversed toSorted values"),
    pair_methods=words("entries"),
    common_methods=words(
        """add addEventListener append apply at bind call catch clear close concat delete emit endsWith entries error
        every exec fill filter finally find findIndex flat flatMap forEach get has includes indexOf join json keys log
        map match next on pop push read reduce remove replace reverse set shift slice some sort splice split startsWith
        test text then toJSON toString trim unshift valueOf values warn write"""
    ),
)
