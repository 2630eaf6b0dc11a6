// The page of a definition, a column or a setting.

const descriptions = new Map(data.descriptions.map((each) => [each.id, each]));
const unresolvedByName = new Map(data.graph.unresolved_names.map((each) => [each.name, each]));
const UNFOLDED_LINES = 8;
const INHERITANCE = { extends: "Extended by", implements: "Implemented by", overrides: "Overridden by" };
const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// A long doc comment is folded after its first paragraph, so that the callers stay in sight.
function docParagraphs(doc) {
  const text = (part) => element("p", { class: "doc" }, part);
  const cut = doc.split("\n").length > UNFOLDED_LINES ? doc.indexOf("\n\n") : -1;
  return cut < 0 ? text(doc) : [text(doc.slice(0, cut)), element("details", {}, element("summary", {}, "More of its doc comment"), text(doc.slice(cut + 2)))];
}

function docText({ signature, doc }) {
  return [
    signature && element("pre", {}, signature),
    doc && docParagraphs(doc),
    `${signature}${doc}`.includes(data.mask) && warning(`Secrets are masked as ${data.mask}, so this text may differ from the source.`),
  ];
}

const evidenceLinks = (pointers) => joined(pointers.map(evidenceLink), ", ");

function descriptionSection(node) {
  const said = descriptions.get(node.id);
  if (!said) return null;
  const statement = (each) => [each.text, each.status !== "supported" && element("span", { class: "warning" }, ` (${each.status})`), small(evidenceLinks(each.evidence))];
  return section("Summary by a language model",
    element("p", { class: "prose" }, said.summary),
    doubtList(said.doubts),
    facts([...grouped(said.statements, (each) => each.section)].map(([name, all]) => [capitalised(spaced(name)), all.map(statement)])),
    quiet(`Written by ${said.model ?? "a model"}. Its quotes were found in the code, which does not prove that it is right.`));
}

// A note on a table, a column or a setting is kept with the innermost code that declares it.
function noteSubject(node) {
  if (!APP_KINDS.includes(node.kind)) return node.id;
  const around = withMembers(node.file).filter((each) => !isApplicationPart(each) && each.line <= node.line && node.line <= each.end);
  return (around.sort((a, b) => a.end - a.line - (b.end - b.line))[0] ?? node.file).id;
}

function notesSection(subject) {
  const note = ({ statement, status, evidence }) => [
    element("span", { class: "prose" }, statement),
    status === "unverified" && warning("The code that it cites has changed since."),
    small(evidenceLinks(evidence)),
  ];
  return notesBySubject.has(subject) && section("Notes", bullets(notesBySubject.get(subject).map(note)));
}

function testsOf(node) {
  const [status, lines, linesRun, distance, tests, areMeasured, doubts] = data.graph.tests[node.position] ?? [];
  return status && { status, lines, linesRun, distance, tests, areMeasured, doubts };
}

function testStatus(node) {
  const { status, lines } = testsOf(node) ?? {};
  return status && `${status}${lines ? ", measured" : status === "no known test" ? "" : ", inferred"}`;
}

function testsSection(node) {
  if (!testsOf(node)) return null;
  const { status, lines, linesRun, distance, tests, areMeasured, doubts } = testsOf(node);
  const inferred = {
    reached: `Inferred from the call graph: a test ${distance === 1 ? "uses it directly" : `reaches it in ${distance} steps`}. That does not show that the test runs it.`,
    named: "Inferred from a test's name alone.",
    "no known test": "No test is known to reach it. This was not measured, and tests can reach code in ways that the call graph lacks.",
  };
  return section("Tests",
    paragraph(lines ? `Measured by a coverage report: ${number(linesRun)} of ${counted(lines, "line")} ran.` : inferred[status]),
    doubtList(doubts),
    tests.length > 0 && quiet(areMeasured ? "Some tests that ran it:" : status === "named" ? "Tests with its name:" : "The nearest tests in the call graph:"),
    bullets(tests.map((test) => (typeof test === "number" ? nodeWithFile(nodes[test]) : breakable(test)))));
}

function definitionTable(label, members) {
  const columns = [
    { ...field("label", "name"), show: (node) => nodeLink(node) },
    { name: "kind", value: (node) => spaced(node.kind) },
    { ...field("line"), show: (node) => sourceLink(node.file.path, node.line, node.end, String(node.line)) },
    { name: "lines", value: (node) => node.end - node.line + 1 },
    { name: "complexity", value: (node) => node.complexity || null },
    { name: "known callers", value: (node) => callerCount(node) || (node.complexity ? 0 : null) },
    { name: "tested", value: testStatus },
  ];
  return table(label, columns.filter((column) => members.some((node) => column.value(node))), members, { pageRows: 50 });
}

const isUnread = (node) => !APP_KINDS.includes(node.kind) && node.file.is_code && node.file.depth !== "resolved";
const cutList = (start, node) => data.is_cut && warning("This report is cut to size, so this list may be short. For all: ", command(start, node.id));

// Overloads, and definitions in the branches of a condition, share a name. Calls may be credited to just one of them.
function namesakesWarning(node) {
  const unnumbered = (each) => each.id.replace(/#\d+$/, "");
  const others = node.parent.members.filter((each) => each !== node && unnumbered(each) === unnumbered(node));
  const most = highest(others, callerCount, 3);
  const said = (each) => [nodeLink(each, `the one at line ${each.line}`), ` has ${counted(callerCount(each), "caller")}`];
  return most.length > 0 && warning(`This name has ${number(others.length + 1)} definitions here. Of the others, `, inWords(most.map(said)), ".");
}

function countedWithGuesses(title, rows) {
  const guesses = rows.filter((row) => !row.sort.confident).length;
  return `${title} (${number(rows.length - guesses)}${guesses ? `, and ${counted(guesses, "guess", "guesses")}` : ""})`;
}

function callersSection(node, callers) {
  const isData = APP_KINDS.includes(node.kind);
  const unresolved = !isData && unresolvedByName.get(node.name);
  const overridden = neighbours(edgesTo(node, "dispatch"), "source").map((row) => nodeLink(row.node));
  const empty = [`No ${isData ? "use" : "caller"} was found. A framework, a string or code outside the repository may still use it. For every mention: `, command("references", node.id)];
  return section(countedWithGuesses(isData ? "Used by" : "Callers", callers),
    namesakesWarning(node),
    isUnread(node) && warning(`Calls in ${node.file.language} are not resolved.`),
    neighbourTable("Callers", isData ? "user" : "caller", callers, empty),
    overridden.length > 0 && warning("Callers of ", inWords(overridden, 3), " may reach it too. That has too many overrides to list its callers under each."),
    unresolved && warning(`${counted(unresolved.calls, "call")} of the name ${node.name} could not be resolved, and may be of this one: `,
      joined(unresolved.places.map(({ path, line }) => sourceLink(path, line)), ", "), unresolved.calls > unresolved.places.length && ", …"),
    cutList("callers", node));
}

function calleesSection(node, callees) {
  const open = withMembers(node).map((each) => data.graph.unresolved_callees[each.position]).filter(Boolean);
  const [calls, names] = [sum(open.map(([count]) => count)), [...new Set(open.flatMap(([, some]) => some))].slice(0, 5)];
  return section(countedWithGuesses("Callees", callees),
    neighbourTable("Callees", "callee", callees, isUnread(node) ? "Unknown." : "No call to code in this repository was found."),
    calls > 0 && warning(`${counted(calls, "call")} could not be resolved`, names.length > 0 && [", such as ", joined(names.map(code), ", ")], "."),
    cutList("callees", node));
}

function inheritanceFacts(node) {
  const byVerb = (edges, end, labelOf) => [...grouped(edges, (edge) => edge.sort.verb)].map(([verb, all]) => ({ label: labelOf(verb), others: all.map((edge) => edge[end]) }));
  return [byVerb(edgesFrom(node, "inheritance"), "target", capitalised), byVerb(edgesTo(node, "inheritance"), "source", (verb) => INHERITANCE[verb])];
}

function definitionView(values) {
  const node = nodesById.get(values.get("id"));
  if (!node) return notFound("definition", values.get("id") ?? "");
  if (["file", "route", "table"].includes(node.kind)) return { file: fileView, route: routeView, table: tableView }[node.kind](node);
  const [callers, callees, stored] = [callersOf(node), calleesOf(node), calleesOf(node, "data")];
  const uses = byPlace(neighbours(edgesTo(node, "use"), "source"));
  const [bases, heirs] = inheritanceFacts(node);
  const { file, parent } = node;
  const isCalled = node.complexity > 0 || callers.length > 0 || (!uses.length && file.is_code);
  return [
    fileTrail(file, nodeLink(file), parent !== file && nodeLink(parent)),
    heading(breakable(node.label)),
    quiet(spaced(node.kind), " in ", sourceOf(node), node.complexity > 0 && ` · ${counted(node.end - node.line + 1, "line")} · complexity ${node.complexity}`),
    section("", docText(node), facts([
      ...bases.map(({ label, others }) => [label, joined(others.map((other) => nodeLink(other)), ", ")]),
      ["Its file", [file.risk && [nodeLink(file, `${capitalised(file.risk.level)} risk`), ". "], file.experts.length > 0 && [expertLink(file.experts[0]), " knows it best."]]],
    ])),
    descriptionSection(node),
    notesSection(noteSubject(node)),
    pair(isCalled && callersSection(node, callers), (node.complexity > 0 || callees.length > 0) && calleesSection(node, callees)),
    callers.length + callees.length > 0 && section("Call graph", callGraph(node)),
    pair(
      testsSection(node),
      uses.length > 0 && section(`${isCalled ? "Other uses" : "Used by"} (${number(uses.length)})`, neighbourTable("Uses", "user", uses), cutList("references", node)),
      stored.length > 0 && section("Models, columns and settings that it uses", neighbourTable("Data", "name", stored)),
      heirs.map(({ label, others }) => section(`${label} (${number(others.length)})`, table(label, [nodeColumn("name", (other) => other)], others, { pageRows: 12 }))),
    ),
    node.members.length > 0 && section("Members", definitionTable("Members", node.members)),
  ];
}
