// The component diagram, and the way down from it to components and files.

const DIAGRAM_FILES = 30;

function usesDiagram(label, boxes, edges) {
  if (!boxes.length) return quiet("There is no code to draw.");
  return [quiet("Arrows point at what each uses most, and the bar is the risk. Point at a box for all its arrows, or open it."), tierDiagram(label, boxes, edges)];
}

function componentDiagram() {
  const boxes = data.components.filter((each) => each.source_files).map((each) => ({
    id: each.id, label: briefComponentName(each.id), detail: `${counted(each.source_files, "source file")}, risk ${each.risk?.level ?? "unknown"}`,
    tone: riskTone(each), href: address("architecture", { component: each.id }),
  }));
  return usesDiagram("Components", boxes, data.components.flatMap((each) => each.uses.map((use) => ({ source: each.id, ...use }))));
}

const componentTrail = (...steps) => trail(link("architecture", {}, "All components"), ...steps);
const fileTrail = (file, ...steps) => componentTrail(file.component && componentLink(file.component), ...steps);

function architectureView(values) {
  const [path, id] = [values.get("file"), values.get("component")];
  if (path !== null) return fileAt(path) ? fileView(fileAt(path)) : notFound("file", path);
  if (id !== null) return componentsById.has(id) ? componentView(componentsById.get(id)) : notFound("component", id);
  const columns = [COMPONENT_COLUMN, field("files"), field("source_files"), ...fileColumns("risk causes tests bus expert")];
  return [heading("Architecture"), section("", componentDiagram()), section("Components", table("Components", columns, data.components, { pageRows: 100 }))];
}

function componentView(component) {
  const files = data.files.filter((file) => file.component === component.id);
  const codeFiles = files.filter((file) => file.is_code && !file.skipped);
  const sources = codeFiles.filter((file) => !isAside(file));
  const drawn = [...(sources.length ? sources : codeFiles)].sort((a, b) => (b.fan_in ?? 0) - (a.fan_in ?? 0)).slice(0, DIAGRAM_FILES);
  const shortName = (path) => (path.startsWith(`${component.id}/`) ? path.slice(component.id.length + 1) : path);
  const boxes = drawn.map((file) => ({ id: file, label: shortName(file.path), detail: counted(file.lines, "line"), tone: riskTone(file), href: nodeAddress(file) }));
  const users = data.components.filter((each) => each.uses.some((use) => use.target === component.id)).map((each) => each.id);
  const listed = (ids) => (ids.length ? joined(ids.map((id) => componentLink(id)), ", ") : "None found.");
  return [
    componentTrail(componentName(component.id)),
    heading(breakable(componentName(component.id))),
    section("What it is", introduction(component), facts([
      ["Files", `${number(component.files)}, with source code in ${number(component.source_files)}`],
      ["Main definitions", joined(component.key_entities.map(idLink), ", ")],
      ["Uses", listed(component.uses.map((use) => use.target))],
      ["Used by", listed(users)],
    ])),
    standingSections(component),
    boxes.length > 0 && section(drawn.length < sources.length ? `The ${drawn.length} most used of ${counted(sources.length, "source file")}` : "How its files use each other", usesDiagram("Files", boxes, fileEdges)),
    section("Files", files.length < component.files && cutWarning(), fileTable("Files", files)),
  ];
}

function fileView(file) {
  const linked = (from, to) => fileEdges.filter((edge) => edge[from] === file).map((edge) => edge[to]);
  const members = nodes.filter((node) => node.file === file && node !== file);
  const opening = [
    fileTrail(file, breakable(file.path)),
    heading(breakable(file.path)),
    quiet(joined(present([file.role, file.language, !file.skipped && counted(file.lines, "line")]), " · "), data.links.forge && !uncommitted.has(file.path) && [" · ", sourceLink(file.path, null, null, "Source")]),
  ];
  if (file.skipped) return [opening, warning(`This file is not indexed: ${file.skipped}.`), standingSections(file)];
  const [callers, callees] = [callersOf(file), calleesOf(file)];
  return [
    opening,
    docText(file),
    file.is_partly_parsed && warning("This file was parsed only in part, so definitions and calls may be missing."),
    descriptionSection(file),
    notesSection(file.id),
    standingSections(file),
    (file.is_code || members.length > 0) && section("Definitions",
      members.filter((each) => !isApplicationPart(each)).length < file.definitions && cutWarning(),
      definitionTable("Definitions", members)),
    pair(
      callers.length > 0 && section("What runs or renders it", neighbourTable("Callers", "caller", callers)),
      callees.length > 0 && section("Calls at its top level", neighbourTable("Callees", "callee", callees)),
    ),
    file.is_code && pair(
      section("Uses", fileTable("Uses", linked("source", "target"), "path role risk", { pageRows: 12 }), cutWarning()),
      section("Used by", fileTable("Used by", linked("target", "source"), "path role risk", { pageRows: 12 }), cutWarning()),
    ),
  ];
}
