// HTTP routes: who requests each, what guards it, and the tables that it can reach.

const MOST_STEPS = 6; // The handler and five calls. Beyond that, nearly everything in a large program reaches everything.
const NOT_FOLLOWED = ["link", "request", "middleware"];
const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];
const routeHandlers = new Set(routes.map((route) => route.handler));

// A class runs nothing itself: its framework picks among its methods, callbacks and scopes, which is not followed.
const isClass = (node) => node.kind === "class";

// What runs next: confident calls, the functions inside a function, and the methods of a class that is the handler,
// without those that handle other routes. `isGuess` is of this step alone, and `isUnsure` of the whole chain to it.
function nextSteps(step) {
  const { node, from } = step;
  const called = edgesFrom(node, "call").filter(({ sort, target }) => sort.confident && !NOT_FOLLOWED.includes(sort.rule) && target.kind !== "table");
  const isHandler = from?.node.kind === "route" && node.kind !== "file";
  const inner = node.complexity > 0 || isHandler ? node.members.filter((each) => each.complexity > 0 && !routeHandlers.has(each.id)) : [];
  return [...called.map((edge) => [edge.target, edge.sort.verb]), ...inner.map((each) => [each, "defined in it"])].map(([next, verb]) => (
    { node: next, verb, from: step, depth: step.depth + 1, isGuess: isClass(node), isUnsure: step.isUnsure || isClass(node) }));
}

// The steps that a route leads to, each node once: the sure ones and then the others, nearest first.
function stepsFrom(route) {
  const [steps, sure, unsure] = [new Map(), [{ node: route, depth: 0 }], []];
  for (const waiting of [sure, unsure]) {
    for (const step of waiting) {
      if (steps.has(step.node)) continue;
      steps.set(step.node, step);
      if (step.depth < MOST_STEPS) nextSteps(step).forEach((next) => (next.isUnsure ? unsure : sure).push(next));
    }
  }
  return [...steps.values()];
}

// Each table and operation once, with the `step` that does it. Reading a field asks nothing of the database, setting
// one may never be saved, and a shared one says nothing of which table is meant.
function queriesOf(route) {
  const queries = stepsFrom(route).flatMap((step) => (tableUsesByNode.get(step.node) ?? [])
    .filter(({ way, operation }) => way === "query" || (way === "field" && operation === "write"))
    .map(({ stored, operation, way }) => ({ stored, operation, step, isUnsure: step.isUnsure || isClass(step.node) || way !== "query" })));
  const likely = queries.filter(({ isUnsure, operation }) => !(isUnsure && operation === "write" && SAFE_METHODS.includes(route.method)));
  const surest = (same) => same.find((query) => !query.isUnsure) ?? same[0];
  return [...grouped(likely, ({ operation, stored }) => `${operation} ${stored.id}`).values()].map(surest);
}

// As "reads and may write".
function operationsText(queries) {
  const inOrder = queries.toSorted((a, b) => collator.compare(a.operation, b.operation));
  return inOrder.map(({ operation, isUnsure }) => (isUnsure ? `may ${operation}` : `${operation}s`)).join(" and ");
}

function routePicture(route, queries) {
  const boxes = new Map();
  function boxOf(step) {
    if (!boxes.has(step.node)) {
      boxes.set(step.node, { ...nodeBox(step.node, !["calls", "runs"].includes(step.verb) && step.verb), isUnsure: step.isGuess, outward: [] });
      if (step.from) boxOf(step.from).outward.push(boxes.get(step.node));
    }
    return boxes.get(step.node);
  }
  const start = { node: route, depth: 0 };
  nextSteps(start).forEach((step) => boxOf(step));
  for (const [step, own] of grouped(queries, (query) => query.step)) {
    for (const [stored, uses] of grouped(own, (query) => query.stored)) {
      boxOf(step).outward.push({
        label: stored.label, href: nodeAddress(stored), detail: `table: ${operationsText(uses)}`,
        tone: uses.some((use) => use.operation === "write") ? "bad" : "good", isUnsure: uses.every((use) => use.isUnsure),
      });
    }
  }
  return treeDiagram("Path to tables", { ...boxOf(start), href: null });
}

function pictureSection(route) {
  const queries = queriesOf(route);
  return section("From the handler to tables",
    quiet(queries.length
      ? "The shortest chain of confident calls to each table that it is known to read or write. A given request may not take it. Middleware is left out, and so are queries that a framework makes or that were not recognised."
      : `No query was found within ${MOST_STEPS - 1} confident calls of the handler. It may still reach one in a way that is not followed.`,
    queries.some((query) => query.isUnsure) && " A dashed arrow is a guess: a method that a framework may pick, or a field that is set and perhaps saved."),
    gapWarnings("orm"),
    routePicture(route, queries),
    cutList("callees", route));
}

const UNSEEN_GUARDS = "A guard is a check that answers 401 or 403 or leads to a login. Other checks, and those of a proxy, are not seen.";
const handlerOf = (route) => (route.is_inline ? undefined : nodesById.get(route.handler));
const handlerText = (route) => (route.is_inline ? ["Unnamed or not found. See ", sourceOf(route)] : idLink(route.handler));
const clientsOf = (route) => byPlace(neighbours(edgesTo(route, "call"), "source"));

function routeTable(label, all, ...more) {
  const columns = [
    { name: "route", value: (route) => `${route.url} ${route.method}`, show: (route) => nodeLink(route) },
    { name: "handler", value: (route) => handlerOf(route)?.label ?? route.file.path, text: (route) => route.handler, show: (route) => (handlerOf(route) ? nodeWithFile(handlerOf(route)) : sourceOf(route)) },
    { name: "guards", value: (route) => route.guards.join(", ") || "none found" },
    ...more,
  ];
  return table(label, columns, all, { pageRows: all === routes ? 100 : 12 });
}

function routesView(values) {
  const id = values.get("id");
  if (id !== null) return nodesById.get(id)?.kind === "route" ? routeView(nodesById.get(id)) : notFound("route", id);
  return [
    heading("Routes"),
    quiet(UNSEEN_GUARDS),
    cutWarning(),
    section("", routeTable("Routes", routes, { name: "known clients", value: (route) => clientsOf(route).length })),
    mapGaps("api"),
  ];
}

function routeView(route) {
  const [clients, runs] = [clientsOf(route), known(route.runs)];
  // Middleware is named as the code spells it, perhaps with arguments or a remark.
  const named = (text) => {
    const found = runs.filter((node) => [node.label, node.name].includes(text.split(/[ (]/)[0]));
    return found.length === 1 ? nodeLink(found[0], text) : breakable(text);
  };
  const noClient = "None was found. Its clients may be outside the repository, or build its URL in a way that is not followed.";
  return [
    trail(link("routes", {}, "All routes"), breakable(route.label)),
    heading(breakable(route.label)),
    quiet(`${route.framework} route in `, sourceOf(route)),
    section("", facts([
      ["Handler", handlerText(route)],
      ["Guards", route.guards.length ? joined(route.guards.map(named), ", ") : `None found. ${UNSEEN_GUARDS}`],
      ["Other middleware", joined(route.middleware.filter((each) => !route.guards.includes(each)).map(named), ", ")],
      ["Mounted at", joined(route.mounts.map(({ path, line }) => sourceLink(path, line)), ", ")],
      ["In the API schema", route.spec && placeLink(route.spec)],
      ["Confidence", chanceOf(route) ? [confidenceText(route.confidence), " for its method, path and handler. Guards and clients are not measured."] : "Not measured for this framework."],
    ]), doubtList(route.doubts)),
    pictureSection(route),
    section(`Clients (${number(clients.length)})`, neighbourTable("Clients", "client", clients, noClient), cutList("callers", route)),
    notesSection(route.handler),
  ];
}
