"""One repository with a project for each runner. Names hold spaces and quotes on purpose."""

PYTEST = {
    "api/pyproject.toml": """
        [project]
        name = "api"
        [tool.pytest.ini_options]
        python_files = ["test_*.py", "check_*.py"]
        """,
    "api/shop/__init__.py": "",
    "api/shop/prices.py": """
        def logged(function):
            def wrapper(*arguments):
                return function(*arguments)
            return wrapper

        @logged
        def total(prices):
            return sum(prices)

        def rounded(price):
            return round(price)

        def each_rounded(prices):
            return list(map(rounded, prices))

        def rates():
            return open("shop/rates.csv").read()

        def unused():
            return 0
        """,
    "api/shop/audit.py": "LEVEL = 1\n",
    "api/shop/rates.csv": "1\n",
    "api/shop/orphan.bin": b"\0\1",
    "api/shop/stock.py": """
        class Shelf:
            def count(self):
                return 0

            @property
            def label(self):
                return "shelf"

            def __len__(self):
                return 1

        class Fridge(Shelf):
            def count(self):
                return 2

        def counted(shelf: Shelf):
            return shelf.count()

        def connect(): return 1
        def reset(): return 2
        def seed(): return 3
        def warm(): return 4
        def prepare(): return 5
        def replace(): return 6
        """,
    "api/shop/routes.py": """
        from fastapi import APIRouter

        router = APIRouter(prefix="/items")

        @router.get("/{id}")
        def read(id):
            return id

        @router.delete("/{id}")
        def remove(id):
            return None
        """,
    "api/tests/conftest.py": """
        import pytest
        from shop import stock

        @pytest.fixture
        def connection():
            return stock.connect()

        @pytest.fixture(name="database")
        def make_database(connection):
            return connection

        @pytest.fixture
        def seeded():
            stock.seed()

        def test_in_a_conftest():
            stock.connect()
        """,
    "api/tests/helpers.py": """
        from shop.prices import total

        def test_total():
            return total([1])
        """,
    "api/tests/test_prices.py": """
        import pytest
        from helpers import test_total as summed
        from shop import prices

        def test_through_helper():
            assert summed() == 1

        @pytest.mark.parametrize("price", [1.2, 0.9])
        def test_callback(price):
            assert prices.each_rounded([price]) == [1]

        def test_data():
            assert prices.rates()
        """,
    "api/tests/test_it's stock.py": """
        import pytest
        from shop import stock

        @pytest.fixture
        def test_fixture():
            return stock.connect()

        def test_dispatch():
            assert stock.counted(stock.Fridge()) == 2

        def test_property():
            assert stock.Shelf().label

        def test_chain(database):
            assert database

        @pytest.mark.usefixtures("seeded")
        def test_marked():
            pass

        class Shared:
            def test_inherited(self):
                assert stock.warm()

        class TestChild(Shared):
            def setup_method(self):
                stock.prepare()
        """,
    "api/tests/slow/conftest.py": """
        import pytest
        from shop import stock

        @pytest.fixture(autouse=True)
        def clean():
            stock.reset()

        @pytest.fixture
        def connection():
            return stock.replace()
        """,
    "api/tests/slow/check_slow.py": """
        def test_plain():
            pass

        def test_override(database):
            assert database == 6
        """,
    "api/tests/test_http.py": """
        from fastapi.testclient import TestClient

        def test_one(client: TestClient):
            assert client.get("/items/1").status_code == 200

        def test_two(client: TestClient):
            number = 1
            assert client.delete(f"/items/{number}").status_code == 200
        """,
}

OTHERS = {
    "README.md": "# Shop\n",
    ".github/workflows/ci.yml": "on: push\n",
    "old tool/setup.py": "",
    "old tool/tests/__init__.py": "",
    "old tool/tool.py": "def start():\n    return 1\n\ndef stop():\n    return 2\n",
    "old tool/tests/test_tool.py": """
        import unittest
        import tool

        class Started(unittest.TestCase):
            def setUp(self):
                self.value = tool.start()

            def test_value(self):
                self.assertEqual(self.value, 1)

        class Stopped(unittest.TestCase):
            def test_stop(self):
                self.assertEqual(tool.stop(), 2)
        """,
    "web/package.json": '{"type": "module", "devDependencies": {"vitest": "3", "@playwright/test": "1"}}',
    "web/src/money.js": "export function cents(n) { return n * 100 }\n",
    "web/src/dates.js": "export function year() { return 2024 }\n",
    "web/src/$(it's) [a].test.js": """
        import test from "node:test"
        import { cents } from "./money.js"
        test("cents", () => { cents(1) })
        """,
    "web/src/sums.test.js": """
        import { test } from "vitest"
        import { cents } from "./money.js"
        test("sums", () => { cents(2) })
        """,
    "web/src/dates.test.js": """
        import { test } from "vitest"
        import { year } from "./dates.js"
        test("year", () => { year() })
        """,
    "web/e2e/pay (1).spec.js": 'import { test } from "./fixtures.js"\ntest("pays", async ({ page }) => {})\n',
    "web/e2e/fixtures.js": 'export { test } from "@playwright/test"\n',
    "web/e2e/login.js": 'import { cents } from "../src/money.js"\nexport function login() { cents(1) }\n',
    "legacy/package.json": '{"name": "legacy", "devDependencies": {"jest": "29"}}',
    "legacy/tax.js": "exports.tax = function (n) { return n }\n",
    "legacy/__tests__/[id] tax.js": 'const { tax } = require("../tax")\ntest("tax", () => { tax(1) })\n',
    "worker/go.mod": "module example.com/worker\n\ngo 1.20\n",
    "worker/ship/ship.go": "package ship\n\nfunc Cost() int { return 1 }\n\nfunc Days() int { return 2 }\n",
    "worker/ship/ship_test.go": """
        package ship

        import "testing"

        func check() int { return Cost() }

        func TestPrice(t *testing.T) { t.Run("one", func(t *testing.T) { check() }) }

        func TestPriceless(t *testing.T) { Days() }

        func Testify() { Cost() }
        """,
    "jvm/pom.xml": "<project><artifactId>all</artifactId><modules><module>core</module></modules></project>",
    "jvm/core/pom.xml": "<project><artifactId>core</artifactId></project>",
    "jvm/core/src/main/java/shop/Cart.java": """
        package shop;
        public class Cart {
            public static int size() { return 1; }
            public static int open() { return 2; }
        }
        """,
    "jvm/core/src/test/java/shop/CartTest.java": """
        package shop;
        import org.junit.*;
        public class CartTest {
            @Before
            public void before() { Cart.open(); }
            @Test
            public void counts() { helper(); }
            @Test public void other() { }
            int helper() { return Cart.size(); }
        }
        """,
    "droid/build.gradle": "",
    "droid/gradlew": "#!/bin/sh\n",
    "droid/src/main/kotlin/Tip.kt": "package tips\n\nfun tip(): Int {\n    return 1\n}\n",
    "droid/src/test/kotlin/TipTest.kt": """
        package tips

        class TipTest {
            @Test
            fun `adds a tip`() {
                tip()
            }

            @Test
            fun other() {
            }
        }
        """,
    "crate/Cargo.toml": '[package]\nname = "weigh"\nversion = "0.1.0"\nedition = "2021"\n',
    "crate/src/lib.rs": """
        pub fn grams() -> u32 { 1 }

        #[cfg(test)]
        mod tests {
            use super::*;

            fn helper() -> u32 { grams() }

            #[test]
            fn weighs() { assert_eq!(helper(), 1); }

            #[test]
            fn other() {}
        }
        """,
    "crate/tests/made.rs": "macro_rules! made_test { ($n:ident) => { #[test] fn $n() {} } }\nmade_test!(one);\n",
    "old tool/cli.py": 'def greet():\n    print(1)\n\nif __name__ == "__main__":\n    greet()\n',
    "old tool/tests/test_outside.py": """
        import subprocess
        import unittest

        class Outside(unittest.TestCase):
            def test_program(self):
                subprocess.run(["tool"])
        """,
    "gem/lib/coupon.rb": "class Coupon\n  def self.redeem\n    1\n  end\nend\n",
    "gem/test/coupon_test.rb": 'require "coupon"\nCoupon.redeem\n',
    "gem/test/test_helper.rb": 'require "coupon"\nCoupon.redeem\n',
}
