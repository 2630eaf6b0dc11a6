"""A component is its file, in the commands and from one build to the next."""


def test_a_component_gains_its_callers_when_it_is_added_and_breaks_them_when_it_is_deleted(project):
    page = "<template>\n  <StarBadge />\n</template>\n"
    project.commit({"nuxt.config.ts": "export default {}\n", "pages/index.vue": page})
    project.refresh()
    project.commit({"components/StarBadge.vue": "<template><b /></template>\n"})
    project.refresh()
    [caller] = project.results("callers", "components/StarBadge.vue")
    assert (caller["id"], caller["confident"], caller["evidence"][0]["line"]) == ("pages/index.vue", True, 2)
    assert project.column("SELECT id FROM entities WHERE kind <> 'file'") == []

    project.write({"components/StarBadge.vue": None})
    assert "pages/index.vue:2: Calls StarBadge, which is deleted." in project.run("check").out
