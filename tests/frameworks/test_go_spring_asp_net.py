"""Routes, guards, clients and links in Go, Spring and ASP.NET, in one repository."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from librarian.frameworks.spring.security import fits
from tests.harness import Project

GO = {
    "go.mod": "module example.com/zoo\n",
    "plain/keys.go": """
        package plain
        import ("net/http"; "strings")
        type keys struct{}
        type timer struct{}
        func isOpen(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/open/") }
        func (keys) wrap(next http.Handler) http.Handler {
            return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
                if r.Header.Get("Key") == "" && !isOpen(r) {
                    w.WriteHeader(http.StatusUnauthorized)
                    return
                }
                next.ServeHTTP(w, r)
            })
        }
        func (timer) wrap(next http.Handler) http.Handler { return next }
    """,
    "plain/server.go": """
        package plain
        import "net/http"
        func list(w http.ResponseWriter, r *http.Request) {}
        func probe() http.HandlerFunc { return func(w http.ResponseWriter, r *http.Request) {} }
        func api() http.Handler {
            mux := http.NewServeMux()
            mux.HandleFunc("GET /pens/{id}", list)
            mux.HandleFunc("GET /open/hours", list)
            return timer{}.wrap(keys{}.wrap(mux))
        }
        func Root() http.Handler {
            mux := http.NewServeMux()
            mux.Handle("/v1/", http.StripPrefix("/v1", api()))
            mux.HandleFunc("/alive", probe())
            for _, one := range []struct{ path string; serve http.HandlerFunc }{{"/a", list}, {"/b", list}} {
                mux.HandleFunc(http.MethodPut+" "+one.path, one.serve)
            }
            mux.Handle("GET /open/map", keys{}.wrap(http.HandlerFunc(list)))
            return mux
        }
    """,
    "plain/server_test.go": """
        package plain
        import ("net/http/httptest"; "testing")
        func send(path string) { Root().ServeHTTP(httptest.NewRecorder(), httptest.NewRequest("GET", path, nil)) }
        func TestPen(t *testing.T) { send("/v1/pens/1") }
        func TestOwn(t *testing.T) { keys{}.wrap(nil).ServeHTTP(nil, httptest.NewRequest("GET", "/alive", nil)) }
    """,
    "odd/odd.go": """
        package odd
        import "net/http"
        var a, b = b + "/", a
        func addRoute(path, role string, serve http.HandlerFunc) { kept = append(kept, serve) }
        func stop(w http.ResponseWriter, r *http.Request) { pages.ExecuteTemplate(w, "stopped", nil) }
        func again(mux *http.ServeMux) { mux.Handle("/", mux); mux.Handle(a); again(mux); addRoute("/stop", "", stop) }
        func broken() { http.Handle("/x", ; for range { ) }
    """,
    "odd/pages/stopped.html": '{{ template "foot" . }}',
    "odd/pages/parts.html": '{{ define "foot" }}{{ end }}',
    "chi/app.go": """
        package chi
        import ("net/http"; "github.com/go-chi/chi/v5"; "github.com/go-chi/chi/v5/middleware")
        func feed(w http.ResponseWriter, r *http.Request) {}
        func resource(r chi.Router, path string, writable bool) {
            r.Route(path, func(r chi.Router) {
                r.Get("/", feed)
                if writable { r.With(middleware.BasicAuth("", nil)).Method("POST", "/{id}", http.HandlerFunc(feed)) }
            })
        }
        func animals() chi.Router {
            r := chi.NewRouter()
            resource(r, "/owls", true)
            resource(r, "/bats", false)
            return r
        }
        func Start() { r := chi.NewRouter(); r.Mount("/night", animals()) }
    """,
    "gin/app.go": """
        package gin
        import "github.com/gin-gonic/gin"
        type Part interface{ Attach(g *gin.RouterGroup) }
        type Shop struct{}
        func (s Shop) Attach(g *gin.RouterGroup) { g.POST("toys/:id", s.buy) }
        func (s Shop) buy(c *gin.Context) {}
        type Server struct{ members *gin.RouterGroup }
        func (s *Server) parts(all ...Part) { for _, one := range all { one.Attach(s.members) } }
        func Lent() { Plugged(kit.Engine().Group("/lent", jwt.New(jwt.Config{Skipper: skip}))) }
        func Plugged(g *gin.RouterGroup) { g.GET("/toys", Shop{}.buy) }
        func Plug(g *gin.RouterGroup) { g.GET("/plug", Shop{}.buy) }
        func Start() {
            e := gin.New()
            s := &Server{members: e.Group("/members")}
            s.members.GET("/join", Shop{}.buy)
            s.members.Use(func(c *gin.Context) { if c.Query("card") == "" { c.AbortWithStatus(401) } })
            s.parts(Shop{})
        }
    """,
    "others/app.go": """
        package others
        import ("net/http"; "github.com/gorilla/mux"; "github.com/labstack/echo/v4"; "github.com/gofiber/fiber/v2")
        func show(w http.ResponseWriter, r *http.Request) {}
        func Gorilla() {
            sub := mux.NewRouter().PathPrefix("/apes").Subrouter()
            sub.HandleFunc("/{id:[0-9]+}", show).Methods(http.MethodGet, "DELETE")
        }
        func Echo(e *echo.Echo) { e.Group("/caves").PUT("/:id", show, echojwt.JWT(nil)) }
        func Fiber() {
            app := fiber.New()
            app.Use("/staff", basicauth.New())
            app.Get("/staff/rota", show)
            app.Get("/map", show)
        }
    """,
}
JAVA = "spring/src/main/java"
SPRING = {
    "spring/src/main/resources/application.yml": "server:\n  servlet:\n    context-path: /park\nfeeding: /meals\n",
    "spring/src/main/resources/templates/keepers/list.html": '<p th:text="${keeper.badge}"></p>',
    f"{JAVA}/Rides.java": """
        interface RideApi {
            String ALL = "/all";
            @GetMapping({ALL, "/any"}) String all();
        }
        @RestController @RequestMapping("/rides") class Rides implements RideApi {
            public String all() { return ""; }
            @PreAuthorize("hasRole('X')") @RequestMapping(path = "${feeding}", method = RequestMethod.PUT)
            void feed() { events.publishEvent(new Fed()); }
        }
        class Fed {}
        class Diary { @EventListener void note(Fed fed) {} }
        @FeignClient("rides") interface RideClient { @GetMapping("/park/rides/any") String any(); }
    """,
    f"{JAVA}/Keepers.java": """
        @Controller class Keepers {
            @ModelAttribute
            Object load() { return null; }
            @GetMapping("/keepers") String list() { return "keepers/list"; }
            String getBadge() { return ""; }
        }
    """,
    f"{JAVA}/Gates.java": """
        import org.springframework.security.config.annotation.web.builders.HttpSecurity;
        import org.springframework.web.servlet.config.annotation.InterceptorRegistry;
        class Ticket { boolean preHandle(Response r) { r.setStatus(403); return false; } }
        class Gates {
            static final String[] OPEN = {"/rides/**"};
            void chain(HttpSecurity http) {
                http.authorizeHttpRequests(a -> a
                    .requestMatchers(HttpMethod.GET, OPEN).permitAll()
                    .requestMatchers("/keepers/**").hasRole("BOSS")
                    .anyRequest().authenticated());
            }
            void add(InterceptorRegistry all) {
                all.addInterceptor(new Ticket()).addPathPatterns("/rides/a*").excludePathPatterns("/rides/any");
            }
        }
    """,
    "spring/src/test/java/KeepersTest.java": """
        import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.*;
        class KeepersTest { void lists() { mvc.perform(get("/keepers")); } }
    """,
    "flux/src/main/java/Flux.java": """
        import org.springframework.web.reactive.function.server.RouterFunctions;
        class Tanks { Object fill(Object request) { return null; } }
        class Flux {
            Object routes(Tanks tanks) {
                return RouterFunctions.route().path("/tanks", b -> b.POST("/{id}", tanks::fill)).build();
            }
        }
    """,
    "kotlin/src/main/kotlin/Cafe.kt": """
        @RestController
        @RequestMapping("/cafe")
        class Cafe {
            @GetMapping(value = ["/menu"])
            fun menu(): String = ""
        }
    """,
}
ASP_NET = {
    "net/Net.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>',
    "net/Program.cs": """
        var app = WebApplication.Create();
        app.MapControllerRoute("default", "{controller=Home}/{action=Index}/{id?}");
        var v2 = app.MapGroup("/v2");
        v2.MapSeals().RequireAuthorization();
        app.MapPost("/tips", [Authorize] () => 1);
    """,
    "net/Seals.cs": """
        public static class Seals {
            public static RouteGroupBuilder MapSeals(this IEndpointRouteBuilder app) {
                var group = app.MapGroup("seals").WithTags("a");
                group.MapGet("/{id:int}", One);
                group.MapGet("/", One).AllowAnonymous();
                return group;
            }
            public static void Found(RouteGroupBuilder pool) { pool.RequireAuthorization(); pool.MapPut("/x", One); }
            static int One(int id) => id;
        }
    """,
    "net/Controllers.cs": """
        [Authorize, Route("api/[controller]")]
        public abstract class Secured : ControllerBase { [HttpDelete("{id}")] public void Drop(int id) {} }
        public class LionsController : Secured {
            [HttpPost, Route("[action]")] public void RoarAsync() {}
            [HttpGet("~/pride"), AllowAnonymous] public void Pride() {}
            [NonAction] public void Rest() {}
        }
        public class HomeController : Controller {
            public IActionResult Index() { return View(); }
            [HttpPost] public IActionResult Edit(int id) { return View("Index"); }
            private void Hidden() {}
        }
        class Sweeper : BackgroundService { protected override Task ExecuteAsync() { return null; } }
    """,
    "net/Views/Home/Index.cshtml": "<p></p>\n",
    "net/Pages/Tours/Book.cshtml": '@page "{day}"\n<p></p>\n',
    "net/Pages/Tours/Book.cshtml.cs": "[Authorize] public class Book : PageModel { public void OnPostAsync() {} }\n",
}
ROUTES = {
    "plain": {
        *(
            "GET /v1/pens/{id} list keys{}.wrap",
            "GET /v1/open/hours list keys{}.wrap (on some paths)",
            "GET /open/map list",
        ),
        *("ANY /alive probe", "PUT /a list", "PUT /b list"),
    },
    "odd": {"ANY /stop stop"},
    "chi": {"GET /night/owls feed", "GET /night/bats feed", 'POST /night/owls/{id} feed middleware.BasicAuth("", nil)'},
    "gin": {
        "GET /${g}/plug Shop.buy",
        "GET /lent/toys Shop.buy jwt.New(jwt.Config{Skipper: skip}) (on some paths)",
        "GET /members/join Shop.buy",
        "POST /members/toys/{id} Shop.buy inline middleware",
    },
    "others": {
        *("GET /apes/{id} show", "DELETE /apes/{id} show", "PUT /caves/{id} show echojwt.JWT(nil)"),
        *("GET /staff/rota show basicauth.New()", "GET /map show"),
    },
    "spring": {
        *("GET /park/rides/all Rides.all Ticket", "GET /park/rides/any Rides.all"),
        *(
            "PUT /park/rides/meals Rides.feed authenticated() PreAuthorize",
            "GET /park/keepers Keepers.list hasRole(BOSS)",
        ),
    },
    "flux": {"POST /tanks/{id} Tanks.fill"},
    "kotlin": {"GET /cafe/menu Cafe.menu"},
    "net": {
        "PUT /${pool}/x Seals.One RequireAuthorization",
        *("GET /v2/seals/{id} Seals.One RequireAuthorization", "GET /v2/seals Seals.One", "POST /tips Authorize"),
        *("DELETE /api/Lions/{id} Secured.Drop Authorize", "POST /api/Lions/Roar LionsController.RoarAsync Authorize"),
        *("GET /pride LionsController.Pride", "POST /Home/Edit/{id} HomeController.Edit"),
        *("ANY /Home/Index HomeController.Index", "ANY / HomeController.Index"),
        *("GET /Tours/Book/{day} Authorize", "POST /Tours/Book/{day} Book.OnPostAsync Authorize"),
    },
}


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zoo")
    project = Project.create(folder / "zoo", folder / "home")
    project.commit(GO | SPRING | ASP_NET)
    project.refresh()
    with project.kept_open():
        yield project


def short(id):
    return id.rpartition("::")[2].rpartition("/")[2]


@pytest.mark.parametrize("folder", ROUTES)
def test_a_route_has_its_whole_path_its_handler_and_its_guards(zoo, folder):
    rows = zoo.rows(f"SELECT method, url, handler, guards FROM routes WHERE path LIKE '{folder}/%'")
    found = [[method, url, id.partition("::")[2], *guards] for method, url, id, guards in rows]
    assert {" ".join(filter(None, one)) for one in found} == ROUTES[folder]


def test_a_test_is_a_client_only_if_its_request_reaches_the_router(zoo):
    assert {(short(client), url) for client, url in zoo.rows("SELECT client, url FROM route_clients")} == {
        ("TestPen", "/v1/pens/{id}"),
        ("KeepersTest.lists", "/park/keepers"),
        ("RideClient.any", "/park/rides/any"),
    }


def test_handlers_are_linked_to_their_views_and_events_to_their_listeners(zoo):
    assert {(short(one), short(two)) for one, two in zoo.rows("SELECT source, target FROM framework_links")} == {
        *(("Keepers.list", "list.html"), ("Keepers.list", "Keepers.load"), ("list.html", "Keepers.getBadge")),
        *(("HomeController.Index", "Index.cshtml"), ("HomeController.Edit", "Index.cshtml")),
        *(("stop", "stopped.html"), ("stopped.html", "parts.html")),
        *(("Rides.feed", "Diary.note"), ("Book.OnPostAsync", "Book.cshtml")),
    }


def test_a_hosted_service_is_an_entry_point(zoo):
    assert "net/Controllers.cs::Sweeper.ExecuteAsync" in zoo.column("SELECT entity FROM entry_points")


@seed(18)
@settings(max_examples=50)
@given(st.lists(st.sampled_from(["a", "b", "{id}"]), min_size=1), st.data())
def test_an_ant_pattern_fits_the_paths_that_it_was_made_from(path, data):
    cut = data.draw(st.integers(0, len(path) - 1))
    assert fits([*path[:cut], "**"], path) and fits([*path[:cut], "*", *path[cut + 1 :]], path)
    assert not fits([*path, "*"], path)
