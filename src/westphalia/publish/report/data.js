// The embedded data, and the questions that several pages ask of it.

const DATA = JSON.parse(document.getElementById("data").textContent);
const [FIRST, LAST] = DATA.years;
const STATES = new Map(DATA.states.map((state) => [state.ccode, state]));
const SOURCE_OF = { dispute: "dyadic_disputes", treaty: "alliances", border: "contiguity" };
const ALLIED = 2;
const LABELS = { ...DATA.labels, treaty: { 1: "non-aggression only", 2: "alliance without defence", 3: "defence pact" } };
const TIES = Object.fromEntries(
  Object.entries(DATA.ties).map(([kind, spells]) => [
    kind,
    spells.map(([a, b, from, to, value]) => ({ a, b, from, to, value })),
  ]),
);

const during = (year) => (spell) => spell.from <= year && year <= spell.to;
const involving = (ccode) => (tie) => tie.a === ccode || tie.b === ccode;
const isAlliance = (tie) => tie.value >= ALLIED;
const partnerIn = (tie, ccode) => (tie.a === ccode ? tie.b : tie.a);
const covers = (source, year) => source in DATA.coverage && DATA.coverage[source][0] <= year && year <= DATA.coverage[source][1];
const coveredBy = (source) => (year) => covers(source, year);
const inYear = (state, column, year) => state[column][state.years.indexOf(year)];
const nameOf = (ccode, year) => inYear(STATES.get(ccode), "names", year) ?? STATES.get(ccode).name;
const stateLink = (ccode, year) => link(`#state/${ccode}`, nameOf(ccode, year));
const pairLink = (a, b, year) => link(`#pair/${a}/${b}`, `${nameOf(a, year)} – ${nameOf(b, year)}`);

// Ascending years as runs of consecutive ones.
function runs(years) {
  const found = [];
  for (const year of years) {
    if (found.at(-1)?.to === year - 1) found.at(-1).to = year;
    else found.push({ from: year, to: year });
  }
  return found;
}

// The runs between the first and last of `years` that are not among them, or not `known`.
function gaps(years, known) {
  const members = new Set(years);
  const all = Array.from({ length: years.at(-1) - years[0] + 1 }, (_, at) => years[0] + at);
  return [
    ...runs(all.filter((year) => !members.has(year))).map((run) => ({ ...run, why: "not in the system" })),
    ...runs(years.filter((year) => !known(year))).map((run) => ({ ...run, why: "no data" })),
  ];
}

function statePicker(label, chosen, go) {
  const options = DATA.states.map((state) => el("option", { value: state.ccode, selected: state.ccode === chosen }, state.name));
  return el("select", { ariaLabel: label, onchange: (event) => (location.hash = go(event.target.value)) }, options);
}
