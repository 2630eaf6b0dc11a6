// A file's or a component's risk with the figures behind it, its tests, and who knows it.

// The risk map's factors. `says` words a factor's figure.
const FACTORS = {
  churn: { label: "churn", says: (value) => `${number(value)} commits, with old ones counting less` },
  fixes: { label: "fixes", says: (value) => `${number(value)} fixes, with old ones counting less` },
  complexity: { label: "complexity", says: (value) => `${number(value)}, summed over its functions` },
  fan_in: { label: "dependent files", says: (value) => `${counted(value, "file depends", "files depend")} on it` },
  dependents: { label: "dependent components", says: (value) => `${counted(value, "component depends", "components depend")} on this one` },
  untested: { label: "untested lines", says: (value) => `${percent(value)} of its lines did not run in the tests` },
  bus_factor: { label: "few experts", says: (value) => `A bus factor of ${value}` },
  findings: { label: "findings", says: (value) => `${counted(value, "error or warning", "errors and warnings")} in imported reports` },
  suspicion: { label: "failures", says: (value) => `Failing tests or recorded failures point at it, with a strength of ${percent(value)}` },
};

const points = (score) => score.toFixed(2);

function componentRiskReason({ risk }) {
  const file = fileAt(risk.path);
  if (!file?.risk) return null;
  return paragraph(
    "A component takes the score of its riskiest file. That is ", nodeLink(file), `, at ${points(file.risk.score)} (${file.risk.level}). `,
    risk.dependents > 0 && `${counted(risk.dependents, "other component depends", "other components depend")} on this one, which adds ${points(risk.score - file.risk.score)}`,
    risk.dependents > 0 && (risk.level === file.risk.level ? "." : ` and makes it ${risk.level}, although none of its files is.`),
    risk.dependents > 0 && " The other factors below are the file's.");
}

function riskSection(subject) {
  const { risk } = subject;
  const starts = data.risk_levels.slice(1).map(({ level, lowest }) => `${level} from ${lowest}`);
  const columns = [
    { name: "factor", value: (cause) => FACTORS[cause.name].label },
    { name: "figure", value: (cause) => FACTORS[cause.name].says(risk[cause.name]) },
    {
      name: "points", value: (cause) => cause.share, text: (cause) => points(cause.share * risk.score),
      show: (cause) => [points(cause.share * risk.score), element("span", { class: "bar", style: `width: ${4 * cause.share}rem` })],
    },
  ];
  const lacking = present([risk.untested === null && "coverage report", risk.findings === null && "linter's finding"]);
  return section(["Risk: ", riskText(subject)],
    paragraph(`Its score is ${points(risk.score)}. A score is `, inWords(starts), ". ",
      risk.confidence.samples && `In a back-test on other repositories, ${percent(risk.confidence.value)} of ${number(risk.confidence.samples)} files at this level needed a fix within a year.`),
    subject.kind !== "file" && componentRiskReason(subject),
    doubtList(risk.doubts),
    table("Risk factors", columns, risk.causes, { empty: "No factor adds to it." }),
    lacking.length > 0 && quiet(`No imported ${lacking.join(" or ")} is about this code, so the score has nothing from that.`));
}

function testsSentence({ functions, tested, measured, outdated }) {
  const inferred = "inferred from the call graph and from the names of tests, so a test may reach a function and never run it";
  const basis = measured === 0 ? `This is ${inferred}.`
    : measured === functions ? "This was measured by a coverage report."
      : `A coverage report measured ${number(measured)} of them. The rest is ${inferred}.`;
  return [
    paragraph(`${number(tested)} of ${counted(functions, "function")} ${tested === 1 ? "has" : "have"} a known test. ${basis}`),
    outdated > 0 && warning(`${counted(outdated, "function is", "functions are")} in a file that has changed since it was measured.`),
  ];
}

function ownersSection(subject) {
  const columns = [
    { name: "person", value: (expert) => expert.name, show: (expert) => [expertLink(expert), expert.is_departed && element("small", { class: "warning" }, "no commit in the last year")] },
    { ...field("share"), show: (expert) => percent(expert.share) }, field("changes"), { name: "last change", value: (expert) => expert.last_at.slice(0, 10) },
  ];
  return section("Who knows it",
    subject.declared.length > 0 && paragraph("CODEOWNERS names ", inWords(subject.declared), "."),
    table("Experts", columns, subject.experts, { empty: "No commit by a person shows who knows this." }),
    subject.bus_factor > 0 && quiet(`Its bus factor is ${subject.bus_factor}: ${counted(subject.bus_factor, "person holds", "people hold")} over half of the knowledge of it. Shares are estimated from commits, and recent ones count more.`),
    doubtList(subject.owner_doubts));
}

function standingSections(subject) {
  return pair(
    subject.risk && riskSection(subject),
    element("div", {}, ownersSection(subject), subject.tests && section(`Tested: ${testedText(subject)}`, testsSentence(subject.tests))));
}
