"""English plurals and singulars, from which frameworks derive the names of tables, controllers and parameters.

They give what Rails gives, mistakes included (`leafs`, `humen`), since that is the name the application has.
Laravel knows more words, which `wider` adds. Words are in lower case, and only the last one of a name changes.
"""

import re

from librarian.languages.semantics import words


def _pairs(written: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in written.split())


_UNCOUNTED = words("equipment fish information jeans money police rice series sheep species")
_WIDER_UNCOUNTED = words(
    """advice aircraft art audio baggage bison cattle chassis clothing compensation data deer education emoji evidence
    feedback firmware furniture gold hardware homework knowledge love luggage management metadata moose music
    nutrition offspring pokemon progress rain recommended related research salmon software staff traffic weather"""
)
_WORDS = _pairs("ox:oxen mouse:mice louse:lice axis:axes testis:testes")
_WIDER_WORDS = _pairs(
    """atlas:atlases cache:caches cactus:cacti campus:campuses canvas:canvases cookie:cookies criterion:criteria
    curve:curves die:dice echo:echoes foot:feet gas:gases goose:geese hero:heroes human:humans leaf:leaves lens:lenses
    loaf:loaves menu:menus niche:niches potato:potatoes syllabus:syllabi taxon:taxa thief:thieves tooth:teeth
    valve:valves virus:viruses wave:waves"""
)
# Endings, as singular:plural. The first that fits is used, so `s:s` leaves a plural as it is.
_BOTH_WAYS = """person:people man:men child:children sex:sexes move:moves zombie:zombies quiz:quizzes matrix:matrices
    vertex:vertices index:indices alias:aliases status:statuses octopus:octopi virus:viri bus:buses"""
_TO_PLURAL = _pairs(
    f"""{_BOTH_WAYS} buffalo:buffaloes tomato:tomatoes tum:ta ium:ia sis:ses ffe:ffes fe:ves lf:lves rf:rves quy:quies
    ay:ays ey:eys iy:iys oy:oys uy:uys yy:yys y:ies x:xes ch:ches ss:sses sh:shes s:s"""
)
_TO_SINGULAR = {
    many: one
    for one, many in _pairs(
        f"""{_BOTH_WAYS} database:databases crisis:crises analysis:analyses basis:bases diagnosis:diagnoses
        prognosis:prognoses synopsis:synopses thesis:theses shoe:shoes o:oes x:xes ch:ches ss:sses sh:shes
        movie:movies series:series news:news y:ies lf:lves rf:rves tive:tives hive:hives fe:ves tum:ta ium:ia"""
    ).items()
}


def plural(name: str, wider: bool = False) -> str:
    head, bar, word = name.rpartition("_")
    known = _WORDS | _WIDER_WORDS if wider else _WORDS
    if not word or word in known.values() or _is_uncounted(name, word, wider):
        return name
    if word in known:
        return head + bar + known[word]
    for one, many in _TO_PLURAL.items():
        if word.endswith(one):
            return name.removesuffix(one) + many
        if word.endswith(many):
            return name
    return name + "s"


def singular(name: str, wider: bool = False) -> str:
    head, bar, word = name.rpartition("_")
    known = {many: one for one, many in (_WORDS | _WIDER_WORDS if wider else _WORDS).items()}
    if word in known.values() or _is_uncounted(name, word, wider):
        return name
    if word in known:
        return head + bar + known[word]
    for many, one in _TO_SINGULAR.items():
        if word.endswith(many):
            return name.removesuffix(many) + one
        if word.endswith(one):
            return name
    return name.removesuffix("s")


def _is_uncounted(name: str, word: str, wider: bool) -> bool:
    """Rails looks at the whole name, so `office_equipment` has a plural there."""
    return word in _UNCOUNTED or word in _WIDER_UNCOUNTED if wider else name in _UNCOUNTED


def underscored(name: str) -> str:
    """`admin/html_page` for `Admin::HTMLPage`."""
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name.replace("::", "/")).lower()
