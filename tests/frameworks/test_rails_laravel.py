"""Rails and Laravel. The paths and names of the routes are those that the frameworks' own routers give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from librarian.frameworks.laravel.reading import php_program
from librarian.frameworks.rails.drawing import Drawing
from librarian.frameworks.rails.entries import scheduled_jobs
from librarian.frameworks.rails.markup import spelled_calls
from librarian.frameworks.rails.reading import ruby_program
from librarian.frameworks.wiring import scripts
from librarian.frameworks.wiring.inflection import plural, singular
from tests.harness import Project

RAILS = {
    "config/routes.rb": """
        Rails.application.routes.draw do
          root "boats#index"
          resources :boats, only: %i[index show create destroy edit] do
            get :chart, on: :collection
            post :sink, on: :member
          end
          get "/old", to: redirect("/boats")
          get "up" => "rails/health#show"
          get "/lost" => "wrecks#index"
          get "/top(/:days)" => "boats#index"
          authenticate(:user) { mount Sidekiq::Web => "/jobs" }
          devise_for :users, controllers: {sessions: "logins"}, skip: :passwords
          draw :office
        end
    """,
    "config/routes/office.rb": "namespace :office do\n  resource :log, only: %i[show update]\nend\n",
    "config/recurring.yml": "production:\n  nightly:\n    class: BailJob\n    schedule: every day\n",
    "app/controllers/application_controller.rb": """
        class ApplicationController < ActionController::Base
          include Boarding
        end
    """,
    "app/controllers/concerns/boarding.rb": """
        module Boarding
          included { before_action :check_ticket }
          class_methods do
            def open_to_all(**options) = skip_before_action(:check_ticket, **options)
          end
          def check_ticket
            head :unauthorized unless session[:user]
          end
        end
    """,
    "app/controllers/boats_controller.rb": """
        class BoatsController < ApplicationController
          PUBLIC = %i[chart].freeze
          open_to_all only: :index
          skip_before_action :check_ticket, only: PUBLIC
          skip_before_action :check_ticket, only: :destroy, if: -> { params[:key] }
          before_action :find_boat, only: :show
          def index; end
          def show = render(:card)
          def create
            BailJob.set(wait: 1).perform_later(1)
            DockMailer.with(boat: find(1)).launched.deliver_later
            redirect_to boat_path(1)
          end
          def destroy; end
          private
          def sink; end
          def find_boat(root_url = 1) = root_url
        end
    """,
    "app/controllers/logins_controller.rb": "class LoginsController < Devise::SessionsController\nend\n",
    "app/controllers/office/base_controller.rb": """
        class Office::BaseController < ApplicationController
          layout "desk"
          open_to_all
          def show; end
        end
    """,
    "app/controllers/office/logs_controller.rb": """
        class Office::LogsController < Office::BaseController
          before_action { head :forbidden unless Current.captain }
          before_action :check_ticket, unless: :docked?
        end
    """,
    "app/jobs/bail_job.rb": "class BailJob < ApplicationJob\n  def perform(id); end\nend\n",
    "app/mailers/dock_mailer.rb": "class DockMailer < ActionMailer::Base\n  def launched = mail\nend\n",
    "app/models/boat.rb": """
        class Boat < ApplicationRecord
          before_save :paint, if: :dry?
          def paint; end
          def dry? = true
        end
    """,
    "app/views/boats/index.html.erb": "<%= render @boats %>\n<%= link_to 'x', boat_path(1), method: :delete %>\n",
    "app/views/boats/_boat.html.erb": "<%= render 'flag' %><%= link_to 'Chart', chart_boats_url %>\n",
    "app/views/application/_flag.html.erb": "flag\n",
    "app/views/boats/card.html.erb": "card\n",
    "app/views/boats/chart.html.haml": "= render 'boat'\n= button_to 'New', boats_path\n-# root_path\n",
    "app/views/dock_mailer/launched.text.erb": "launched\n",
    "app/views/layouts/application.html.erb": "<%= yield %>\n",
    "app/views/layouts/desk.html.erb": "<%= yield %>\n",
    "app/views/office/logs/show.html.erb": "log\n",
    "lib/tasks/fleet.rake": "namespace :fleet do\n  task count: :environment do\n    Boat.count\n  end\nend\n",
    "spec/requests/boats_spec.rb": 'post boats_path\nget "/boats/#{id}.json"\nget "/top"\nexpect(a).to eq(root_path)\n',
    "spec/controllers/boats_controller_spec.rb": "delete :destroy, params: {id: 1}\n",
}


def php(space, code, *imports):
    return f"<?php namespace App\\{space}; {' '.join(f'use {one};' for one in imports)}\n{code}\n"


LARAVEL = {
    "bootstrap/app.php": r"""<?php
        return Illuminate\Foundation\Application::configure(basePath: dirname(__DIR__))
            ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php', apiPrefix: 'v1')
            ->withMiddleware(function ($middleware) {
                $middleware->alias(['keeper' => App\Http\Keeper::class]);
                $middleware->appendToGroup('staff', ['auth', 'keeper']);
            })->create();
    """,
    "config/shed.php": "<?php return ['path' => env('SHED_PATH', 'shed')];\n",
    "routes/web.php": r"""<?php
        use App\Http\Controllers\{PlotController as Plots, Gate};
        use Illuminate\Support\Facades\Route;
        Route::view('/', 'home');
        Route::get('gate/{side?}', Gate::class)->middleware('guest');
        Route::middleware('staff')->prefix(config('shed.path'))->name('shed.')->group(function () {
            Route::controller(Plots::class)->group(function () {
                foreach (['rake', 'hoe'] as $tool) { Route::post("$tool/{plot:slug}", 'store')->name($tool); }
                Route::get('open', 'index')->withoutMiddleware('keeper')->can('look');
                Route::get('gone', 'missing');
            });
        });
        Route::group(['prefix' => 'old', 'namespace' => 'App\Http\Controllers'], function () {
            require __DIR__.'/old.php';
        });
    """,
    "routes/old.php": """<?php
        Route::match(['get', 'put'], 'plots', ['uses' => 'PlotController@index', 'as' => 'former']);
    """,
    "routes/api.php": r"""<?php
        Route::apiResource('allotments.plots', App\Http\Controllers\PlotController::class)->shallow();
    """,
    "routes/console.php": "<?php Schedule::command('plots:water --all')->daily();\n",
    "app/Http/Keeper.php": php("Http", "class Keeper { function handle($r, $next) { if (!$r->key) { abort(403); } } }"),
    "app/Http/Controllers/Gate.php": php(
        "Http\\Controllers", "class Gate { function __invoke() { return inertia('Gate'); } }"
    ),
    "app/Http/Controllers/PlotController.php": php(
        "Http\\Controllers",
        """class PlotController {
            function __construct() { $this->middleware('verified')->only('show'); }
            function index() { return view('plots.index'); }
            function show() { Water::dispatch(1); }
            function store(PlotRequest $request) { event(new Dug); Mail::send(new Receipt); }
        }""",
        *(f"App\\Work\\{one}" for one in ("Water", "Dug", "Receipt", "PlotRequest")),
    ),
    "app/Work/Water.php": php("Work", "class Water implements ShouldQueue { function handle() {} }"),
    "app/Work/Dug.php": php("Work", "class Dug {}"),
    "app/Work/Receipt.php": php("Work", "class Receipt extends Mailable { function build() { $this->view('home'); } }"),
    "app/Work/PlotRequest.php": php("Work", "class PlotRequest extends FormRequest { function rules() {} }"),
    "app/Work/Soak.php": php(
        "Work", "class Soak extends Command { protected $signature = 'plots:water {--all}'; function handle() {} }"
    ),
    "app/Work/Cheer.php": php("Work", "class Cheer { function handle($event) {} }"),
    "app/Listeners/Sow.php": php("Listeners", "class Sow { function handle(Dug $event) {} }", "App\\Work\\Dug"),
    "app/Work/EventProvider.php": php(
        "Work", "class EventProvider { protected $listen = [Dug::class => [Cheer::class]]; }"
    ),
    "resources/views/home.blade.php": "<a href=\"{{ url('/gate') }}\">Gate</a>\n",
    "resources/views/plots/index.blade.php": "@extends('home')\n<x-tool.box />\n{{ route('shed.hoe', 1) }}\n",
    "resources/views/components/tool/box.blade.php": "box\n",
    "resources/js/Pages/Gate.vue": "<script setup>\nconst back = route('former')\n</script>\n",
    "tests/PlotTest.php": """<?php class PlotTest {
        function test_show() { $this->actingAs($u)->getJson('/v1/plots/' . $id); }
        function test_rake() { $this->post(route('shed.rake', 1)); $this->artisan('plots:water'); }
    }""",
}


@pytest.fixture(scope="module")
def apps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rails_laravel")
    project = Project.create(folder / "apps", folder / "home")
    project.commit(
        {f"{name}/{path}": text for name, files in (("r", RAILS), ("l", LARAVEL)) for path, text in files.items()}
    )
    project.refresh()
    with project.kept_open():
        yield project


def short(id):
    return id.partition("::")[2] or id.rpartition("/")[2]


def routes(apps, framework):
    rows = apps.rows(f"SELECT method, url, handler, guards FROM routes WHERE framework = '{framework}'")
    return {f"{method} {url}": " ".join([short(handler), *guards]) for method, url, handler, guards in rows}


def links(apps, folder):
    rows = apps.rows(f"SELECT source, target FROM framework_links WHERE path LIKE '{folder}/%'")
    return {f"{short(source)} > {short(target)}" for source, target in rows}


def clients(apps, folder):
    rows = apps.rows(f"SELECT client, method, url FROM route_clients WHERE path LIKE '{folder}/%'")
    return {f"{short(client)} > {method} {url}" for client, method, url in rows}


def test_a_rails_route_needs_a_public_action_or_a_view_and_has_its_inherited_filters(apps):
    assert routes(apps, "rails") == {
        **dict.fromkeys(["GET /", "GET /boats", "GET /top(/{days})"], "BoatsController.index"),
        "GET /boats/chart": "BoatsController",
        "POST /boats": "BoatsController.create check_ticket",
        "GET /boats/{id}": "BoatsController.show check_ticket",
        "DELETE /boats/{id}": "BoatsController.destroy check_ticket (on some paths)",
        "GET /office/log": "Office.BaseController.show inline middleware check_ticket (on some paths)",
        **dict.fromkeys(["GET /users/sign_in", "POST /users/sign_in", "DELETE /users/sign_out"], "LoginsController"),
        **dict.fromkeys(["GET /old", "GET /up"], "routes.rb"),
        "ANY /jobs": "routes.rb authenticate(user)",
    }


def test_rails_links_views_layouts_jobs_mail_and_callbacks(apps):
    assert links(apps, "r") == {
        "Office.LogsController > Boarding.check_ticket",
        *(f"BoatsController.index > {one}.html.erb" for one in ("index", "application")),
        *(f"BoatsController.show > {one}.html.erb" for one in ("card", "application")),
        *(f"Office.BaseController.show > {one}.html.erb" for one in ("show", "desk")),
        *(
            f"BoatsController > {one}"
            for one in ("chart.html.haml", "application.html.erb", "BoatsController.find_boat")
        ),
        *(f"BoatsController.create > {one}" for one in ("BailJob.perform", "DockMailer.launched")),
        *("Boat > Boat.paint", "Boat > Boat.dry?", "Boarding > Boarding.check_ticket"),
        *("index.html.erb > _boat.html.erb", "chart.html.haml > _boat.html.erb", "_boat.html.erb > _flag.html.erb"),
        "DockMailer.launched > launched.text.erb",
    }


def test_a_rails_helper_is_a_client_of_the_method_that_it_is_used_with(apps):
    assert clients(apps, "r") == {
        "BoatsController.create > GET /boats/{id}",
        "index.html.erb > DELETE /boats/{id}",
        "_boat.html.erb > GET /boats/chart",
        "chart.html.haml > POST /boats",
        *(f"boats_spec.rb > {one}" for one in ("POST /boats", "GET /boats/{id}", "GET /top(/{days})")),
        "boats_controller_spec.rb > DELETE /boats/{id}",
    }


def test_a_laravel_route_has_its_groups_prefixes_and_the_guards_behind_their_names(apps):
    assert routes(apps, "laravel") == {
        "GET /": "web.php",
        "GET /gate/{side?}": "Gate.__invoke",
        **dict.fromkeys(["POST /shed/rake/{plot}", "POST /shed/hoe/{plot}"], "PlotController.store auth keeper"),
        "GET /shed/open": "PlotController.index auth can:look",
        **dict.fromkeys(["GET /old/plots", "PUT /old/plots"], "PlotController.index"),
        "GET /v1/allotments/{allotment}/plots": "PlotController.index",
        "POST /v1/allotments/{allotment}/plots": "PlotController.store",
        "GET /v1/plots/{plot}": "PlotController.show verified",
    }


def test_laravel_links_views_jobs_listeners_mail_requests_and_commands(apps):
    assert links(apps, "l") == {
        *("web.php > home.blade.php", "Gate.__invoke > Gate.vue", "Receipt.build > home.blade.php"),
        *("index.blade.php > home.blade.php", "index.blade.php > box.blade.php"),
        *("PlotController.index > index.blade.php", "PlotController.show > Water.handle"),
        *(
            f"PlotController.store > {one}"
            for one in ("Sow.handle", "Cheer.handle", "Receipt.build", "PlotRequest.rules")
        ),
        *("console.php > Soak.handle", "PlotTest.test_rake > Soak.handle"),
    }


def test_laravel_routes_are_asked_for_by_name_and_by_url(apps):
    assert clients(apps, "l") == {
        "home.blade.php > GET /gate/{side?}",
        "index.blade.php > POST /shed/hoe/{plot}",
        "back > GET /old/plots",
        "PlotTest.test_show > GET /v1/plots/{plot}",
        "PlotTest.test_rake > POST /shed/rake/{plot}",
    }


def test_tasks_commands_jobs_and_schedules_are_entry_points(apps):
    rows = apps.rows("SELECT kind, name, entity FROM entry_points WHERE kind <> 'route'")
    assert sorted((kind, name, short(entity)) for kind, name, entity in rows) == [
        ("command", "fleet:count", "fleet.rake"),
        ("command", "plots:water", "Soak.handle"),
        ("scheduled", "nightly", "BailJob.perform"),
        ("scheduled", "plots:water --all", "Soak.handle"),
        ("worker", "BailJob", "BailJob.perform"),
        ("worker", "Water", "Water.handle"),
    ]


def drawn(code):
    drawing = Drawing({})
    drawing.run(ruby_program("ruby", f"Rails.application.routes.draw do\n{code}\nend"), "config/routes.rb")
    return [
        f"{'/'.join(filter(None, one.url.split('/')))} {one.controller}#{one.action} {one.name}".strip()
        for one in drawing.mapper.mounted()
    ]


DRAWN = {
    "resources(:people, only: [], shallow: true) { resources :notes, only: %i[index show], param: :slug }": [
        "people/:person_id/notes notes#index person_notes",
        "notes/:slug notes#show note",
    ],
    "concern(:rated) { |o| resource :star, o }; resources(:news, only: :index) { concerns :rated, only: :show }": [
        "news/:news_id/star stars#show news_star",
        "news news#index news_index",
    ],
    "scope('a', module: :b, as: :c, path_names: {new: 'make'}) { resources :keys, only: :new, path: 'k' }": [
        "a/k/make b/keys#new new_c_key"
    ],
    '%w[x y].each { |one| get "#{one}-ray", to: "/rays##{one}" }': ["x-ray rays#x x_ray", "y-ray rays#y y_ray"],
    "with_options(controller: :tides) { |r| r.get 'high', format: true }": ["high.:format tides#high high"],
    "namespace(:hooks) { post 'bank'; get 'a/b' }": [
        "hooks/bank hooks#bank hooks_bank",
        "hooks/a/b hooks/a#b hooks_a_b",
    ],
    "get 'near' => 'maps#show', near: true, as: nil": ["near maps#show"],
    "def page(name) = get(name, controller: :pages)\npage 'help'; direct(:x) { get 'no' }": ["help pages#help help"],
}


@pytest.mark.parametrize("code", DRAWN)
def test_the_words_of_the_rails_router(code):
    assert drawn(code) == DRAWN[code]


def test_a_routes_file_that_never_ends_is_cut_short(monkeypatch):
    monkeypatch.setattr(scripts, "MAX_STEPS", 10_000)
    assert 100 < len(drawn("def again = (get('a/b'); again; again)\nagain")) <= 500


PIECES = """get resources scope namespace concern concerns mount root member :a 'b/c' "#{a}" => , ( ) { } [ ] do end
    | .each only: to: on: as: def a = * ** -> ; Route:: group function $a foreach use class new \\ :: . ...
    require nil"""


class _Idle(scripts.Interpreter):
    def call(self, called):
        return self.invoke(called.block or called.argument(0))


@given(st.lists(st.sampled_from([*PIECES.split(), "\n"]), max_size=25).map(" ".join))
def test_any_text_is_read_and_run(text):
    assert all("#" in one for one in drawn(text))
    _Idle().run(php_program("php", f"<?php {text}"), "a.php")
    assert all(1 <= one[0] <= text.count("\n") + 1 for one in [*scheduled_jobs("", text), *spelled_calls("", text)])


def test_names_are_inflected_as_each_framework_does():
    rails = "story:stories person:people status:statuses news:news medium:media wife:wives mod_mail:mod_mails key:keys"
    for one, many in (pair.split(":") for pair in rails.split()):
        assert (plural(one), plural(many), singular(many), singular(one)) == (many, many, one, one)
    assert [plural(one, wider) for one in ("feedback", "hero") for wider in (False, True)] == [
        *("feedbacks", "feedback", "heros", "heroes")
    ]
