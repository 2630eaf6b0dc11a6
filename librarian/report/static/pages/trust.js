// How far to trust the rest: freshness, gaps and calibration.

function duration(seconds) {
  const [size, unit] = [[86400, "day"], [3600, "hour"], [60, "minute"]].find(([each]) => seconds >= each) ?? [1, "second"];
  return counted(Math.round(seconds / size), unit);
}

function freshnessView() {
  const { domains, changed, changed_total, skipped, skipped_total, gaps, failed_checks } = data.status;
  const timed = (key, name) => ({ ...field(key, name), show: (row) => (row[key] ? duration(row[key]) : "none") });
  const gapColumns = [
    levelColumn("severity", (gap) => gap.severity), field("category"), field("missing", "what is missing"),
    { name: "where", value: (gap) => gap.subjects.join(", ") },
    { ...field("action", "what would fill it"), show: (gap) => code(gap.action) },
  ];
  const titled = (title, rows, total) => `${title} (${rows.length < total ? `${rows.length} of ` : ""}${number(total)})`;
  return [
    heading("Freshness and gaps"),
    quiet("As they stood when this report was written. It does not update itself."),
    section("Gaps", quiet("What the index does not know. No evidence is never good news."), table("Gaps", gapColumns, gaps)),
    pair(
      section("Freshness by domain", table("Freshness", [field("domain"), levelColumn("state", (row) => row.state, ["fresh", "behind", "stale"]), timed("age_seconds", "behind by"), timed("limit_seconds", "allowed")], domains)),
      section(titled("Skipped files", skipped, skipped_total), table("Skipped files", [field("path"), field("reason")], skipped, { pageRows: 10 })),
    ),
    changed.length > 0 && section(titled("Changed since the index was built", changed, changed_total), table("Changed files", [field("path"), field("change")], changed, { pageRows: 10 })),
    failed_checks.length > 0 && section("Failed data checks", table("Failed checks", Object.keys(failed_checks[0]).map((key) => ({ name: spaced(key), value: (row) => plainText(row[key]) })), failed_checks)),
    section("Left out of this report",
      data.left_out.length
        ? [bullets(data.left_out), quiet("A map keeps its most useful rows. For all of them: ", code("librarian export NAME"))]
        : quiet("Nothing.")),
  ];
}

function calibrationView() {
  const measured = data.evaluations.filter((row) => row.bands?.length);
  const latest = measured.filter((row, index) => measured.findIndex((other) => other.task === row.task) === index);
  const ideal = { name: "exactly as stated", tone: "quiet", points: [[0, 0], [1, 1]], isGuide: true };
  const point = ({ stated, observed, claims }) => [stated, observed, `${counted(claims, "claim")}: ${percent(stated)} stated, ${percent(observed)} right`];
  const curves = latest.map((run, index) => ({ name: run.task, tone: ["accent", "poor", "fair"][index % 3], points: run.bands.map(point) }));
  const bandColumns = [
    field("task"), field("claims"), field("stated"), field("observed", "right"),
    { name: "within its limit", value: (band) => (band.holds === null ? "not judged" : band.holds ? "yes" : "no") },
  ];
  const names = [...new Set(data.evaluations.flatMap((row) => Object.keys(row.figures)))];
  const runColumns = [
    { name: "on", value: (row) => row.at.slice(0, 10) }, field("task"), field("cases"),
    ...names.map((name) => ({ name, value: (row) => row.figures[name] })),
  ];
  const ruleColumns = [
    field("language"), field("rule"), field("calls"),
    { name: "chance of being right", value: chanceOf, show: (row) => confidenceText(row.confidence) },
    { name: "measured on", value: ({ confidence: each }) => (each.samples ? `${counted(each.samples, "call")} in ${each.dataset}` : each.basis ?? each.reason) },
  ];
  return [
    heading("Calibration"),
    quiet("An answer given with 80% confidence should be right four times in five."),
    latest.length
      ? pair(
        section("On this repository's history", linesOfShares("Stated confidence against the share that was right", [ideal, ...curves], "stated confidence", "share that was right")),
        section("By band of confidence", table("Bands", bandColumns, latest.flatMap((run) => run.bands.map((band) => ({ task: run.task, ...band }))))))
      : section("On this repository's history", paragraph("Not measured yet. Run ", code("librarian eval"), ", and write the report again.")),
    data.evaluations.length > 0 && section("Evaluations", table("Evaluations", runColumns, data.evaluations)),
    section("Calls, by the rule that resolved them", table("Call rules", ruleColumns, data.call_rules)),
  ];
}
