// Links to the report's own pages, and to the source on the forge.

const uncommitted = new Set(data.links.uncommitted);
const OWN_VIEWS = new Map([["route", "routes"], ["table", "tables"]]); // Not an object, which has a `constructor`: that is a kind too.

function nodeAddress(node) {
  if (node.kind === "file") return address("architecture", { file: node.path });
  return address(OWN_VIEWS.get(node.kind) ?? "definition", { id: node.id });
}

const nodeLink = (node, text = node.label) => element("a", { href: nodeAddress(node) }, breakable(text));
const placeOf = (node) => (node.kind === "file" ? node.path : `${node.file.path}:${node.line}`);
const nodeWithFile = (node) => [nodeLink(node), node.kind !== "file" && small(breakable(node.file.path))];
const idLink = (id) => (nodesById.has(id) ? nodeLink(nodesById.get(id)) : breakable(id));

const componentName = (id) => (id === "." ? "(top level)" : id);
const componentLink = (id, text = componentName(id)) => link("architecture", { component: id }, breakable(text));

// A long path, such as a Java package's, as the fewest of its last folders that none of `others` ends with.
function briefPath(path, others) {
  const names = path.split("/");
  for (let count = 2; path.length > LONGEST_WORD && count < names.length - 1; count++) {
    const ending = `/${names.slice(-count).join("/")}`;
    if (!others.some((other) => other !== path && `/${other}`.endsWith(ending))) return `…${ending}`;
  }
  return path;
}

const briefComponentName = (id) => briefPath(componentName(id), data.components.filter((each) => each.source_files).map((each) => each.id));

// People who share a name are told apart by a number.
const peopleByKey = new Map([...grouped(data.people, (person) => person.name)].flatMap(([name, namesakes]) =>
  namesakes.map((person, index) => [(person.key = index ? `${name} (${index + 1})` : name), person])));
const personLink = (person) => link("people", { name: person.key }, person.key);
const expertLink = (expert) => (expert.person === null ? expert.name : personLink(data.people[expert.person]));

function forgeLink(template, values, text) {
  const href = template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
  return element("a", { href, target: "_blank", rel: "noopener" }, text);
}

function commitLink(commit) {
  const [forge, text] = [data.links.forge, commit.slice(0, 10)];
  return forge ? forgeLink(forge.commit, { commit: encodeURIComponent(commit) }, text) : text;
}

function sourceLink(path, line, end, text = line ? `${path}:${line}` : path) {
  const forge = data.links.forge;
  if (!forge) return breakable(text);
  if (uncommitted.has(path)) return element("span", { title: "Not committed, so there is no link" }, breakable(text));
  const encoded = path.split("/").map(encodeURIComponent).join("/");
  return forgeLink(forge.file + (line ? forge.lines : ""), { path: encoded, line, end: end ?? line }, breakable(text));
}

// Where a node is defined.
const sourceOf = (node) => [sourceLink(node.file.path, node.line, node.end), uncommitted.has(node.file.path) && " (not committed)"];

// Lines that follow each other make one link.
function lineLinks(file, lines) {
  const runs = [];
  for (const line of lines.slice(0, data.graph.most_lines)) {
    if (runs.at(-1)?.[1] === line - 1) runs.at(-1)[1] = line;
    else runs.push([line, line]);
  }
  const shown = runs.map(([first, last]) => sourceLink(file.path, first, last, first === last ? `${first}` : `${first}–${last}`));
  return joined(lines.length > data.graph.most_lines ? [...shown, "…"] : shown, ", ");
}

function evidenceLink(pointer) {
  if (pointer.kind === "commit") return commitLink(pointer.ref);
  return pointer.path ? sourceLink(pointer.path, pointer.line, pointer.end_line) : pointer.ref;
}
