// Every map, as a table of its main columns. A row opens to show the rest.

const BRIEF_ITEMS = 2;
const BRIEF_CHARACTERS = 140;
const LEVEL_COLUMNS = { level: LEVELS, severity: LEVELS, verdict: ["pass", "unknown", "fail"] };
const routesByLabel = grouped(routes, (route) => route.label);

function plainText(value) {
  if (Array.isArray(value)) return value.map(plainText).join(", ");
  if (value && typeof value === "object") return plainText(value.name ?? value.description ?? value.path ?? value.ref ?? (value.more ? "" : Object.values(value)));
  return typeof value === "boolean" ? (value ? "yes" : "no") : value ?? "";
}

// Text such as `src/a.py:12`.
function placeLink(text) {
  const [, path, line] = text.match(/^(.+):(\d+)$/) ?? [];
  return fileAt(path) ? sourceLink(path, Number(line)) : breakable(text);
}

// One value of a cell, as a link if it names something in the report.
function mapItem(value, column, isComponent, most) {
  if (column === "evidence") return evidenceLink(value);
  if (typeof value === "number") return number(value);
  if (isComponent && componentsById.has(value)) return componentLink(value);
  if (routesByLabel.get(value)?.length === 1) return nodeLink(routesByLabel.get(value)[0]);
  if (nodesById.has(value)) return column === "subject" ? nodeWithFile(nodesById.get(value)) : idLink(value);
  const text = `${plainText(value)}${value?.share === undefined ? "" : ` ${percent(value.share)}`}`;
  return placeLink(text.length > most ? `${text.slice(0, most)}…` : text);
}

// A list that was cut ends with {more}.
function mapCell(value, column, isComponent, isBrief) {
  const item = (each) => mapItem(each, column, isComponent, isBrief ? BRIEF_CHARACTERS : Infinity);
  if (!Array.isArray(value)) return item(value);
  const items = value.filter((each) => !each?.more);
  const shown = isBrief ? items.slice(0, column === "evidence" ? 1 : BRIEF_ITEMS) : items;
  const more = items.length - shown.length + (value.at(-1)?.more ?? 0);
  const parts = [...shown.map(item), ...(more ? [element("span", { class: "quiet" }, `+${number(more)}`)] : [])];
  return isBrief ? parts.map((part, index) => [index > 0 && (index < shown.length ? ", " : " "), part]) : parts.map((part) => element("div", {}, part));
}

function mapColumns(map) {
  const names = Object.keys(map.columns);
  const at = (row, name) => row[names.indexOf(name)];
  const shown = ["subject", ...map.main, "evidence"];
  const ordered = [...shown.slice(0, -1), ...names.filter((name) => !shown.includes(name)), "evidence"];
  return ordered.map((name) => {
    const isComponent = (row) => (name === "subject" ? at(row, "kind") === "component" : map.name === "architecture" && Array.isArray(at(row, name)));
    const text = (row) => plainText(at(row, name));
    const [brief, whole] = [true, false].map((isBrief) => (row) => mapCell(at(row, name), name, isComponent(row), isBrief));
    const column = { name: spaced(name), about: map.columns[name], isDetail: !shown.includes(name), value: text, show: brief, whole };
    if (Object.hasOwn(LEVEL_COLUMNS, name)) return { ...column, ...levelColumn(column.name, text, LEVEL_COLUMNS[name]) };
    if (name === "subject") column.show = (row) => [brief(row), at(row, "defeaters").length > 0 && element("small", { class: "warning" }, "doubted")];
    if (name === "defeaters") return { ...column, name: "doubts", whole: (row) => whole(row).map((each) => element("div", { class: "warning" }, each)) };
    if (name !== "confidence") return column;
    return { ...column, value: (row) => chanceOf({ confidence: at(row, name) }), text: (row) => at(row, name).kind, show: (row) => confidenceText(at(row, name)), whole: null };
  }).filter((column) => map.rows.some((row) => (column.text ?? column.value)(row) !== ""));
}

function mapGaps(name) {
  const { gaps } = data.maps.find((each) => each.name === name);
  return gaps.length > 0 && section("What is not known", gapList(gaps));
}

function mapsView(values) {
  const name = values.get("name");
  if (name === null) {
    const columns = [
      { ...field("name", "map"), show: (row) => link("maps", { name: row.name }, row.name) },
      field("question"), field("total", "rows"), { name: "gaps", value: (row) => row.gaps.length || null },
    ];
    return [heading("Maps"), section("", table("Maps", columns, data.maps, { pageRows: 100 }))];
  }
  const map = data.maps.find((each) => each.name === name);
  if (!map) return notFound("map", name);
  return [
    trail(link("maps", {}, "All maps"), map.name),
    heading(map.name),
    paragraph(map.question),
    map.rows.length < map.total && warning(
      `This report has the first ${number(map.rows.length)} of ${counted(map.total, "row")}, and sorts and filters only those. For all: `, command("export", map.name),
      ". The search above is not limited to these."),
    section("", table(map.name, mapColumns(map), map.rows, { pageRows: 100 })),
    map.masked.length > 0 && section("Masked secrets", bullets(map.masked.map((each) => [code(each.subject), `: ${each.description}`]))),
    mapGaps(map.name),
  ];
}
