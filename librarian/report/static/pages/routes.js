// HTTP routes: who requests each, what guards it, and the tables that it can reach.

const MOST_STEPS = 6; // The handler and five calls. Beyond that, nearly everything in a large program reaches everything.
const NOT_FOLLOWED = ["link", "request", "middleware"];
const OPERATIONS = { read: "readers", write: "writers" };

// By node, the tables that it reads or writes itself.
const ownQueries = once(() => {
  const direct = storedTables.flatMap((stored) => Object.entries(OPERATIONS).flatMap(([operation, key]) => known(stored[key]).map((node) => ({ node, stored, operation }))));
  const inline = routes.flatMap((node) => node.queries.map(({ table: id, operation }) => ({ node, stored: nodesById.get(id), operation })));
  return grouped([...direct, ...inline].filter(({ stored }) => stored), (query) => query.node);
});

// What runs next: confident calls, and the functions inside a function or inside a class that is the handler.
function nextSteps({ node, from }) {
  const called = edgesFrom(node, "call").filter(({ sort, target }) => sort.confident && !NOT_FOLLOWED.includes(sort.rule) && target.kind !== "table");
  const inner = node.complexity > 0 || (from?.node.kind === "route" && node.kind !== "file") ? node.members.filter((each) => each.complexity > 0) : [];
  return [...called.map((edge) => ({ node: edge.target, verb: edge.sort.verb })), ...inner.map((each) => ({ node: each, verb: "defined in it" }))];
}

// Each table and operation once, with the `step` that does it. A step has its node, and the step that it came `from`.
function queriesOf(route) {
  const [seen, found, steps] = [new Set([route]), new Map(), [{ node: route, depth: 0 }]];
  for (const step of steps) {
    for (const { stored, operation } of ownQueries().get(step.node) ?? []) {
      if (!found.has(`${operation} ${stored.id}`)) found.set(`${operation} ${stored.id}`, { stored, operation, step });
    }
    for (const next of step.depth < MOST_STEPS ? nextSteps(step) : []) {
      if (!seen.has(next.node) && seen.add(next.node)) steps.push({ ...next, from: step, depth: step.depth + 1 });
    }
  }
  return [...found.values()];
}

function routePicture(route, queries) {
  const boxes = new Map();
  function boxOf(step) {
    if (!boxes.has(step.node)) {
      boxes.set(step.node, { ...nodeBox(step.node, !["calls", "runs"].includes(step.verb) && step.verb), outward: [] });
      if (step.from) boxOf(step.from).outward.push(boxes.get(step.node));
    }
    return boxes.get(step.node);
  }
  const start = { node: route };
  nextSteps(start).forEach((step) => boxOf({ ...step, from: start }));
  for (const [step, own] of grouped(queries, (query) => query.step)) {
    for (const [stored, uses] of grouped(own, (query) => query.stored)) {
      const detail = `table: ${uses.map(({ operation }) => `${operation}s`).join(" and ")}`;
      boxOf(step).outward.push({ label: stored.label, href: nodeAddress(stored), detail, tone: uses.at(-1).operation === "write" ? "bad" : "good" });
    }
  }
  return treeDiagram("Path to tables", { ...boxOf(start), href: null });
}

const handlerText = (route) => (route.is_inline ? ["Unnamed or not found. See ", sourceOf(route)] : idLink(route.handler));
const clientsOf = (route) => byPlace(neighbours(edgesTo(route, "call"), "source"));

function routeTable(label, all, ...more) {
  const columns = [
    { name: "route", value: (route) => `${route.url} ${route.method}`, show: (route) => nodeLink(route) },
    { name: "handler", value: (route) => (route.is_inline ? route.file.path : nodesById.get(route.handler)?.label), show: (route) => (route.is_inline ? sourceOf(route) : idLink(route.handler)) },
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
    section("", routeTable("Routes", routes, { name: "known clients", value: (route) => clientsOf(route).length })),
    mapGaps("api"),
  ];
}

function routeView(route) {
  const [clients, queries, runs] = [clientsOf(route), queriesOf(route), known(route.runs)];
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
      ["Guards", route.guards.length ? joined(route.guards.map(named), ", ") : "None found. A check that answers 404, or one made by a proxy, is not seen."],
      ["Other middleware", joined(route.middleware.filter((each) => !route.guards.includes(each)).map(named), ", ")],
      ["Mounted at", joined(route.mounts.map(({ path, line }) => sourceLink(path, line)), ", ")],
      ["In the API schema", route.spec && placeLink(route.spec)],
      ["Confidence", [confidenceText(route.confidence), " for its method, path and handler. Guards and clients are not measured."]],
    ]), doubtList(route.doubts)),
    section("From the handler to tables",
      quiet(queries.length
        ? "The shortest chain of confident calls to each table that it can read or write. A given request may not take it, and middleware is left out."
        : `No query was found within ${MOST_STEPS - 1} confident calls of the handler. It may still reach one in a way that is not followed.`),
      routePicture(route, queries),
      cutList("callees", route)),
    section(`Clients (${number(clients.length)})`, neighbourTable("Clients", "client", clients, noClient), cutList("callers", route)),
    notesSection(route.handler),
  ];
}
