// Shows the view that the address names.

// `tab` is the label of a view that is in the header, and `under` names the tab of one that is not.
const VIEWS = {
  overview: { tab: "Overview", view: overviewView },
  architecture: { tab: "Architecture", view: architectureView },
  routes: { tab: routes.length > 0 && "Routes", view: routesView },
  tables: { tab: storedTables.length > 0 && "Tables", view: tablesView },
  treemap: { tab: "Treemap", view: treemapView },
  evolution: { tab: "Evolution", view: evolutionView },
  maps: { tab: "Maps", view: mapsView },
  freshness: { tab: "Freshness", view: freshnessView },
  calibration: { tab: "Calibration", view: calibrationView },
  definition: { under: "architecture", view: definitionView },
  people: { under: "evolution", view: peopleView },
  search: { view: searchView },
};
const tabs = new Map(Object.entries(VIEWS).filter(([, { tab }]) => tab).map(([name, { tab }]) => [name, link(name, {}, tab)]));
const scrolled = new Map(); // By entry of the history.
let shownEntry, laidOutWidth;

function layOut() {
  laidOutWidth = innerWidth;
  layouts.forEach((each) => each());
}

function show() {
  const { view, values } = currentAddress();
  const found = Object.hasOwn(VIEWS, view) ? VIEWS[view] : { view: () => notFound("page", view) };
  const focused = main.firstElementChild.contains(document.activeElement) && document.activeElement.id;
  scrolled.set(shownEntry, scrollY);
  layouts.length = 0;
  main.replaceChildren(element("div", {}, found.view(values)));
  const title = main.querySelector("h1"); // It takes the focus, so that a screen reader says which page this is.
  document.title = `${title.textContent} · ${data.status.repo}`;
  tabs.forEach((tab, name) => (name === (found.under ?? view) ? tab.setAttribute("aria-current", "page") : tab.removeAttribute("aria-current")));
  if (shownEntry) (document.getElementById(focused) ?? title).focus({ preventScroll: true });
  layOut();
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  shownEntry = history.state.entry;
  scrollTo(0, scrolled.get(shownEntry) ?? history.state.top ?? 0);
  main.dataset.shown = location.hash;
}

history.scrollRestoration = "manual";
addEventListener("hashchange", show);
// For a reload, which forgets `scrolled`.
addEventListener("scrollend", () => history.state?.entry === shownEntry && history.replaceState({ entry: shownEntry, top: scrollY }, ""));
addEventListener("resize", () => innerWidth !== laidOutWidth && layOut());
document.getElementById("views").append(...tabs.values());
document.getElementById("footer").append(...present([
  "Written by Librarian", data.status.commit && [" for commit ", commitLink(data.status.commit)], ", from an index built on ",
  `${data.status.built_at.slice(0, 16).replace("T", " ")} UTC. ${data.links.problem ?? ""} `,
  data.left_out.length > 0 && link("freshness", {}, "Some rows are left out."),
]));
startSearchBox();
show();
