"""One repository with a Django site, a FastAPI service and a Flask application."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.frameworks.django.expressions import as_path
from librarian.frameworks.jinja.reader import uses
from tests.harness import Project

DJANGO = {
    "town/__init__.py": "",
    "town/settings.py": """
        import os
        ROOT_URLCONF = "town.urls"
        API = os.environ.get("API_ROOT", "rest") + "/"
        MOUNT = os.getenv("MOUNT", "")
        MIDDLEWARE = ["django.contrib.auth.middleware.AuthenticationMiddleware", "town.layers.ClockMiddleware"]
        TEMPLATES = [{"OPTIONS": {"context_processors": ["town.layers.banner"]}}]
        REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticatedOrReadOnly"]}
        CELERY_BEAT_SCHEDULE = {"nightly": {"task": "books.tasks.recount", "schedule": 60}}
    """,
    "town/layers.py": """
        class ClockMiddleware:
            def __call__(self, request): ...
        def banner(request): ...
    """,
    "town/urls.py": """
        from django.conf import settings
        from django.contrib import admin
        from django.urls import include, path
        from books.api import router, shelves, stock, BookSet
        urlpatterns = [path("admin/", admin.site.urls), path("books/", include("books.urls"))]
        urlpatterns += [path(settings.API, include((router.urls + shelves.urls, "rest")))]
        for version in ("v1", "v2"):
            urlpatterns.append(path(f"{version}/stock", stock))
        if settings.DEBUG:
            urlpatterns = [*urlpatterns, path("first", BookSet.as_view({"get": "list"}))]
        if settings.MOUNT:
            urlpatterns = [path(settings.MOUNT, include(urlpatterns))]
    """,
    "books/__init__.py": "",
    "books/urls.py": r"""
        from django.contrib.auth.decorators import login_required
        from django.urls import include, path, re_path
        from . import views
        app_name = "books"
        one = [path("lend/", views.lend, name="lend"), path("drop/", login_required(views.drop), name="drop")]
        urlpatterns = [
            path("", views.Catalog.as_view(), name="all"),
            path("<int:pk>/", include(one)),
            path("renew/", views.Renew.as_view()),
            re_path(r"^by/(?P<year>\d{4})(?:/(?P<month>\d+))?/?$", views.Donate.as_view(), name="donate"),
        ]
    """,
    "books/models.py": """
        from django.db import models
        class Book(models.Model):
            def spine(self): ...
            def weight(self): ...
    """,
    "books/views.py": """
        from django import forms
        from django.contrib.auth.mixins import LoginRequiredMixin
        from django.shortcuts import redirect, render
        from django.views import generic
        from django.views.decorators.http import require_POST, require_http_methods
        from books import signals, tasks
        from books.models import Book
        def page(request, name):
            return render(request, f"books/{name}.html")
        @require_POST
        def lend(request, pk):
            tasks.remind.delay(pk)
            signals.lent.send(None)
            page(request, "lent")
            return redirect("books:drop", pk)
        @require_http_methods(["GET", "DELETE"])
        def drop(request, pk):
            tasks.recount.s().apply_async()
        class Catalog(generic.ListView):
            model = Book
        class Renew(generic.RedirectView):
            http_method_names = ["post"]
            def post(self, request): ...
        class Gift(forms.Form):
            def __init__(self):
                super().__init__()
            def clean_title(self): ...
            def unused(self): ...
        class Donate(LoginRequiredMixin, generic.FormView):
            form_class = Gift
            template_name = "books/gift.html"
            http_method_names = ["get", "post"]
            def form_valid(self, form): ...
    """,
    "books/api.py": """
        from rest_framework import mixins, routers, viewsets
        from rest_framework.decorators import action, api_view, permission_classes
        from rest_framework.permissions import AllowAny, IsAdminUser
        from rest_framework_nested.routers import NestedSimpleRouter
        from books.models import Book
        class BookSet(viewsets.ReadOnlyModelViewSet):
            queryset = Book.objects.all()
            lookup_field = "isbn"
            def list(self, request): ...
            @action(detail=True, methods=["post"], url_path="re-bind", permission_classes=[IsAdminUser])
            def rebind(self, request, isbn): ...
        class Copies(mixins.CreateModelMixin, viewsets.GenericViewSet): ...
        @api_view(["PUT"])
        @permission_classes([AllowAny])
        def stock(request): ...
        router = routers.SimpleRouter(trailing_slash=False)
        router.register("books", BookSet)
        shelves = NestedSimpleRouter(router, "books", lookup="book")
        shelves.register("copies", Copies, basename="copy")
    """,
    "books/tasks.py": """
        from celery import shared_task
        @shared_task(name="nag")
        def remind(pk): ...
        @shared_task
        def recount(): ...
        def from_afar(app):
            app.send_task("nag")
    """,
    "books/signals.py": """
        from django.db.models.signals import post_save
        from django.dispatch import Signal, receiver
        from books.models import Book
        lent = Signal()
        @receiver(lent)
        def stamp(**more): ...
        def shelve(**more): ...
        post_save.connect(shelve, sender=Book)
    """,
    "books/management/commands/weed.py": """
        from django.core.management.base import BaseCommand
        class Command(BaseCommand):
            def handle(self, **options): ...
    """,
    "books/templatetags/covers.py": """
        from django import template
        register = template.Library()
        @register.filter(name="gilt")
        def gild(text): ...
        @register.simple_tag
        def motto(): ...
        @register.inclusion_tag("books/gift.html")
        def ribbon(): ...
    """,
    "books/templates/books/frame.html": "<a href=\"{% url 'books:all' %}\">{% motto %}</a>\n",
    "books/templates/books/lent.html": """
        {% extends "books/frame.html" %}
        {# {{ book.weight }} #}{{ book.spine|gilt }}
    """,
    "books/templates/books/gift.html": "Thanks\n",
    "books/templates/books/book_list.html": "All\n",
    "books/tests/test_pages.py": """
        from django.core.management import call_command
        from django.test import TestCase
        from django.urls import reverse
        class Pages(TestCase):
            def setUp(self):
                self.url = "/books/%d/lend/" % 1
            def test_lend(self):
                self.client.post(self.url)
            def test_donate(self):
                url = reverse("books:donate", args=[2020])
                self.client.post(url + "?again")
            def test_weed(self):
                call_command("weed")
    """,
}
FASTAPI = {
    "ferry/__init__.py": "",
    "ferry/routing.py": """
        from fastapi import APIRouter, Depends, HTTPException
        def ticket():
            raise HTTPException(401)
        class Boarded(APIRouter):
            def __init__(self, deck, **more):
                super().__init__(prefix=f"/{deck}", dependencies=[Depends(ticket)], **more)
    """,
    "ferry/cabins.py": """
        from fastapi_utils.cbv import cbv
        from ferry.routing import Boarded
        router = Boarded("cabins", tags=["sleep"])
        @cbv(router)
        class Cabins:
            @router.get("")
            def all(self): ...
            @router.api_route("/{number}", methods=["PUT", "PATCH"])
            def change(self, number): ...
    """,
    "ferry/main.py": """
        from typing import Annotated
        from fastapi import APIRouter, Depends, FastAPI
        from fastapi.security import APIKeyHeader
        from pydantic_settings import BaseSettings
        from ferry import cabins
        class Options(BaseSettings):
            root: str = "/sea"
        def timetable(name):
            router = APIRouter(prefix="/" + name)
            @router.get("/next")
            def soonest(): ...
            return router
        def rank(key=Depends(APIKeyHeader(name="key"))): ...
        def officer():
            return rank
        Officer = Annotated[str, Depends(officer())]
        def depth(who: Officer, seen=Depends(APIKeyHeader(name="key", auto_error=False))): ...
        spare = APIRouter(prefix="/spare")
        @spare.get("/oar")
        def oar(): ...
        def create():
            app, inner = FastAPI(), FastAPI()
            for router in (cabins.router, timetable("north"), timetable("south")):
                app.include_router(router, prefix=Options().root)
            inner.add_api_route("/depth", depth)
            app.mount("/bridge", inner)
            return app
    """,
}
FLASK = {
    "mill/__init__.py": """
        from flask import Flask
        def create():
            app = Flask(__name__)
            from mill.pages import outer
            from mill.rest import rest
            app.register_blueprint(outer, url_prefix="/mill")
            app.register_blueprint(rest)
    """,
    "mill/pages.py": """
        from flask import Blueprint, abort, render_template, url_for
        from flask.views import MethodView
        outer = Blueprint("outer", __name__, url_prefix="/unused")
        inner = Blueprint("sacks", __name__, url_prefix="/sacks")
        outer.register_blueprint(inner)
        @inner.before_request
        def miller():
            abort(403)
        @inner.post("/<int:number>")
        def fill(number):
            return render_template("sack.j2", back=url_for(".one"))
        class Sack(MethodView):
            def get(self): ...
        inner.add_url_rule("/one", view_func=Sack.as_view("one"))
        @outer.app_template_filter("stones")
        def in_stones(weight): ...
    """,
    "mill/rest.py": """
        from flask import Blueprint
        from flask_login import login_required
        from flask_restx import Api, Namespace, Resource
        rest = Blueprint("rest", __name__, url_prefix="/grind")
        wheels = Namespace("wheels")
        @wheels.route("/<id>")
        class Wheel(Resource):
            method_decorators = [login_required]
            def delete(self, id): ...
        class Wind(Resource):
            def get(self): ...
        api = Api(rest, prefix="/v2")
        api.add_namespace(wheels)
        api.add_resource(Wind, "/wind", "/breeze")
    """,
    "mill/templates/sack.j2": "{{ 3 | stones }} {{ url_for('outer.sacks.fill', number=1) }}\n",
}
ODD = {
    "odd/urls.py": """
        from django.urls import include, path
        def again(n): return again(n) + again(n)
        class A(A): ...
        text, urlpatterns = "ab", [again(1), path(), path(A), A.as_view(), None, "{}{x}".format(), "a".split("")]
        urlpatterns.append(path("loop/", include(urlpatterns)))
    """
    + "    text += text; urlpatterns += urlpatterns\n    " * 40,
}


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    folder = tmp_path_factory.mktemp("python_web")
    project = Project.create(folder / "web", folder / "home")
    project.commit(DJANGO | FASTAPI | FLASK | ODD)
    project.refresh()
    with project.kept_open():
        yield project


def short(id):
    return id.rpartition("::")[2].rpartition("/")[2]


ROUTES = {
    "django": """
        GET /books/ Catalog books:all
        POST /books/{pk}/lend/ lend books:lend
        GET /books/{pk}/drop/ drop books:drop login_required
        DELETE /books/{pk}/drop/ drop books:drop login_required
        GET /books/by/{year}/ Donate books:donate LoginRequiredMixin
        POST /books/by/{year}/ Donate books:donate LoginRequiredMixin
        GET /rest/books BookSet.list rest:book-list
        GET /rest/books/{isbn} BookSet rest:book-detail
        POST /rest/books/{isbn}/re-bind BookSet.rebind rest:book-rebind IsAdminUser
        POST /rest/books/{book_isbn}/copies/ Copies rest:copy-list IsAuthenticatedOrReadOnly
        POST /books/renew/ Renew.post
        PUT /v1/stock stock
        PUT /v2/stock stock
        GET /first BookSet.list
    """,
    "fastapi": """
        GET /sea/cabins Cabins.all all ticket
        PUT /sea/cabins/{number} Cabins.change change ticket
        PATCH /sea/cabins/{number} Cabins.change change ticket
        GET /sea/north/next timetable.soonest soonest
        GET /sea/south/next timetable.soonest soonest
        GET /bridge/depth depth depth officer
        GET /${prefix}/spare/oar oar oar
    """,
    "flask": """
        POST /mill/sacks/{number} fill outer.sacks.fill miller
        GET /mill/sacks/one Sack.get outer.sacks.one miller
        DELETE /grind/v2/wheels/{id} Wheel.delete rest.wheels_wheel login_required
        GET /grind/v2/wind Wind.get rest.wind
        GET /grind/v2/breeze Wind.get rest.wind
    """,
}


@pytest.mark.parametrize("framework", ROUTES)
def test_a_route_has_its_method_whole_path_handler_name_and_guards(web, framework):
    where = f"framework = '{framework}' AND path NOT LIKE 'odd/%'"
    query = f"SELECT method, url, handler, name, guards FROM routes WHERE {where}"
    found = [
        " ".join([method, url, short(id), name, *guards]).strip() for method, url, id, name, guards in web.rows(query)
    ]
    assert sorted(found) == sorted(line.strip() for line in ROUTES[framework].strip().splitlines())


def test_a_route_is_requested_by_its_url_or_by_its_name(web):
    rows = web.rows("SELECT client, method || ' ' || url FROM route_clients")
    assert sorted((short(client), route) for client, route in rows) == [
        ("Pages.test_donate", "POST /books/by/{year}/"),
        ("Pages.test_lend", "POST /books/{pk}/lend/"),
        ("fill", "GET /mill/sacks/one"),
        ("frame.html", "GET /books/"),
        ("lend", "GET /books/{pk}/drop/"),
        ("sack.j2", "POST /mill/sacks/{number}"),
    ]


LINKS = {
    "template": "lend>lent.html lent.html>frame.html Donate.template_name>gift.html"
    " Catalog>book_list.html fill>sack.j2 ribbon>gift.html",
    "in_template": "lent.html>Book.spine lent.html>gild frame.html>motto sack.j2>in_stones",
    "task": "lend>remind from_afar>remind drop>recount CELERY_BEAT_SCHEDULE>recount Pages.test_weed>Command"
    " Pages.test_weed>Command.handle",
    "signal": "lend>stamp Book>shelve",
    "hook": "Gift>Gift.clean_title Donate>Donate.form_valid Command>Command.handle MIDDLEWARE>ClockMiddleware"
    " Gift>Gift.__init__ ClockMiddleware>ClockMiddleware.__call__ TEMPLATES>banner CELERY_BEAT_SCHEDULE>recount",
}


@pytest.mark.parametrize("rule", LINKS)
def test_code_is_linked_to_what_the_framework_runs_for_it(web, rule):
    rows = web.rows(f"SELECT source, target FROM framework_links WHERE rule = '{rule}'")
    assert {f"{short(source)}>{short(target)}" for source, target in rows} == set(LINKS[rule].split())


def test_commands_and_scheduled_tasks_are_entry_points(web):
    assert web.rows("SELECT kind, name FROM runtime_behavior WHERE kind <> 'route' ORDER BY ALL") == [
        *(("command", "weed"), ("scheduled", "recount"), ("worker", "nag"), ("worker", "recount"))
    ]


def test_a_test_reaches_what_its_request_runs_but_not_what_a_page_links_to(web):
    rows = web.rows("SELECT subject, status FROM test_coverage WHERE kind IN ('function', 'method')")
    assert {short(id) for id, status in rows if status == "reached"} == {
        *("lend", "page", "remind", "stamp", "Book.spine", "gild", "motto", "Donate.form_valid", "Gift.clean_title"),
        *("ClockMiddleware.__call__", "banner", "Command.handle", "Gift.__init__"),
    }


@pytest.mark.parametrize(
    ("expression", "path"),
    [
        (r"^a/(?P<id>[0-9()]+)\.json$", "a/{id}.json"),
        (r"^a/(\d+)/(?:edit/)?$", "a/{arg}/"),
        (r"^(?!api/).*", "*"),
        (r"^a(\.json)?$", "a"),
        (r"^(?:a/(?P<b>(x|y)+))/?\Z", "a/{b}/"),
    ],
)
def test_a_regular_expression_is_written_as_a_path(expression, path):
    assert as_path(expression) == path


@settings(derandomize=True, max_examples=150)
@given(
    st.lists(st.sampled_from([*"()[]{}|?*\\.'\"\n a", "{{", "}}", "{%", "%}", "{#", "(?P<", " for ", " in ", "raw"]))
)
def test_any_text_is_read_without_an_error(pieces):
    text = "".join(pieces)
    assert all(1 <= use.line <= text.count("\n") + 1 for use in uses("html", text))
    assert len(as_path(text)) <= 3 * len(text)
