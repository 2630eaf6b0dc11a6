// The component diagram, and the way down from it to files and their definitions.

const DIAGRAM_FILES = 30;
const MANY_NODES = 20;
const TIER_NODES = 6;
const BENDS = [0, 60, -60, 120, -120, 190, -190, 260, -260];
const SAMPLES = Array.from({ length: 30 }, (_, index) => index / 30);

// Tiers of nodes, users above what they use. Edges that would close a cycle count for nothing, the weakest first.
function tiersOf(nodes, edges) {
  const below = new Map(nodes.map((node) => [node.id, new Set()]));
  const reaches = (from, to, seen = new Set()) =>
    from === to || (!seen.has(from) && seen.add(from) && [...below.get(from)].some((next) => reaches(next, to, seen)));
  for (const edge of edges) if (!reaches(edge.target, edge.source)) below.get(edge.source).add(edge.target);
  const heights = new Map();
  const heightOf = (id) => {
    if (!heights.has(id)) heights.set(id, 1 + Math.max(-1, ...[...below.get(id)].map(heightOf)));
    return heights.get(id);
  };
  const linked = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  const ordered = nodes.filter((node) => linked.has(node.id)).sort((a, b) => heightOf(b.id) - heightOf(a.id));
  const tiers = [];
  for (const node of ordered) {
    const last = tiers.at(-1);
    const isUsedByLast = last?.some((other) => edges.some((e) => e.isStrong && e.source === other.id && e.target === node.id));
    if (!last || last.length === TIER_NODES || (isUsedByLast && heightOf(last[0].id) > heightOf(node.id))) tiers.push([node]);
    else last.push(node);
  }
  return [...tiers, nodes.filter((node) => !linked.has(node.id))].filter((tier) => tier.length);
}

// From box to box, bent no more than it takes to pass the boxes between.
function curve(from, to, boxes) {
  const bottom = (box) => box.top + box.height;
  const middle = (box) => box.left + box.width / 2;
  const lean = (box, other) => Math.max(-1, Math.min(1, (middle(other) - middle(box)) / 400)) * box.width * 0.35;
  const shift = from.top > to.top ? 14 : 0; // Two that use each other get two arrows.
  const [x1, x2] = [middle(from) + lean(from, to) + shift, middle(to) + lean(to, from) + shift];
  if (from.top === to.top) return `M${x1} ${bottom(from)}C${x1} ${bottom(from) + 28} ${x2} ${bottom(to) + 28} ${x2} ${bottom(to)}`;
  const [y1, y2] = from.top < to.top ? [bottom(from), to.top] : [from.top, bottom(to)];
  const ys = [y1, y1 + (y2 - y1) * 0.3, y1 + (y2 - y1) * 0.7, y2];
  const at = (t, [a, b, c, d]) => (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t ** 2 * c + t ** 3 * d;
  const between = boxes.filter((box) => box.top > Math.min(y1, y2) && box.top < Math.max(y1, y2));
  const isInBox = (x, y) => between.some((box) => x > box.left - 8 && x < box.left + box.width + 8 && y > box.top && y < bottom(box));
  const hits = (xs) => SAMPLES.filter((t) => isInBox(at(t, xs), at(t, ys))).length;
  const xs = BENDS.map((bend) => [x1, x1 + bend, x2 + bend, x2]).map((each) => [hits(each), each]).sort((a, b) => a[0] - b[0])[0][1];
  return `M${x1} ${y1}C${xs[1]} ${ys[1]} ${xs[2]} ${ys[2]} ${x2} ${y2}`;
}

// Nodes are {id, label, detail, tone, href}, and edges {source, target, weight}.
function diagram(label, nodes, allEdges) {
  if (!nodes.length) return quiet("There is no code to draw.");
  const ids = new Set(nodes.map((node) => node.id));
  const drawnFrom = new Map();
  const strongEdges = nodes.length > MANY_NODES ? 1 : 2; // For each node. The rest show when it is pointed at.
  const edges = allEdges
    .filter((edge) => edge.source !== edge.target && ids.has(edge.source) && ids.has(edge.target))
    .sort((a, b) => b.weight - a.weight)
    .map((edge) => ({ ...edge, isStrong: drawnFrom.set(edge.source, (drawnFrom.get(edge.source) ?? 0) + 1).get(edge.source) <= strongEdges }));
  const paths = edges.map((edge) =>
    element("path", { class: !edge.isStrong && "weak", "marker-end": "url(#arrow)", "stroke-width": 1 + 2 * Math.sqrt(edge.weight / edges[0].weight) }));
  const point = (id) => {
    whole.classList.toggle("pointed", id !== null);
    edges.forEach((edge, index) => paths[index].classList.toggle("lit", edge.source === id || edge.target === id));
  };
  const boxes = new Map(nodes.map((node) => {
    const [enter, leave] = [() => point(node.id), () => point(null)];
    const events = { mouseenter: enter, focus: enter, mouseleave: leave, blur: leave };
    const attributes = { class: "node", href: node.href, style: `border-left-color: var(--${node.tone})`, ...events };
    return [node.id, element("a", attributes, node.label, element("small", {}, node.detail))];
  }));
  const arrow = element("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" },
    element("path", { d: "M0 0L10 5L0 10z" }));
  const whole = element("nav", { class: "diagram", "aria-label": label },
    element("svg", { "aria-hidden": "true" }, arrow, paths),
    tiersOf(nodes, edges).map((tier) => element("div", { class: "tier" }, tier.map((node) => boxes.get(node.id)))));
  const route = () => {
    const places = new Map([...boxes].map(([id, box]) => [id, { left: box.offsetLeft, top: box.offsetTop, width: box.offsetWidth, height: box.offsetHeight }]));
    edges.forEach((edge, index) => paths[index].setAttribute("d", curve(places.get(edge.source), places.get(edge.target), [...places.values()])));
  };
  new ResizeObserver(route).observe(whole);
  return [quiet("Arrows point at what each uses most, and the bar is the risk. Point at a box for all its arrows, or open it."), whole];
}

const fileEdges = data.edges.map(([source, target, weight]) => ({ source: data.files[source].path, target: data.files[target].path, weight }));
const componentName = (id) => (id === "." ? "(top level)" : id);
const componentLink = (id) => element("a", { href: address("architecture", { component: id }) }, componentName(id));

function componentDiagram() {
  const nodes = data.components.filter((each) => each.source_files).map((each) => ({
    id: each.id, label: componentName(each.id), detail: `${counted(each.source_files, "source file")}, risk ${each.risk ?? "unknown"}`,
    tone: gradeOf(MEASURES.risk, each)[1], href: address("architecture", { component: each.id }),
  }));
  return diagram("Components", nodes, data.components.flatMap((each) => each.uses.map((use) => ({ source: each.id, ...use }))));
}

const trail = (...steps) =>
  element("nav", { "aria-label": "Path" }, joined([element("a", { href: address("architecture") }, "All components"), ...steps], " › "));

function architectureView(values) {
  const [file, component] = [filesByPath.get(values.get("file")), data.components.find((each) => each.id === values.get("component"))];
  if (file) return fileView(file);
  if (component) return componentView(component);
  const columns = [
    { ...field("id", "component"), show: (row) => componentLink(row.id) },
    field("files"), field("source_files"), field("risk"), field("bus_factor"),
    { name: "uses", value: (row) => row.uses.map((use) => use.target).join(", ") },
  ];
  return [element("h1", {}, "Architecture"), section("", componentDiagram()), section("Components", table("Components", columns, data.components))];
}

function componentView(component) {
  const files = data.files.filter((file) => file.component === component.id);
  const sources = files.filter((file) => file.role === "source");
  const drawn = [...(sources.length ? sources : files)].sort((a, b) => (b.fan_in ?? 0) - (a.fan_in ?? 0)).slice(0, DIAGRAM_FILES);
  const shortName = (path) => (path.startsWith(`${component.id}/`) ? path.slice(component.id.length + 1) : path);
  const nodes = drawn.map((file) => ({
    id: file.path, label: shortName(file.path), detail: counted(file.lines, "line"),
    tone: gradeOf(MEASURES.risk, file)[1], href: address("architecture", { file: file.path }),
  }));
  const users = data.components.filter((each) => each.uses.some((use) => use.target === component.id)).map((each) => each.id);
  const listed = (label, ids) => element("p", {}, `${label}: `, ids.length ? joined(ids.map(componentLink), ", ") : "none found");
  return [
    trail(componentName(component.id)),
    element("h1", {}, componentName(component.id)),
    pair(
      component.summary && section("What it is", summaryText(component.summary, component.origin)),
      section("Neighbours", listed("Uses", component.uses.map((use) => use.target)), listed("Used by", users)),
    ),
    section(drawn.length < sources.length ? `The ${drawn.length} most used of ${counted(sources.length, "source file")}` : "How its files use each other", diagram("Files", nodes, fileEdges)),
    section("Code files", fileTable("Files", files)),
  ];
}

function fileView(file) {
  const linked = (from, to) => fileEdges.filter((edge) => edge[from] === file.path).map((edge) => filesByPath.get(edge[to]));
  const entities = file.entities.map(([name, kind, line, end, complexity, callers]) => ({ name, kind, line, end, complexity, callers }));
  const columns = [
    { ...field("name"), show: (row) => sourceLink(file.path, row.line, row.end, row.name) },
    field("kind"), field("line"), { name: "lines", value: (row) => row.end - row.line + 1 }, field("complexity"), field("callers", "known callers"),
  ];
  return [
    trail(...(file.component ? [componentLink(file.component)] : []), file.path),
    element("h1", {}, sourceLink(file.path)),
    file.doc && element("p", { class: "prose" }, file.doc),
    figures({
      lines: number(file.lines), risk: file.risk, "commits last year": file.last_year, "bus factor": file.bus_factor,
      "functions that tests reach": file.share_tested === null ? null : percent(file.share_tested),
    }),
    file.expert && element("p", {}, `${file.expert} knows it best.`),
    section("Definitions",
      entities.length < file.definitions && quiet(`${number(entities.length)} of ${number(file.definitions)} are in this report.`),
      table("Definitions", columns, entities.sort((a, b) => a.line - b.line))),
    pair(
      section("Uses", fileTable("Uses", linked("source", "target"), "path role risk")),
      section("Used by", fileTable("Used by", linked("target", "source"), "path role risk")),
    ),
  ];
}
