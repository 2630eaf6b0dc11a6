// What files are coloured by. Each measure has grades of [label, tone, test], and the first that fits is a file's.

const MEASURES = {
  risk: {
    label: "Risk",
    about: "How likely a change here is to go wrong: the level in the risk map.",
    value: ({ risk }) => (risk && risk.level !== "unknown" ? risk.level : null),
    grades: [["high", "bad", (v) => v === "high"], ["medium", "fair", (v) => v === "medium"], ["low", "good", () => true]],
  },
  churn: {
    label: "Churn",
    about: "Commits in the year up to the last commit.",
    value: (file) => file.last_year,
    grades: [["12 or more", "bad", (v) => v >= 12], ["4 to 11", "poor", (v) => v >= 4], ["1 to 3", "fair", (v) => v >= 1], ["none", "good", () => true]],
  },
  tests: {
    label: "Tests",
    about: "The share of its functions that tests run: measured where a coverage report was imported, and elsewhere inferred from the call graph.",
    value: ({ tests }) => tests && tests.tested / tests.functions,
    grades: [["under 25%", "bad", (v) => v < 0.25], ["25% to 50%", "poor", (v) => v < 0.5], ["50% to 75%", "fair", (v) => v < 0.75], ["75% or more", "good", () => true]],
  },
  bus: {
    label: "Bus factor",
    about: "How few people hold over half of the knowledge of it.",
    value: (file) => file.bus_factor,
    grades: [["1 or none", "bad", (v) => v <= 1], ["2", "fair", (v) => v === 2], ["3 or more", "good", () => true]],
  },
};

function gradeOf(measure, subject) {
  const value = measure.value(subject);
  return value === null ? ["unknown", "unknown"] : measure.grades.find(([, , fits]) => fits(value));
}

function legend(measure) {
  const each = ([label, tone]) => element("span", {}, swatch(tone), label);
  return element("div", { class: "controls" }, [...measure.grades, ["unknown", "unknown"]].map(each));
}

const riskTone = (subject) => gradeOf(MEASURES.risk, subject)[1];
const riskText = (subject) => subject.risk && [swatch(riskTone(subject)), subject.risk.level];
const testBasis = ({ measured, functions }) => (measured === 0 ? "inferred" : measured < functions ? "partly measured" : "measured");
const testedText = (subject) => subject.tests && `${percent(MEASURES.tests.value(subject))} (${testBasis(subject.tests)})`;
