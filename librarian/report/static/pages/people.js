// Who has worked on the repository, and what each of them knows.

// In a repository that has been quiet for long, that is not the reader's last year.
const lastYearNote = () => data.history_ends && quiet(`“Last year” is the year up to the last commit, on ${data.history_ends}.`);

function peopleTable(people, pageRows = 15) {
  const columns = [{ ...field("key", "name"), show: personLink }, field("last_year", "commits last year"), field("commits", "in all"), field("last_on", "last")];
  return table("People", columns, people, { pageRows });
}

function peopleView(values) {
  const key = values.get("name");
  if (key === null) return [heading("People"), gapWarnings("history"), quiet("Bots are left out, and co-authors count."), lastYearNote(), section("", peopleTable(data.people, 100))];
  const person = peopleByKey.get(key);
  if (!person) return notFound("person", key);
  const shareOf = (subject) => subject.experts.find((expert) => data.people[expert.person] === person)?.share;
  const shareColumn = { name: "their share", value: shareOf, show: (subject) => percent(shareOf(subject)) };
  const [components, files] = [data.components.filter(shareOf), data.files.filter(shareOf)];
  const componentColumns = [COMPONENT_COLUMN, shareColumn, ...fileColumns("bus risk")];
  return [
    trail(link("people", {}, "Everyone"), person.key),
    heading(person.key),
    gapWarnings("history"),
    figures({ "commits last year": number(person.last_year), "commits in all": number(person.commits), "last commit": person.last_on, "files as an expert": number(files.length) }),
    lastYearNote(),
    quiet("An expert knows a file best, or holds a tenth of the knowledge of it. Shares are estimated from commits, and recent ones count more."),
    components.length > 0 && section("Components that they know", table("Components", componentColumns, components, { pageRows: 12 })),
    section("Files that they know", table("Files", [FILE_COLUMNS.path, shareColumn, ...fileColumns("role bus risk churn")], files)),
  ];
}
