// How the repository has changed.

function evolutionView() {
  if (!data.periods.length) return [heading("Evolution"), quiet("There is no history."), gapList(data.status.gaps.filter((gap) => gap.category === "history"))];
  const { unit } = data.periods[0];
  const bars = (title, series, options) => section(title, barsByPeriod(title, data.periods, series, { ends: data.history_ends, ...options }));
  const commits = [{ key: "others", name: "other commits", tone: "good" }, { key: "fixes", name: "fixes", tone: "bad" }];
  const authors = [{ key: "returning", name: "returning", tone: "accent" }, { key: "first_time", name: "first commit", tone: "fair" }];
  const changed = highest(data.files, (file) => file.is_code && !isAside(file) && file.last_year);
  return [
    heading("Evolution"),
    gapWarnings("history"),
    quiet("Merges and bots are left out. A commit counts as a fix by its message."),
    lastYearNote(),
    bars(`Commits by ${unit}`, commits, { events: data.releases, eventsName: "releases" }),
    bars(`Authors by ${unit}`, authors, { height: 160 }),
    pair(
      section("Most changed in the last year", fileTable("Most changed", changed, "path churn risk", { pageRows: 15 })),
      section("People", peopleTable(data.people)),
    ),
  ];
}
