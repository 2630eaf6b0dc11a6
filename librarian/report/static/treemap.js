// Code files by folder, sized by lines.

function treemapView(values) {
  const state = { colour: "risk", files: "source", folder: "", ...Object.fromEntries(values) };
  const measure = Object.hasOwn(MEASURES, state.colour) ? MEASURES[state.colour] : MEASURES.risk;
  const link = (changes) => address("treemap", { ...state, ...changes });
  const prefix = state.folder ? `${state.folder}/` : "";
  const files = data.files.filter((file) => file.lines && file.path.startsWith(prefix) && (state.files === "all" || file.role === "source"));

  const tiles = new Map([[state.folder, { id: "0", parent: "", path: state.folder, label: state.folder || data.status.repo }]]);
  for (const file of files) {
    let parent = tiles.get(state.folder);
    for (const name of file.path.slice(prefix.length).split("/")) {
      const path = parent.path ? `${parent.path}/${name}` : name;
      if (!tiles.has(path)) tiles.set(path, { id: String(tiles.size), parent: parent.id, path, label: name });
      parent = tiles.get(path);
    }
    parent.file = file;
  }
  const all = [...tiles.values()];
  const described = ({ path, file }) =>
    literal(path) + (file ? `<br>${counted(file.lines, "line")}<br>${measure.label}: ${gradeOf(measure, file)[0]}` : "");
  const trace = {
    type: "treemap",
    ids: all.map((tile) => tile.id),
    parents: all.map((tile) => tile.parent),
    labels: all.map((tile) => literal(tile.label)),
    values: all.map((tile) => tile.file?.lines ?? 0),
    hovertext: all.map(described),
    hoverinfo: "text",
    textfont: { color: colour("text") },
    pathbar: { visible: false },
    tiling: { pad: 1 },
    marker: {
      colors: all.map((tile) => colour(tile.file ? gradeOf(measure, tile.file)[1] : "folder")),
      line: { width: 0.5, color: colour("panel") },
      pad: { t: 18, l: 2, r: 2, b: 2 },
    },
  };
  const open = ({ points: [{ id }] }) => {
    const tile = all[Number(id)];
    location.hash = tile.file ? address("architecture", { file: tile.path }) : link({ folder: tile.path });
    return false; // The page zooms, so that the address and the table follow.
  };

  const names = state.folder ? state.folder.split("/") : [];
  const above = names.map((name, index) => element("a", { href: link({ folder: names.slice(0, index + 1).join("/") }) }, name));
  const folders = all.filter((tile) => tile.parent === "0" && !tile.file).sort((a, b) => collator.compare(a.path, b.path));
  return [
    element("h1", {}, "Treemap"),
    section("",
      choices("Colour", Object.fromEntries(Object.entries(MEASURES).map(([key, each]) => [key, each.label])), state.colour, (key) => link({ colour: key })),
      choices("Files", { source: "Source", all: "All code" }, state.files, (key) => link({ files: key })),
      quiet(`${measure.about} A tile's area is its lines.`),
      legend(measure),
      element("nav", { "aria-label": "Path" }, joined([element("a", { href: link({ folder: "" }) }, data.status.repo), ...above], " › ")),
      files.length ? chart(`Files coloured by ${measure.label}. The table below has the same figures.`, [trace], { height: 620 }, (drawn) => drawn.on("plotly_treemapclick", open)) : quiet("There are no such files here."),
      folders.length > 0 && element("nav", { class: "controls", "aria-label": "Folders" }, "Folders:", folders.map((tile) => element("a", { href: link({ folder: tile.path }) }, tile.label)))),
    section("Files", fileTable("Files", files)),
  ];
}
