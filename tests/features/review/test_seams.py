"""One change that breaks what only a string or a convention joins, beside edits that only look as wrong."""

import json
import re
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from librarian.features.review.data_files import problem_in
from tests.harness import Project

# A line that starts with `+` is only in the head, and one with `~` only in the base. `!level` marks each finding.
# So do the first characters of a path, and `old>new` is a file that moves.
FILES = {
    ".gitignore": "+made.css\n",
    "package.json": '{"dependencies": {"next": "15", "@prisma/client": "6"}}\n',
    "requirements.txt": "django\ncelery\n",
    "prisma/schema.prisma": """
model Lamp {
  id      Int @id
~  isLit   Boolean
+  isOn    Boolean
~  watts   Int
+  power   Int @map("watts")
~  shade   String
+  cover   String
}
~model Bulb {
+model Globe {
  id Int @id
}
""",
    "src/lamps.ts": """
import { PrismaClient } from '@prisma/client'
import './lamps.css' // !block
import './made.css'
import './kept/lamps.css'
import colours from '@/colours.json' // !block
const sample = `import './lamps.css'` // !review
const db = new PrismaClient()
export async function show(id: number, other: any) {
  const lamp = await db.lamp.findUnique({ where: { id } })
  console.log(lamp.isLit) // !block
  console.log(other.isLit) // !review
  console.log(lamp.watts) // !block
~  console.log(lamp.shade)
+  console.log(lamp.cover)
  await db.$queryRaw`select watts from "Lamp"`
  await db.bulb.findMany() // !block
  await fetch('/api/lamps/dim', { method: 'POST' }) // !block
~  await fetch('/api/lamps/dim', { method: 'POST', body: '' })
+  await fetch('/api/lamps/fade', { method: 'POST', body: '' })
  await fetch(`/api/rooms/${id}`)
  console.log(process.env.LAMP_HOST) // !review
~  console.log(process.env.LAMP_PORT)
+  console.log(process.env.LAMP_SOCKET)
}
""",
    ".env.example": "~LAMP_HOST=a\n+LAMP_SERVER=a\nROOM_LIMIT=2\nLAMP_PORT=1 # !review\n",
    "~src/lamps.css": "a {}\n",
    "~src/made.css": "b {}\n",
    "src/kept/lamps.css": "i {}\n",
    "src/colours.json>src/palette.json": '["red"]\n',
    "~src/_sizes.scss": "$a: 1;\n",
    "src/page.scss": "@use 'sizes'; // !block\n",
    "src/app/api/lamps/dim/route.ts>src/app/api/lamps/fade/route.ts": "export function POST() { return 1 }\n",
    "src/app/api/rooms/[id]/route.ts>src/app/api/rooms/[room]/route.ts": "export function GET() { return 2 }\n",
    "inn/__init__.py": "",
    "inn/settings.py": "ROOT_URLCONF = 'inn.urls'\n~ROOM_LIMIT = 3\n+MOST_ROOMS = 3\n",
    "inn/models.py": """
from django.db import models
class Guest(models.Model):
~    nick = models.TextField()
+    alias = models.TextField()
~    age = models.IntegerField()
    def rename(self):
        self.nick = "b"  # !block
+    @property
+    def age(self): return 1
+from model_utils.models import TimeStampedModel
~class Stay(models.Model):
~    created = models.DateTimeField()
+class Stay(TimeStampedModel, models.Model):
    nights = models.IntegerField()
def recent(): return Stay.objects.filter(created__gt=1)  # !review
""",
    "inn/tasks.py": """
from celery import shared_task
~@shared_task(name="inn.sweep")
+@shared_task(name="inn.clean")
def sweep(): pass
""",
    "inn/urls.py": """
from django.urls import path
from inn import views
urlpatterns = [
~    path("hall/", views.hall, name="hall"),
+    path("hall/", views.hall, name="lobby"),
~    path("bar/", views.bar, name="bar"),
+    path("pub/", views.bar, name="bar"),
]
""",
    "inn/views.py": """
from celery import current_app
from django.conf import settings
from django.shortcuts import render
from django.urls import reverse
from inn.models import Guest
def hall(request):
    Guest.objects.filter(nick__startswith="a")  # !block
    print(Guest.objects.get(id=1).age)
    print(settings.ROOM_LIMIT)  # !block
    current_app.send_task("inn.sweep")  # !block
    print(reverse("bar"))
    return render(request, "hall.html")  # !block
def bar(request):
~    return render(request, "hall.html", {})
+    return render(request, "lobby.html", {})
""",
    "inn/templates/hall.html>inn/templates/lobby.html": "<p>Welcome</p>\n",
    "inn/templates/menu.html": "<a href=\"{% url 'hall' %}\"> !block\n",
    "static/js/tabs.js>inn/static/js/tabs.js": "let tab\n",
    "~static/js/gone.js": "let gone\n",
    "inn/templates/tabs.html": "{% static 'js/tabs.js' %}\n{% static 'js/gone.js' %} !review\n",
    "~tools/ship.sh": "echo ship\n",
    "tools/seed.js>tools/seed.ts": "console.log('seed')\n",
    "~tools/old.txt": "old\n",
    "~serve.conf": "port 1\n",
    ".github/workflows/ship.yml": """
on:
  push:
    paths:
      - tools/ship.sh
jobs:
  ship:
    steps:
      # - run: bash tools/ship.sh
      - run: ./tools/ship.sh # !block
      - run: rm -f tools/old.txt
      - run: tsc && node tools/seed.js # !review
      - run: cd site && bash tools/ship.sh # !review
""",
    "Dockerfile": "COPY serve.conf /etc/ # !block\nCOPY --from=build serve.conf /etc/\n",
    "data/sizes.json": '{"a": 1,\n~"b": 2}\n+"b" 2} !block\n',
    "data/tool.toml": "a = 1\n+a = 2 # !review\n",
    "data/jobs.yml": "a: 1\n+ b: 2 # !review\n",
    "data/tagged.yml": "a: 1\n+b: !Ref a\n+---\n+c: 2\n",
    "tsconfig.json": '{\n+// Why.\n"files": []\n+, // And a comma.\n}\n',
    "chart/templates/pod.yaml": "a: 1\n+b: {{ .Values.b }}-{{ .Values.c }}\n",
    "data/never.json": "{a\n+b\n",
    "notes.txt": "+<<<<<<< ours !block\na\n+=======\n+b\n+>>>>>>> theirs\n",
    "guide.md": "Merging\n+=======\n",
}


def version(is_head):
    dropped, files = "~" if is_head else "+", {}
    for key, text in FILES.items():
        lines = [line.lstrip("+~") for line in text.lstrip().split("\n") if not line.startswith(dropped)]
        if not key.startswith(dropped):
            files[key.lstrip("+~").split(">")[-1 if is_head else 0]] = "\n".join(lines)
    return files


BASE, HEAD = version(False), version(True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seams")
    project = Project.create(folder / "project", folder / "home")
    project.commit(BASE)
    return project


@pytest.fixture(scope="module")
def found(project):
    project.write(dict.fromkeys(BASE) | HEAD)
    results = json.loads(project.run("check", "--json", "--limit", "200").out)["results"]
    return [row for row in results if row["rule"] in ("broken-reference", "missing-name", "syntax", "conflict")]


def test_each_break_is_found_on_its_line_at_its_level_and_nothing_else_is(found):
    marked = [
        (path, number, level)
        for path, text in HEAD.items()
        for number, line in enumerate(text.split("\n"), 1)
        for level in re.findall(r" !(block|review)$", line)
    ]
    assert sorted((row["path"], row["line"], row["level"]) for row in found) == sorted(marked)


@pytest.mark.parametrize(
    "message",
    [
        "Uses the column Guest.nick, which is gone. Did you mean alias?",
        "Uses the model Bulb, which is gone. Did you mean Globe?",
        "Requests POST /api/lamps/dim, which is gone. Did you mean POST /api/lamps/fade?",
        "Names the route hall, which is gone. Did you mean lobby?",
        "Names inn.sweep, which is gone from inn/tasks.py. Did you mean inn.clean?",
        "Reads the setting ROOM_LIMIT, which is gone from inn/settings.py. Did you mean MOST_ROOMS?",
        "Renders inn/templates/hall.html, which moved to inn/templates/lobby.html.",
        "Names tools/ship.sh, which is deleted.",
    ],
)
def test_a_finding_says_what_is_gone_and_what_took_its_place(found, message):
    assert message in [row["message"] for row in found]


def test_an_edit_inside_a_function_does_not_index_the_base(tmp_path):
    project = Project.create(tmp_path / "project", tmp_path / "home")
    project.commit({path: text for path, text in BASE.items() if path.startswith("inn/")})
    project.write({"inn/views.py": BASE["inn/views.py"].replace('"a"', '"b"')})
    assert json.loads(project.run("check", "--json").out)["verdict"] != "block"
    assert not (project.repository.folder / "sides" / "base").exists()


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text("a1 \n\t\"'[]{}:,=#/*&!-\0", max_size=20), st.sampled_from(["JSON", "TOML", "YAML"]))
def test_any_text_is_judged_and_comments_only_widen_what_parses(text, form):
    problem = problem_in(text, form)
    if not problem:
        assert problem_in(text, form, takes_comments=True) is None
    if form == "TOML" and not problem:
        assert isinstance(tomllib.loads(text), dict)
