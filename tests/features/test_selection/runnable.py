"""Small projects whose tests need more than the runner's plain command. Each runs, given its tools."""

import json


def script_test(header="", body=""):
    return f'{header}\ntest("one", () => {{ {body} }})\n'


def go_test(name, constraint=""):
    return f'{constraint}\n\npackage ship\n\nimport "testing"\n\nfunc {name}(t *testing.T) {{}}\n'


def java_test(name):
    return f"package shop;\npublic class {name} {{\n    @org.junit.Test\n    public void works() {{ }}\n}}\n"


def php_test(name, body):
    method = f"    public function testIt(): void {{ $this->assertSame(1, {body}); }}"
    return f"<?php\nclass {name} extends \\PHPUnit\\Framework\\TestCase {{\n{method}\n}}\n"


NEEDS_ZONE = 'if (process.env.ZONE !== "utc") throw new Error("no zone")'
VITEST = 'import { test } from "vitest"'
FAILSAFE = """<build><plugins><plugin><artifactId>maven-failsafe-plugin</artifactId><executions><execution>
<goals><goal>integration-test</goal><goal>verify</goal></goals></execution></executions></plugin></plugins></build>"""

FILES = {
    "crate/Cargo.toml": """
        [package]
        name = "weigh"
        version = "0.1.0"
        edition = "2021"

        [features]
        default = ["full"]
        full = ["std"]
        std = []
        extra = []
        net = []
        slow = []

        [[test]]
        name = "remote"
        required-features = ["net"]
        """,
    "crate/src/lib.rs": """
        #[cfg(feature = "extra")]
        // Rarely wanted; see the guide.
        pub mod extra;

        #[cfg(all(test, not(feature = "std")))]
        mod bare {
            #[test]
            fn without_std() {}
        }

        #[cfg(any(feature = "slow", feature = "std"))]
        #[test]
        fn by_default() {}

        #[test]
        #[cfg(windows)]
        fn on_windows() {}
        """,
    "crate/src/extra.rs": "mod deep;\n",
    "crate/src/extra/deep.rs": '#[cfg(feature = "slow")]\n#[test]\nfn nested() {}\n',
    "crate/tests/remote.rs": "#[test]\nfn required() {}\n",
    "crate/tests/whole.rs": '#![cfg(feature = "slow")]\n#[test]\nfn whole_file() {}\n',
    "crate/examples/demo.rs": "fn main() {}\n#[test]\nfn in_example() {}\n",
    "worker/go.mod": "module example.com/worker\n\ngo 1.20\n",
    "worker/ship.go": "package ship\n",
    "worker/tagged_test.go": go_test("TestTagged", "//go:build (db || cloud) && slow && !windows"),
    "worker/old_test.go": go_test("TestOld", "// +build legacy,linux darwin"),
    "worker/unless_test.go": go_test("TestUnless", "//go:build !short"),
    "worker/path_windows_test.go": go_test("TestDrive"),
    "nest/package.json": json.dumps(
        {
            "scripts": {
                "test:watch": "jest --watch",
                "test": "ZONE=utc jest",
                "test:e2e": "jest --config ./test/jest-e2e.json --coverage",
            },
            "devDependencies": {"jest": "29"},
            "jest": {"rootDir": "src", "testRegex": r".*\.spec\.js$"},
        }
    ),
    "nest/test/jest-e2e.json": '{"rootDir": ".", "testRegex": ".e2e-spec.js$", "testPathIgnorePatterns": ["a(?=b)"]}',
    "nest/jest.contract.config.js": "module.exports = { testMatch: ['<rootDir>/test/**/*.@(pact|api).js'] } // 'x'\n",
    "nest/src/cart.spec.js": script_test(body=NEEDS_ZONE),
    "nest/test/app.e2e-spec.js": script_test(),
    "nest/test/bank.pact.js": script_test(),
    "nest/test/stray.spec.js": script_test(),
    "vite/package.json": '{"type": "module", "scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}',
    "vite/pnpm-lock.yaml": "lockfileVersion: '9.0'\n",
    "vite/vitest.config.js": """
        export default { test: { coverage: { include: ["db/**"] }, include: ["{src,packages}/**/*.test.{js,ts}"] } }
        """,
    "vite/vitest.db.config.js": 'export default { test: { include: ["db/*.test.js"] } }\n',
    "vite/db/rows.test.js": script_test(VITEST),
    "vite/packages/a/package.json": '{"name": "a"}',
    "vite/packages/a/sum.test.js": script_test(VITEST),
    "mocha/package.json": json.dumps(
        {
            "scripts": {"test": "ZONE=utc nyc mocha --ui tdd --timeout 900 'test/**/*.js' && eslint ."},
            "devDependencies": {"@playwright/test": "1", "mocha": "10"},
        }
    ),
    "mocha/playwright.config.js": "module.exports = { testDir: 'test' }\n",
    "mocha/yarn.lock": "",
    "mocha/test/a.test.js": script_test(body=NEEDS_ZONE),
    "node/package.json": json.dumps({"scripts": {"test": "node --import ./zone.mjs --test test/*.test.mjs"}}),
    "node/zone.mjs": 'process.env.ZONE = "utc"\n',
    "node/test/zone.test.mjs": script_test('import test from "node:test"', NEEDS_ZONE),
    "bun/package.json": '{"packageManager": "bun@1.2.0", "scripts": {"test": "ZONE=utc bun test"}}',
    "bun/quick.test.js": script_test('import { test } from "bun:test"', NEEDS_ZONE),
    "nx/package.json": '{"scripts": {"test": "ZONE=utc nx run-many -t test"}, "devDependencies": {"jest": "29"}}',
    "nx/nx.json": "{}",
    "nx/apps/api/project.json": '{"name": "api"}',
    "nx/apps/api/jest.config.js": "module.exports = {}\n",
    "nx/apps/api/rates.spec.js": script_test(body=NEEDS_ZONE),
    "ng/package.json": '{"scripts": {"test": "ng test"}, "devDependencies": {"vitest": "3"}}',
    "ng/src/app.spec.ts": script_test(),
    "site/package.json": '{"devDependencies": {"cypress": "13", "jest": "29", "@playwright/test": "1"}}',
    "site/cypress.config.js": "module.exports = { e2e: {}, component: {} }\n",
    "site/cypress/e2e/login.cy.js": 'it("logs in", () => {\n  cy.visit("/")\n})\n',
    "site/src/button.cy.js": 'it("shows", () => {\n  cy.mount(null)\n})\n',
    "site/playwright.smoke.config.js": "module.exports = { testDir: './e2e', testMatch: /.*\\.smoke\\.js/ }\n",
    "site/e2e/home.smoke.js": script_test('const { test } = require("@playwright/test")'),
    "maven/pom.xml": f"<project><profiles><profile><id>slow</id>{FAILSAFE}</profile></profiles></project>",
    "maven/src/test/java/shop/CartIT.java": java_test("CartIT"),
    "maven/src/test/java/shop/CartTest.java": java_test("CartTest"),
    "gradle/settings.gradle": "include 'app', 'core'\n",
    "gradle/core/build.gradle": "apply plugin: 'java'\n",
    "gradle/core/src/integrationTest/java/shop/StoreTest.java": java_test("StoreTest"),
    "gradle/app/build.gradle": """
        apply plugin: 'com.android.application'
        android {
            flavorDimensions "tier", "store"
            productFlavors {
                play { dimension "store" }
                free { dimension "tier" }
                paid { dimension "tier" }
            }
            buildTypes { staging { } }
        }
        """,
    "gradle/app/src/test/java/shop/TipTest.java": java_test("TipTest"),
    "gradle/app/src/androidTest/java/shop/ScreenTest.java": java_test("ScreenTest"),
    "django/manage.py": """
        import os
        from django.core.management import execute_from_command_line
        os.environ["DJANGO_SETTINGS_MODULE"] = "settings"
        execute_from_command_line()
        """,
    "django/settings.py": "",
    "django/polls/__init__.py": "",
    "django/polls/tests.py": """
        from django.test import SimpleTestCase

        def test_poll():
            return 1

        class Votes(SimpleTestCase):
            def test_counts(self):
                pass
        """,
    "gem/Gemfile": 'gem "rspec"\ngem "minitest"\n',
    "gem/spec/coupon_spec.rb": 'RSpec.describe("coupon") { it("works") { } }\n',
    **{
        f"gem/test/{name}_test.rb": f'require "minitest/autorun"\nclass {name.title()}Test < Minitest::Test\n'
        "  def test_it\n  end\nend\n"
        for name in ("one", "two")
    },
    "rails/Gemfile": 'gem "railties"\n',
    "rails/bin/rails": "#!/usr/bin/env ruby\n",
    "rails/test/models/user_test.rb": "class UserTest < ActiveSupport::TestCase\n  test('is') { }\nend\n",
    "php/composer.json": '{"require-dev": {"phpunit/phpunit": "^9"}}',
    "php/src/price.php": "<?php\nfunction price() { return 1; }\n",
    "php/tests/Unit/NetTest.php": php_test("NetTest", "price()"),
    "php/tests/Feature/GrossTest.php": php_test("GrossTest", "price()"),
    "php/tests/Unit/InterNetTest.php": php_test("InterNetTest", "1"),
    "net/Shop/Till.cs": "namespace Shop;\npublic class Till {\n    public static int Sum() { return 1; }\n}\n",
    "net/Shop.Tests/Shop.Tests.csproj": '<Project Sdk="Microsoft.NET.Sdk"></Project>',
    "net/Shop.Tests/Sums.cs": """
        namespace Shop;
        public class Adding {
            [Fact]
            public void Adds() { Till.Sum(); }
        }
        public class Helper {
            public void Adds() { Till.Sum(); }
        }
        """,
    "next/package.json": '{"devDependencies": {"vitest": "3"}}',
    "next/api/teams/route.ts": "export function GET() { return 1 }\n",
    "next/api/users/route.ts": "export function GET() { return 2 }\n",
    "next/api/users/route.test.ts": script_test(VITEST),
    "next/links.ts": "// See route.ts\nexport function link(route: string) { return route + 'api/users/route.ts' }\n",
    "next/links.test.ts": script_test(f'{VITEST}\nimport {{ link }} from "./links"', 'link("/")'),
    "next/gone.test.ts": script_test(f'{VITEST}\nimport {{ GET }} from "@/api/gone/route"', "GET()"),
}
