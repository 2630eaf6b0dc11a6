"""Guards are known by what they do, in any language."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from librarian.frameworks.wiring.refusals import refusing_lines
from tests.harness import Project

FILES = {
    "node/gates.js": """
        class DoorError extends Error { status = 401 }
        export function door(req, res, next) { if (!req.user) throw new DoorError() }
        function deny(res) { res.status(403).end() }
        export function members(req, res, next) { req.user ? next() : deny(res) }
        export function loadAuthor(req, res, next) { req.author = 1; next() }
        export function authTiming(req, res, next) { next() }
        export function checkCsrf(req, res, next) { if (!req.body.mark) return res.sendStatus(403); next() }
        export function toDoor(req, res, next) { if (!req.user) return res.redirect('/login'); next() }
        export function read(req, options) { if (!req.user && !options) throw new UnauthorizedError() }
    """,
    "node/app.js": """
        import express from 'express'
        import { requiresAuth } from 'express-openid-connect'
        import { door, members, loadAuthor, authTiming, checkCsrf, toDoor, read } from './gates.js'
        const app = express()
        function show(req, res) {}
        function wipe(req, res) {
          if (!isAdmin(req)) return res.sendStatus(403)
        }
        function mine(req, res) {
          read(req)
        }
        function open(req, res) {
          read(req, { skipAuth: true })
        }
        function relay(req, res) {
          open(req, res)
        }
        function renew(req, res) {
          if (req.user.update(req.body)) res.redirect('/login')
        }
        function login(req, res) {
          if (!findUser(req)) return res.sendStatus(401)
        }
        function collect(req, res) {
          if (isBlocked(req.ip)) return res.sendStatus(403)
        }
        function store(item) {
          if (item.locked) throw new ForbiddenError()
        }
        function pixel(req, res) {
          collect(req, res)
          res.end()
        }
        function batch(req, res) {
          for (const item of req.body) {
            store(item)
          }
        }
        function erase(req, res) {
          return wipe(req, res)
        }
        const caught = handler => (req, res, next) => handler(req, res).catch(next)
        const gate = (handler, options) => (req, res, next) => req.user ? handler(req, res) : res.sendStatus(401)
        function list() {}
        const report = caught(async (req, res) => {
          if (!isStaff(req)) return res.sendStatus(403)
          res.json(list())
        })
        const lister = model => caught(async (req, res) => {
          if (!isStaff(req)) return res.sendStatus(403)
        })
        app.get('/made', lister('books'))
        app.post('/collect', collect)
        app.get('/pixel', pixel)
        app.post('/batch', batch)
        app.post('/erase', erase)
        app.get('/report', report)
        app.get('/notes/:id', caught(async (req, res) => res.json(list())))
        app.get('/notes/new', caught(show))
        app.get('/gated', gate(caught(async (req, res) => list({ optional: true })), { roles: 'staff' }))
        app.get('/ajar', gate(show, { optional: true }))
        app.get('/deep', members, show)
        app.get('/door', door, show)
        app.get('/named', loadAuthor, authTiming, show)
        app.post('/forged', checkCsrf, show)
        app.get('/sent', toDoor, show)
        app.get('/library', requiresAuth(), show)
        app.delete('/wipe', wipe)
        app.get('/mine', mine)
        app.get('/open', open)
        app.get('/relay', relay)
        app.put('/renew', renew)
        app.post('/enter', login)
    """,
}


@pytest.fixture(scope="module")
def routes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guards")
    project = Project.create(folder / "app", folder / "home")
    project.commit(FILES)
    project.refresh()
    return {url: rest for url, *rest in project.rows("SELECT url, guards, middleware, runs FROM routes")}


@pytest.mark.parametrize(
    ("url", "expected"),
    {
        "/deep": ["members"],
        "/door": ["door"],
        "/named": [],
        "/forged": [],
        "/sent": ["toDoor"],
        "/library": ["requiresAuth()"],
        "/wipe": ["isAdmin"],
        "/mine": ["read"],
        "/open": [],
        "/relay": [],
        "/renew": [],
        "/enter": [],
        "/collect": [],
        "/pixel": [],
        "/batch": [],
        "/erase": ["isAdmin"],
        "/report": ["isStaff"],
        "/made": ["isStaff"],
        "/gated": ["gate(( roles: 'staff' ))"],
        "/ajar": [],
    }.items(),
)
def test_a_guard_is_what_refuses_a_request(routes, url, expected):
    assert routes[url][0] == expected


@pytest.mark.parametrize("url", ["/report", "/made", "/notes/{id}", "/notes/new"])
def test_a_wrapper_is_middleware_and_the_handler_inside_it_is_not(routes, url):
    assert routes[url][1:] == [["caught"], ["node/app.js::caught"]]


@pytest.mark.parametrize(
    ("language", "text", "refuses"),
    [
        ("python", "def f():\n    abort(401)", True),
        ("python", "def f():\n    raise PermissionDenied", True),
        ("python", "def f():\n    return redirect(url_for('auth.login'))", True),
        ("python", "def f():\n    return redirect('/home')", False),
        ("python", "def f(r):\n    if r.status == 401: raise Unauthorized()", False),
        ("python", "try: f()\nexcept PermissionDenied: abort(403)", False),
        ("python", "def f():\n    log('forbidden')  # 403", False),
        ("python", "@doc(responses={401: 'a'})\ndef f(): forbidden_words()", False),
        ("ruby", "def f\n  head :unauthorized unless user\nend", True),
        ("ruby", "def f\n  redirect_to login_path\nend", True),
        ("ruby", "def f\n  authorize @post\nend", True),
        ("php", "<?php function f() { abort(403); }", True),
        ("go", "package a\nfunc f() { w.WriteHeader(http.StatusForbidden) }", True),
        ("go", "package a\nfunc f() { switch c { case http.StatusForbidden: g() } }", False),
        ("java", "class A { void f() { r.sendError(HttpServletResponse.SC_UNAUTHORIZED); } }", True),
        ("csharp", "class A { [Produces(401)] void F() {} }", False),
        ("csharp", "class A { object F() { return Forbid(); } }", True),
    ],
)
def test_a_refusal_is_made_and_not_only_mentioned(language, text, refuses):
    assert bool(refusing_lines(language, text)) == refuses


@seed(18)
@settings(max_examples=40, deadline=None)
@given(st.lists(st.sampled_from(["401", "if ", "(", ")", "\n", "'", "é", "redirect", "login", ":", "Forbidden", " "])))
def test_refusals_stand_on_lines_of_the_text(pieces):
    text = "".join(pieces)
    assert all(1 <= number <= text.count("\n") + 1 for number in refusing_lines("python", text))
