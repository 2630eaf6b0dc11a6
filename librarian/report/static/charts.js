// Plotly, in the page's colours.

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

// Plotly reads some markup in labels, links among it.
const literal = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

// What must wait until the view is in the page and has a size.
const whenShown = [];

function chart(label, traces, layout = {}, onDrawn = () => {}) {
  const height = layout.height ?? 300;
  const holder = element("div", { class: "chart", role: "img", "aria-label": label, style: `height: ${height}px` });
  const axis = { gridcolor: colour("line"), zerolinecolor: colour("line"), automargin: true, fixedrange: true };
  const themed = {
    height,
    margin: { l: 10, r: 10, t: 10, b: 10 },
    paper_bgcolor: colour("panel"),
    plot_bgcolor: colour("panel"),
    font: { color: colour("text"), family: "system-ui, sans-serif" },
    legend: { orientation: "h", y: 1, yanchor: "bottom" },
    ...layout,
    xaxis: { ...axis, ...layout.xaxis },
    yaxis: { ...axis, ...layout.yaxis },
  };
  whenShown.push(() => Plotly.newPlot(holder, traces, themed, { displayModeBar: false, responsive: true }).then(onDrawn));
  return holder;
}
