def known(project, component):
    rows = project.results("map", "knowledge_coverage", "--limit", "1000")
    return {row["domain"]: row for row in rows if row["subject"] == component}


def test_each_component_has_a_share_for_each_domain(service):
    [component] = service.column("SELECT component FROM component_files WHERE path = 'worker/main.go'")
    found = known(service, component)
    assert len(found) == 12
    assert (found["security"]["share_known"], found["security"]["next"]) == (1, None)
    assert (found["tribal"]["share_known"], found["tribal"]["next"]) == (0, "librarian note TARGET TEXT")


def test_what_is_missing_lowers_the_share_and_names_the_command(project):
    project.write({"a.py": 'def f():\n    """Said."""\ndef g(): ...\n', "b.cob": "DISPLAY 'A'.\n"})
    project.refresh()
    found = known(project, ".")
    assert [found[domain]["share_known"] for domain in ("identity", "semantics", "history")] == [0.5, 0.25, 0]
    assert found["semantics"]["confidence"]["value"] == 0.5
    assert (found["testing"]["gaps"], found["testing"]["next"]) == (["coverage"], "librarian ingest coverage.xml")
