import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from resolving import Resolved, facts_of

from librarian.languages import catalog
from librarian.languages.c.preprocessor import flatten, mend, mend_c


def entities(text, path="a.c"):
    return {one.key: one.kind for one in facts_of(path, text).definitions}


def test_names_are_found_inside_any_declarator():
    text = """
        #ifndef A_H
        #define A_H
        typedef struct node_s { int x, *y[3]; void (*visit)(int depth); union { int u; }; } node_t, *node_p;
        typedef struct { char tag; } token;
        typedef struct list list;
        typedef void (*callback)(int);
        enum colour { RED, GREEN };
        static const int limit = 3;
        char **names, (*hook)(void);
        extern int elsewhere;
        const char *const *all(void);
        int (*pick(int which))(int) { int local; return 0; }
        int old(a) int a; { return a; }
        #define SIZE 8
        #define TWICE(x) ((x) * 2)
        #endif
        """
    assert entities(text) == {
        "node_s": "struct",
        **dict.fromkeys(["node_s.x", "node_s.y", "node_s.visit", "node_s.u", "token.tag"], "field"),
        **dict.fromkeys(["node_t", "node_p", "callback"], "type"),
        "token": "struct",
        "colour": "enum",
        **dict.fromkeys(["RED", "GREEN", "limit", "SIZE"], "constant"),
        **dict.fromkeys(["names", "hook"], "variable"),
        "all": "prototype",
        **dict.fromkeys(["pick", "old"], "function"),
        "TWICE": "macro",
    }


def test_a_function_has_its_doc_signature_linkage_and_complexity():
    text = """
        static int clamp(int n);

        /* Keeps n in range. */
        static int
        clamp(int n) {
            return n > 0 && n < 9 ? n : 0;
        }
        """
    (one,) = facts_of("a.c", text).definitions
    assert (one.key, one.line, one.start_line, one.end_line) == ("clamp", 5, 3, 7)
    assert (one.signature, one.doc) == ("static int clamp(int n)", "Keeps n in range.")
    assert (one.visibility, one.complexity) == ("private", 3)


@pytest.mark.parametrize(
    "text",
    [
        "API int f(void) { g(); }",
        "static int CALLBACK f(void) { g(); }",
        "UNUSED(static void f(int (WINAPI *p)(int))) { g(container_of(p, struct a, b)); }",
        "BEGIN_DECLS\nvoid f(UNUSED int a) { g(); }",
        "void f(void) {\n  each_item(a, b) {\n g(); } }",
        'void f(va_list l) { g(va_arg(l, const char *), "a" QUOTE(b) "c"); }',
        "#ifdef A\nvoid f(int a) {\n#else\nvoid f(long a) {\n#endif\n g(); }",
        "void f(void) {\n#if A\n if (a) {\n#else\n if (b) {\n#endif\n g(); } }",
        "#if 0\nit's not code {\n#else\nvoid f(void) { g(); }\n#endif",
        '#ifdef __cplusplus\nextern "C" {\n#endif\nvoid f(void) { g(); }\n#ifdef __cplusplus\n}\n#endif',
        "#define M(a) /* first */ \\\n  a; /* second */ \\\n  a\nvoid f(void) { g(); }",
    ],
)
def test_macros_and_conditionals_do_not_break_a_function(text):
    project = Resolved({"a.c": text + "\n", "g.c": "void g(void) {}"})
    assert project.callees("a.c::f") == {"g.c::g"}
    assert "syntax error" not in {one.description for one in project.facts["a.c"].problems}


def test_a_branch_that_cannot_be_read_is_a_problem():
    text = "void f(void) {\n#if A\n if (a()) {\n#else\n if (b()) {\n#endif\n } }"
    assert facts_of("a.c", text).problems == ((4, "only the first branch of this #if is read"),)
    assert "nested more than" in facts_of("a.c", "#if A\n" * 100).problems[0].description


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *(f"\n#{word} " for word in ("if A", "if 0", "else", "endif", "define M")),
                *"{}();\"'\n\\é",
                "TEST(",
                "/*",
                "*/",
                "//",
                "API ",
                "int f",
                "class ",
                '\nCASE("a") {',
            ]
        ),
        max_size=30,
    ).map("".join)
)
def test_no_rewrite_moves_a_line(text):
    assert {one.count("\n") for one in (flatten(text).text, mend(text), mend_c(text))} == {text.count("\n")}


def test_a_call_goes_through_the_prototype_to_the_body_and_static_stays_in_its_file():
    project = Resolved(
        {
            "include/lib/api.h": '#include "inner.h"\nint start(void);',
            "include/lib/inner.h": "static inline int quick(void) { return 1; }",
            "src/api.c": "#include <lib/api.h>\nstatic void step(void) {}\nint start(void) { step(); }",
            "src/other.c": "static int quick(void) {}\nstatic void hidden(void) {}\nvoid *malloc(int n) {}",
            "app/main.c": '#include <stdio.h>\n#include "lib/api.h"\n'
            "int main() { start(); quick(); hidden(); malloc(1); }",
        }
    )
    assert project.rules("app/main.c::main") == {
        "src/api.c::start": "package",
        "include/lib/inner.h::quick": "package",
        "hidden": "outside",
        "malloc": "outside",
    }
    assert project.imports("app/main.c") == {("stdio.h", "outside"), ("lib/api.h", "include/lib/api.h")}


def test_a_macros_calls_are_made_by_whoever_uses_it():
    header = """
        void write_log(int level);
        #define LOG(level, then) do { EMIT(level); then(); out->flush(); puts("other()"); } while (0)
        #define EMIT(level) write_log(level)
        #ifdef DEBUG
        #define TRACE() other()
        #else
        #define TRACE()
        #endif
        """
    bodies = "void write_log(int level) {}\nvoid then() {}\nvoid flush() {}\nvoid other() {}"
    user = '#include "log.h"\nvoid f() { LOG(1, x); }\nvoid g() { TRACE(); }'
    project = Resolved({"log.h": header, "log.c": bodies, "a.c": user, "b.c": "void h() { LOG(1, x); }"})
    assert project.rules("a.c::f") == {"log.h::LOG": "package", "log.c::write_log": "macro"}
    assert project.rules("a.c::g")["log.c::other"] == "ambiguous"
    assert project.callees("log.h::EMIT") == {"log.c::write_log"}
    assert project.rules("b.c::h") == {"LOG": "outside"}


def test_fields_types_and_functions_as_values_are_references():
    header = (
        "typedef struct job_s job;\nstruct job_s { job *next; int size; };\nstruct run { int size; };\nint run(job *j);"
    )
    text = """
        #include "a.h"
        int run(job *j) { return j[0].next->size; }
        void *table[] = { run };
        void go(int (*run)(job *)) { run(0); }
        void start(void) { run(0); }
        """
    project = Resolved({"a.h": header, "a.c": text, "b.c": '#include "a.h"\nvoid other(void) { run(0); }'})
    assert project.references("a.h::job_s.size") == {("value", "a.c::run")}
    assert project.references("a.h::run.size") == set()
    assert ("type", "a.c::run") in project.references("a.h::job")
    assert project.references("a.c::run") == {("value", "a.c")}
    assert project.callees("a.c::go") == set()
    assert project.callees("a.c::start") == project.callees("b.c::other") == {"a.c::run"}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("namespace a {\n}", "cpp"),
        ("class API Reader : public Source {", "cpp"),
        ("#include <vector>", "cpp"),
        ('#include <stdio.h>\n/* A class of errors,\n   as std::error has */\nextern "C" {\nint class;', "c"),
    ],
)
def test_a_header_is_cpp_when_its_text_says_so(text, language):
    assert catalog.detect("a.h", text) == language


def test_a_macro_that_is_a_whole_statement_is_expanded():
    text = "void post(void) {}\n#define POST do { post(); } while (0)\nvoid f(int n) { POST; n; }"
    assert Resolved({"a.c": text}).rules("a.c::f") == {"a.c::POST": "scope", "a.c::post": "macro"}


def test_a_function_that_a_macro_begins_is_named_by_all_that_is_written():
    text = "TEST(first) {\n}\nEND_TEST\n\nTEST(second) {\n}\nBOOL OPEN(int mode) {}"
    assert list(entities(text)) == ["TEST(first)", "TEST(second)", "OPEN"]


def test_a_name_means_the_body_and_a_new_include_changes_an_untouched_files_calls(project):
    files = {
        "api.h": "int start(void);\n",
        "api.c": "int start(void) { return 0; }\n",
        "go.h": "#define GO() start()\n",
        "main.c": '#include "api.h"\nint main(void) { return GO(); }\n',
    }
    project.commit(files)
    project.refresh()
    assert [row["id"] for row in project.results("callers", "start")] == ["go.h::GO"]
    project.write({"api.h": '#include "go.h"\nint start(void);\n'})
    project.refresh()
    reply = project.results("callers", "start")
    assert {(row["id"], row["of"]) for row in reply} == {("go.h::GO", "api.c::start"), ("main.c::main", "api.c::start")}
    assert "api.h::start" not in project.run("callers", "start").out
