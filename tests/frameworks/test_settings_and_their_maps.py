"""Settings in each way that applications read them, and the first rows of security and the other pattern maps."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.frameworks.go_env.settings import structs_in
from librarian.frameworks.laravel_settings.settings import returned_keys
from librarian.frameworks.wiring.setting_tables import options_in
from librarian.sources import declared

PYTHON = {
    "site/requirements.txt": "django\n",
    "site/settings.py": """
        import os
        import environ
        env = environ.Env(WORKERS=(int, 4))
        def flag(name, default="no"):
            return os.getenv(name, default) == "true"
        def prefixed(name):
            return os.environ["SITE_" + name]
        DEBUG = flag("DEBUG", "true")
        OPEN = flag("SIGNUP_OPEN")
        TITLE = prefixed("TITLE")
        SECRET_KEY = os.getenv("SECRET_KEY", "opensesame")
        BROKER = os.getenv("BROKER", "amqp://me:abc@queue")
        TOKEN_TTL = env.int("TOKEN_TTL", default=60)
        DATABASES = {"default": env.db()}
        COLOURS = {"DARK_RED": 1, "DARK_BLUE": 2, "DARK_GREEN": 3}
    """,
    "site/views.py": """
        import smtplib, requests
        from django.conf import settings
        from django.views.decorators.csrf import csrf_exempt
        @csrf_exempt
        def hook(request):
            return settings.OPEN
        def welcome():
            smtplib.SMTP("relay").send_message(None)
        def number(text):
            try:
                return int(text)
            except ValueError:
                pass
        def rates():
            try:
                return requests.get("https://rates.example/today")
            except Exception:
                return None
        def retried():
            try:
                return requests.get("https://rates.example/today")
            except Exception:
                return rates()
        def plain(a: int) -> int:
            return a
    """,
    "site/tests/test_views.py": 'import os\ndef test_a():\n    os.getenv("ONLY_IN_TESTS")\n',
    "api/config.py": """
        from pydantic import BaseModel, Field
        from pydantic_settings import BaseSettings, SettingsConfigDict
        class Pool(BaseModel):
            size: int = 5
        class Shared(BaseSettings):
            region: str = "north"
        class Settings(Shared):
            model_config = SettingsConfigDict(env_prefix="API_", env_nested_delimiter="__")
            pool: Pool
            host: str = Field("here", validation_alias="BIND_TO")
        def where(settings: Settings):
            return settings.host
    """,
}
SCRIPTS = {
    "web/env.ts": """
        import { z } from 'zod'
        import { cleanEnv, port } from 'envalid'
        const schema = z.object({
          PAGE_SIZE: z.coerce.number().default(25).optional(),
        })
        export const env = schema.parse(process.env)
        export const other = cleanEnv(process.env, { WEB_PORT: port({ default: 8000 }) })
        export const copy = Object.assign({}, process.env, { NOT_READ: make() })
        const read = (name: string, fallback: string) => process.env[name] ?? fallback
        export const theme = read('THEME', 'dark')
        const rawEnv = process.env
        export const zone = rawEnv.ZONE
    """,
    "web/page.ts": """
        import { env } from './env'
        import { KIT_ORIGIN } from '$env/static/public'
        export function page(app) {
          app.use(cors({ origin: true, credentials: true }))
          return [env.PAGE_SIZE, env.NO_SUCH, KIT_ORIGIN, lookUp('BANNER_TEXT')]
        }
    """,
    "web/schema.prisma": 'datasource db {\n  url = env("PRISMA_URL")\n  // url = env("OLD_URL")\n}\n',
    ".env.example": "BANNER_TEXT=hello\nFORGOTTEN_FLAG=1\n",
}
GO = {
    "go.mod": "module example.com/m\n",
    "tags/tags.go": """
        package tags
        import ("os"; "github.com/caarlos0/env/v11")
        type Cache struct { Size int `env:"SIZE" envDefault:"9"` }
        type Config struct {
            Cache Cache `envPrefix:"CACHE_"`
            Mail struct {
                Host string `env:"HOST"`
            } `envPrefix:"MAIL_"`
            Other string `json:"other"`
        }
        func Load(c *Config) int {
            env.ParseWithOptions(c, env.Options{Prefix: "GO_"})
            return c.Cache.Size
        }
        func get(key, fallback string) string {
            if v := os.Getenv(key); v != "" { return v }
            return fallback
        }
        var Level = get("GO_LEVEL", "info")
    """,
    "whole/whole.go": """
        package whole
        import "github.com/kelseyhightower/envconfig"
        type Spec struct {
            MaxJobs int `split_words:"true" default:"2"`
            hidden int
        }
        func Load() {
            var s Spec
            envconfig.Process("queue", &s)
        }
    """,
    "options/options.go": """
        package options
        import "os"
        var known = map[string]option{
            "POLL_EVERY": {value: "30"},
            "POLL_LIMIT": {value: "10"},
            "POLL_PROXY": {},
        }
        func Load() { parse(os.Environ()) }
        func Limit() string { return known["POLL_LIMIT"].value }
        func Checker() func(string) error {
            return func(s string) error {
                if s == "" { return errors.New("empty") }
                return nil
            }
        }
    """,
    "flags/flags.go": """
        package flags
        import "github.com/spf13/viper"
        func Load() {
            viper.SetEnvPrefix("vp")
            viper.AutomaticEnv()
            viper.SetDefault("depth", 3)
        }
    """,
}
OTHERS = {
    "shop/application.properties": "shop.max-items=${MAX_ITEMS:7}\nshop.key=${SHOP_KEY:opensesame}\n# a=${OLD_ONE}\n",
    "shop/Shop.java": """
        import org.springframework.beans.factory.annotation.Value;
        @ConfigurationProperties(prefix = "shop")
        class Shop {
            static final int LIMIT = 1;
            private int maxItems;
            private String openingHour = "nine";
            @Value("${shop.name:corner}") String name;
            public int getMaxItems() { return maxItems; }
            void secure(HttpSecurity http) { http.csrf(one -> one.disable()); }
        }
    """,
    "compose.yml": "services:\n  a:\n    image: a:${TAG:-latest}\n    environment:\n      SHOP_MAXITEMS: 3\n"
    "      DB_PASSWORD: zebrafish22\n",
    "net/appsettings.json": '{\n"Mail": {"Port": 25},\n"ConnectionStrings": {"Main": "Host=db;Pwd=x"}\n}',
    "net/Start.cs": """
        class Start { void Run(IConfiguration configuration) {
            configuration.GetSection("Mail");
            configuration.GetConnectionString("Main");
            var a = configuration["Site:Name"] ?? "ours";
        } }
    """,
    "php/config/mail.php": "<?php\nreturn [\n'from' => [\n'name' => env('FROM_NAME', 'Us'),\n],\n'unused' => 1,\n];\n",
    "php/app/Letter.php": "<?php\nfunction sender() { return config('mail.from.name'); }\n",
    "rails/config/database.yml": 'pool: <%= ENV.fetch("POOL") { 5 } %>\n',
    "rails/config/puma.rb": 'threads ENV.fetch("THREADS") { 3 }\n',
    "rails/config/environments/development.rb": "config.consider_all_requests_local = true\n",
}


@pytest.fixture(scope="module")
def apps(indexed_project):
    project = indexed_project(PYTHON | SCRIPTS | GO | OTHERS)
    with project.kept_open():
        yield project


@pytest.fixture(scope="module")
def settings(apps):
    return {row["subject"]: row for row in apps.results("map", "configuration", "--limit", "200")}


def test_each_setting_is_found_with_its_default_and_no_other_name_is(settings):
    expected = """
        DEBUG=true SIGNUP_OPEN=no OPEN SITE_TITLE SECRET_KEY BROKER TOKEN_TTL=60 DATABASE_URL WORKERS=4
        API_REGION=north API_POOL__SIZE=5 BIND_TO=here
        PAGE_SIZE=25 WEB_PORT=8000 THEME=dark ZONE KIT_ORIGIN PRISMA_URL BANNER_TEXT FORGOTTEN_FLAG
        GO_CACHE_SIZE=9 GO_MAIL_HOST GO_LEVEL=info QUEUE_MAX_JOBS=2 POLL_EVERY=30 POLL_LIMIT=10 POLL_PROXY
        depth=3 VP_DEPTH=3
        shop.max-items=${MAX_ITEMS:7} MAX_ITEMS=7 shop.key SHOP_KEY shop.opening-hour=nine shop.name=corner
        TAG=latest DB_PASSWORD Mail:Port=25 ConnectionStrings:Main Site:Name=ours
        FROM_NAME=Us mail.from.name POOL=5 THREADS=3
    """
    found = {f"{name}={row['fallback']}" if row["fallback"] else name for name, row in settings.items()}
    assert found == set(expected.split())


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("SIGNUP_OPEN", "site/views.py::hook"),
        ("BIND_TO", "api/config.py::where"),
        ("PAGE_SIZE", "web/page.ts::page"),
        ("GO_CACHE_SIZE", "tags/tags.go::Load"),
        ("POLL_LIMIT", "options/options.go::Limit"),
        ("MAX_ITEMS", "shop/Shop.java::Shop.getMaxItems"),
        ("Mail:Port", "net/Start.cs::Start.Run"),
        ("FROM_NAME", "php/app/Letter.php::sender"),
    ],
)
def test_a_setting_is_read_where_the_field_or_key_that_holds_it_is(apps, name, owner):
    assert owner in apps.column(f"SELECT owner FROM setting_places WHERE name = '{name}' AND operation = 'read'")


def test_what_an_example_suggests_is_kept_apart_from_the_fallback(settings):
    assert settings["BANNER_TEXT"]["example"] == "hello"


def test_a_variable_overrides_the_key_that_it_spells(settings):
    assert settings["shop.max-items"]["overridden"] == ["compose.yml:5"]


def test_a_setting_is_called_unread_only_if_no_code_names_it(apps):
    query = "SELECT subject FROM configuration WHERE defeaters[1].kind = 'contradiction'"
    assert apps.column(query) == ["FORGOTTEN_FLAG"]


def test_no_secret_is_stored(apps):
    assert apps.column("SELECT name FROM setting_places WHERE regexp_matches(value, 'opensesame|abc|Pwd')") == []


def test_security_starts_with_unsafe_settings_and_ends_with_what_only_developers_use(apps):
    assert [(row["what"].partition(":")[0], row["subject"]) for row in apps.results("map", "security")] == [
        ("CORS for all with credentials", "web/page.ts::page"),
        ("debug on", "site/settings.py::DEBUG"),
        ("default secret", "site/settings.py::SECRET_KEY"),
        ("CSRF check off", "site/views.py::hook"),
        ("CSRF check off", "shop/Shop.java::Shop.secure"),
        ("debug on", "rails/config/environments/development.rb"),
        ("password", "compose.yml"),
    ]


def test_mail_and_outgoing_requests_are_in_the_data_flow(apps):
    found = apps.rows("SELECT subject, coalesce(sink, source) FROM data_flow")
    assert {("site/views.py::welcome", "mail"), ("site/views.py::rates", "network")} <= set(found)


def test_a_handler_is_silent_if_it_hides_failed_io_and_not_if_it_only_branches(apps):
    assert apps.column("SELECT subject FROM observability WHERE kind = 'silent handler'") == ["site/views.py::rates"]


def test_neither_types_alone_nor_a_closures_guard_make_a_contract(apps):
    assert apps.column("SELECT subject FROM contract") == []


PIECES = ["type A struct {", "B", '`env:"C"`', "<?php return [", "'a' =>", '"A_B":', "${A", "ENV['A']", *"{}[],:\n "]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_every_place_that_a_reader_finds_lies_in_its_text(text):
    lines = [field.line for fields in structs_in("go", text).values() for field in fields]
    lines += [line for _, line, _ in returned_keys("php", text)] + [one[2] for one in options_in("python", text)]
    lines += [one.line for path in ("application.properties", "config/a.yml") for one in declared.read(path, "", text)]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)
