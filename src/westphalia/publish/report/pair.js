// Two states.

const STRIPS = {
  dispute: ["Disputes", { 1: "#555555", 2: "#f6c9a8", 3: "#ee9a62", 4: "#d55e00", 5: "#5c2100" }],
  treaty: ["Treaties", { 1: "#b5dcf5", 2: "#56a5db", 3: "#004a75" }],
  border: ["Contiguity", { 1: "#005c43", 2: "#0f8a68", 3: "#3aab8b", 4: "#79c9b2", 5: "#b3e2d4" }],
};

function strip(kind, [a, b], years) {
  const [title, colors] = STRIPS[kind];
  const spells = TIES[kind].filter((tie) => tie.a === a && tie.b === b);
  const rows = spells.map((spell) => ({ ...spell, what: LABELS[kind][spell.value], color: colors[spell.value] }));
  const tied = bands(rows, years, {}, { color: { field: "color", scale: null }, tooltip: [{ field: "years" }, { field: "what" }] });
  const values = [...new Set(spells.map((spell) => spell.value))].sort();
  const frame = { padding: { left: 33, right: 5 }, height: 26, view: { stroke: "#dfe3e8" } };
  return el(
    "div",
    {},
    el("h3", {}, title, el("span", { className: "soft", style: "font-weight: normal" }, values.map((value) => [" ", key(colors[value]), LABELS[kind][value]]))),
    chart(title, () => ({ ...frame, layer: [greyed(years, coveredBy(SOURCE_OF[kind])), tied] })),
  );
}

function sharedIgos([a, b], years) {
  const [first, counts = ""] = (DATA.sharedIgos[`${a}-${b}`] ?? "").split(":");
  const rows = counts.split(",").flatMap((text, at) => (text ? [{ year: Number(first) + at, value: Number(text) }] : []));
  const known = new Set(rows.map((row) => row.year));
  return barsByYear("Shared memberships of IGOs", rows, years, (year) => known.has(year), "#6b7785");
}

function likeness(one, other) {
  const found = DATA.similar.find(([a, b]) => (a === one.iso3 && b === other.iso3) || (a === other.iso3 && b === one.iso3));
  return found && soft(`One is among the countries most like the other, with a cosine of ${found[3].toFixed(3)}.`);
}

function pairPage(first, second) {
  const one = STATES.get(first) ?? STATES.get(LIKELIEST?.a) ?? DATA.states[0];
  const other = STATES.get(second) ?? STATES.get(LIKELIEST?.b) ?? DATA.states.at(-1);
  const pair = [one.ccode, other.ccode].sort((a, b) => a - b);
  const years = one === other ? [] : one.years.filter((year) => other.years.includes(year));
  const head = [
    el(
      "div",
      { className: "controls" },
      statePicker("First state", one.ccode, (ccode) => `#pair/${ccode}/${other.ccode}`),
      statePicker("Second state", other.ccode, (ccode) => `#pair/${one.ccode}/${ccode}`),
    ),
    el("h1", {}, stateLink(one.ccode), " and ", stateLink(other.ccode)),
  ];
  if (!years.length) return [head, soft(one === other ? "Choose two different states." : "The two were never in the system together.")];
  const predicted = (forecast) => forecast.pairs.filter(({ a, b }) => a === pair[0] && b === pair[1]);
  return [
    head,
    likeness(one, other),
    section(
      "Timeline",
      Object.keys(STRIPS).map((kind) => strip(kind, pair, years)),
      sharedIgos(pair, years),
      soft(key(NO_DATA), "No data, or not both in the system. White is none."),
    ),
    section("Risk", eachForecast((forecast) => box(cutOff(forecast), predictedTable(forecast, predicted(forecast))))),
    section("Indicators", soft(key(BLUE, "line"), one.name, " ", key(ORANGE, "line"), other.name), indicatorCharts([one, other])),
  ];
}
