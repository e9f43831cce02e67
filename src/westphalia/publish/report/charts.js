// Vega-Lite charts. Colours differ in lightness or from blue to orange, which colour-blind readers can tell apart.

const [BLUE, ORANGE, VERMILION, NO_DATA] = ["#0072B2", "#E69F00", "#B02A00", "#d9dde2"];
const CONFIG = {
  font: "system-ui, sans-serif",
  background: "transparent",
  view: { stroke: null },
  axis: { gridColor: "#eef0f2", domain: false, tickColor: "#c5cad0", labelColor: "#5a6470", labelFontSize: 11, title: null },
  legend: { orient: "top", title: null, labelFontSize: 12 },
};
const waiting = [];
const views = [];

// A place for a chart, which `drawCharts` fills once it is on the page. `specify` takes the width in pixels.
function chart(description, specify, ready = () => {}) {
  const place = el("div", { className: "chart" });
  waiting.push(async () => {
    const spec = { description, config: CONFIG, autosize: { type: "fit-x", contains: "padding" }, ...specify(place.clientWidth) };
    const { view } = await vegaEmbed(place, { width: place.clientWidth, ...spec }, { actions: false, renderer: "canvas" });
    views.push(view);
    await ready(view);
  });
  return place;
}

async function drawCharts() {
  for (const view of views.splice(0)) view.finalize();
  await Promise.all(waiting.splice(0).map((draw) => draw()));
}

const yearAxis = (years) => ({
  type: "quantitative",
  scale: { domain: [years[0] - 0.5, years.at(-1) + 0.5], nice: false, zero: false },
  axis: { format: "d", tickMinStep: 1, tickCount: 6, grid: false },
});

// Runs of years as rectangles.
function bands(rows, years, mark, encoding = {}) {
  return {
    data: { values: rows.map((row) => ({ ...row, start: row.from - 0.5, end: row.to + 0.5, years: span(row.from, row.to) })) },
    mark: { type: "rect", ...mark },
    encoding: { x: { field: "start", ...yearAxis(years) }, x2: { field: "end" }, ...encoding },
  };
}

const greyed = (years, known) =>
  bands(gaps(years, known), years, { color: NO_DATA }, { tooltip: [{ field: "years" }, { field: "why" }] });

// `rows` have a year and a value. Years that are not `known` are grey.
function barsByYear(title, rows, years, known, color) {
  const bars = bands(rows.map(({ year, value }) => ({ from: year, to: year, value })), years, { color }, {
    y: { field: "value", type: "quantitative", scale: { domain: [0, Math.max(1, ...rows.map((row) => row.value))] }, axis: { tickMinStep: 1, tickCount: 3, format: "d", minExtent: 24 } },
    y2: { datum: 0 },
    tooltip: [{ field: "years", title: "year" }, { field: "value" }],
  });
  return box(title, chart(title, () => ({ height: 90, layer: [greyed(years, known), bars] })));
}

// A small chart for each indicator that one of these states has. A gap in the data is a gap in the line.
function indicatorCharts(states) {
  const years = states.flatMap((state) => state.years).sort((a, b) => a - b);
  const charts = Object.entries(DATA.indicators).map(([column, title]) => {
    const values = states.flatMap((state) =>
      runs(state.years.filter((_, at) => state[column][at] !== null)).flatMap((run) =>
        state.years
          .filter((year) => during(year)(run))
          .map((year) => ({ year, value: inYear(state, column, year), state: state.name, run: run.from })),
      ),
    );
    const spec = {
      height: 110,
      data: { values },
      mark: { type: "line", strokeWidth: 1.6, point: { size: 5 } },
      encoding: {
        x: { field: "year", ...yearAxis(years) },
        y: { field: "value", type: "quantitative", axis: { tickCount: 3, minExtent: 40 } },
        color: { field: "state", scale: { domain: states.map((state) => state.name), range: [BLUE, ORANGE] }, legend: null },
        detail: { field: "run" },
        tooltip: [{ field: "state" }, { field: "year" }, { field: "value" }],
      },
    };
    return box(title, values.length ? chart(title, () => spec) : soft("No data."));
  });
  return columns(charts);
}

const key = (color, shape = "") => el("span", { className: `key ${shape}`, style: `background: ${color}` });
