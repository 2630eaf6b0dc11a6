def test_routes_are_found_where_the_framework_itself_is_in_the_repository(project):
    project.commit(
        {
            "flask/__init__.py": "class Flask:\n    def route(self, rule):\n        return lambda view: view\n",
            "site.py": 'from flask import Flask\napp = Flask(__name__)\n@app.route("/tides")\ndef tides(): pass\n',
        }
    )
    project.refresh()
    assert project.rows("SELECT method, url, handler FROM routes") == [("GET", "/tides", "site.py::tides")]
