import pytest
from resolving import Resolved, facts_of

LIBRARY = {
    "lib/Engine.kt": """
        package shop.lib
        open class Engine(val spare: Engine? = null) {
            fun start() = true
            companion object {
                fun make() = Engine()
            }
        }
        data class Pack(val size: Int, val engine: Engine)
        object Garage {
            val engine by lazy { Engine() }
        }
        typealias Motor = Engine
        fun build(size: Int = 1, block: Engine.() -> Unit) {}
        fun <T : Engine> T.tuned(): T = this
        """,
    "other/Engine.kt": "package other\nclass Engine {\n fun start() {}\n}",
}


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        ("", "Engine().spare?.start()"),
        ("", "!Engine.make().start()"),
        ("", "Engine.Companion.make().tuned().start()"),
        ("", "Garage.engine.start()"),
        ("", "build { start() }"),
        ("e: Motor", "e.apply { start() }"),
        ("e: Engine", "with(e) { start() }"),
        ("p: Pack?", "p?.let { it.engine }?.start()"),
        ("p: Pack", "val (size, e) = p\n e.start()"),
        ("all: List<Pack>", "all.map { it.engine }.forEach { e -> e.start() }"),
        ("all: Map<Int, Engine>", "for ((k, e) in all) e.start()"),
        ("x: Any", "if (x is Engine) x.start()"),
        ("x: Any", "if (x !is Engine) return\n x.start()"),
        ("x: Any", "when (x) {\n is Engine -> x.start()\n }"),
    ],
)
def test_a_receivers_type_is_followed(parameters, body):
    text = f"package app\nimport shop.lib.*\nfun use({parameters}) {{\n {body}\n}}"
    found = Resolved({**LIBRARY, "A.kt": text}).callees("A.kt::use")
    assert {target for target in found if target.endswith("start")} == {"lib/Engine.kt::Engine.start"}


@pytest.mark.parametrize(
    ("header", "call", "target"),
    [
        ("import one.shout", '"a".shout()', "one.kt::String.shout"),
        ("import two.*", '"a".shout()', "two.kt::String.shout"),
        ("package one", "1.shout()", "one.kt::Int.shout"),
        ("import one.*", "true.shout()", None),
        ("import library.shout", '"a".shout()', None),
        ("package one", "check(true)", None),
    ],
)
def test_an_extension_function_is_found_by_import_and_receiver(header, call, target):
    files = {
        "one.kt": "package one\nfun String.shout() {}\nfun Int.shout() {}\nfun String.check(a: Boolean) {}",
        "two.kt": "package two\nfun String.shout() {}",
        "A.kt": f"{header}\nfun use() {{\n {call}\n}}",
    }
    assert Resolved(files).callees("A.kt::use") == ({target} if target else set())


def test_kotlin_extends_and_calls_java():
    resolved = Resolved(
        {
            "Base.java": "package p; public class Base { public Base(int a) {} public void run() {} }",
            "A.kt": """
                package p
                class A(a: Int) : Base(a) {
                    constructor() : this(1)
                    override fun run() = super.run()
                }
                """,
        }
    )
    assert resolved.callees("A.kt::A") == {"Base.java::Base.Base"}
    assert resolved.callees("A.kt::A.constructor#2") == {"A.kt::A.constructor"}
    assert resolved.callees("A.kt::A.run") == {"Base.java::Base.run"}
    assert ("A.kt::A.run", "overrides", "Base.java::Base.run") in resolved.inheritance()


def test_a_platforms_code_calls_its_own_actual_and_common_code_the_expect():
    resolved = Resolved(
        {
            "commonMain/A.kt": "expect fun now(): Long",
            "jsMain/A.kt": "actual fun now(): Long = 1",
            "jvmMain/A.kt": "actual fun now(): Long = 2",
            "commonTest/T.kt": "fun common() = now()",
            "jvmTest/T.kt": "fun jvm() = now()",
        }
    )
    assert resolved.callees("commonTest/T.kt::common") == {"commonMain/A.kt::now"}
    assert resolved.callees("jvmTest/T.kt::jvm") == {"jvmMain/A.kt::now"}


def test_valid_code_that_the_grammar_lacks_is_read():
    text = """
        /** A shop. */
        class Shop
        internal constructor(private var final: Boolean) {
            val size: Int
                @JvmName("size")
                get() = if (final) 1 else 2
            fun close() {
                final = true
            }
        }
        interface Till { fun open() }
        """
    facts = facts_of("A.kt", text)
    assert not facts.problems
    assert facts.definitions[0].doc == "A shop."
    assert [(one.key, one.kind, one.visibility, one.line) for one in facts.definitions] == [
        ("Shop", "class", "public", 2),
        ("Shop.constructor", "constructor", "internal", 2),
        ("Shop.final", "field", "private", 3),
        ("Shop.size", "method", "public", 4),
        ("Shop.close", "method", "public", 7),
        ("Till", "interface", "public", 11),
        ("Till.open", "method", "public", 11),
    ]


def test_an_annotated_declaration_is_not_taken_for_an_infix_call():
    facts = facts_of("A.kt", "/** Marks. */\n@A\nannotation class Mark\n\n@B(1)\ndata object None\n")
    assert [(one.key, one.line, one.doc) for one in facts.definitions] == [("Mark", 3, "Marks."), ("None", 6, "")]
