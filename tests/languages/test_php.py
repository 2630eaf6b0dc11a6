import pytest
from resolving import Resolved, facts_of

LIBRARY = {
    "src/Mail/Mailer.php": """<?php
        namespace App\\Mail;
        class Mailer {
            public $send;
            public static function make(): static {}
            /** @return $this */
            public function from() {}
            public function send() {}
        }
        """,
    "src/Other/Mailer.php": "<?php namespace App\\Other; class Mailer { function send() {} }",
}


def test_members_have_their_kind_visibility_and_doc():
    text = """<?php
        namespace App;
        define('DEBUG', true);
        final class Job {
            const LIMIT = 3;
            protected ?int $tries = 0;
            public function __construct(private Queue $queue) { $this->extra = 1; }
            /** Runs it. */
            #[Timed]
            private function tries(int $n = 1): int { return $n && $this->tries ? 1 : 0; }
        }
        enum State { case Done; }
        """
    found = {one.key: one for one in facts_of("a.php", text).definitions}
    assert {key: (one.kind, one.visibility) for key, one in found.items()} == {
        **dict.fromkeys(["DEBUG", "Job.LIMIT", "State.Done"], ("constant", "public")),
        "Job": ("class", "public"),
        "Job.$tries": ("field", "protected"),
        "Job.__construct": ("method", "public"),
        "Job.$queue": ("field", "private"),
        "Job.$extra": ("field", "public"),
        "Job.tries": ("method", "private"),
        "State": ("enum", "public"),
    }
    tries = found["Job.tries"]
    assert (tries.signature, tries.doc) == ("private function tries(int $n = 1): int", "Runs it.")
    assert tries.complexity == 3


@pytest.mark.parametrize(
    "statement",
    [
        "$typed?->send();",
        "$documented->send();",
        "$this->promoted->send();",
        "$this->assigned->send();",
        "foreach ($this->all as $key => $one) { $one->send(); }",
        "Post::make()->from()->send();",
        "(new Mail\\Mailer)->send();",
        "$made = new \\App\\Mail\\Mailer(); $later = function () use ($made) { $made->send(); };",
        "if ($any instanceof Post) { $any->send(); }",
        "/** @var Post $found */ $found = find(); $found->send();",
    ],
)
def test_a_receivers_type_is_followed(statement):
    text = f"""<?php
        namespace App;
        use App\\Mail\\{{Mailer as Post}};
        class Job {{
            /** @var array<string, Post> */
            private array $all;
            private $assigned;
            function __construct(private Post $promoted, Post $other) {{ $this->assigned = $other; }}
            /** @param Post|null $documented */
            function run(?Post $typed, $documented, $any) {{ {statement} }}
        }}
        """
    found = Resolved({**LIBRARY, "Job.php": text}).callees("Job.php::Job.run")
    assert {target for target in found if target.endswith("send")} == {"src/Mail/Mailer.php::Mailer.send"}


def test_a_function_falls_back_to_the_root_namespace_and_imports_lead_to_files():
    text = """<?php
        namespace App\\Web;
        use App\\Mail\\Mailer, Psr\\Log\\Logger;
        use function App\\Text\\slug;
        require_once __DIR__ . '/../boot.php';
        function show(Mailer $mailer) { slug(); boot(); \\boot(); strlen(''); }
        """
    others = {"boot.php": "<?php function boot() {}", "text.php": "<?php namespace App\\Text; function slug() {}"}
    project = Resolved({**LIBRARY, **others, "web/show.php": text})
    assert project.callees("web/show.php::show") == {"text.php::slug", "boot.php::boot"}
    assert project.imports("web/show.php") == {
        ("App\\Mail", "src/Mail/Mailer.php"),
        ("Psr\\Log", "outside"),
        ("App\\Text", "text.php"),
        ("./../boot.php", "boot.php"),
    }
    assert ("type", "web/show.php::show") in project.references("src/Mail/Mailer.php::Mailer")


def test_a_traits_method_comes_before_a_parents_except_through_parent():
    text = """<?php
        interface Runs { function run(); }
        trait Logs { function log() {} }
        class Base { function __construct() {} function log() {} }
        class Job extends Base implements Runs {
            use Logs;
            function run() { $this->log(); new self(); }
            function quiet() { parent::log(); }
        }
        """
    project = Resolved({"a.php": text})
    assert project.callees("a.php::Job.run") == {"a.php::Logs.log", "a.php::Base.__construct"}
    assert project.callees("a.php::Job.quiet") == {"a.php::Base.log"}
    assert project.inheritance() == {
        ("a.php::Job", "extends", "a.php::Base"),
        ("a.php::Job", "implements", "a.php::Runs"),
        ("a.php::Job", "implements", "a.php::Logs"),
        ("a.php::Job.run", "overrides", "a.php::Runs.run"),
    }
