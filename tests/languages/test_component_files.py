"""Vue, Svelte, Astro and Razor files."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from resolving import Resolved, facts_of

from librarian.languages.engine import extract

LIBRARY = {"lib.ts": "".join(f"export function {name}() {{}}\n" for name in ("a", "b", "c", "d", "e", "vTip", "z"))}


def calls(files, path):
    """The lines on which the file itself calls each target. It must parse, and leave no call unresolved."""
    project = Resolved(files)
    assert project.facts[path].problems == ()
    assert not any("template" in f"{call.name}{call.source}{call.target}" for call in project.files[path].calls)
    own = [call for call in project.files[path].calls if call.source == path]
    return {call.target: call.lines for call in own if call.target}


def test_a_vue_template_calls_functions_handlers_and_components():
    files = {
        **LIBRARY,
        "StarBadge.vue": "<template><b /></template>",
        "Button.vue": "<script>export default { props: ['a'] }</script><template><b /></template>",
        "Page.vue": """
            <template>
              <star-badge :n="a() &amp;&amp; 1" @click="save" v-tip />
              <li v-for="(z, i) in b()" :key="z()">{{ z() }}<br><button @click="n++; c()" /></li>
              <Button #default="{ z }">{{ z() }} <!-- {{ e() }} --></Button>
              <p v-pre>{{ e() }}</p> {{ d(1 < 2) }}
            </template>
            <script setup lang="ts">
            import { a, b, c, d, e, z, vTip } from './lib'
            import StarBadge from './StarBadge.vue'
            import Button from './Button.vue'
            function save() {}
            </script>
            <i18n>{{ e() }}</i18n>
            """,
    }
    assert calls(files, "Page.vue") == {
        "StarBadge.vue": (2,),
        "lib.ts::a": (2,),
        "Page.vue::save": (2,),
        "lib.ts::b": (3,),
        "lib.ts::c": (3,),
        "Button.vue": (4,),
        "lib.ts::d": (5,),
    }
    project = Resolved(files)
    assert [(one.key, one.line) for one in project.facts["Page.vue"].definitions] == [("save", 11)]
    assert ("value", "Page.vue") in project.references("lib.ts::vTip")


def test_the_options_api_gives_its_members_to_the_template_and_to_this():
    files = {
        **LIBRARY,
        "Card.vue": "<template><b /></template>",
        "Late.vue": "<template><b /></template>",
        "mixin.js": "export default { methods: { shared() {} } }",
        "Page.vue": """
            <template><info-card @done="a" :n="total" /><Late :m="shared()" /></template>
            <script>
            import { a } from './lib'
            import Card from './Card.vue'
            import mixin from './mixin'
            export default {
              mixins: [mixin],
              components: { InfoCard: Card, Late: () => import('./Late.vue') },
              computed: { total() { return 1 } },
              mounted() { this.a(); this.shared() },
              methods: { a() {} },
            }
            </script>
            """,
    }
    assert calls(files, "Page.vue").keys() == {"Card.vue", "Late.vue", "Page.vue::a", "mixin.js::shared"}
    project = Resolved(files)
    assert project.callees("Page.vue::mounted") == {"Page.vue::a", "mixin.js::shared"}
    assert project.references("Page.vue::total") == {("value", "Page.vue")}


@pytest.mark.parametrize(("marker", "is_automatic"), [("web/nuxt.config.ts", True), ("web/package.json", False)])
def test_components_and_composables_need_no_import_only_where_a_framework_says_so(marker, is_automatic):
    files = {
        marker: "{}",
        "web/main.ts": "import Icon from './Icon.vue'\napp.component('app-icon', Icon)",
        "web/Icon.vue": "<template><b /></template>",
        "web/components/base/BaseButton.vue": "<template><b /></template>",
        "web/components/user/Card.vue": "<template><b /></template>",
        "web/components/Date.vue": "<template><b /></template>",
        "web/composables/cart.ts": "export const useCart = () => 1",
        "web/pages/a.vue": "<template><BaseButton /><lazy-user-card /><AppIcon />{{ useCart(Date()) }}</template>",
    }
    automatic = {
        "web/components/base/BaseButton.vue",
        "web/components/user/Card.vue",
        "web/composables/cart.ts::useCart",
    }
    assert calls(files, "web/pages/a.vue").keys() == {"web/Icon.vue", *(automatic if is_automatic else ())}


def test_a_template_in_pug_is_said_to_be_unread():
    facts = facts_of("A.vue", '<script>function f() {}</script>\n<template lang="pug">p {{ f() }}</template>')
    assert facts.problems == ((2, "a template that is not in HTML is not read"),)


def test_svelte_blocks_bind_their_names_and_call_the_rest():
    files = {
        "src/lib/lib.ts": LIBRARY["lib.ts"],
        "src/Row.svelte": "<p />",
        "src/Page.svelte": """
            <script>
              import { a, b, c, d, e, z } from '$lib/lib'
              import Row from './Row.svelte'
            </script>
            {#each a() as { z }, i (z.id)}<Row title="it's {z()}" on:pick={b} {...z} />{:else}it's empty{/each}
            {#await c(`${'}'}`) then z}{z()}{:catch z}{z()}{/await}
            {#if /}/.test(x)}{@const z = 1}{z()}{:else if y}<p use:d let:z>{z()}</p>{/if}
            {#snippet cell(z)}{z()}{/snippet} {@render cell(e())} {/* z() */}
            <style>p { color: red }</style>
            """,
    }
    expected = {f"src/lib/lib.ts::{name}": (line,) for name, line in zip("abcde", (5, 5, 6, 7, 8), strict=True)}
    assert calls(files, "src/Page.svelte") == {**expected, "src/Row.svelte": (5,), "src/Page.svelte::cell": (8,)}


def test_astro_has_front_matter_and_markup_inside_code():
    files = {
        **LIBRARY,
        "Card.astro": "<slot />",
        "Page.astro": """
            ---
            import { a, b, c, d, z } from './lib'
            import Card from './Card.astro'
            const all = a() // ---
            ---
            {all.length < 2 && all.map((z) => (
              <Card client:load n={z()}>It's <br> {b()}</Card>
              <hr class:list={[c()]}>
            ))}
            {/* z() */}<pre is:raw>{z()}</pre><a href=`/${d()}` />
            <script type="application/ld+json">{"a": z()}</script>
            """,
    }
    expected = {f"lib.ts::{name}": (line,) for name, line in zip("abcd", (4, 7, 8, 10), strict=True)}
    assert calls(files, "Page.astro") == {**expected, "Card.astro": (7,)}


BLAZOR = {
    "Web/Web.csproj": "<Project />",
    "Web/_Imports.razor": "@using Web.Services\n@using Web.Shared\n@inject Clock Clock",
    "Web/Services/All.cs": """
        namespace Web.Services;
        public class Clock { public string Now() => ""; }
        public class Loan { public string Title() => ""; }
        public class Desk { public List<Loan> Open() => null; public void Renew(int id) {} }
        """,
    "Web/Shared/Grid.razor": "@code { [Parameter] public RenderFragment Header { get; set; } public void Sort() {} }",
    "Web/Shared/Header.razor": "<h1 />",
    "Web/Pages/Loans.razor.cs": """
        namespace Web.Pages;
        public partial class Loans { bool Late(int id) => true; void Load() { Desk.Renew(1); Again(null); } }
        """,
    "Web/Pages/Loans.razor": """
        @page "/loans"
        @inject Desk Desk
        <p title="@Clock.Now()">me@Late(1) @@Late(1) @* @Late(1) *@</p>
        @foreach (var loan in Desk.Open())
        {
            if (Late(1)) { <b>It's @loan.Title().</b> } else { @:on time
            }
            <button @onclick="Again">Renew</button>
        }
        <Grid @ref="grid" OnPick="() => Desk.Renew(int.Parse("1"))"><Header>a</Header></Grid>
        @code {
            Grid grid;
            RenderFragment Top => @<Header />;
            void Again(MouseEventArgs e) { grid.Sort(); }
        }
        """,
    "Web/Views/Loan.cshtml": "@using Web.Services\n@model Loan\n@if (true) { <text>@Model.Title()</text> }",
}


def test_razor_markup_calls_its_class_its_services_and_components():
    services = "Web/Services/All.cs"
    assert calls(BLAZOR, "Web/Pages/Loans.razor") == {
        f"{services}::Clock.Now": (3,),
        f"{services}::Desk.Open": (4,),
        f"{services}::Loan.Title": (6,),
        "Web/Pages/Loans.razor.cs::Loans.Late": (6,),
        "Web/Pages/Loans.razor::Again": (8,),
        "Web/Shared/Grid.razor": (10,),
        f"{services}::Desk.Renew": (10,),
    }
    assert calls(BLAZOR, "Web/Views/Loan.cshtml") == {f"{services}::Loan.Title": (3,)}


def test_a_component_and_the_code_behind_it_are_one_class():
    project, page = Resolved(BLAZOR), "Web/Pages/Loans.razor"
    assert project.callees(f"{page}.cs::Loans.Load") == {"Web/Services/All.cs::Desk.Renew", f"{page}::Again"}
    assert project.callees(f"{page}::Again") == {"Web/Shared/Grid.razor::Sort"}
    assert project.callees(f"{page}::Top") == {"Web/Shared/Header.razor"}
    defined = {(one.key, one.line, one.parent) for one in project.facts[page].definitions}
    assert defined == {("Desk", 2, None), ("grid", 12, None), ("Top", 13, None), ("Again", 14, None)}


PIECES = """<% %> <%= <%# {{ }} {!! @php @endphp @foreach( @use( <x-a <template> </template> <script> </script> <A </A>
    <p v-for=" @click=" #a=" :b=' {#each as {/each} {#await then {#snippet {@const --- <!-- --> @code @if @do @page
    @inject @model @* @: @< @( @ else while ( ) { } [ ] < > /> </ " ' ` ${ / // = => , ; : . \\ f() a é __template__"""


@settings(max_examples=300, derandomize=True)
@given(
    st.sampled_from(["erb", "blade", "vue", "svelte", "astro", "razor"]),
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", "\n", "\n"]), max_size=30).map("".join),
)
def test_any_template_gives_lines_inside_the_file(language, text):
    facts = extract(language, text)
    lines = [one.line for one in (*facts.problems, *facts.imports)] + [n for one in facts.sites for n in one.lines]
    assert all(1 <= line <= text.count("\n") + 1 for line in lines)
    assert all(one.key and one.start_line <= one.line <= one.end_line for one in facts.definitions)


@pytest.mark.parametrize(("language", "opener"), [("astro", "{a && <p>"), ("razor", "@if (a) { <p>")])
def test_markup_nested_without_end_is_a_problem_and_no_crash(language, opener):
    assert extract(language, opener * 500).problems
