// A table to sort and filter, whose state is in the address. It draws a page of rows at a time, and becomes a list
// where its columns do not fit.

const MORE_ROWS = 100;
const FILTERED_FROM = 13;
const SHORT_CELL = 24;
const LONG_CELL = 60;

// A column is {name, value(row)}, where `value` is what it sorts by. It may have `text(row)` to filter by, `show(row)`
// and `about`. One with `isDetail` is seen only in an opened row, and `whole(row)` is what an opened row shows of it.
function table(label, columns, rows, { pageRows = 25, empty = "None found." } = {}) {
  if (!rows.length) return quiet(empty);
  const key = (name) => `${label.toLowerCase().replace(/\W+/g, "-")}.${name}`;
  const saved = currentAddress().values;
  const state = { filter: saved.get(key("filter")) ?? "", sort: saved.get(key("sort")) ?? "", rows: Number(saved.get(key("rows"))) || null };
  const opened = new Set(saved.getAll(key("open")).map(Number));
  const textOf = (column, row) => String((column.text ?? column.value)(row) ?? "");
  const numeric = new Set(columns.filter((column) => rows.some((row) => typeof column.value(row) === "number")));
  const isFigure = (column) => numeric.has(column) && !column.text;
  const canOpen = columns.some((column) => column.isDetail || column.whole);
  const haystacks = once(() => rows.map((row) => columns.map((column) => textOf(column, row)).join("\n").toLowerCase()));
  const sorted = () => columns.find((column) => column.name === state.sort.replace(/^-/, ""));
  const isShown = (column) => !column.isDetail || column === sorted();
  const shownRows = () => Math.max(pageRows, state.rows);

  // The positions of the rows that match, in order. What is unknown comes last either way.
  function matching() {
    const [words, column, direction] = [state.filter.toLowerCase().split(/\s+/).filter(Boolean), sorted(), state.sort.startsWith("-") ? -1 : 1];
    const found = [...rows.keys()].filter((position) => words.every((word) => haystacks()[position].includes(word)));
    if (!column) return found;
    const values = rows.map((row) => column.value(row) ?? "");
    const compare = (a, b) => (a === "" || b === "" ? (a === "") - (b === "") : direction * (numeric.has(column) ? a - b : collator.compare(a, b)));
    return found.sort((one, other) => compare(values[one], values[other]));
  }

  function content(column, row) {
    if (column.show) return column.show(row);
    const value = (column.text ?? column.value)(row);
    return typeof value === "number" ? number(value) : breakable(value ?? "");
  }

  function cell(column, row) {
    const made = element("td", { "data-label": column.name }, content(column, row));
    const length = made.textContent.length;
    made.className = isFigure(column) ? "number" : length > LONG_CELL ? "long" : length > SHORT_CELL ? "middling" : "short";
    return made;
  }

  function line(position) {
    const [row, shown] = [rows[position], columns.filter(isShown)];
    const details = once(() => element("tr", { class: "details" }, element("td", { colspan: shown.length + 1 },
      facts(columns.map((column) => [column.name, column.whole?.(row) ?? content(column, row), column.about])))));
    const toggle = () => {
      if (opened.delete(position)) details().remove();
      else if (opened.add(position)) made.after(details());
      opener.setAttribute("aria-expanded", opened.has(position));
      remember({ [key("open")]: [...opened] });
    };
    const opener = element("button", { type: "button", "aria-label": `All columns of ${textOf(columns[0], row)}`, "aria-expanded": String(opened.has(position)), click: toggle });
    const made = element("tr", { tabindex: -1 }, shown.map((column) => cell(column, row)), canOpen && element("td", { class: "opener" }, opener));
    return [made, canOpen && opened.has(position) && details()];
  }

  function draw() {
    const found = matching();
    body.replaceChildren(...present(found.slice(0, shownRows()).map(line)));
    count.textContent = `${number(Math.min(shownRows(), found.length))} of ${counted(found.length, "row")}`;
    more.hidden = found.length <= shownRows();
    order.value = sorted() ? state.sort : "";
    columns.forEach((column, index) => {
      heads[index].hidden = !isShown(column);
      heads[index].setAttribute("aria-sort", column !== sorted() ? "none" : state.sort.startsWith("-") ? "descending" : "ascending");
    });
  }

  function change(changes) {
    Object.assign(state, changes);
    remember(Object.fromEntries(Object.entries(state).map(([name, value]) => [key(name), value])));
    draw();
    narrowIfNeeded(whole);
  }

  function showMore() {
    const before = shownRows();
    change({ rows: before + MORE_ROWS });
    body.querySelectorAll("tr:not(.details)")[before].focus();
  }

  function sortBy(column) {
    const isDescending = column === sorted() ? !state.sort.startsWith("-") : numeric.has(column);
    change({ sort: `${isDescending ? "-" : ""}${column.name}` });
  }

  const heads = columns.map((column) =>
    element("th", { scope: "col", class: isFigure(column) && "number", title: column.about },
      element("button", { type: "button", click: () => sortBy(column) }, column.name)));
  const orders = (column) => (numeric.has(column) ? [["-", "highest first"], ["", "lowest first"]] : [["", "A to Z"], ["-", "Z to A"]]);
  const order = element("select", { "aria-label": `Sort ${label}`, class: !canOpen && "when-narrow", change: () => change({ sort: order.value }) },
    element("option", { value: "" }, "Sort by…"),
    columns.map((column) => orders(column).map(([sign, words]) => element("option", { value: sign + column.name }, `${column.name}, ${words}`))));
  const filter = element("input", {
    type: "search", placeholder: "Filter", "aria-label": `Filter ${label}`, value: state.filter,
    input: () => change({ filter: filter.value, rows: null }),
  });
  const [body, count] = [element("tbody"), element("span", { class: "quiet", role: "status" })];
  const more = element("button", { type: "button", class: "more", click: showMore }, "Show more");
  const whole = element("div", { class: "table" },
    (rows.length >= FILTERED_FROM || state.filter) && element("div", { class: "controls" }, filter, order, count),
    element("table", { "aria-label": label }, element("thead", {}, element("tr", {}, heads, canOpen && element("td"))), body),
    more);
  draw();
  layouts.push(() => narrowIfNeeded(whole));
  return whole;
}

const field = (key, name = spaced(key)) => ({ name, value: (row) => row[key] });

// Of risks, severities and logs. Others, such as `unknown`, come last.
const LEVELS = ["trace", "debug", "info", "note", "notice", "low", "warn", "warning", "moderate", "medium", "error", "exception", "high", "critical", "fatal", "panic"];

function levelColumn(name, text, levels = LEVELS) {
  const rank = (row) => levels.indexOf(text(row)?.toLowerCase());
  return { name, text, value: (row) => (rank(row) < 0 ? null : rank(row)) };
}

// For rows that have a node. A node is found by its file too.
function nodeColumn(name, nodeOf = (row) => row.node) {
  return { name, value: (row) => nodeOf(row).label, text: (row) => `${nodeOf(row).label} ${nodeOf(row).file.path}`, show: (row) => nodeWithFile(nodeOf(row)) };
}

const COMPONENT_COLUMN = { ...field("id", "component"), show: (row) => componentLink(row.id) };

// Those from `risk` on are for components too.
const FILE_COLUMNS = {
  path: { ...field("path", "file"), show: (file) => nodeLink(file) },
  role: field("role"),
  lines: field("lines"),
  users: field("fan_in", "used by"),
  risk: { name: "risk", value: (each) => MEASURES.risk.value(each) && each.risk.score, text: (each) => each.risk?.level, show: riskText },
  causes: { name: "because of", value: (each) => each.risk?.causes.slice(0, 3).map((cause) => FACTORS[cause.name].label).join(", ") },
  churn: field("last_year", "commits last year"),
  tests: { name: "tested", value: MEASURES.tests.value, text: testedText },
  bus: field("bus_factor"),
  expert: { name: "expert", value: (each) => each.experts[0]?.name, show: (each) => each.experts.slice(0, 1).map(expertLink) },
};
const fileColumns = (names) => names.split(" ").map((name) => FILE_COLUMNS[name]);

function fileTable(label, files, names = "path role lines risk churn tests bus users expert", options = {}) {
  return table(label, fileColumns(names), files, options);
}

const highest = (items, valueOf, most = Infinity) => items.filter(valueOf).sort((a, b) => valueOf(b) - valueOf(a)).slice(0, most);

const linesColumn = (name) => ({
  name, about: "The lines that make the call or the use", value: (row) => row.lines[0], text: (row) => row.lines.join(", "),
  show: (row) => element("span", { class: "lines" }, lineLinks(row.file, row.lines)),
});

// Rows from `neighbours`. The verb is shown where it is not just "calls".
function neighbourTable(label, name, rows, empty) {
  const how = (row) => row.verbs.join(", ");
  const columns = [
    nodeColumn(name),
    rows.some((row) => how(row) !== "calls") && { name: "how", value: how },
    linesColumn(rows.every((row) => row.file === row.node.file) ? "at line" : "from line"),
    rows.some((row) => row.sort.rule) && {
      name: "confidence", value: (row) => chanceOf(row.sort), text: (row) => (row.sort.confident ? row.sort.rule : "a guess"),
      show: ({ sort }) => [confidenceText(sort.confidence), sort.confident ? small(spaced(sort.rule ?? "")) : element("small", { class: "warning" }, "a guess")],
    },
  ];
  return table(label, present(columns), rows, { pageRows: 12, empty });
}
