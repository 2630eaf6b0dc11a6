// Code files by folder, sized by lines.

const FOLDER_HEADING = 18, FOLDER_EDGE = 2, SMALLEST_TILE = 4, LABEL_WIDTH = 36; // In pixels.

function tileTree(folder, files) {
  const tile = (path, label) => ({ path, label, lines: 0, inside: new Map() });
  const top = tile(folder, "");
  for (const file of files) {
    let parent = top;
    for (const name of file.path.slice(folder ? folder.length + 1 : 0).split("/")) {
      if (!parent.inside.has(name)) parent.inside.set(name, tile(parent.path ? `${parent.path}/${name}` : name, name));
      parent = parent.inside.get(name);
      parent.lines += file.lines;
    }
    parent.file = file;
  }
  return top;
}

// Gives each tile its share of the box. A strip along the shorter side takes tiles for as long as they get squarer.
function* squarified(tiles, { x, y, width, height }) {
  const waiting = [...tiles].sort((a, b) => b.lines - a.lines);
  const scale = (width * height) / sum(waiting.map((tile) => tile.lines));
  while (waiting.length) {
    const [isWide, side] = [width > height, Math.min(width, height)];
    const depthOf = (lines) => (lines * scale) / side;
    const worst = (lines, last) => Math.max((waiting[0].lines * scale) / depthOf(lines) ** 2, depthOf(lines) ** 2 / (last.lines * scale));
    let [count, lines] = [1, waiting[0].lines];
    while (count < waiting.length && worst(lines + waiting[count].lines, waiting[count]) <= worst(lines, waiting[count - 1])) {
      lines += waiting[count++].lines;
    }
    const depth = depthOf(lines);
    let along = 0;
    for (const tile of waiting.splice(0, count)) {
      const length = (side * tile.lines) / lines;
      yield [tile, isWide ? { x, y: y + along, width: depth, height: length } : { x: x + along, y, width: length, height: depth }];
      along += length;
    }
    [x, y, width, height] = isWide ? [x + depth, y, width - depth, height] : [x, y + depth, width, height - depth];
  }
}

// A folder comes before what it holds, and so lies under it. A small one gives up its heading, so that its files show.
function* placed(folder, room) {
  for (const [tile, box] of squarified(folder.inside.values(), room)) {
    yield [tile, box];
    const edge = Math.min(box.width, box.height) > 6 * FOLDER_EDGE ? FOLDER_EDGE : 0;
    const heading = box.height > 2 * FOLDER_HEADING ? FOLDER_HEADING : edge;
    yield* placed(tile, { x: box.x + edge, y: box.y + heading, width: box.width - 2 * edge, height: box.height - heading - edge });
  }
}

function treemap(label, top, drawn) {
  const holder = element("div", { class: "treemap", role: "img", "aria-label": label });
  layouts.push(() => {
    const tiles = [...placed(top, { x: 0, y: 0, width: holder.clientWidth, height: holder.clientHeight })];
    const style = (box) => `left: ${box.x}px; width: ${box.width}px; top: ${box.y}px; height: ${box.height}px`;
    holder.replaceChildren(...tiles.filter(([, box]) => box.width * box.height >= SMALLEST_TILE).map(([tile, box]) => drawn(tile, style(box), box.width >= LABEL_WIDTH && box.height >= FOLDER_HEADING)));
  });
  return holder;
}

function treemapView(values) {
  const colour = Object.hasOwn(MEASURES, values.get("colour")) ? values.get("colour") : "risk";
  const [measure, which, folder] = [MEASURES[colour], values.get("files") === "all" ? "all" : "source", values.get("folder") ?? ""];
  const inFolder = data.files.filter((file) => !folder || file.path.startsWith(`${folder}/`));
  if (folder && !inFolder.length) return notFound("folder", folder);
  const files = inFolder.filter((file) => file.is_code && !file.skipped && file.lines && (which === "all" || !isAside(file)));

  const top = tileTree(folder, files);
  const drawn = ({ path, label, file, lines }, style, hasRoom) => {
    const [grade, tone] = file ? gradeOf(measure, file) : [null, "folder"];
    const said = colour === "tests" && file?.tests ? testedText(file) : grade;
    const title = present([path, counted(lines, "line"), file && `${measure.label}: ${said}`]).join("\n");
    const attributes = { title, style: `${style}; background: var(--${tone})`, tabindex: -1 };
    return file ? element("a", { href: nodeAddress(file), ...attributes }, hasRoom && label) : changeLink({ folder: path }, attributes, hasRoom && label);
  };

  const names = folder ? folder.split("/") : [];
  const above = names.map((name, index) => changeLink({ folder: names.slice(0, index + 1).join("/") }, {}, name));
  const folders = [...top.inside.values()].filter((tile) => !tile.file).sort((a, b) => collator.compare(a.path, b.path));
  return [
    heading(folder ? `Treemap of ${folder}` : "Treemap"),
    section("",
      choices("Colour", "colour", Object.fromEntries(Object.entries(MEASURES).map(([key, each]) => [key, each.label])), colour),
      choices("Files", "files", { source: "Source", all: "All code" }, which),
      quiet(`${measure.about} A tile's area is its lines.`),
      legend(measure),
      trail(changeLink({ folder: "" }, {}, data.status.repo), ...above),
      files.length ? treemap(`Files coloured by ${measure.label}. The table below has the same figures.`, top, drawn) : quiet("There are no such files here."),
      folders.length > 0 && element("nav", { class: "controls", "aria-label": "Folders" }, "Folders:", folders.map((tile) => changeLink({ folder: tile.path }, {}, tile.label)))),
    section("Files", fileTable("Files", files, "path lines risk causes churn tests bus expert")),
  ];
}
