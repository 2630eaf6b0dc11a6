// The address holds the view and all that was chosen in it, so Back, reload and a shared link restore both.

const address = (view, values = {}) => `#${view}?${new URLSearchParams(values)}`.replace(/\?$/, "");
const link = (view, values, ...text) => element("a", { href: address(view, values) }, text);

function currentAddress() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { view: view || "overview", values: new URLSearchParams(query) };
}

// The current address with other values. A list gives a name several, and an empty value none.
function addressWith(changes) {
  const { view, values } = currentAddress();
  for (const [name, value] of Object.entries(changes)) {
    values.delete(name);
    present([value]).forEach((each) => values.append(name, each));
  }
  return address(view, values);
}

// Changes the address without a new entry in the history.
function remember(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  main.dataset.shown = location.hash;
  for (const each of main.querySelectorAll("a[data-changes]")) each.href = addressWith(JSON.parse(each.dataset.changes));
}

// A link to this view with other values, which keeps up with later filters and sorts.
function changeLink(changes, attributes, ...text) {
  return element("a", { href: addressWith(changes), "data-changes": JSON.stringify(changes), ...attributes }, text);
}

function choices(label, name, options, chosen) {
  const each = ([key, text]) => changeLink({ [name]: key }, { id: `choice-${name}-${key}`, "aria-current": key === chosen && "true" }, text);
  return element("nav", { class: "choices", "aria-label": label }, `${label}:`, Object.entries(options).map(each));
}
