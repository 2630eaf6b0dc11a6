"""One change that a compiler would refuse in each language, beside code that only looks as wrong."""

import json
import re

import pytest

from tests.harness import Project

# A line that starts with `+` is only in the head, and one with `-` only in the base. `!rule` marks each finding.
FILES = {
    ".gitignore": "made/\n_version.py\n",
    "shop/__init__.py": "",
    "shop/core.py": """
from abc import ABC, abstractmethod
from dataclasses import dataclass
import django

def total(x, *, tax=0): return x
@django.inject
def injected(session, x): return x
for looped in (1, 2): pass
class Cart:
    def add(self, item): return item
class Lazy:
    def __getattr__(self, name): return name
class Row(django.Model): pass
class Shape:
-    def scale(self) -> None: ...
+    def scale(self, by) -> None: ...
class Square(Shape):
    def side(self): return 1
@dataclass
class Line:
    price: int
+    count: int
class Store(ABC):
+    @abstractmethod
+    def load(self): ...
    def save(self): ...
""",
    "shop/old.py": """
from shop.core import Line, Shape, Store
from shop.core import never_there
Line(1)  # !unfit-call
Store()  # !unimplemented
class Circle(Shape):
    def scale(self) -> None: ...  # !override
""",
    "shop/bill.py": """
from shop import core
from shop.core import Cart, Lazy, Row, Shape, injected, total
from shop.old import was_missing
+from shop.core import grand_total  # !missing-name
+from shop.cor import x  # !missing-name
+from shop.core import looped
+from shop._version import VERSION
+import requests
+try:
+    from shop.speedups import fast
+except ImportError:
+    pass
+def bill(cart: Cart, shape: Shape):
+    total(1, 2)  # !unfit-call
+    total(1, taxes=2)  # !unfit-call
+    total(*[1], tax=2), injected(1), Cart.add(cart, 1), cart.add(item=1)
+    cart.add_all(1)  # !missing-member
+    core.totl(1)  # !missing-name
+    Lazy().anything(), Row().save(), shape.side()
+    return json.dumps(1)  # !missing-name
""",
    "web/lib.ts": """
export interface Router {
  add(path: string): void
  note?: string
+  name: string
}
export interface Options { strict?: boolean }
export function open(path: string, options?: Options) {}
function hidden() {}
export class Base { run() {} }
""",
    "web/router.ts": """
import type { Router } from './lib'
export class Trie implements Router { add(path: string) {} } // !unimplemented
""",
    "web/main.ts": """
import { open, Base } from './lib'
+import { hidden } from './lib' // !missing-name
+import { a } from './missing' // !missing-name
+import { b } from './made/client'
+open() // !unfit-call
+open('a', { strikt: true }) // !unfit-call
+open('a', { strict: true })
+// @ts-expect-error
+open()
+new Base().walk() // !missing-member
+class Child extends Base { override runs() {} } // !override
""",
    "go/go.mod": "module example.com/m\n",
    "go/util/util.go": """
package util
type Reader interface {
	Read() int
+	Close()
}
type Config struct { Size int }
-func Pad(a int) int { return a }
+func Pad(a int, b int) int { return a }
func Pair() (int, int) { return 1, 2 }
""",
    "go/file.go": """
package m
import "example.com/m/util"
type file struct { util.Config }
func (f *file) Read() int { return util.Pad(f.Config.Size) } // !unfit-call
func open() util.Reader { return &file{} } // !unimplemented
""",
    "go/new.go": """
package m
import "example.com/m/util"
+import "example.com/m/utils" // !missing-name
+var a = util.Config{Sise: 1} // !missing-member
+var b = util.Trim(1) // !missing-name
+var c = util.Pad(util.Pair())
+func size(r util.Reader) int {
+	switch t := r.(type) {
+	case *file:
+		// A comment.
+		return t.Size
+	}
+	return 0
+}
+var d = nowhere // !missing-name
+func twice() {} // !duplicate
+func twice() {} // !duplicate
""",
    "java/Cart.java": """
package p;
class Cart {
-  int total(int a) { return a; }
+  int total(int a, int b) { return a; }
  void name(String a) {}
  interface Priced {
+    int price();
    default int tax() { return 0; }
  }
}
""",
    "java/Shop.java": """
package p;
class Shop implements Cart.Priced { // !unimplemented
  int run() { return new Cart().total(1); } // !unfit-call
+  void a(Cart cart) { cart.grandTotal(); } // !missing-member
+  void b(Cart cart) { cart.name(1); } // !unfit-call
+  @Override public int taxes() { return 1; } // !override
+  @Override public String toString() { return new Cart().toString(); }
+  class Items extends java.util.ArrayList<String> { @Override public int size() { return hashCode() + modCount; } }
}
""",
    "rust/Cargo.toml": '[package]\nname = "r"\n',
    "rust/src/model.rs": """
#[derive(Clone)]
pub struct Point {
    pub x: i32,
+    pub y: i32,
}
impl Point { pub fn norm(&self) -> i32 { self.x } }
impl Point { fn secret(&self) {} }
#[macro_export]
macro_rules! origin { () => { 0 } }
pub enum Mode {
    Fast,
+    Slow,
}
pub trait Draw {
    fn draw(&self);
+    fn erase(&self);
}
""",
    "rust/src/lib.rs": """
mod model;
use crate::model::{Draw, Mode, Point};
+use crate::model::Pointer; // !missing-name
+use crate::stray::f; // !missing-name
+mod absent; // !missing-name
fn make() -> Point { Point { x: 1 } } // !unfit-call
fn speed(mode: Mode) -> i32 { match mode { Mode::Fast => 1 } } // !unimplemented
fn other(mode: Mode) -> i32 { match mode { Mode::Fast => 1, _ => 2 } }
impl Draw for Point { fn draw(&self) {} } // !unimplemented
+fn a(p: Point) -> i32 { p.length() } // !missing-member
+fn b(p: Point) -> i32 { p.norm(1) } // !unfit-call
+use crate::origin;
+fn d(p: Point) { p.secret() } // !missing-member
+fn e(p: Point) -> i32 { p.norm } // !missing-member
+fn c(p: Point) -> i32 { Point::norm(&p.clone()) }
""",
    "rust/src/stray.rs": "pub fn f() {}\n",
    "cs/A.cs": """
interface IJob { void Run(); }
class Tool { public static void Use(int a, int b = 0) {} }
+class Job : IJob { } // !unimplemented
+class Other : Tool { public override void Stop() { Tool.Use(1); } } // !override
+class Third { void F() { Tool.Use(); } } // !unfit-call
""",
    "kt/A.kt": """
package k
open class Tool {
    fun use(a: Int) = a
}
+class Saw : Tool() {
+    override fun cut() = 1 // !override
+}
+fun f(tool: Tool) = tool.uses(1) // !missing-member
""",
    "php/a.php": """<?php
class Tool { function apply($a) {} }
+(new Tool())->apply(); // !unfit-call
+(new Tool())->applied(1); // !missing-member
""",
    "rb/a.rb": """
class Tool
  def self.use(a, b = 1); end
end
+Tool.use(1, 2, 3) # !unfit-call
+require_relative "absent" # !missing-name
""",
    "c/a.c": """
int twice(int a) { return a; }
+int f(void) { return twice(1, 2); } // !unfit-call
""",
}


def version(dropped):
    return {
        path: "\n".join(line.lstrip("+-") for line in text.lstrip().split("\n") if not line.startswith(dropped))
        for path, text in FILES.items()
    }


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("judging")
    project = Project.create(folder / "project", folder / "home")
    project.commit(version("+") | {"tool.lua": "print(1)\n"})
    return project


@pytest.fixture(scope="module")
def reply(project):
    project.write(version("-"))
    return json.loads(project.run("check", "--json", "--limit", "200").out)


@pytest.mark.parametrize("path", [path for path in FILES if "!" in FILES[path]])
def test_each_fault_is_found_on_its_line_and_nothing_else_is(reply, path):
    lines = enumerate(version("-")[path].split("\n"), 1)
    marked = {(number, rule) for number, line in lines for rule in re.findall(r" !([a-z-]+)$", line)}
    found = [row for row in reply["results"] if row["path"] == path and row["level"] != "note"]
    assert {(row["line"], row["rule"]) for row in found if row["rule"] not in ("axis", "public-api")} == marked


def test_the_nearest_real_name_is_suggested_and_only_a_sure_fault_blocks(reply):
    levels = {row["message"]: row["level"] for row in reply["results"]}
    assert levels["Imports grand_total, which shop/core.py does not have. Did you mean total?"] == "block"
    assert levels["Cart has no member grandTotal. Did you mean total?"] == "block"
    assert levels["Cart has no member add_all. Did you mean add?"] == "review"


def test_what_could_not_be_judged_makes_the_contract_unknown(project, reply):
    cart = version("+")["java/Cart.java"].replace("int total(int a)", "long total(long a)")
    main = version("+")["web/main.ts"] + "import { b } from './made/client'\n"
    project.write(version("+") | {"java/Cart.java": cart, "web/main.ts": main, "tool.lua": "print(2)\n"})
    checked = json.loads(project.run("check", "--json").out)
    assert {(row["path"], row["reason"]) for row in checked["unchecked"]} == {
        ("java/Cart.java", "the types in the signature of total were not compared with its uses"),
        ("tool.lua", "names are not resolved in lua"),
        ("web/main.ts", "./made/client was not found, but a build may write it"),
    }
    [contract] = [one for one in checked["axes"] if one["name"] == "contract"]
    assert contract["status"] == "unknown" and "tool.lua" in contract["detail"]
