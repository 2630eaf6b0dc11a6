// The database's tables: their keys, and the code that reads and writes each.

const DIAGRAM_TABLES = 60;
const KEYS_IN_A_BOX = 6;
const USERS = { read: "readers", write: "writers" };
const tablesByName = new Map(storedTables.toReversed().map((each) => [each.name, each]));
const foreignKeys = storedTables.flatMap((source) => source.foreign_keys.map((key) => ({ source, column: key.column, name: key.table, target: tablesByName.get(key.table) })));
const usage = (stored) => `${counted(usersOf(stored, "read").length, "reader")}, ${counted(usersOf(stored, "write").length, "writer")}`;

function keyLines(stored) {
  const keys = stored.foreign_keys.map((key) => `${key.column} → ${key.table}`);
  const shown = keys.length > KEYS_IN_A_BOX ? [...keys.slice(0, KEYS_IN_A_BOX - 1), `and ${keys.length - KEYS_IN_A_BOX + 1} more keys`] : keys;
  return [stored.primary_key.length > 0 && `key: ${stored.primary_key.join(", ")}`, shown];
}

function schemaDiagram() {
  const ends = grouped(foreignKeys.flatMap(({ source, target }) => [source, target]), (each) => each);
  const drawn = storedTables.toSorted((a, b) => (ends.get(b)?.length ?? 0) - (ends.get(a)?.length ?? 0)).slice(0, DIAGRAM_TABLES);
  const boxes = drawn.map((stored) => ({ id: stored, label: stored.label, href: nodeAddress(stored), tone: "good", detail: keyLines(stored), below: element("small", { class: "usage" }, usage(stored)) }));
  return [
    quiet(drawn.length < storedTables.length && `The ${drawn.length} most linked of ${counted(storedTables.length, "table")}. `,
      "An arrow is a foreign key. ", drawn.length > MANY_BOXES && "Up to two are drawn from each table. ",
      "Point at a table for all its arrows, or open it for who reads and writes it."),
    tierDiagram("Tables and their keys", boxes, foreignKeys.map((key) => ({ ...key, weight: 1 })), drawn.length > MANY_BOXES ? 2 : Infinity),
  ];
}

function tablesView(values) {
  const id = values.get("id");
  if (id !== null) return nodesById.get(id)?.kind === "table" ? tableView(nodesById.get(id)) : notFound("table", id);
  const users = (operation) => ({
    name: USERS[operation], value: (stored) => usersOf(stored, operation).length,
    text: (stored) => usersOf(stored, operation).map(({ node }) => node.id).join(" "),
    show: (stored) => inWords(usersOf(stored, operation).map(({ node }) => nodeLink(node)), 2),
  });
  const columns = [{ ...field("label", "table"), show: (stored) => nodeLink(stored) }, { name: "columns", value: (stored) => stored.columns.length }, users("read"), users("write")];
  return [heading("Tables"), cutWarning(), storedTables.length > 0 && section("", schemaDiagram()), section("Who reads and writes each", table("Tables", columns, storedTables, { pageRows: 100 })), mapGaps("data_model")];
}

// Those that the data model map lists, with queries first.
function usersSection(stored, operation) {
  const [title, rows] = [capitalised(USERS[operation]), usersOf(stored, operation)];
  const about = "A query, a field of an object in memory, or a field that a base class shares among several tables";
  const columns = present([nodeColumn("code"), rows.some((row) => row.way !== "query") && { ...field("way", "through"), about }, linesColumn("at line")]);
  const empty = "None was found. It may be reached through a relation, by a package, or from elsewhere.";
  return section(`${title} (${number(rows.length)})`, table(title, columns, rows, { pageRows: 12, empty }), cutList("callers", stored));
}

function columnTable(stored) {
  const keyOf = (column) => present([stored.primary_key.includes(column.name) && "primary", stored.foreign_keys.filter((key) => key.column === column.name).map((key) => `→ ${key.table}`)]).join(", ");
  const users = (name, verb) => ({ name, value: (column) => new Set(edgesTo(column, "data").filter(({ sort, source }) => sort.confident && sort.verb === verb && !isAside(source)).map((edge) => edge.source)).size });
  const columns = [{ ...field("name", "column"), show: (column) => nodeLink(column, column.name) }, { name: "key", value: keyOf }, field("signature", "declared as"), users("readers", "reads"), users("writers", "writes")];
  return table("Columns", columns, stored.members.toSorted((a, b) => stored.columns.indexOf(a.name) - stored.columns.indexOf(b.name)), { pageRows: 50 });
}

function tableView(stored) {
  const box = (other, detail, name = other.label) => ({ label: name, href: other && nodeAddress(other), detail, tone: other && "good" });
  const inward = foreignKeys.filter((key) => key.target === stored).map((key) => box(key.source, `by ${key.column}`));
  const outward = foreignKeys.filter((key) => key.source === stored).map((key) => box(key.target, [`by ${key.column}`, !key.target && "not in this report"], key.name));
  const reached = new Map(routes.map((route) => [route, operationsText(queriesOf(route).filter((query) => query.stored === stored))]));
  const reaching = routes.filter((route) => reached.get(route));
  return [
    trail(link("tables", {}, "All tables"), breakable(stored.label)),
    heading(breakable(stored.label)),
    quiet(`${stored.framework} table in `, sourceOf(stored), stored.model && [" · its model is ", idLink(stored.model)]),
    inward.length + outward.length > 0 && section("Foreign keys", treeDiagram("Foreign keys", { label: stored.label, detail: usage(stored), inward, outward })),
    pair(usersSection(stored, "read"), usersSection(stored, "write")),
    section(`Columns (${number(stored.members.length)})`, columnTable(stored)),
    reaching.length > 0 && section(`Routes known to reach it (${number(reaching.length)})`, routeTable("Routes", reaching, { name: "how", value: (route) => reached.get(route) })),
    stored.migrations.length > 0 && section("Migrations", table("Migrations", [{ name: "place", value: ({ path, line }) => `${path}:${line}`, show: ({ path, line }) => sourceLink(path, line) }], stored.migrations, { pageRows: 12 })),
    notesSection(noteSubject(stored)),
  ];
}
