// Every map, as a table.

function plainText(value) {
  if (Array.isArray(value)) return value.map(plainText).join(", ");
  if (value && typeof value === "object") return plainText(value.name ?? value.description ?? value.path ?? value.ref ?? Object.values(value));
  return typeof value === "boolean" ? (value ? "yes" : "no") : value ?? "";
}

function mapColumn(name, index, names) {
  const column = { name: name.replaceAll("_", " "), value: (row) => plainText(row[index]) };
  if (name === "subject") {
    const isDoubted = (row) => row[names.indexOf("defeaters")].length > 0;
    column.show = (row) => [fileLink(row[index].split("::")[0], row[index]), isDoubted(row) && element("span", { class: "warning" }, " (doubted)")];
  }
  if (name === "evidence") column.show = (row) => row[index].map((pointer) => element("div", {}, evidenceLink(pointer)));
  if (name === "defeaters") column.show = (row) => row[index].map((each) => element("div", { class: "warning" }, plainText(each)));
  if (name === "confidence") {
    column.value = (row) => row[index].value ?? row[index].low;
    column.text = (row) => row[index].kind;
    column.show = (row) => confidenceText(row[index]);
  }
  return column;
}

function mapsView(values) {
  const map = data.maps.find((each) => each.name === values.get("name"));
  if (!map) {
    const columns = [
      { ...field("name", "map"), show: (row) => element("a", { href: address("maps", { name: row.name }) }, row.name) },
      field("question"), field("total", "rows"), { name: "gaps", value: (row) => row.gaps.length || null },
    ];
    return [element("h1", {}, "Maps"), section("", table("Maps", columns, data.maps))];
  }
  const columns = map.columns.map(mapColumn).filter((column) => map.rows.some((row) => (column.text ?? column.value)(row) !== ""));
  return [
    element("nav", { "aria-label": "Path" }, element("a", { href: address("maps") }, "All maps"), ` › ${map.name}`),
    element("h1", {}, map.name),
    element("p", {}, map.question),
    map.rows.length < map.total && element("p", { class: "warning" },
      `This report has the first ${number(map.rows.length)} of ${counted(map.total, "row")}, and sorts and filters only those. For all: `, code(`librarian export ${map.name}`)),
    section("", table(map.name, columns, map.rows, PAGE_ROWS, true)),
    map.masked.length > 0 && section("Masked secrets", element("ul", {}, map.masked.map((each) => element("li", {}, code(each.subject), `: ${each.description}`)))),
    map.gaps.length > 0 && section("What this map does not know", gapList(map.gaps)),
  ];
}
