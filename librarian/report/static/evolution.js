// How the repository has changed, and who changed it.

function peopleTable(people) {
  const columns = [field("name"), field("last_year", "commits last year"), field("commits", "in all"), field("last_on", "last")];
  return table("People", columns, people, 15);
}

function evolutionView() {
  const heading = element("h1", {}, "Evolution");
  if (!data.periods.length) return [heading, quiet("There is no history."), gapList(data.status.gaps.filter((gap) => gap.category === "history"))];
  const [x, unit] = [data.periods.map((row) => row.period), data.periods[0].unit];
  const bars = (key, name, tone) => ({ type: "bar", name, x, y: data.periods.map((row) => row[key]), marker: { color: colour(tone) } });
  const releases = {
    type: "scatter", mode: "markers", name: "releases", hoverinfo: "text", cliponaxis: false,
    x: data.releases.map((row) => row.date), y: data.releases.map(() => 0), text: data.releases.map((row) => literal(row.name)),
    marker: { symbol: "triangle-up", size: 8, color: colour("text") },
  };
  const layout = { barmode: "stack", xaxis: { type: "date" }, yaxis: { rangemode: "tozero" } };
  const changed = highest(data.files.filter((file) => file.role === "source"), "last_year", Infinity);
  return [
    heading,
    quiet("Merges and bots are left out. A commit counts as a fix by its message."),
    section(`Commits by ${unit}`, chart(`Commits by ${unit}`, [bars("others", "other commits", "good"), bars("fixes", "fixes", "bad"), releases], layout)),
    section(`Authors by ${unit}`, chart(`Authors by ${unit}`, [bars("returning", "returning", "accent"), bars("first_time", "first commit", "fair")], { ...layout, height: 220 })),
    pair(
      section("Most changed in the last year", fileTable("Most changed", changed, "path churn risk", 15)),
      section("People", peopleTable(data.people)),
    ),
  ];
}
