// The latest months, and the alerts. They monitor the news, and foretell nothing.

const DISCLAIMER = "Alerts monitor the news of a month. They foretell nothing.";
const monthsOf = (series) => range(series.first, series.last);
const isObserved = (series, month) => series.observed[month - series.first] > 0;
const isProvisional = (series, month) => series.provisionalFrom !== null && month >= series.provisionalFrom;
const rowsOf = (series) => series.rows.filter(({ a, b }) => STATES.has(a) && STATES.has(b));

// Null where there is no data.
function monthlyValue(series, row, month) {
  if (!isObserved(series, month)) return null;
  const isUncovered = series.uncovered.includes(row.a) || series.uncovered.includes(row.b);
  return row.values[row.months.indexOf(month - series.first)] ?? (isUncovered ? null : series.fill);
}

function caveats(series, month) {
  const share = series.observed[month - series.first];
  return present([
    isProvisional(series, month) && "provisional",
    share < 1 && `from ${Math.round(100 * share)}% of its days`,
  ]).join(", ");
}

function monthlyChart(series, row) {
  const valueAt = (month) => monthlyValue(series, row, month);
  const describe = (month) => [amount(valueAt(month)), caveats(series, month)];
  const chart = barChart(series.title, monthSteps(series.first, series.last), valueAt, COLORS.red, describe);
  return filled(
    chart,
    {},
    isProvisional(series, series.last) &&
      soft(`Provisional from ${monthInWords(Math.max(series.provisionalFrom, series.first))}.`),
  );
}

const alertField = (series) => ({
  title: "Series",
  value: (alert) => series.find(({ name }) => name === alert.series)?.title ?? alert.series,
});
const ALERT_FIELDS = [
  { title: "Rank", number: true, value: ({ rank }) => rank },
  ...pairFields(({ month }) => yearOf(month)),
  { title: "That month", number: true, value: ({ value }) => value, show: ({ value }) => amount(value) },
  { title: "Expected", number: true, value: ({ expected }) => expected, show: ({ expected }) => amount(expected) },
];
const knownAlerts = ({ alerts }) => alerts.filter(({ a, b }) => STATES.has(a) && STATES.has(b));

// `a` and `b` are the same for a single state.
function latestSection(months, a, b, isWanted, name) {
  const charts = months.series.flatMap((series) =>
    series.rows.filter(between(a, b)).map((row) => monthlyChart(series, row)),
  );
  const alerts = knownAlerts(months)
    .filter(isWanted)
    .sort((one, other) => other.month - one.month || one.rank - other.rank);
  const month = { title: "Month", value: (alert) => isoMonth(alert.month), show: (alert) => monthInWords(alert.month) };
  if (!charts.length && !alerts.length) return null;
  return section(
    "The latest months",
    halves(charts),
    alerts.length > 0 &&
      box(
        "Alerts",
        table(`Alerts for ${name}`, [month, ...ALERT_FIELDS, { ...alertField(months.series), wide: true }], alerts, {
          most: 5,
        }),
        soft(DISCLAIMER),
      ),
    sourcesOf("Latest months"),
  );
}

// A coalition's deaths count for each of its pairs, so the pairs of one state are not added up.
const monthsOfState = (months, ccode) => latestSection(months, ccode, ccode, involving(ccode), STATES.get(ccode).name);
const monthsOfPair = (months, a, b) => latestSection(months, a, b, between(a, b), pairName(a, b, LAST_YEAR));

// For the map's panel.
function monthsOfYear(year) {
  if (!WORLD.lastYearWithMonths || year < DEFAULT_YEAR) return null;
  return paragraph(link("#latest", "The latest months and alerts ›"));
}

function sparkline(series, row, chosen) {
  const values = monthsOf(series).map((month) => monthlyValue(series, row, month) ?? 0);
  const largest = Math.max(...values.map(Math.abs)) || 1;
  const bar = (value, at) =>
    svg("path", {
      class: series.first + at === chosen && "current",
      d: `M${at} 1v${-Math.abs(value) / largest}h0.75V1z`,
    });
  return svg(
    "svg",
    {
      class: "sparkline",
      viewBox: `0 0 ${values.length} 1`,
      width: 6 * values.length,
      preserveAspectRatio: "none",
      "aria-hidden": "true",
    },
    values.map(bar),
  );
}

function highestIn(series, month, ccode) {
  if (!isObserved(series, month)) return box(series.title, missing(`No data for ${monthInWords(month)}.`));
  const value = (row) => monthlyValue(series, row, month);
  const rows = rowsOf(series)
    .filter((row) => value(row) && (!ccode || involving(ccode)(row)))
    .sort((one, other) => value(other) - value(one));
  const year = yearOf(month);
  const state = {
    title: "State",
    value: ({ a }) => nameOf(a, year),
    show: ({ a }) => stateLink(a, clamp(year, FIRST_YEAR, LAST_YEAR)),
  };
  const fields = [
    ...(series.ofStates ? [{ title: "ccode", only: "file", value: ({ a }) => a }, state] : pairFields(() => year)),
    { title: monthInWords(month), number: true, value, show: (row) => amount(value(row)) },
    { title: `Since ${monthInWords(series.first)}`, only: "screen", show: (row) => sparkline(series, row, month) },
  ];
  const title = [series.title, caveats(series, month) && aside(` (${caveats(series, month)})`)];
  return box(title, table(`${series.name} in ${isoMonth(month)}`, fields, rows, { most: 10 }));
}

function alertsIn(months, month, ccode) {
  const alerts = knownAlerts(months).filter((alert) => alert.month === month && (!ccode || involving(ccode)(alert)));
  const boxes = [...grouped(alerts, alertField(months.series).value)].map(([title, rows]) =>
    box(title, table(`Alerts of ${rows[0].series} in ${isoMonth(month)}`, ALERT_FIELDS, rows, { most: 10 })),
  );
  return section(
    "Alerts",
    soft(
      "The pairs that rose most above their own average of up to twelve months before. What is expected is never quite zero. ",
      DISCLAIMER,
    ),
    boxes.length ? halves(boxes) : paragraph("None is stored for this month."),
  );
}

async function latestPage() {
  const months = await part("months");
  const observed = months.series.flatMap((series) => monthsOf(series).filter((month) => isObserved(series, month)));
  const all = distinct([...observed, ...months.alerts.map(({ month }) => month)]).sort((one, other) => other - one);
  const names = all.map(isoMonth);
  // The month that has just begun has no alerts yet.
  const latest = isoMonth(Math.max(...months.alerts.map(({ month }) => month)));
  const chosen = () => all[names.indexOf(asked("month", names, months.alerts.length ? latest : names[0]))];
  const title = () => `${chosenState() ? STATES.get(chosenState()).name : "The world"} in ${monthInWords(chosen())}`;
  const lists = () => [
    alertsIn(months, chosen(), chosenState()),
    section("The highest", halves(months.series.map((series) => highestIn(series, chosen(), chosenState())))),
  ];
  return () => {
    if (!all.length)
      return {
        title: () => "Latest",
        content: [el("h1", {}, "Latest"), soft("No monthly data are loaded. Run westphalia refresh.")],
      };
    const picker = choice(
      "Month",
      all.map((month) => [isoMonth(month), monthInWords(month)]),
      isoMonth(chosen()),
      (month) => change({ month }),
    );
    return {
      title,
      content: [
        following(title, {}, "h1"),
        controls(picker, stateFilter()),
        following(lists),
        sourcesOf("Latest months"),
      ],
    };
  };
}
