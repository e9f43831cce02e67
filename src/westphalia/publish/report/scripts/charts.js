// Charts over time. Vega-Lite draws each once. A layer above it takes the mouse, a finger and the keys alike.

const COLORS = {
  blue: "#1f6aa5",
  pale: "#9cc3e2",
  orange: "#b8620a",
  red: "#b3301c",
  grey: "#66717f",
  noData: "#e9ebee",
};
const CHART_CONFIG = {
  font: "system-ui, sans-serif",
  background: "transparent",
  aria: false,
  view: { stroke: null },
  axis: {
    gridColor: "#eef0f2",
    domainColor: "#c5cad0",
    tickColor: "#c5cad0",
    labelColor: "#525c68",
    labelFontSize: 12,
    title: null,
  },
  axisY: { domain: false, ticks: false, labelPadding: 6 },
};
const waitingCharts = [];

async function drawCharts() {
  for (const draw of waitingCharts.splice(0)) await draw();
}

const yearSteps = (years) => ({
  first: years[0],
  last: years.at(-1),
  inWords: String,
  axis: { format: "d", tickMinStep: 1 },
  chosen: () => view.year,
  choose: setYear,
});

// Choosing a month only reads its value.
function monthSteps(first, last) {
  const labelExpr = "utcFormat(utc(floor(datum.value / 12), datum.value % 12, 1), '%b %Y')";
  const every = [1, 3, 6, 12, 60, 120].find((months) => (last - first) / months <= 4) ?? 240;
  const values = range(first, last).filter((month) => month % every === 0);
  let chosen = last;
  return {
    first,
    last,
    inWords: monthInWords,
    axis: { labelExpr, values },
    chosen: () => chosen,
    choose: (month) => (chosen = month),
  };
}

// `layers` are Vega-Lite's, with x in `steps`. `describe` gives the lines that say what holds at a step.
function timeChart({ title, steps, layers, describe, height = 90, left = 54 }) {
  const padding = { left, top: 8, right: 14, bottom: 24 };
  const picture = el("div", { "aria-hidden": "true" });
  const style = `inset: ${padding.top}px ${padding.right}px ${padding.bottom}px ${left}px`;
  waitingCharts.push(async () => {
    const width = Math.max(picture.clientWidth - left - padding.right, 40);
    const scale = { domain: [steps.first - 0.5, steps.last + 0.5], nice: false, zero: false };
    const x = { type: "quantitative", scale, axis: { grid: false, tickCount: Math.ceil(width / 90), ...steps.axis } };
    const spec = { width, height, padding, autosize: "none", config: CHART_CONFIG, encoding: { x }, layer: layers };
    const drawing = await vegaEmbed(picture, spec, {
      actions: false,
      renderer: "svg",
      tooltip: false,
      hover: false,
      defaultStyle: false,
    });
    drawing.finalize();
  });
  return el(
    "div",
    { class: "chart", style: `height: ${height + padding.top + padding.bottom}px` },
    picture,
    reader(title, steps, describe, style),
  );
}

function reader(title, steps, describe, style) {
  const { first, last } = steps;
  const share = (at) => (at - first + 0.5) / (last - first + 1);
  const lines = (at) => present([steps.inWords(at), describe(at)]);
  const cursor = el("div", { class: "cursor" });
  const layer = el(
    "div",
    {
      class: "reader",
      style,
      role: "slider",
      tabindex: 0,
      "aria-label": title,
      "aria-valuemin": first,
      "aria-valuemax": last,
    },
    cursor,
  );

  function under({ clientX }) {
    const { left, width } = layer.getBoundingClientRect();
    return clamp(first + Math.floor(((clientX - left) / width) * (last - first + 1)), first, last);
  }
  function mark() {
    const at = clamp(steps.chosen(), first, last);
    cursor.hidden = at !== steps.chosen();
    cursor.style.left = `${100 * share(at)}%`;
    filled(layer, { "aria-valuenow": at, "aria-valuetext": lines(at).join(". ") });
  }
  function choose(at) {
    const before = layer.getBoundingClientRect().top;
    steps.choose(at);
    mark();
    // What follows the year above the chart may have grown, and the chart should stay under the finger.
    scrollBy(0, layer.getBoundingClientRect().top - before);
    const { left, width, top } = layer.getBoundingClientRect();
    requestAnimationFrame(() => showTooltip(lines(at), left + width * share(at), top));
  }

  follow(mark);
  return filled(layer, {
    onpointermove: (event) =>
      event.pointerType === "touch" || showTooltip(lines(under(event)), event.clientX, event.clientY),
    onpointerleave: hideUnlessTouched,
    onblur: hideTooltip,
    onclick: (event) => choose(under(event)),
    onkeydown: (event) => {
      const by = {
        ArrowLeft: -1,
        ArrowDown: -1,
        ArrowRight: 1,
        ArrowUp: 1,
        PageDown: -10,
        PageUp: 10,
        Home: -Infinity,
        End: Infinity,
      }[event.key];
      if (!by || event.altKey) return;
      event.preventDefault();
      choose(clamp(steps.chosen() + by, first, last));
    },
  });
}

// Rows with a `first` and a `last` step, as rectangles.
const bands = (rows, mark, encoding = {}) => ({
  data: { values: rows.map((row) => ({ ...row, from: row.first - 0.5, to: row.last + 0.5 })) },
  mark: { type: "rect", clip: true, ...mark },
  encoding: { x: { field: "from" }, x2: { field: "to" }, ...encoding },
});

// `valueAt` gives null for a step without data, which is grey.
function barChart(title, steps, valueAt, color, describe = (at) => amount(valueAt(at))) {
  const rows = range(steps.first, steps.last).map((at) => ({ first: at, last: at, value: valueAt(at) }));
  const unknown = runs(rows.filter(({ value }) => value === null).map(({ first }) => first));
  const values = rows.map(({ value }) => value ?? 0);
  const scale = { domain: [Math.min(0, ...values), Math.max(1, ...values)] };
  const y = {
    field: "value",
    type: "quantitative",
    scale,
    axis: { tickCount: Math.min(3, scale.domain[1]) },
  };
  const parted = rows.length <= innerWidth / 14 ? { stroke: "#fff", strokeWidth: 1 } : {};
  const layers = [
    bands(unknown, { color: COLORS.noData }),
    bands(
      rows.filter(({ value }) => value),
      { color, ...parted },
      { y, y2: { datum: 0 } },
    ),
  ];
  return box(
    title,
    timeChart({ title, steps, layers, describe: (at) => (valueAt(at) === null ? "No data" : describe(at)) }),
  );
}

// The second state's line is dashed. A gap in the data is a gap in the line.
function indicatorChart({ column, title }, ccodes, years) {
  const layers = ccodes.flatMap((ccode, at) => {
    const values = range(years[0], years.at(-1)).map((year) => ({ year, value: valueIn(ccode, column, year) }));
    const isAlone = ({ year, value }) =>
      value !== null && [-1, 1].every((by) => valueIn(ccode, column, year + by) === null);
    const axis = { tickCount: 3 };
    const encoding = { x: { field: "year" }, y: { field: "value", type: "quantitative", axis } };
    const color = [COLORS.blue, COLORS.orange][at];
    return [
      { data: { values }, mark: { type: "line", color, strokeWidth: 1.8, strokeDash: at ? [4, 2] : [] }, encoding },
      ...(values.some(isAlone)
        ? [{ data: { values: values.filter(isAlone) }, mark: { type: "circle", color, size: 12 }, encoding }]
        : []),
    ];
  });
  const describe = (year) =>
    ccodes.map(
      (ccode) =>
        `${nameOf(ccode, year)}: ${valueIn(ccode, column, year) === null ? "no data" : amount(valueIn(ccode, column, year))}`,
    );
  return box(title, timeChart({ title, steps: yearSteps(years), layers, describe }));
}

function indicators(ccodes, years) {
  const hasValues = ({ column }) => ccodes.some((ccode) => years.some((year) => valueIn(ccode, column, year) !== null));
  const held = WORLD.indicators.filter(hasValues);
  if (!held.length) return null;
  const key =
    ccodes.length > 1 && legend(ccodes.map((ccode, at) => [lineKey(["first", "second"][at]), STATES.get(ccode).name]));
  return section(
    "Indicators",
    key,
    columns(held.map((indicator) => indicatorChart(indicator, ccodes, years))),
    sourcesOf("Indicators"),
  );
}

const keyOf = (...marks) => svg("svg", { class: "swatch", viewBox: "-13 -7 26 14", "aria-hidden": "true" }, marks);
const lineKey = (style) => keyOf(svg("path", { class: `line ${style}`, d: "M-12 0H12" }));
const areaKey = (style, ...marks) =>
  keyOf(svg("rect", { class: `area ${style}`, x: -13, y: -7, width: 26, height: 14 }), marks);
const legend = (entries) =>
  el(
    "ul",
    { class: "legend" },
    entries.map((entry) => el("li", {}, entry)),
  );
const noDataKey = () => legend([[areaKey("unknown"), "No data, or not in the system. White is none."]]);
