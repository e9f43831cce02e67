// Two states: all that happened between them, as a chart and as a dated list.

// Each lane of the chart, with the `kind` of its events.
const LANES = [
  { kind: "War", source: "wars", color: "#6d1410" },
  { kind: "Armed conflict", source: "armed_conflicts", color: COLORS.red },
  { kind: "Deaths", source: WORLD?.deathsSource, color: COLORS.red },
  { kind: "Dispute", source: "dyadic_disputes", color: "#d9603b" },
  { kind: "Crisis", source: "icb", color: COLORS.orange },
  { kind: "Rivalry", source: "rivalries", color: COLORS.grey },
  { kind: "Defence pact", source: "alliances", color: COLORS.blue },
  { kind: "Other treaty", source: "alliances", color: "#6fa5d0" },
  { kind: "Border", source: "contiguity", color: "#3f8f77" },
];

function eventsBetween(a, b) {
  const treaty = (tie) => ({
    ...tie,
    kind: tie.defense ? "Defence pact" : "Other treaty",
    name: treatyName(tie),
    details: [`promises ${AND.format(obligationsOf(tie))}`, oneSided(tie, tie.first), treatyNumber(tie)],
  });
  const events = [
    ...EPISODES.filter(between(a, b)),
    ...TREATY_TIES.filter(between(a, b)).map(treaty),
    ...tiesOf("rivalries")
      .filter(between(a, b))
      .map((tie) => ({ ...tie, kind: "Rivalry", name: "Strategic rivalry", details: ["as judged with hindsight"] })),
    ...tiesOf("borders")
      .filter(between(a, b))
      .map((tie) => ({ ...tie, kind: "Border", name: capitalised(WORLD.labels.contiguity[tie.type] ?? "border") })),
  ];
  return events.sort((one, other) => one.start.localeCompare(other.start));
}

function laneChart(events, years) {
  const lanes = LANES.filter(({ source }) => coverage(source));
  if (!lanes.length) return soft("No source of ties is loaded.");
  const all = range(years[0], years.at(-1));
  const y = {
    field: "kind",
    type: "nominal",
    scale: { domain: lanes.map(({ kind }) => kind), paddingInner: 0.25 },
    axis: { labelLimit: 110, grid: false },
  };
  const unknown = lanes.flatMap(({ kind, source }) =>
    runs(all.filter((year) => !covers(source, year) || !years.includes(year))).map((run) => ({ ...run, kind })),
  );
  const marked = lanes.flatMap(({ kind, color }) =>
    events.filter((event) => event.kind === kind).map(({ first, last }) => ({ first, last, kind, color })),
  );
  const color = { field: "color", type: "nominal", scale: null };
  const layers = [
    bands(unknown, { color: COLORS.noData }, { y }),
    bands(marked, { strokeWidth: 1 }, { y, fill: color, stroke: color }),
  ];
  function describe(year) {
    const names = events.filter(during(year)).map(eventInWords);
    return names.length ? distinct(names) : "Nothing is recorded";
  }
  return [
    timeChart({
      title: "Their ties over the years",
      steps: yearSteps(years),
      layers,
      describe,
      height: 26 * lanes.length,
      left: 104,
    }),
    noDataKey(),
  ];
}

const eventInWords = ({ kind, name }) =>
  ["War", "Dispute", "Crisis", "Border"].includes(kind) && !name.startsWith(kind) ? `${kind}: ${name}` : name;

function eventTable(events, name) {
  const details = (event) => capitalised(present(event.details).join("; "));
  const rows = new Map();
  const fields = [
    {
      title: "When",
      only: "screen",
      show: (event) => rows.set(event, el("div", { class: "when" }, datesOf(event))).get(event),
    },
    { title: "Start", only: "file", value: ({ start }) => start },
    { title: "End", only: "file", value: ({ end, ongoing }) => (ongoing ? null : end) },
    { title: "Kind", value: ({ kind }) => kind },
    {
      title: "Name",
      wide: true,
      value: (event) => event.name,
      show: (event) => [el("strong", {}, event.name), " ", aside(details(event))],
    },
    { title: "Details", only: "file", value: details },
  ];
  const drawn = table(name, fields, events, {
    most: Infinity,
    empty: "Nothing is recorded between them in the years that the data cover.",
  });
  follow(() =>
    rows.forEach((cell, event) =>
      cell.closest("tr").setAttribute("aria-current", during(view.year)(event) ? "date" : "false"),
    ),
  );
  return drawn;
}

function pairInYear(a, b, years) {
  const year = view.year;
  if (!years.includes(year))
    return [
      missing(`They were not both in the state system in ${year}, only in ${yearsInWords(years)}.`),
      nearestYearButton(years),
    ];
  const conflict = conflictsIn(year).find(between(a, b));
  const treaties = distinct(treatiesBetween(a, b, year).map(treatyInWords));
  const leaders = [a, b]
    .filter((ccode) => leaderNames(ccode, year))
    .map((ccode) => `${leaderNames(ccode, year)} (${nameOf(ccode, year)})`);
  return [
    el(
      "p",
      { class: "lead" },
      conflict
        ? [lineKey(LEVELS.get(conflict.level).style), `${conflictInWords(conflict)}.`]
        : hasConflictData(year) && "No conflict is recorded.",
    ),
    hasTreatyData(year) && paragraph(aside(`Treaties${asOf("alliances", year)}: `), treaties.join("; ") || "none"),
    leaders.length > 0 && paragraph(aside("Leaders: "), leaders.join("; ")),
    conflictCoverage(year),
  ];
}

function sharedIgos(byPair, a, b, years) {
  const [first, text] = byPair[`${Math.min(a, b)}-${Math.max(a, b)}`]?.split(":") ?? [];
  if (!text) return null;
  const counts = text.split(",");
  const shared = (year) => (counts[year - first] ? Number(counts[year - first]) : null);
  return barChart("Organisations that both belonged to", yearSteps(years), shared, COLORS.grey);
}

async function pairPage(firstCode, secondCode) {
  const [a, b] = [askedState(firstCode), askedState(secondCode)];
  if (a === b) throw new NotFound("A pair needs two different states.");
  const years = yearsOf(a).filter((year) => isMember(b, year));
  const [watchlists, months, igos] = await Promise.all([part("watchlists"), part("months"), part("igos")]);
  return () => {
    startYear(years);
    const title = () => `${nameOf(a, view.year)} and ${nameOf(b, view.year)} in ${view.year}`;
    const heading = el(
      "div",
      { class: "heading" },
      following(() => [stateLink(a, view.year), " and ", stateLink(b, view.year), ` in ${view.year}`], {}, "h1"),
      statePicker("Another partner…", (other) => go(address(["pair", a, other], { year: view.year }))),
    );
    if (!years.length)
      return { title, content: [heading, missing("The two were never in the state system together.")] };
    const events = eventsBetween(a, b);
    const charts = el(
      "div",
      { class: "beside" },
      el("h2", { class: "unseen" }, "Over the years"),
      laneChart(events, years),
      sharedIgos(igos, a, b, years),
    );
    return {
      title,
      content: [
        yearBar((year) => conflictsIn(year).find(between(a, b))?.level ?? 0),
        heading,
        following(() => pairInYear(a, b, years), { id: "status" }),
        el(
          "div",
          { class: "chart-and-list" },
          charts,
          section("Between them", eventTable(events, `Between ${STATES.get(a).name} and ${STATES.get(b).name}`)),
        ),
        sourcesOf("Conflicts", "Treaties", "Leaders", "Neighbours", "Organisations"),
        monthsOfPair(months, a, b),
        riskOfPair(watchlists, a, b),
        indicators([a, b], years),
      ],
    };
  };
}
