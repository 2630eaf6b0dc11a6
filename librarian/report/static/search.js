// Search, in the header of every page and as a page of its own.

const SUGGESTIONS = 8;
const SEARCH_GROUPS = { all: "All", definition: "Definitions", file: "Files", route: "Routes", table: "Tables", person: "People", other: "Other" };
const MINOR_KINDS = ["field", "variable", "column", "heading"];

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const lettersOf = (text) => text.replace(/[\s_-]/g, "");

// `name` is what someone would type for it, and `label` what is shown. Of equal matches, a `minor` one comes later.
const searchable = once(() => {
  const ofNode = (node) => ({
    node, kind: node.kind, label: node.label, name: node.url ?? node.name ?? node.path.split("/").at(-1), place: node.kind === "file" ? "" : node.id,
    group: ["file", "route", "table"].includes(node.kind) ? node.kind : APP_KINDS.includes(node.kind) ? "other" : "definition",
    minor: 2 * (node.kind !== "file" && node.file.is_code && isAside(node)) + MINOR_KINDS.includes(node.kind) + 2 * (node.kind === "heading"),
  });
  const page = (kind, group, label, href, weight = 0) => ({ kind, group, label, name: label.split("/").at(-1), place: "", href, weight, minor: 0 });
  return [
    ...nodes.map(ofNode),
    ...data.people.map((person) => page("person", "person", person.key, address("people", { name: person.key }), person.commits)),
    ...data.components.map(({ id }) => page("component", "other", componentName(id), address("architecture", { component: id }))),
    ...data.maps.map(({ name }) => page("map", "other", name, address("maps", { name }))),
  ].map((item) => Object.assign(item, { text: folded(`${item.label}\n${item.place}`) }));
});

// A query that finds nothing may be spelled as in code, such as `Type::name`, `Type#name` or `name()`.
function search(query) {
  const found = searchAsTyped(query);
  const dotted = query.replace(/::|#/g, ".").replace(/\(\)/g, "");
  return found.length || dotted === query ? found : searchAsTyped(dotted);
}

// Every word must occur. A whole name comes first, then one that starts so, then one that has the words, then a path.
function searchAsTyped(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  if (!words.length) return [];
  const [whole, letters] = [words.join(" "), lettersOf(words.join(""))];
  const fit = (item) => {
    const [name, label] = (item.folded ??= [lettersOf(folded(item.name)), folded(item.label)]);
    if (name === letters || (item.kind === "file" && name.split(".")[0] === letters) || label === whole || item.place === query.trim()) return 0;
    if (label.endsWith(`.${whole}`) || label.endsWith(`/${whole}`)) return 1;
    if (name.startsWith(letters)) return 2;
    return words.every((word) => name.includes(word)) ? 3 : words.every((word) => label.includes(word)) ? 4 : 8;
  };
  const weightOf = (item) => (item.weight ??= item.node.fan_in ?? edgesByEnd().arriving[item.node.position]?.length ?? 0);
  const rankOf = (item, fits) => (fits ? 10 + fits + item.minor : item.minor + (item.name === query.trim() || item.label === query.trim() ? 0 : 0.5));
  return searchable()
    .filter((item) => words.every((word) => item.text.includes(word)))
    .map((item) => ({ item, rank: rankOf(item, fit(item)), weight: weightOf(item) }))
    .sort((a, b) => a.rank - b.rank || b.weight - a.weight || a.item.label.length - b.item.label.length)
    .map(({ item }) => item);
}

const resultAddress = (item) => item.href ?? nodeAddress(item.node);
const resultPlace = (item) => (item.place ? placeOf(item.node) : "");

function resultTable(items) {
  const columns = [
    { ...field("label", "name"), show: (item) => element("a", { href: resultAddress(item) }, breakable(item.label)) },
    { name: "kind", value: (item) => spaced(item.kind) }, { name: "where", value: resultPlace },
  ];
  return table("Results", columns, items, { pageRows: 50 });
}

const cutWarning = () => data.is_cut && warning("This report is cut to size, so something may be missing here. ", link("freshness", {}, "See what is left out."));

function searchView(values) {
  const query = values.get("q") ?? "";
  document.getElementById("search").value = query; // So that a search from a link can be refined.
  const found = search(query);
  const groups = grouped(found, (item) => item.group).set("all", found);
  const chosen = groups.has(values.get("kind")) ? values.get("kind") : "all";
  const options = Object.entries(SEARCH_GROUPS).filter(([key]) => groups.has(key)).map(([key, label]) => [key, `${label} (${number(groups.get(key).length)})`]);
  return [
    heading(`Search for “${query}”`),
    found.length
      ? section("", choices("Show", "kind", Object.fromEntries(options), chosen), resultTable(groups.get(chosen)))
      : [paragraph("No name or path has all of these words. To search the code's text: ", command("search", query)), cutWarning()],
  ];
}

function notFound(what, name) {
  const similar = search(name.split(/::|\//).findLast(Boolean) ?? "");
  return [
    heading("Not found"),
    paragraph(`This report has no ${what} “${name}”. The address may be from a report of another commit.`),
    cutWarning(),
    similar.length > 0 && section("Similar names", resultTable(similar)),
  ];
}

// The box in the header. Arrows choose, Enter opens and Escape closes.
function startSearchBox() {
  const [input, list] = ["search", "suggestions"].map((id) => document.getElementById(id));
  let active = 0;

  function activate(position) {
    active = (position + list.children.length) % list.children.length;
    [...list.children].forEach((option, index) => option.setAttribute("aria-selected", index === active));
    input.setAttribute("aria-activedescendant", list.children[active].id);
    list.children[active].scrollIntoView({ block: "nearest" });
  }

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    input.setAttribute("aria-expanded", isOpen);
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }

  function suggest() {
    setOpen(input.value.trim() !== "");
    if (list.hidden) return;
    const found = search(input.value);
    const options = [
      ...found.slice(0, SUGGESTIONS).map((item) => [resultAddress(item), [breakable(item.label), small(spaced(item.kind), " ", breakable(resultPlace(item)))]]),
      [address("search", { q: input.value }), found.length ? `Show ${counted(found.length, "result")}` : "Nothing was found"],
    ];
    list.replaceChildren(...options.map(([href, text], index) => element("a", { href, id: `suggestion-${index}`, role: "option", tabindex: -1 }, text)));
    activate(0);
  }

  const keys = {
    ArrowDown: () => activate(active + 1),
    ArrowUp: () => activate(active - 1),
    Enter: () => list.children[active].click(),
    Escape: () => setOpen(false),
  };
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !Object.hasOwn(keys, event.key) || (list.hidden && event.key === "Escape")) return;
    event.preventDefault();
    (list.hidden ? suggest : keys[event.key])();
  });
  input.addEventListener("input", suggest);
  input.addEventListener("focus", suggest);
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // Or the box would close before the click.
  list.addEventListener("click", () => main.focus({ preventScroll: true }));
  addEventListener("keydown", (event) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (event.key === "k" ? !hasModifier : event.key !== "/" || (hasModifier && !event.altKey) || event.target.matches("input, select")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
