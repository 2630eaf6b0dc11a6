// The data, and the page's small parts. Repository text only ever becomes a text node or an attribute's value.

const packed = atob(document.getElementById("data").textContent);
const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
const data = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const main = document.getElementById("view");
const collator = new Intl.Collator("en", { numeric: true });

// What depends on sizes. Each runs once the view is in the page, and again when the window's width changes.
const layouts = [];

const LONGEST_WORD = 32; // About what fits across a phone.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function element(tag, attributes = {}, ...children) {
  const isDrawn = ["svg", "path", "marker", "g", "rect", "line", "circle", "text", "title"].includes(tag);
  const made = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value !== null && value !== undefined && value !== false) made.setAttribute(name, value);
  }
  for (const child of present(children)) made.append(child);
  return made;
}

const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 3 });
const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
const percent = (share) => `${Math.round(share * 100)}%`;
const sum = (values) => values.reduce((total, value) => total + value, 0);
const spaced = (name) => name.replaceAll("_", " ");
const paragraph = (...text) => element("p", {}, text);
const quiet = (...text) => element("p", { class: "quiet" }, text);
const warning = (...text) => element("p", { class: "warning" }, text);
const small = (...text) => element("small", {}, text);
const code = (text) => element("code", {}, text);
const heading = (...text) => element("h1", { tabindex: -1 }, text);
const section = (title, ...children) => element("section", {}, title && element("h2", {}, title), children);
const pair = (...sections) => element("div", { class: "pair" }, sections);
const bullets = (items) => items.length > 0 && element("ul", {}, items.map((item) => element("li", {}, item)));
const swatch = (tone) => element("span", { class: "swatch", style: `background: var(--${tone})` });
const joined = (items, separator) => items.flatMap((item, index) => (index ? [separator, item] : [item]));
const trail = (...steps) => element("nav", { "aria-label": "Path" }, joined(steps.filter(Boolean), " › "));
const doubtList = (doubts) => (doubts ?? []).map((doubt) => warning(doubt));

// As "a, b and c", or "a, b and 3 more".
function inWords(items, most = Infinity) {
  const parts = items.length > most + 1 ? [...items.slice(0, most), `${number(items.length - most)} more`] : items;
  return parts.length < 2 ? parts : [joined(parts.slice(0, -1), ", "), " and ", parts.at(-1)];
}

// Lets a path or a name wrap after its punctuation, but not before an extension or a line. A long one also wraps before a capital.
function breakable(text) {
  const pieces = text.split(/(?<=[^\s/._:][/._:]+)(?![/._:\d])(?!(?<=\.)[a-z]{1,4}(?::\d+)?$)/).flatMap((piece) => (piece.length > LONGEST_WORD ? piece.split(/(?<=[a-z])(?=[A-Z])/) : piece));
  return pieces.flatMap((piece, index) => (index ? [element("wbr"), piece] : piece));
}

// Gives `holder` the class `narrow` if its content is too wide without it.
function narrowIfNeeded(holder) {
  holder.classList.remove("narrow");
  holder.classList.toggle("narrow", holder.scrollWidth > holder.clientWidth);
}

function figures(entries) {
  const each = ([label, value]) => element("div", {}, element("dt", {}, label), element("dd", {}, value ?? "unknown"));
  return element("dl", { class: "figures" }, Object.entries(entries).map(each));
}

// Labelled lines, without those that are empty.
function facts(entries) {
  const each = ([label, value, title]) => present([value]).length > 0 && [element("dt", { title }, label), element("dd", {}, value)];
  return element("dl", { class: "facts" }, entries.map(each));
}

function confidenceText(confidence) {
  const { kind, value, low, high, samples, dataset, formula, basis, reason } = confidence ?? {};
  let text = "unmeasured";
  if (kind === "deterministic") text = "certain";
  else if (value !== undefined) text = `${value.toFixed(2)} ${kind}`;
  else if (low !== undefined) text = `${low.toFixed(2)} to ${high.toFixed(2)}`;
  const title = samples ? `${counted(samples, "sample")}: ${dataset}` : formula ?? basis ?? reason;
  return element("span", { title, style: "white-space: nowrap" }, text);
}

function gapList(gaps) {
  return bullets(gaps.map((gap) => [gap.missing, gap.subjects.length > 0 && ` (${gap.subjects.join(", ")})`, " ", code(gap.action)]));
}

// What the index lacks of one category, for the pages whose figures that changes. A gap's files are not named here.
const gapWarnings = (category) => data.status.gaps
  .filter((gap) => gap.category === category && gap.severity === "high")
  .map((gap) => warning(gap.missing.replace(/ \([\d,]+ of [\d,]+ are named\.\)$/, ""), " ", link("freshness", {}, "See the gaps.")));

// A command to copy, whose last word is repository text.
const command = (start, target) => code(`librarian ${start} ${/^[\w./:][\w./:-]*$/.test(target) ? target : `'${target.replaceAll("'", "'\\''")}'`}`);
