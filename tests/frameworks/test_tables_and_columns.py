"""Tables, columns and their uses, in each ORM and in SQL."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.frameworks.liquibase.tables import in_changelog
from librarian.frameworks.wiring.tables.reading import terms_of
from librarian.frameworks.wiring.tables.replay import replayed
from librarian.frameworks.wiring.tables.table import Change, Table, column
from librarian.sources.declared.schemas import split, statements
from tests.frameworks.tables_repository import FILES
from tests.harness import Project


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    project = Project.create(folder / "stores", folder / "home")
    project.commit(FILES)
    project.refresh()
    with project.kept_open():
        yield project


# By folder, each table's columns. A primary key has `*`, and a foreign key `>table`.
TABLES = {
    "prisma": {"kiosks": "id* is_open", "Snack": "id* label kioskId>kiosks"},
    "dj": {
        "shelving": "id* added room_name",
        "lib_volume": "id* added shelf_id>shelving lent",
        "lib_atlas": "volume_ptr_id*>lib_volume scale",
    },
    "sa": {
        "crews": "vessel_id>sea_vessel",
        "sea_vessel": "id* flag_code seats",
        "tanker": "id*>sea_vessel",
        "berths": "id* draught",
    },
    "rb": {"people": "id* handle", "garden_plots": "id* person_id>people weeded"},
    "php": {"recipes": "id* dish deleted_at", "kitchen_staff": "recipe_id>recipes deleted_at"},
    "java": {
        "brass_band": "id* stage_name home_town",
        "band_tunes": "band_id>brass_band tunes_id>tunes",
        "tunes": "id* author_id>brass_band tempo encore_of>brass_band",
        "drills": "id* steps",
        "venues": "id* capacity",
    },
    "go": {
        "keepers": "id* http_key",
        "beasts": "id* species",
        "care": "keeper_id*>keepers animal_id*>beasts",
        "meals": "id* grams beast>beasts",
    },
    "ts": {
        "air_field": "code*",
        "pilots": "id* flown homeId>air_field",
        "pilots_visits_air_field": "pilotsId*>pilots airFieldId*>air_field",
        "city_depot": "id*",
        "tram": "id* depot_id>city_depot",
    },
    "js": {"lamps": "id* watts"},
}


@pytest.mark.parametrize("folder", TABLES)
def test_tables_have_their_true_names_columns_and_keys_after_every_migration(stores, folder):
    found = {}
    for name, columns, primary, foreign in stores.rows(
        f"SELECT name, columns, primary_key, foreign_keys FROM models WHERE path LIKE '{folder}/%'"
    ):
        targets = {own: f">{target}" for own, target in (one.split(" -> ") for one in foreign)}
        found[name] = " ".join(one + "*" * (one in primary) + targets.get(one, "") for one in columns)
    assert found == TABLES[folder]


def uses(project, target):
    """But for migrations: who uses it, how, and by what rule."""
    rows = project.rows(
        f"""SELECT one.source, one.operation, one.rule FROM (SELECT unnest(uses) AS one FROM models)
        WHERE ends_with(one.target, '::table:{target}') AND one.operation <> 'migrate'"""
    )
    return {f"{source.partition('::')[2]} {operation} {rule}" for source, operation, rule in rows}


USES = {
    "kiosks": {"findKiosk read query", "menu read query", "changeKiosk write query", "stock write query"},
    "Snack": {"menu read query", "stock write query"},
    "kiosks.is_open": {"shut write query", "sign read field", "badge read column_name", "sorted use column_name"},
    "Snack.label": {"menu read query"},
    "shelving.room_name": {"in_rooms read query", "ShelfForm.Meta use query"},
    "shelving.added": set(),
    "lib_volume": {"in_rooms read query", "take_back write query", "loans read query", "loans use field"},
    "lib_volume.added": {"in_rooms read query"},
    "lib_volume.lent": {"take_back read query", "take_back write query", "loans read field"},
    "sea_vessel": {"flagged read query", "refit read query", "refit write query"},
    "sea_vessel.flag_code": {"flagged read field"},
    "sea_vessel.seats": {"refit write field"},
    "loaf": {"bake write query", "open_shop write query"},
    "loaf.baker": {"bake write query", "hand_over write query"},
    "people.handle": {"Person.greeting read field", "Rota.rename write query", "Rota.sorted read query"},
    "garden_plots.weeded": {"Person.untidy read query", "Rota.tidy? read field"},
    "recipes.dish": {"named read query", "special read field"},
    "recipes.deleted_at": {"Recipe use query"},
    "care": {"voteDown write sql"},
    "recipes.id": set(),
    "kitchen_staff": {"dismiss write query", "Cook.scopeIdle read query"},
    "brass_band": {"Booking.find read query", "Booking.cancel write query"},
    "brass_band.stage_name": {"Booking.find read query"},
    "tunes.tempo": {"Bands.quick read sql"},
    "beasts.species": {"Cats read query", "heavy read sql"},
    "keepers.http_key": {"Hire write query"},
    "meals": {"heavy read sql", "halve write sql"},
    "meals.grams": {"heavy read sql", "halve write sql"},
    "meals.id": {"halve read sql"},
    "pilots": {"Roster.novices read query", "Roster.retire write query"},
    "pilots.flown": {"Roster.novices read query"},
    "tram.depot_id": {"move write query", "where read field"},
    "lamps": {"dim write query"},
    "lamps.watts": {"dim write query"},
}


@pytest.mark.parametrize("target", USES)
def test_a_table_or_column_has_its_uses_and_no_others(stores, target):
    assert uses(stores, target) == USES[target]


def test_a_column_and_its_use_in_sql_are_at_their_own_lines(stores):
    [(columns, used)] = stores.rows("SELECT column_entities, uses FROM models WHERE name = 'meals'")
    assert (columns[1]["id"], columns[1]["line"]) == ("go/feed.go::table:meals.grams", 6)
    assert [one["line"] for one in used if one["target"] == columns[1]["id"]] == [6, 13, 15]


def test_the_map_names_readers_writers_and_migrations(stores):
    row = next(one for one in stores.results("map", "data_model", "--limit", 100) if one["name"] == "lib_volume")
    assert row["readers"] == ["dj/library/views.py::in_rooms", "dj/library/views.py::loans"]
    assert row["writers"] == ["dj/library/views.py::take_back"]
    assert row["migrations"] == ["dj/library/migrations/0002_lent.py"]


def change(verb, table, path, *columns, **more):
    return Change(verb, table, "sql", path, 1, columns=[column(name, path, 1) for name in columns], **more)


def left(*changes, models=()):
    return {table.name: [*table.columns] for table in replayed([*models], changes)}


def test_versions_are_ordered_by_their_numbers():
    steps = [change("alter", "a", "db/V1_1__more.sql", "y"), change("create", "a", "db/V1__start.sql", "x")]
    assert left(change("alter", "a", "db/V10__less.sql", dropped=["x"]), *steps) == {"a": ["y"]}


def test_migrations_go_on_from_a_first_schema_but_not_from_a_dump():
    steps = [change("alter", "a", "db/migrate/1.sql", "y"), change("create", "b", "db/migrate/2.sql")]
    assert left(change("create", "a", "db/schema.sql", "x"), *steps) == {"a": ["x", "y"], "b": []}
    assert left(change("create", "a", "db/schema.rb", "x", is_final=True), *steps) == {"a": ["x"]}


def test_the_migrations_of_another_database_drop_nothing_here():
    here = [change("create", name, "one/migrations/1.sql") for name in "ab"]
    there = [change("create", "a", "two/migrations/1.sql"), change("drop", "b", "two/migrations/2.sql")]
    assert left(*here, *there) == {"a": [], "b": []}


def test_a_model_is_a_table_where_no_schema_says_otherwise():
    assert left(models=[Table("posts", "rails", "post.rb", 1, 2)]) == {"posts": []}


@pytest.mark.parametrize(
    ("sql", "part", "value"),
    [
        ("CREATE TABLE a (key varchar(9), KEY by_key (key), [b c] STRUCT<x int, y int>)", "columns", ["key", "b c"]),
        ("CREATE VIRTUAL TABLE a USING fts5(body, tokenize = 'porter')", "columns", ["body"]),
        ("ALTER TABLE a ADD COLUMN IF NOT EXISTS b int, ADD CONSTRAINT c UNIQUE (b), ADD d int", "columns", ["b", "d"]),
        ("ALTER TABLE a DROP CONSTRAINT c, DROP IF EXISTS b, DROP PRIMARY KEY", "dropped", ["b"]),
        ("ALTER TABLE a CHANGE b c int, RENAME INDEX d TO e", "renamed", ["b c"]),
        ("RENAME TABLE db.a TO db.b", "new_name", ["b"]),
        ("DO $$ BEGIN ALTER TABLE a ADD b int; END $$", "columns", ["b"]),
    ],
)
def test_definitions_are_read_in_each_dialect(sql, part, value):
    assert [(one.name, one.parts[part]) for one in statements(sql)] == [("a", value)]


def test_a_table_whose_name_is_computed_is_left_out():
    assert [*statements("CREATE TABLE log_${} (a int); CREATE TABLE ${}_b (a int); CREATE TABLE c_%s (a int)")] == []


def texts(pieces):
    return st.lists(st.sampled_from([*pieces.split("|"), "\n", " "]), max_size=20).map("".join)


@given(texts("CREATE TABLE |ALTER TABLE |RENAME |DROP |ADD |TO |TABLE |a|.|,|(|)|;|'|\"|[|--|KEY |REFERENCES |IF |${}"))
def test_any_sql_gives_tokens_and_columns_that_lie_in_it(text):
    lines = text.split("\n")
    assert all(one.text.split("\n")[0] in lines[one.line] for tokens in split(text) for one in tokens)
    assert all(len(one.parts.get("columns", ())) == len(one.parts.get("lines", ())) for one in statements(text))


@given(texts('<createTable |<column |<constraints |<dropColumn |tableName="a"|name="b"|>|<|<!--|<rollback>|"'))
def test_any_changelog_gives_changes_that_lie_in_it(text):
    assert all(one.table == "a" and one.line <= text.count("\n") + 1 for one in in_changelog("a.xml", text))


@given(
    st.sampled_from(["python", "ruby", "typescript", "go", "java"]),
    texts('a|.b|(|)|{|}|[|]|=|=>|,|:|@|\'|"select a from b "|+|down|def |class |do |end|self'),
)
def test_any_code_gives_terms_that_lie_in_it(language, text):
    terms = terms_of(language, text)
    assert all(one.line <= text.count("\n") + 1 for one in (*terms.used, *terms.sql))


def test_a_long_run_of_assignments_makes_no_deep_term():
    terms = terms_of("python", "def f(q):\n" + "    q = q.filter(a=1)\n" * 500)
    assert len(terms.used) == 500
    assert max(len([*one.chain()]) for one in terms.used) < 100
