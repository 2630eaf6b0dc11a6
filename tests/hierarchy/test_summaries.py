def test_the_system_quotes_its_readme_and_names_its_parts(service):
    ((text, origin, place),) = service.rows("SELECT text, origin, evidence[1] FROM system_summary")
    assert text.startswith("“A small order service: a Python API, a TypeScript client and a Go worker")
    assert (origin, place["path"], place["line"]) == ("quoted", "README.md", 3)
    assert all(f"\n  {component}" in text for component in ("backend", "web", "worker"))


def test_an_empty_repository_has_a_system_summary(project):
    project.refresh()
    assert project.rows("SELECT text, origin FROM system_summary") == [("0 files (0 source, 0 test)", "structural")]
