// Charts with axes, as SVG. Places are percentages and colours are variables, so they follow the page's size and theme.

const MOST_TICKS = 6;
const WEEK = 7 * 86_400_000;
const share = (part) => `${100 * part}%`;
const tip = (text) => element("title", {}, text);
const fill = (tone) => `fill: var(--${tone})`;

// An axis has `at`, which turns a value into a share of its length, and `ticks` of [value, label].
function countAxis(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, most / MOST_TICKS)));
  const step = [1, 2, 5, 10].map((times) => times * power).find((each) => most / each <= MOST_TICKS);
  const steps = Math.max(1, Math.ceil(most / step));
  const ticks = Array.from({ length: steps + 1 }, (_, index) => [index * step, number(index * step)]);
  return { at: (value) => value / (steps * step), ticks };
}

function monthsAfter(time, months) {
  const date = new Date(time);
  return date.setUTCMonth(date.getUTCMonth() + months);
}

const isoDate = (time) => new Date(time).toISOString().slice(0, 10);

// `steps` are how many periods may lie between two labels. Labels fall on periods whose `index` is a multiple of that.
const PERIODS = {
  week: {
    after: (time) => time + WEEK, index: (date) => Math.floor(date / WEEK), steps: [1, 2, 4, 8],
    label: (date) => isoDate(date), name: (date) => `The week from ${isoDate(date)}`,
  },
  month: {
    after: (time) => monthsAfter(time, 1), index: (date) => 12 * date.getUTCFullYear() + date.getUTCMonth(), steps: [1, 3, 6, 12],
    label: (date) => date.toLocaleDateString("en", { month: "short", year: "numeric", timeZone: "UTC" }),
  },
  quarter: {
    after: (time) => monthsAfter(time, 3), index: (date) => 4 * date.getUTCFullYear() + date.getUTCMonth() / 3, steps: [1, 2, 4],
    label: (date) => `${date.getUTCFullYear()} Q${date.getUTCMonth() / 3 + 1}`,
  },
};

// Each label is under the middle of the period that it names.
function periodAxis({ after, index, steps, label }, from, to) {
  const starts = [];
  for (let time = from; time < to; time = after(time)) starts.push(time);
  const least = starts.length / (1.5 * MOST_TICKS);
  const step = steps.find((each) => each >= least) ?? steps.at(-1) * Math.ceil(least / steps.at(-1));
  const ticks = starts.filter((time) => index(new Date(time)) % step === 0).map((time) => [(time + after(time)) / 2, label(new Date(time))]);
  return { at: (time) => (time - from) / (to - from), ticks, isNames: true };
}

// `series` are the key's entries, each with a name and a tone, or no tone for what is unfinished. An axis with `isNames` has no grid lines.
function chart(label, { x, y, series, height = 240 }, ...marks) {
  const narrowStep = Math.ceil(x.ticks.length / 3); // A small screen has room for three labels.
  const across = x.ticks.map(([value, text], index) => [
    !x.isNames && element("line", { x1: share(x.at(value)), x2: share(x.at(value)), y2: "100%" }),
    element("text", { x: share(x.at(value)), y: "100%", dy: 20, "text-anchor": "middle", class: index % narrowStep > 0 && "when-wide" }, text),
  ]);
  const upward = y.ticks.map(([value, text]) => [
    !y.isNames && element("line", { y1: share(1 - y.at(value)), y2: share(1 - y.at(value)), x2: "100%" }),
    element("text", { y: share(1 - y.at(value)), dx: -8, dy: 4, "text-anchor": "end" }, text),
  ]);
  const margin = Math.max(0, ...y.ticks.map(([, text]) => text.length)) + 1;
  return element("div", { class: "chart" },
    element("div", { class: "controls" }, series.map(({ name, tone }) => element("span", {}, tone ? swatch(tone) : element("span", { class: "swatch unfinished" }), name))),
    y.title && quiet(y.title),
    element("div", { class: "plot", style: `padding-left: ${margin}ch` },
      element("svg", { role: "img", "aria-label": label, height }, across, upward, marks)),
    x.title && element("p", { class: "quiet number" }, x.title));
}

const stackAxis = (rows, series) => countAxis(Math.max(0, ...rows.map((row) => sum(series.map(({ key }) => row[key])))));

// One row's bar, with a part for each series. `box` gives a part's place from its two ends.
function stackedBar(name, row, series, box, isUnfinished = false) {
  const said = [name, ...series.map((each) => `${each.name}: ${number(row[each.key])}`)].join("\n");
  let end = 0;
  const parts = series.map(({ key, tone }) => element("rect", { ...box(end, (end += row[key])), style: fill(tone) }));
  return element("g", { class: isUnfinished && "unfinished" }, tip(said), parts);
}

function barsByName(label, rows, nameOf, series) {
  const x = stackAxis(rows, series);
  const y = { at: (index) => 1 - (index + 0.5) / rows.length, ticks: rows.map((row, index) => [index, nameOf(row)]), isNames: true };
  return chart(label, { x, y, series, height: 30 * rows.length }, rows.map((row, index) =>
    stackedBar(nameOf(row), row, series, (from, to) => ({
      x: share(x.at(from)), width: share(x.at(to - from)), y: share((index + 0.1) / rows.length), height: share(0.8 / rows.length),
    }))));
}

// Each of `events` has a name and a date, and is marked on the time axis. The history stops on the date `ends`.
function barsByPeriod(label, rows, series, { ends, height, events = [], eventsName }) {
  const { unit } = rows[0];
  const { after, label: labelOf, name: nameOf = labelOf } = PERIODS[unit];
  const startOf = (row) => Date.parse(row.period);
  const isUnfinished = (row) => after(startOf(row)) > Date.parse(ends);
  const last = after(startOf(rows.at(-1)));
  // A release may follow the last commit, but a wrong clock must not stretch the axis.
  const later = events.map(({ date }) => Date.parse(date)).filter((time) => time > last && time < monthsAfter(last, 12));
  const [x, y] = [periodAxis(PERIODS[unit], startOf(rows[0]), Math.max(last, ...later)), stackAxis(rows, series)];
  const bars = rows.map((row) => {
    const [start, end] = [x.at(startOf(row)), x.at(after(startOf(row)))];
    const box = (from, to) => ({ x: share(start + 0.1 * (end - start)), width: share(0.8 * (end - start)), y: share(1 - y.at(to)), height: share(y.at(to - from)) });
    return stackedBar(`${nameOf(new Date(row.period))}${isUnfinished(row) ? ", unfinished" : ""}`, row, series, box, isUnfinished(row));
  });
  const marks = events.map((event) => ({ ...event, at: x.at(Date.parse(event.date)) })).filter(({ at }) => at >= 0 && at <= 1)
    .map(({ name, date, at }) => element("circle", { cx: share(at), cy: "100%", r: 4, style: fill("text") }, tip(`${name}\n${date}`)));
  const key = present([series, marks.length > 0 && { name: eventsName, tone: "text" }, rows.some(isUnfinished) && { name: `unfinished ${unit}, up to ${ends}` }]);
  return chart(label, { x, y, series: key, height }, bars, marks);
}

// Lines through `points` of [x, y, what to say of it], both from 0 to 1. A series with `isGuide` is dotted.
function linesOfShares(label, series, xTitle, yTitle) {
  const axis = (title) => ({ title, at: (value) => value, ticks: [0, 0.2, 0.4, 0.6, 0.8, 1].map((value) => [value, percent(value)]) });
  const drawn = ({ name, tone, points, isGuide }) => [
    points.slice(1).map(([x, y], before) => element("line", {
      x1: share(points[before][0]), y1: share(1 - points[before][1]), x2: share(x), y2: share(1 - y),
      style: `stroke: var(--${tone})`, "stroke-width": 2, "stroke-dasharray": isGuide && "2 4",
    })),
    !isGuide && points.map(([x, y, said]) => element("circle", { cx: share(x), cy: share(1 - y), r: 5, style: fill(tone) }, tip(`${name}\n${said}`))),
  ];
  return chart(label, { x: axis(xTitle), y: axis(yTitle), series, height: 300 }, series.map(drawn));
}
