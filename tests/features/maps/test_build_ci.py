import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.sources import jobs

SAMPLES = {
    ".gitlab-ci.yml": """
        image: python:3.12
        .slow: {rules: [{if: $NIGHTLY}, {if: $DRAFT, when: never}], script: [tox -e slow]}
        variables: {A: b}
        soak:
          extends: .slow
          needs: [{job: build}]
        """,
    "Makefile": """
        URL := http://example.com
        define help
        usage: make
        endef
        all docs: build | out # Both
        \t@$(MAKE) -C src \\
        \t  install
        %.o: %.c
        \tcc $<
        all: DEBUG = 1
        """,
    "Dockerfile": """
        FROM --platform=linux node:22 AS build
        RUN --mount=type=cache,target=/x npm run \\
            # A comment
            build
        from nginx
        COPY --from=build /a /b
        """,
    "package.json": '{"scripts": {\n"all": "run-s lint build",\n"prebuild": "x",\n"preview": "x",\n"build": "x"}}',
    "tox.ini": "[testenv]\ndeps = pytest\ncommands = pytest\n[testenv:lint]\ncommands =\n  ruff check\n  mypy",
    "pyproject.toml": '[tool.tox]\nenv_list = ["a"]\n[tool.tox.env.a]\ncommands = [["mypy", "src"]]',
    ".github/workflows/a.yml": "on: {schedule: [{cron: 0 3 * * *}]}\njobs:\n  a: {uses: ./b.yml, if: x}",
}


def read(path):
    _, found, problem = jobs.read(path, textwrap.dedent(SAMPLES[path]).lstrip("\n"))
    assert problem is None
    return [job[:6] for job in found], [call for job in found for call in jobs.invoked(job, path)]


def test_gitlab_jobs_inherit_from_templates_which_are_no_jobs():
    job = ("soak", 4, ["if $NIGHTLY"], ["build"], ["python:3.12"], ["tox -e slow"])
    assert read(".gitlab-ci.yml") == ([job], [("tox", ".", "slow")])


def test_make_has_targets_but_no_variables_or_patterns():
    rest = (["build", "out"], [], ["$(MAKE) -C src install"])
    assert read("Makefile") == (
        [("all", 5, ["default"], *rest), ("docs", 5, [], *rest)],
        [("make", "src", "install")] * 2,
    )


def test_a_dockerfile_has_stages_that_need_each_other():
    assert read("Dockerfile")[0] == [
        ("build", 1, [], [], ["node:22"], ["npm run build"]),
        ("1", 5, [], ["build"], ["nginx"], []),
    ]


def test_a_script_is_a_hook_only_if_its_event_exists():
    found, calls = read("package.json")
    assert [job[:3] for job in found] == [
        ("all", 2, []),
        ("prebuild", 3, ["before build"]),
        ("preview", 4, []),
        ("build", 5, []),
    ]
    assert [name for _, _, name in calls] == ["lint", "build"]


def test_tox_environments_inherit_in_either_format():
    assert read("tox.ini")[0][1] == ("lint", 4, [], [], ["pytest"], ["ruff check", "mypy"])
    assert read("pyproject.toml")[0] == [("a", 3, ["default"], [], [], ["mypy src"])]


def test_a_workflow_has_its_schedule_and_condition():
    assert read(".github/workflows/a.yml")[0] == [("a", 3, ["schedule(0 3 * * *)", "if x"], [], ["./b.yml"], [])]


@settings(max_examples=60)
@given(st.integers(0, 200), st.integers(0, 30))
def test_damaged_files_give_jobs_or_a_problem(start, length):
    for path, sample in SAMPLES.items():
        text = textwrap.dedent(sample)
        for job in jobs.read(path, text[:start] + text[start + length :])[1]:
            assert 1 <= job.line <= text.count("\n") + 1
            assert all(isinstance(each, str) for part in job[2:6] for each in part)


def test_ci_jobs_come_first_and_lead_to_the_targets_and_scripts_that_they_run(service):
    results = service.results("map", "build_ci")
    rows = {(row["subject"], row["name"]): row for row in results}
    assert results[0] is rows[".github/workflows/ci.yml", "test"]
    assert results[0]["triggers"] == ["pull_request", "push(main)"]
    assert results[0]["runs"] == ["Makefile::test", "web/package.json::test"]
    assert rows[".github/workflows/ci.yml", "image"]["needs"] == ["test"]
    assert rows["Makefile", "clean"]["run_by"] == []
    assert not {("Makefile", ".PHONY"), ("Makefile", "FLAGS")} & set(rows)
