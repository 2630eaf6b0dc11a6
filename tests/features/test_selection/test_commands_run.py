"""The printed command must run the selected test, and the reason must be true."""

import shutil
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.test_selection import conditions
from librarian.features.test_selection.answer import select_tests
from librarian.features.test_selection.package_scripts import calls_in
from librarian.features.test_selection.runner_configs import glob_pattern, literals
from librarian.features.test_selection.text import command_line
from librarian.repositories.reading import Reading
from librarian.store.snapshots import open_snapshot
from tests.features.test_selection.runnable import FILES
from tests.harness import Project

COMMANDS = {
    "crate/src/extra/deep.rs": "cargo test --features extra,slow -- nested",
    "crate/src/lib.rs::bare.without_std": "cargo test --no-default-features -- bare::without_std",
    "crate/src/lib.rs::by_default": "cargo test",
    "crate/tests/remote.rs": "cargo test --features net -- required",
    "crate/tests/whole.rs": "cargo test --features slow -- whole_file",
    "crate/examples/demo.rs::in_example": "cargo test --examples -- in_example",
    "worker/tagged_test.go::TestTagged": "go test -tags cloud,slow -run '^(TestTagged)$' .",
    "worker/old_test.go::TestOld": "go test -tags legacy -run '^(TestOld)$' .",
    "worker/unless_test.go::TestUnless": "go test .",
    "nest/src/cart.spec.js": "npm run test -- src/cart.spec.js",
    "nest/test/app.e2e-spec.js": "npx jest --config ./test/jest-e2e.json test/app.e2e-spec.js",
    "nest/test/bank.pact.js": "npx jest --config jest.contract.config.js test/bank.pact.js",
    "vite/db/rows.test.js": "pnpm exec vitest run --config vitest.db.config.js db/rows.test.js",
    "vite/packages/a/sum.test.js": "pnpm run test --run packages/a/sum.test.js",
    "mocha/test/a.test.js": "env ZONE=utc yarn run mocha --ui tdd --timeout 900 test/a.test.js",
    "node/test/zone.test.mjs": "node --import ./zone.mjs --test test/zone.test.mjs",
    "bun/quick.test.js": "bun run test ./quick.test.js",
    "nx/apps/api/rates.spec.js": "env ZONE=utc npx jest --config apps/api/jest.config.js apps/api/rates.spec.js",
    "ng/src/app.spec.ts": "npm run test -- --watch=false --include src/app.spec.ts",
    "site/cypress/e2e/login.cy.js": "npx cypress run --spec=cypress/e2e/login.cy.js",
    "site/src/button.cy.js": "npx cypress run --component --spec=src/button.cy.js",
    "site/e2e/home.smoke.js": "npx playwright test --config playwright.smoke.config.js e2e/home.smoke.js",
    "maven/src/test/java/shop/CartTest.java": "mvn test -Dtest=shop.CartTest",
    "maven/src/test/java/shop/CartIT.java": (
        "mvn verify -Pslow -Dtest=none -Dsurefire.failIfNoSpecifiedTests=false -Dit.test=shop.CartIT"
    ),
    "gradle/core/src/integrationTest/java/shop/StoreTest.java": "gradle -p core integrationTest --tests shop.StoreTest",
    "gradle/app/src/test/java/shop/TipTest.java": "gradle -p app testFreePlayDebugUnitTest --tests shop.TipTest",
    "gradle/app/src/androidTest/java/shop/ScreenTest.java": (
        "gradle -p app connectedFreePlayDebugAndroidTest"
        " -Pandroid.testInstrumentationRunnerArguments.class=shop.ScreenTest"
    ),
    "django/polls/tests.py": "python manage.py test polls.tests",
    "gem/spec/coupon_spec.rb": "bundle exec rspec spec/coupon_spec.rb",
    "gem/test/one_test.rb gem/test/two_test.rb": (
        "bundle exec ruby -Ilib -Itest -e 'require File.expand_path(ARGV.shift) until ARGV.empty?'"
        " test/one_test.rb test/two_test.rb"
    ),
    "rails/test/models/user_test.rb": "bin/rails test test/models/user_test.rb",
    "php/src/price.php::price": r"vendor/bin/phpunit --filter '/\b(GrossTest|NetTest)::/' ./tests",
    "net/Shop/Till.cs::Shop.Till.Sum": "dotnet test ./Shop.Tests.csproj --filter 'FullyQualifiedName~Adding'",
}


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runnable")
    project = Project.create(folder / "project", folder / "home")
    project.commit(FILES)
    project.refresh()
    with open_snapshot(project.repository) as snapshot:
        yield project, Reading(project.repository, snapshot)


def select(repo, changed):
    ids = changed.split()
    return select_tests(repo[1], [each for each in ids if "::" in each], [each for each in ids if "::" not in each])


@pytest.mark.parametrize("changed", COMMANDS)
def test_the_command_has_the_settings_that_the_test_needs(repo, changed):
    selection = select(repo, changed)
    assert selection.projects[0]["command"] == COMMANDS[changed]
    assert not any("may skip" in gap.missing for gap in selection.gaps)


@pytest.mark.parametrize(
    "changed", ["crate/src/lib.rs::on_windows", "worker/path_windows_test.go::TestDrive", "nest/test/stray.spec.js"]
)
def test_a_test_that_no_command_is_known_to_run_has_a_gap(repo, changed):
    [gap] = [gap for gap in select(repo, changed).gaps if "the command may skip them" in gap.missing]
    assert gap.subjects == (changed.partition("::")[0],)


@pytest.mark.system
@pytest.mark.parametrize(
    ("tool", "changed", "printed"),
    [
        ("cargo", "crate/tests/remote.rs", "test required ... ok"),
        ("node", "node/test/zone.test.mjs", "pass 1"),
    ],
)
def test_the_real_runner_runs_the_test(repo, tool, changed, printed):
    if not shutil.which(tool) or subprocess.run([tool, "--version"], capture_output=True).returncode:
        pytest.skip(f"needs {tool}")
    line = command_line(select(repo, changed).projects[0])
    done = subprocess.run(line, shell=True, cwd=repo[0].root, capture_output=True, text=True)
    assert printed in done.stdout, done.stdout + done.stderr


def test_a_removed_file_selects_its_importers_and_not_a_parameter_or_another_file_of_its_name(repo):
    rows = select(repo, "next/api/gone/route.ts").tests
    assert [(row["id"], row["reason"]) for row in rows] == [("gone.test.ts", "still imports next/api/gone/route.ts")]


def test_a_parameter_does_not_mention_a_removed_function_of_its_name(repo):
    assert not any("calls link" in row["reason"] for row in select(repo, "next/old.ts::route").tests)


def test_a_test_is_named_after_the_nearest_of_the_files_with_its_name(repo):
    def reasons(folder):
        return [row["reason"] for row in select(repo, f"next/api/{folder}/route.ts").tests]

    assert reasons("users") == ["is named after next/api/users/route.ts"]
    assert not any("named after" in reason for reason in reasons("teams"))


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("tsc && cross-env A=1 jest -i", [(("cross-env", "A=1"), ("jest", "-i"), (), True)]),
        ("jest --runInBand test -t slow --coverage", [((), ("jest", "--runInBand"), ("test",), False)]),
        ("mocha -r test --grep a 'spec/*.js'", [((), ("mocha", "-r", "test"), ("spec/*.js",), False)]),
        ("node node_modules/jest/bin/jest.js", [(("node",), ("node_modules/jest/bin/jest.js",), (), True)]),
        *((each, []) for each in ("jest -u", "vitest --ui", "cd a && jest", "docker run a jest", "pnpm -F a jest")),
    ],
)
def test_a_script_is_split_into_what_to_keep_and_the_tests_it_is_for(script, expected):
    assert [(c.before, c.words, c.paths, c.is_whole) for c in calls_in(script, "test".__eq__)] == expected


EXPRESSIONS = st.recursive(
    st.sampled_from("abc").map(lambda name: (name, name, name)),
    lambda inner: st.one_of(
        inner.map(lambda x: (f"!{x[0]}", f"not({x[1]})", f"(not {x[2]})")),
        st.tuples(inner, st.sampled_from([("&&", "all", "and"), ("||", "any", "or")]), inner).map(
            lambda t: (
                f"({t[0][0]} {t[1][0]} {t[2][0]})",
                f"{t[1][1]}({t[0][1]}, {t[2][1]},)",
                f"({t[0][2]} {t[1][2]} {t[2][2]})",
            )
        ),
    ),
    max_leaves=6,
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(EXPRESSIONS, st.sets(st.sampled_from("abc")))
def test_a_condition_of_go_or_rust_means_what_it_does_in_python(spellings, on):
    *written, python = spellings
    expected = eval(python, {name: name in on for name in "abc"})
    assert [conditions.holds(conditions.parsed(each), on.__contains__) for each in written] == [expected] * 2


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"(){}[]!*,:'\"\\/|= ", "&&", "jest", "not", "node", "--test", "A="])).map("".join))
def test_no_broken_text_stops_a_reader(text):
    assert all(name in text.replace(" ", "").replace('"', "") for name in conditions.names_in(conditions.parsed(text)))
    assert all(call.words for call in calls_in(text, bool))
    assert all(len(value) < len(text) for _, value, _ in literals(text))
    assert glob_pattern(text, "a").startswith("^/")
