"""A request runs a route's handler, and a link to the route does not."""

import pytest

from tests.harness import Project

FILES = {
    "yard/__init__.py": "",
    "yard/settings.py": """
        ROOT_URLCONF = "yard.urls"
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"]}
    """,
    "yard/urls.py": """
        from django.urls import path
        from rest_framework.routers import SimpleRouter
        from yard import views
        router = SimpleRouter()
        router.register("boats", views.Boats, basename="boat")
        router.register("tides", views.Tides, basename="tide")
        urlpatterns = [path("", views.home, name="home"), path("scrap/", views.scrap, name="scrap"), *router.urls]
    """,
    "yard/models.py": """
        from django.db import models
        class Hull(models.Model):
            draught = models.IntegerField()
        def sound(hull: Hull):
            return hull.draught
        def load(hull: Hull):
            hull.draught = 2
    """,
    "yard/views.py": """
        from django.shortcuts import redirect, render
        from rest_framework.permissions import AllowAny
        from rest_framework.viewsets import ViewSet
        def home(request):
            return render(request, "home.html")
        def scrap(request):
            return redirect("home")
        class Boats(ViewSet):
            def get_permissions(self):
                return [AllowAny()] if self.request.user.is_harbour else super().get_permissions()
            def list(self, request): ...
            def create(self, request): ...
        class Tides(ViewSet):
            def get_permissions(self):
                return [AllowAny()]
            def list(self, request): ...
    """,
    "yard/templates/home.html": "<a href=\"{% url 'scrap' %}\">Scrap</a>\n",
    "yard/tests/__init__.py": "",
    "yard/tests/base.py": """
        from django.test import TestCase
        from django.urls import reverse
        class Base(TestCase):
            def read(self, url):
                return self.client.get(url)
            def send(self, name):
                return self.client.post(reverse(name))
    """,
    "yard/tests/test_boats.py": """
        from django.urls import reverse
        from yard.tests.base import Base
        class Api(Base):
            def test_read(self):
                self.read(reverse("boat-list") + "?page=2")
            def test_send(self):
                self.send("boat-list")
            def test_word(self):
                self.factory.create()
            def test_address(self):
                assert reverse("tide-list")
    """,
    "yard/tests/test_pages.py": "from django.test import TestCase\nclass Pages(TestCase):\n"
    + "".join(f"    def test_front_{n}(self): self.client.get('/')\n" for n in range(16))
    + "".join(f"    def test_break_{n}(self): self.client.post('/scrap/')\n" for n in range(16)),
    "dock/go.mod": "module dock\n",
    "dock/server.go": """
        package dock
        import "net/http"
        func moor(w http.ResponseWriter, r *http.Request) {}
        func Serve() { http.HandleFunc("POST /moorings", moor) }
    """,
    "dock/quay_test.go": """
        package dock
        import (
            "net/http"
            "testing"
            "github.com/stretchr/testify/suite"
        )
        type Quay struct{ suite.Suite }
        type Idle struct{ suite.Suite }
        func TestQuay(t *testing.T) { suite.Run(t, new(Quay)) }
        func TestQuayAgain(t *testing.T) { suite.Run(t, &Quay{}) }
        func TestIdle(t *testing.T) { suite.Run(t, new(Idle)) }
        func (s *Idle) TestNothing() {}
    """,
    "dock/more_test.go": """
        package dock
        import "net/http"
        func (s *Quay) TestMoor() { http.Post("http://localhost/moorings", "", nil) }
    """,
}


@pytest.fixture(scope="module")
def yard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("links")
    project = Project.create(folder / "yard", folder / "home")
    project.commit(FILES)
    project.refresh()
    with project.kept_open():
        yield project


def callers(yard, target):
    return {row["name"]: row["rule"] for row in yard.results("callers", target, "--limit", 100)}


def selected(yard, target):
    rows = yard.results("impact", target, "--tests", "--limit", 100)
    return {row["id"].rpartition(".")[2].rpartition("::")[2]: row["reason"] for row in rows}


def test_a_link_a_redirect_and_a_bare_name_are_listed_as_links(yard):
    assert callers(yard, "/scrap/")["home.html"] == "link"
    assert callers(yard, "yard/views.py::home")["scrap"] == "link"
    assert callers(yard, "GET /tides/") == {"test_address": "link"}
    assert "yard/templates/home.html" in {row["path"] for row in yard.results("references", "/scrap/", "--limit", 100)}


def test_the_tests_of_a_page_are_not_selected_for_what_it_links_to(yard):
    assert set(selected(yard, "yard/views.py::scrap")) == {f"test_break_{n}" for n in range(16)}


def test_a_name_takes_the_method_of_the_request_that_it_is_passed_to(yard):
    assert callers(yard, "GET /boats/") == {"test_read": "request"}
    assert callers(yard, "POST /boats/") == {"test_send": "request"}


def test_permissions_that_fall_back_on_the_default_keep_it_on_some_paths(yard):
    guards = dict(yard.rows("SELECT method || ' ' || url, guards FROM routes"))
    assert (guards["POST /boats/"], guards["GET /tides/"]) == (["IsAuthenticated (on some paths)"], [])


def test_using_a_column_makes_a_reader_or_writer_of_its_table(yard):
    assert yard.rows("SELECT readers, writers FROM data_model") == [
        (["yard/models.py::sound"], ["yard/models.py::load"])
    ]


def test_a_request_in_a_suites_method_selects_the_tests_that_run_the_suite(yard):
    reason = "runs Quay.TestMoor, which requests POST /moorings"
    assert selected(yard, "POST /moorings") == {"TestQuay": reason, "TestQuayAgain": reason}


def test_a_reason_does_not_take_a_bare_word_for_a_methods_full_name(yard):
    assert selected(yard, "Boats.create")["test_word"] == "has the word `create`, perhaps for Boats.create"
