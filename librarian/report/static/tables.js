// A table to sort and filter. It draws a page of rows at a time, so that thousands stay quick.

const PAGE_ROWS = 100;
const FILTERED_FROM = 13;
const SHORT_CELL = 28;
const LONG_CELL = 60;
const collator = new Intl.Collator("en", { numeric: true });

// A column is {name, value(row)}, and may have show(row) and text(row). `value` is what it sorts by.
function table(label, columns, rows, pageRows = PAGE_ROWS, hasFilter = rows.length >= FILTERED_FROM) {
  if (!rows.length) return quiet("None found.");
  const textOf = (column, row) => String((column.text ?? column.value)(row) ?? "");
  const isNumeric = columns.map((column) => rows.some((row) => typeof column.value(row) === "number"));
  const isFigure = (index) => isNumeric[index] && !columns[index].text;
  const state = { filter: "", column: null, direction: 1, shown: pageRows };
  const [body, count] = [element("tbody"), element("span", { class: "quiet", role: "status" })];
  const more = element("button", { type: "button", click: () => draw({ shown: state.shown + PAGE_ROWS }) }, "Show more");
  let haystacks;

  function matching() {
    const words = state.filter.toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length) return [...rows];
    haystacks ??= rows.map((row) => columns.map((column) => textOf(column, row)).join("\n").toLowerCase());
    return rows.filter((_, index) => words.every((word) => haystacks[index].includes(word)));
  }

  function compare(one, other) {
    const [a, b] = [one, other].map((row) => columns[state.column].value(row) ?? "");
    if (a === "" || b === "") return (a === "") - (b === ""); // What is unknown comes last either way.
    return state.direction * (isNumeric[state.column] ? a - b : collator.compare(a, b));
  }

  function cell(column, index, row) {
    const [value, length] = [column.value(row), textOf(column, row).length];
    const width = length > LONG_CELL ? "long" : length <= SHORT_CELL && "short";
    const shown = column.show ? column.show(row) : typeof value === "number" ? number(value) : value;
    return element("td", { class: isFigure(index) ? "number" : width }, shown);
  }

  function draw(changes) {
    Object.assign(state, changes);
    const found = state.column === null ? matching() : matching().sort(compare);
    const line = (row) => element("tr", {}, columns.map((column, index) => cell(column, index, row)));
    body.replaceChildren(...found.slice(0, state.shown).map(line));
    count.textContent = `${number(Math.min(state.shown, found.length))} of ${counted(found.length, "row")}`;
    more.hidden = found.length <= state.shown;
    heads.forEach((head, index) => head.setAttribute("aria-sort", sortedAs(index)));
  }

  const sortedAs = (index) => (index !== state.column ? "none" : state.direction > 0 ? "ascending" : "descending");
  const sortBy = (index) =>
    draw({ column: index, direction: index === state.column ? -state.direction : isNumeric[index] ? -1 : 1 });
  const heads = columns.map((column, index) =>
    element("th", { scope: "col", class: isFigure(index) && "number" },
      element("button", { type: "button", click: () => sortBy(index) }, column.name)));
  const filter = element("input", {
    type: "search", placeholder: "Filter", "aria-label": `Filter ${label}`,
    input: (event) => draw({ filter: event.target.value, shown: pageRows }),
  });
  draw({});
  return element("div", {},
    hasFilter && element("div", { class: "controls" }, filter, count),
    element("div", { class: "scroll" },
      element("table", { "aria-label": label }, element("thead", {}, element("tr", {}, heads)), body)),
    element("div", { class: "controls" }, more));
}

const field = (key, name = key.replaceAll("_", " ")) => ({ name, value: (row) => row[key] });

const FILE_COLUMNS = {
  path: { ...field("path", "file"), show: (file) => fileLink(file.path) },
  role: field("role"),
  lines: field("lines"),
  risk: {
    ...field("risk_score", "risk"),
    text: (file) => file.risk,
    show: (file) => file.risk && [swatch(gradeOf(MEASURES.risk, file)[1]), file.risk],
  },
  causes: { name: "because of", value: (file) => file.causes?.slice(0, 3).join(", ").replaceAll("_", " ") },
  churn: field("last_year", "commits last year"),
  tests: { ...field("share_tested", "tested"), show: (file) => file.share_tested !== null && percent(file.share_tested) },
  bus: field("bus_factor"),
  expert: field("expert"),
  users: field("fan_in", "used by"),
};

function fileTable(label, files, names = "path role lines risk churn tests bus users expert", pageRows = 25) {
  return table(label, names.split(" ").map((name) => FILE_COLUMNS[name]), files, pageRows);
}

const highest = (files, key, most) =>
  files.filter((file) => file[key]).sort((a, b) => b[key] - a[key]).slice(0, most);
