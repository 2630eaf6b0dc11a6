"""ERB and Blade."""

from resolving import Resolved, facts_of

RAILS = {
    "app/helpers/boats_helper.rb": """
        module BoatsHelper
          def hull(boat) = boat
          def crew = []
          def flag = knots
        end
        """,
    "app/helpers/speeds_helper.rb": "module SpeedsHelper\n  def knots = 1\nend\n",
    "app/controllers/application_controller.rb": """
        class ApplicationController
          helper_method :skipper
          def skipper = 1
          def hidden = 2
        end
        """,
    "app/controllers/boats_controller.rb": "class BoatsController\n  helper_method :title\n  def title = 1\nend\n",
    "app/controllers/docks_controller.rb": "class DocksController\n  helper_method :title\n  def title = 1\nend\n",
    "app/models/boat.rb": "class Boat\n  def afloat? = true\n  def self.moored = []\nend\n",
    "app/models/raft.rb": "class Raft\n  def afloat? = false\nend\n",
    "lib/chart.rb": "hull(1)\n",
    "app/views/boats/_boat.html.erb": """
        <%# locals: (boat:, crew: nil) -%>
        <h1 class="a#b"><%= title %> <% # hull(0) %><%== skipper %></h1>
        <%- Boat.moored.each do |flag| -%>
          <%= hull flag %> <%= crew %> <%= hidden %> <%%= knots %> <%# knots %>
        <% end %>
        <% case boat.afloat? %>
        <% when true then %>yes<% else %><%= yield %><% end %>
        """,
}


def test_a_view_calls_helpers_and_what_its_controller_shares():
    project, view = Resolved(RAILS), "app/views/boats/_boat.html.erb"
    assert project.facts[view].problems == ()
    assert {(call.target, call.lines) for call in project.files[view].calls if call.target} == {
        ("app/controllers/boats_controller.rb::BoatsController.title", (2,)),
        ("app/controllers/application_controller.rb::ApplicationController.skipper", (2,)),
        ("app/models/boat.rb::Boat.moored", (3,)),
        ("app/helpers/boats_helper.rb::BoatsHelper.hull", (4,)),
        ("app/models/boat.rb::Boat.afloat?", (6,)),
    }


def test_a_bare_name_in_a_partial_that_declares_no_variables_is_only_a_guess():
    code = "<%= crew %> <%= hull 1 %>"
    views = {"_open": code, "_closed": f"<%# locals: () %>{code}", "show": code}
    project = Resolved(RAILS | {f"app/views/boats/{name}.html.erb": text for name, text in views.items()})
    rules = {name: project.rules(f"app/views/boats/{name}.html.erb") for name in views}
    crew, hull = (f"app/helpers/boats_helper.rb::BoatsHelper.{name}" for name in ("crew", "hull"))
    assert rules["_open"] == {crew: "unique_name", hull: "package"}
    assert rules["_closed"] == rules["show"] == {crew: "package", hull: "package"}


def test_naming_a_core_class_is_no_use_of_the_file_that_reopens_it():
    project = Resolved(
        {
            "lib/patches.rb": "class Array\n  def self.pair = []\n  def middle = 1\nend\n",
            "lib/chart.rb": "class Rows < Array\nend\nArray.new\nArray(1)\n1.is_a?(Array)\n",
            "lib/log.rb": "Array.pair\n",
        }
    )
    chart = project.files["lib/chart.rb"]
    assert not any(one.target for one in (*chart.calls, *chart.references, *chart.inheritance))
    assert project.callees("lib/log.rb") == {"lib/patches.rb::Array.pair"}


def test_helpers_see_each_other_and_other_code_does_not_see_them():
    project = Resolved(RAILS)
    assert project.callees("app/helpers/boats_helper.rb::BoatsHelper.flag") == {
        "app/helpers/speeds_helper.rb::SpeedsHelper.knots"
    }
    assert project.rules("lib/chart.rb") == {"hull": "outside"}


def test_a_component_template_calls_the_methods_of_its_class():
    project = Resolved(
        {
            "app/components/base.rb": "class Base\n  def tone = 1\nend\n",
            "app/components/ui/card_component.rb": "module Ui\n class CardComponent < Base\n  def title = 1\n end\nend",
            "app/components/ui/card_component.html.erb": "<%= title %> <%= tone %>",
        }
    )
    assert project.callees("app/components/ui/card_component.html.erb") == {
        "app/components/ui/card_component.rb::Ui.CardComponent.title",
        "app/components/base.rb::Base.tone",
    }


def test_broken_ruby_in_a_view_is_a_problem_on_its_line():
    assert facts_of("a.html.erb", "<p>\n<%= 1 %><%= 2 %>\n<%= a b c ) %>\n").problems == ((3, "syntax error"),)


def test_blade_calls_come_from_echoes_directives_and_components():
    functions = "".join(f"function {name}() {{}}\n" for name in "abcdefgz")
    project = Resolved(
        {
            "app/all.php": f"<?php\n{functions}",
            "app/Till.php": "<?php\nnamespace App;\nclass Till { function sum() {} static function open() {} }",
            "views/bill.blade.php": """
                @extends('layout') @use('App\\Till', 'Drawer') @inject('till', 'App\\Till')
                {{ a() }} {!! b(')') !!} {{-- {{ z() }} --}} @{{ z() }} me@z() @@if(z())
                @foreach (c() as $key => $row) @include('row', ['x' => d()]) @endforeach
                @php $sum = match ($till->sum()) { default => 1 } @endphp
                <x-forms.input :value="e()" ::class="z()" title="{{ f() }}" />
                @verbatim {{ z() }} @endverbatim <style>@media (min-width: 1px) {}</style>
                <?php if (g('?>')): ?> @can('pay', Drawer::open()) @endcan <?php endif ?>
                """,
        }
    )
    assert project.facts["views/bill.blade.php"].problems == ()
    calls = project.files["views/bill.blade.php"].calls
    assert all(call.target for call in calls)
    expected = {"a": 2, "b": 2, "c": 3, "d": 3, "sum": 4, "e": 5, "f": 5, "g": 7, "open": 7}
    assert {call.name: call.lines for call in calls} == {name: (line,) for name, line in expected.items()}
