// The first page.

const TOP_ROWS = 8;
const NAMED_IN_PROSE = 5;
const FEW_COMPONENTS = 10; // Their diagram fits half the page.

// What a language model wrote of the system or a component, or else its own description.
function introduction({ overview, quote, evidence, doubts }) {
  if (overview) return [element("p", { class: "prose" }, overview), quiet("A language model wrote this, from evidence that was checked."), doubtList(doubts)];
  return quote && element("blockquote", {}, quote, small(evidenceLink(evidence[0])));
}

const briefFileLink = (path) => (fileAt(path) ? nodeLink(fileAt(path), briefPath(path, data.files.map((file) => file.path))) : breakable(path));

function sizeSentence() {
  const { files, skipped, sources, tests } = data.counts;
  const languages = highest(data.languages, (row) => row.code);
  const lines = sum(languages.map((row) => row.code));
  const shares = languages.filter((row) => row.code >= lines / 100).map((row) => `${percent(row.code / lines)} ${row.language}`);
  return paragraph(
    `It has ${counted(files, "file")}, with tests in ${number(tests)} and source code in ${number(sources)}. `,
    shares.length > 0 && ["By lines, that code is ", inWords(shares, NAMED_IN_PROSE), ". "],
    skipped > 0 && ["The index ", link("freshness", {}, `skips ${counted(skipped, "file")}`), "."]);
}

// A library's routes and tables are often those of its examples.
function countLink(view, noun, all) {
  const beside = all.filter((node) => node.file.is_beside_product).length;
  return [link(view, {}, counted(all.length, noun)), beside > 0 && ` (${beside < all.length ? number(beside) : "only"} in examples or tools)`];
}

function systemProse() {
  const { entry_files: entries, dependencies, guides } = data.system;
  const parts = data.components.filter((each) => each.is_product).slice(0, NAMED_IN_PROSE).map((each) => componentLink(each.id, briefComponentName(each.id)));
  const busiest = highest(storedTables, (each) => tableUsesByTable.get(each)?.length, 3).map((each) => nodeLink(each));
  const all = link("architecture", {}, counted(data.components.length, "component"));
  return [
    introduction(data.system),
    sizeSentence(),
    paragraph(
      parts.length > 0 && (data.components.length > 1 ? ["Of its ", all, `, the main ${parts.length > 1 ? "ones are" : "one is"} `, inWords(parts), ". "] : ["It is ", all, ". "]),
      routes.length > 0 && ["It declares ", countLink("routes", "route", routes), ". "],
      storedTables.length > 0 && ["It has ", countLink("tables", "table", storedTables), busiest.length > 1 && storedTables.length > busiest.length && [", of which the code uses ", inWords(busiest), " most"], ". "],
      entries && ["Programs start in ", inWords([...new Set(entries)].map(briefFileLink)), ". "],
      dependencies && ["It depends on ", link("maps", { name: "dependency" }, counted(dependencies.length, "package")), ": ", inWords(dependencies.map(breakable), 4), "."]),
    guides && paragraph("To begin, read ", inWords(guides.map((path) => sourceLink(path)), 3), "."),
  ];
}

function overviewView() {
  const { found, gaps, fresh } = data.status;
  const sources = data.files.filter((file) => !isAside(file));
  const roles = [{ key: "code", name: "source code", tone: "accent" }, { key: "tests", name: "tests", tone: "good" }, { key: "other", name: "other", tone: "unknown" }];
  const opening = [section("What it is", systemProse()), section("Components", componentDiagram())];
  return [
    heading("Overview"),
    paragraph(element("a", { href: address("freshness"), class: !fresh && "warning" },
      `${fresh ? "The index matched the code" : "The index was behind the code"} when this was written, and has ${counted(gaps.length, "known gap")}.`)),
    gapWarnings("history"),
    figures({
      files: number(data.counts.files), lines: number(found.lines), definitions: number(found.entities),
      components: number(data.components.length), commits: number(found.commits),
      "people active last year": number(data.people[0]?.active_people ?? 0),
    }),
    data.components.length > FEW_COMPONENTS ? opening : pair(opening),
    pair(
      section("Most used files", fileTable("Most used files", highest(sources, (file) => file.fan_in, TOP_ROWS), "path users lines expert")),
      section("Riskiest files", fileTable("Riskiest files", highest(sources, (file) => file.risk?.score, TOP_ROWS), "path risk causes")),
    ),
    pair(
      section("Lines by language", barsByName("Lines by language", data.languages.slice(0, TOP_ROWS), (row) => row.language, roles)),
      section("People", lastYearNote(), peopleTable(data.people.slice(0, TOP_ROWS)), data.people.length > TOP_ROWS && paragraph(link("people", {}, "Everyone"))),
    ),
  ];
}
