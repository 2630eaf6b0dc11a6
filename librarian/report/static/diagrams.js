// Boxes and arrows, in tiers or as a tree. A box is {id, label, detail}, and may have `href`, `tone` and `below`.

const MANY_BOXES = 20;
const TIER_BOXES = 6;
const NARROW_TIERS = 420; // In pixels: too few for two boxes side by side.
const BENDS = [0, 60, -60, 120, -120, 190, -190, 260, -260];
const SAMPLES = Array.from({ length: 30 }, (_, index) => index / 30);

function boxElement({ label, detail, href, tone, below, isRoot }, events = {}) {
  return element("div", { class: `node${isRoot ? " root" : ""}`, style: tone && `border-left-color: var(--${tone})`, ...events },
    element(href ? "a" : "span", { href }, breakable(label)), present([detail]).map((line) => small(breakable(line))), below);
}

function diagramElement(label, kind, paths, content) {
  const head = element("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, markerUnits: "userSpaceOnUse", orient: "auto" },
    element("path", { d: "M0 0L10 5L0 10z" }));
  return element("nav", { class: `diagram ${kind}`, "aria-label": label }, element("svg", { "aria-hidden": "true" }, head, paths), content);
}

const arrow = (attributes) => element("path", { "marker-end": "url(#arrow)", ...attributes });
const placeOfBox = (box) => ({ left: box.offsetLeft, top: box.offsetTop, width: box.offsetWidth, height: box.offsetHeight });

// By id, a number that boxes share if arrows join them. Each island is drawn apart, so that no other's arrows cross it.
function islands(boxes, edges) {
  const touching = grouped(edges.flatMap(({ source, target }) => [[source, target], [target, source]]), ([id]) => id);
  const numbers = new Map();
  const fill = (id, number) => {
    if (numbers.has(id)) return;
    numbers.set(id, number);
    touching.get(id)?.forEach(([, other]) => fill(other, number));
  };
  boxes.forEach((box, number) => fill(box.id, number));
  return numbers;
}

// Tiers of boxes, users above what they use. Edges that would close a cycle count for nothing, the weakest first.
function tiersOf(boxes, edges) {
  const below = new Map(boxes.map((box) => [box.id, new Set()]));
  const reaches = (from, to, seen = new Set()) =>
    from === to || (!seen.has(from) && seen.add(from) && [...below.get(from)].some((next) => reaches(next, to, seen)));
  for (const edge of edges) if (!reaches(edge.target, edge.source)) below.get(edge.source).add(edge.target);
  const heights = new Map();
  const heightOf = (id) => {
    if (!heights.has(id)) heights.set(id, 1 + Math.max(-1, ...[...below.get(id)].map(heightOf)));
    return heights.get(id);
  };
  const linked = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
  const islandOf = islands(boxes, edges);
  const ordered = boxes.filter((box) => linked.has(box.id)).sort((a, b) => islandOf.get(a.id) - islandOf.get(b.id) || heightOf(b.id) - heightOf(a.id));
  const tiers = [];
  for (const box of ordered) {
    const last = tiers.at(-1);
    const isUsedByLast = last?.some((other) => edges.some((e) => e.isStrong && e.source === other.id && e.target === box.id));
    const startsIsland = !last || islandOf.get(last[0].id) !== islandOf.get(box.id);
    if (startsIsland || last.length === TIER_BOXES || (isUsedByLast && heightOf(last[0].id) > heightOf(box.id))) tiers.push([box]);
    else last.push(box);
  }
  return [...tiers, boxes.filter((box) => !linked.has(box.id))].filter((tier) => tier.length);
}

// From box to box, bent no more than it takes to pass the boxes between, and never beyond the width.
function curve(from, to, boxes, width) {
  const bottom = (box) => box.top + box.height;
  const middle = (box) => box.left + box.width / 2;
  const lean = (box, other) => Math.max(-1, Math.min(1, (middle(other) - middle(box)) / 400)) * box.width * 0.35;
  const shift = from.top > to.top ? 14 : 0; // Two that use each other get two arrows.
  const [x1, x2] = [middle(from) + lean(from, to) + shift, middle(to) + lean(to, from) + shift];
  if (from.top < bottom(to) && to.top < bottom(from)) return `M${x1} ${bottom(from)}C${x1} ${bottom(from) + 28} ${x2} ${bottom(to) + 28} ${x2} ${bottom(to)}`;
  const [y1, y2] = from.top < to.top ? [bottom(from), to.top] : [from.top, bottom(to)];
  const ys = [y1, y1 + (y2 - y1) * 0.3, y1 + (y2 - y1) * 0.7, y2];
  const at = (t, [a, b, c, d]) => (1 - t) ** 3 * a + 3 * (1 - t) ** 2 * t * b + 3 * (1 - t) * t ** 2 * c + t ** 3 * d;
  const between = boxes.filter((box) => box.top > Math.min(y1, y2) && box.top < Math.max(y1, y2));
  const isInBox = (x, y) => between.some((box) => x > box.left - 8 && x < box.left + box.width + 8 && y > box.top && y < bottom(box));
  const hits = (xs) => SAMPLES.filter((t) => isInBox(at(t, xs), at(t, ys))).length;
  const isInside = (xs) => SAMPLES.every((t) => at(t, xs) >= 0 && at(t, xs) <= width);
  const xs = BENDS.map((bend) => [x1, x1 + bend, x2 + bend, x2]).filter((each, index) => !index || isInside(each)).map((each) => [hits(each), each]).sort((a, b) => a[0] - b[0])[0][1];
  return `M${x1} ${y1}C${xs[1]} ${ys[1]} ${xs[2]} ${ys[2]} ${x2} ${y2}`;
}

// On a small screen the boxes are one column, and an arrow is an arc on their right. A longer one swings out further.
function arc(from, to, width, height) {
  const [x1, y1, x2, y2] = [from.left + from.width, from.top + 0.6 * from.height, to.left + to.width, to.top + 0.4 * to.height];
  const x = x1 + (width - x1) * (0.25 + Math.sqrt(Math.abs(y2 - y1) / height));
  return `M${x1} ${y1}C${x} ${y1} ${x} ${y2} ${x2} ${y2}`;
}

// Edges are {source, target, weight}, with the boxes' ids. Beyond a box's strongest, they show only when it is pointed at.
function tierDiagram(label, boxes, allEdges, strongest = boxes.length > MANY_BOXES ? 1 : 2) {
  const ids = new Set(boxes.map((box) => box.id));
  const drawnFrom = new Map();
  const edges = allEdges
    .filter((edge) => edge.source !== edge.target && ids.has(edge.source) && ids.has(edge.target))
    .sort((a, b) => b.weight - a.weight)
    .map((edge) => ({ ...edge, isStrong: drawnFrom.set(edge.source, (drawnFrom.get(edge.source) ?? 0) + 1).get(edge.source) <= strongest }));
  const paths = edges.map((edge) => arrow({ class: !edge.isStrong && "weak", "stroke-width": 1 + 1.5 * Math.sqrt(edge.weight / edges[0].weight) }));
  const point = (id) => {
    whole.classList.toggle("pointed", id !== null);
    edges.forEach((edge, index) => paths[index].classList.toggle("lit", edge.source === id || edge.target === id));
  };
  const elements = new Map(boxes.map((box) => {
    const [enter, leave] = [() => point(box.id), () => point(null)];
    return [box.id, boxElement(box, { mouseenter: enter, focusin: enter, mouseleave: leave, focusout: leave })];
  }));
  const tiers = tiersOf(boxes, edges).map((tier) => element("div", { class: "tier" }, tier.map((box) => elements.get(box.id))));
  const whole = diagramElement(label, "tiers", paths, tiers);
  layouts.push(() => {
    const isNarrow = whole.classList.toggle("narrow", whole.clientWidth < NARROW_TIERS);
    const places = new Map([...elements].map(([id, each]) => [id, placeOfBox(each)]));
    const [all, width, height] = [[...places.values()], whole.clientWidth, whole.clientHeight];
    const between = (from, to) => (isNarrow ? arc(from, to, width, height) : curve(from, to, all, width));
    edges.forEach((edge, index) => paths[index].setAttribute("d", between(places.get(edge.source), places.get(edge.target))));
  });
  return whole;
}

// Between a parent and its child: side by side, or in a narrow tree from under the parent to the indented child.
function branchPath(parent, child, isInward, isNarrow) {
  const middle = (box) => box.top + box.height / 2;
  if (isNarrow) {
    const [x, y] = [parent.left + 8, isInward ? parent.top : parent.top + parent.height];
    return isInward ? `M${child.left} ${middle(child)}H${x}V${y}` : `M${x} ${y}V${middle(child)}H${child.left}`;
  }
  const [from, to] = isInward ? [child, parent] : [parent, child];
  const [x1, x2] = [from.left + from.width, to.left];
  return `M${x1} ${middle(from)}C${(x1 + x2) / 2} ${middle(from)} ${(x1 + x2) / 2 - 6} ${middle(to)} ${x2 - 6} ${middle(to)}H${x2}`;
}

// The root's `inward` boxes point at it, and it points at its `outward` ones. Those have more on their own side.
// The arrow of a box with `isUnsure` is dashed. `whenShown` takes the function that lays it out.
function treeDiagram(label, root, whenShown = (layOut) => layouts.push(layOut)) {
  const branches = [];
  function branch(box) {
    const own = boxElement(box);
    const twigs = (side) => box[side]?.length > 0 && element("div", { class: `twigs ${side}` }, box[side].map((child) => {
      const made = branch(child);
      branches.push({ parent: own, child: made.own, isInward: side === "inward", path: arrow({ class: child.isUnsure && "unsure" }) });
      return made.whole;
    }));
    return { own, whole: element("div", { class: "branch" }, twigs("inward"), own, twigs("outward")) };
  }
  const top = branch({ ...root, isRoot: true }).whole;
  const whole = diagramElement(label, "tree", branches.map(({ path }) => path), top);
  whenShown(() => {
    branches.forEach(({ path }) => path.removeAttribute("d")); // The old arrows must not count as content that is too wide.
    narrowIfNeeded(whole);
    const drawn = branches.map(({ parent, child, isInward }) => branchPath(placeOfBox(parent), placeOfBox(child), isInward, whole.classList.contains("narrow")));
    branches.forEach(({ path }, index) => path.setAttribute("d", drawn[index]));
  });
  return whole;
}
