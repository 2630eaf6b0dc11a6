// Files and entities as nodes, and the edges between them. `graph.py` writes the rows.

const APP_KINDS = ["table", "column", "setting"];
const CALLER_WAYS = ["call", "construction", "data"];

function once(make) {
  let made;
  return () => (made ??= make());
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return groups;
}

const nodes = data.files.map((file, position) => Object.assign(file, { position, id: file.path, kind: "file", file, label: file.path, members: [] }));
for (const [file, key, parent, name, kind, line, end, complexity, signature, doc] of data.graph.entities) {
  const id = kind === "column" ? key : `${nodes[file].path}::${key}`;
  const label = kind === "heading" ? name : APP_KINDS.includes(kind) ? id.replace(/^.*::(table|setting):/s, "") : key;
  nodes.push({ position: nodes.length, id, file: nodes[file], parent: parent ?? file, name, label, kind, line, end, complexity, signature, doc, members: [] });
}
for (const node of nodes.slice(data.files.length)) (node.parent = nodes[node.parent]).members.push(node);

const nodesById = new Map(nodes.map((node) => [node.id, node]));
const componentsById = new Map(data.components.map((component) => [component.id, component]));
const routes = data.graph.routes.map((route) => Object.assign(nodesById.get(route.id), route));
const storedTables = data.graph.tables.map((each) => Object.assign(nodesById.get(each.id), each));
// A `way` is query, field or shared field. A route has the uses of its handler if that has no name.
const tableUses = data.graph.table_uses.map(([user, stored, operation, way, lines]) => ({ node: nodes[user], file: nodes[user].file, stored: nodes[stored], operation, way, lines }));
const tableUsesByNode = grouped(tableUses, (use) => use.node);
const tableUsesByTable = grouped(tableUses.filter((use) => use.node.kind !== "route"), (use) => use.stored);
const usersOf = (stored, operation) => (tableUsesByTable.get(stored) ?? []).filter((use) => use.operation === operation);
const notesBySubject = grouped(data.notes, (note) => note.subject);
const fileEdges = data.file_edges.map(([source, target, weight]) => ({ source: nodes[source], target: nodes[target], weight }));

const fileAt = (path) => (nodesById.get(path)?.kind === "file" ? nodesById.get(path) : undefined);
const known = (ids) => ids.map((id) => nodesById.get(id)).filter(Boolean);
const withMembers = (node) => [node, ...node.members.flatMap(withMembers)];
const isApplicationPart = (node) => node.kind === "route" || APP_KINDS.includes(node.kind);
const isAside = (node) => node.file.role !== "source";

// An edge's `sort` has its way, verb, rule and confidence. Its lines are in the file of its source.
const edgesByEnd = once(() => {
  const [leaving, arriving] = [[], []];
  for (const sort of data.graph.edges) {
    sort.sources.forEach((source, index) => {
      const edge = { sort, source: nodes[source], target: nodes[sort.targets[index]], lines: sort.lines[index] };
      (leaving[source] ??= []).push(edge);
      (arriving[sort.targets[index]] ??= []).push(edge);
    });
  }
  return { leaving, arriving };
});
const edgesFrom = (node, ...ways) => (edgesByEnd().leaving[node.position] ?? []).filter((edge) => ways.includes(edge.sort.way));
const edgesTo = (node, ...ways) => (edgesByEnd().arriving[node.position] ?? []).filter((edge) => ways.includes(edge.sort.way));
const chanceOf = ({ confidence }) => confidence?.value ?? confidence?.low;

// One row for each node at that `end` of the edges. A guess counts only where no confident edge leads there.
function neighbours(edges, end) {
  return [...grouped(edges, (edge) => edge[end])].map(([node, all]) => {
    const best = all.sort((a, b) => b.sort.confident - a.sort.confident || (chanceOf(b.sort) ?? 0) - (chanceOf(a.sort) ?? 0))[0];
    const kept = all.filter((edge) => edge.sort.confident === best.sort.confident);
    const lines = [...new Set(kept.flatMap((edge) => edge.lines))].sort((a, b) => a - b);
    return { node, sort: best.sort, verbs: [...new Set(kept.map((edge) => edge.sort.verb))], file: best.source.file, lines };
  });
}

const surestFirst = (a, b) => b.sort.confident - a.sort.confident || isAside(a.node) - isAside(b.node);
const byPlace = (rows) => rows.sort((a, b) => surestFirst(a, b) || collator.compare(a.file.path, b.file.path) || a.lines[0] - b.lines[0]);
const callersOf = (node) => byPlace(neighbours(edgesTo(node, ...CALLER_WAYS), "source"));

// With the calls of what is defined inside it, as in `librarian callees`. A file has only those at its top level.
function calleesOf(node, way = "call") {
  return byPlace(neighbours((node.kind === "file" ? [node] : withMembers(node)).flatMap((each) => edgesFrom(each, way)), "target"));
}

const callerCount = (node) => new Set(edgesTo(node, ...CALLER_WAYS).filter((edge) => edge.sort.confident).map((edge) => edge.source)).size;
