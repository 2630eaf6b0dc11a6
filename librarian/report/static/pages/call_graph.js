// A graph of callers and callees that opens one step at a time. The address has what is open.

const FIRST_BRANCHES = 6;
const MORE_BRANCHES = 12;
const SIDES = {
  inward: { noun: "caller", neighboursOf: callersOf },
  outward: { noun: "callee", neighboursOf: calleesOf },
};

const fileName = (node) => (node.kind === "file" ? null : node.file.path.split("/").at(-1));
const nodeBox = (node, ...detail) => ({ label: node.label, href: nodeAddress(node), detail: present([detail, fileName(node)]).join(" · ") });

// The boxes on one side of the root, breadth first. A node that is already drawn on this side does not open again.
// The address names a node once for each time that more of its neighbours were asked for.
function branchesOf(root, side, redraw) {
  const { noun, neighboursOf } = SIDES[side];
  const asked = currentAddress().values.getAll(`${noun}s`);
  const button = (node, what, text, ids, isOpen) =>
    element("button", { type: "button", id: `${side}-${what}-${node.position}`, "aria-expanded": isOpen, click: (event) => redraw({ [`${noun}s`]: ids }, event.target.id, `${side}-open-${node.position}`) }, text);
  const [top, seen] = [{}, new Set([root])];
  const waiting = [[root, top]];
  for (const [node, box] of waiting) {
    const [rows, times] = [neighboursOf(node), asked.filter((id) => id === node.id).length + (node === root)];
    if (node !== root && rows.length) {
      const ids = times ? asked.filter((id) => id !== node.id) : [...asked, node.id];
      box.below = button(node, "open", `${times ? "−" : "+"} ${counted(rows.length, noun)}`, ids, String(times > 0));
    }
    if (!times) continue;
    const room = FIRST_BRANCHES + MORE_BRANCHES * (times - 1);
    const shown = rows.length > room + 1 ? rows.slice(0, room) : rows;
    box[side] = shown.map(({ node: other, sort, verbs }) => {
      const child = { ...nodeBox(other, verbs.filter((verb) => verb !== "calls"), seen.has(other) && "drawn already"), isUnsure: !sort.confident };
      if (!seen.has(other)) waiting.push([other, child]);
      seen.add(other);
      return child;
    });
    const rest = rows.length - shown.length;
    if (rest) box[side].push({ label: "", below: button(node, "more", `+ ${counted(rest, `more ${noun}`)}`, [...asked, node.id]) });
  }
  return top[side];
}

function callGraph(root) {
  const holder = element("div", { tabindex: -1 });
  let layOutTree;
  const draw = () => holder.replaceChildren(treeDiagram("Call graph",
    { ...nodeBox(root), href: null, inward: branchesOf(root, "inward", redraw), outward: branchesOf(root, "outward", redraw) },
    (each) => (layOutTree = each)));

  // The button that was pressed keeps the focus and its place on the screen. If it is gone, its parent's takes over.
  function redraw(changes, pressed, parent) {
    const before = document.getElementById(pressed).getBoundingClientRect().top;
    remember(changes);
    draw();
    layOutTree();
    const same = document.getElementById(pressed);
    (same ?? document.getElementById(parent) ?? holder).focus({ preventScroll: true });
    if (same) scrollBy(0, same.getBoundingClientRect().top - before);
  }

  draw();
  layouts.push(() => layOutTree());
  return [quiet("Arrows run from caller to callee, and a dashed one is a guess. Press + to go a step further."), holder];
}
