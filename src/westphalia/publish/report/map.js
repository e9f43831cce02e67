// The world in one year.

const BLOC_COLORS = ["#6aa6d6", "#c3e2f0", "#f7eba8", "#e6b04a"];
const [NO_BLOC, LAND] = ["#d8d2c4", "#eeece7"];
const shown = { year: DATA.coverage.dyadic_disputes?.[1] ?? LAST, dispute: true, treaty: true, bloc: true };

const feature = (coordinates, more) => ({ type: "Feature", geometry: { type: "MultiPolygon", coordinates }, ...more });

function mapRows(year) {
  const members = DATA.states.filter((state) => state.years.includes(year));
  const about = (state) => {
    const bloc = inYear(state, "bloc", year);
    const color = (shown.bloc && BLOC_COLORS[bloc - 1]) || NO_BLOC;
    return { ccode: state.ccode, name: nameOf(state.ccode, year), bloc: bloc ?? "no result", color };
  };
  // Of a state's territories in the year, the last one stands.
  const held = new Map(DATA.territories.filter(during(year)).map((territory) => [territory.ccode, territory.shape]));
  const lines = (ties) =>
    ties
      .filter((tie) => during(year)(tie) && tie.a in DATA.places && tie.b in DATA.places)
      .map(({ a, b, value }) => {
        const [[x, y], [x2, y2]] = [DATA.places[a], DATA.places[b]];
        return { a, b, x, y, x2, y2, value, pair: `${nameOf(a, year)} – ${nameOf(b, year)}`, level: LABELS.dispute[value] };
      });
  return {
    territories: members.filter((state) => held.has(state.ccode)).map((state) => feature(held.get(state.ccode), about(state))),
    states: members
      .filter((state) => state.ccode in DATA.places)
      .map((state) => ({ ...about(state), x: DATA.places[state.ccode][0], y: DATA.places[state.ccode][1] })),
    alliances: lines(shown.treaty ? TIES.treaty.filter(isAlliance) : []),
    disputes: lines(shown.dispute ? TIES.dispute : []),
  };
}

function mapSpec(width) {
  const points = [...DATA.land.flat(3), ...Object.values(DATA.places)];
  const extreme = (pick, axis) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
  const [west, south, east, north] = [extreme(Math.min, 0), extreme(Math.min, 1), extreme(Math.max, 0), extreme(Math.max, 1)];
  const scale = Math.min((width - 12) / (east - west), Math.max(innerHeight - 270, 300) / (north - south));
  const height = scale * (north - south) + 12;
  const translate = [width / 2 - (scale * (east + west)) / 2, height / 2 + (scale * (north + south)) / 2];
  const at = { longitude: { field: "x", type: "quantitative" }, latitude: { field: "y", type: "quantitative" } };
  const between = { ...at, longitude2: { field: "x2" }, latitude2: { field: "y2" } };
  const ofState = { fill: { field: "color", scale: null }, tooltip: [{ field: "name", title: "state" }, { field: "bloc" }] };
  const thin = Math.min(width / 900, 1);
  return {
    height,
    autosize: "none",
    padding: 0,
    projection: { type: "identity", reflectY: true, scale, translate },
    layer: [
      { data: { values: [feature(DATA.land.flat())] }, mark: { type: "geoshape", fill: LAND, stroke: LAND, strokeWidth: 1 } },
      { data: { name: "territories" }, mark: { type: "geoshape", stroke: "#fff", strokeWidth: 0.6, cursor: "pointer" }, encoding: ofState },
      { data: { name: "alliances" }, mark: { type: "rule", color: "#0b4f7c", strokeWidth: 0.6 * thin, opacity: { expr: "clamp(6 / sqrt(length(data('alliances'))), 0.1, 0.7)" } }, encoding: between },
      {
        data: { name: "disputes" },
        mark: { type: "rule", color: VERMILION, strokeCap: "round", cursor: "pointer" },
        encoding: {
          ...between,
          strokeWidth: { field: "value", type: "quantitative", scale: { domain: [1, 3, 5], range: [1, 1.3, 3.6].map((w) => w * Math.sqrt(thin)) }, legend: null },
          tooltip: [{ field: "pair" }, { field: "level" }],
        },
      },
      { data: { name: "states" }, mark: { type: "circle", size: 26 * thin, opacity: 1, stroke: "#39424c", strokeWidth: 0.7, cursor: "pointer" }, encoding: { ...at, ...ofState } },
    ],
  };
}

function aboutYear(year) {
  const noData = (what, source) =>
    el("span", { className: "missing" }, `No ${what} data` + (source in DATA.coverage ? `: they cover ${span(...DATA.coverage[source])}` : ""));
  const tied = (ties) => count(ties.filter(during(year)).length, "pair");
  const members = DATA.states.filter((state) => state.years.includes(year));
  const parts = [
    count(members.length, "state"),
    covers(SOURCE_OF.dispute, year) ? `${tied(TIES.dispute)} in a dispute` : noData("dispute", SOURCE_OF.dispute),
    covers(SOURCE_OF.treaty, year) ? `${tied(TIES.treaty.filter(isAlliance))} allied` : noData("alliance", SOURCE_OF.treaty),
    !members.some((state) => inYear(state, "bloc", year)) && "no blocs estimated",
    !covers("territories", year) && "no borders for this year, so states are points",
  ];
  return parts.filter(Boolean).flatMap((part, at) => [at ? " · " : "", part]);
}

function disputesIn(year) {
  if (!covers(SOURCE_OF.dispute, year)) return soft("The dispute data do not cover this year. That is not peace.");
  const ties = TIES.dispute.filter(during(year)).sort((one, other) => other.value - one.value);
  if (!ties.length) return soft("No dispute is recorded.");
  return columns(ties.map((tie) => el("div", { className: "soft" }, pairLink(tie.a, tie.b, year), `: ${LABELS.dispute[tie.value]}`)));
}

function mapPage() {
  const [label, status, listed] = [el("output", {}), el("p", { id: "status", style: "max-width: none" }), el("div", {})];
  let view;
  async function update() {
    label.value = shown.year;
    status.replaceChildren(...aboutYear(shown.year));
    listed.replaceChildren(el("h2", {}, `Disputes in ${shown.year}`), disputesIn(shown.year));
    map.classList.toggle("uncovered", !covers(SOURCE_OF.dispute, shown.year));
    if (!view) return;
    for (const [name, rows] of Object.entries(mapRows(shown.year))) view.data(name, rows);
    await view.runAsync();
  }
  const open = (_, item) => {
    const { ccode, a, b } = item?.datum ?? {};
    if (ccode || a) location.hash = ccode ? `#state/${ccode}` : `#pair/${a}/${b}`;
  };
  const map = Object.keys(DATA.places).length
    ? chart("A world map of disputes, alliances and blocs", mapSpec, (drawn) => ((view = drawn.addEventListener("click", open)), update()))
    : soft("There is no map, as the source land_borders is not loaded.");
  const slider = el("input", { type: "range", min: FIRST, max: LAST, ariaLabel: "Year" });
  Object.assign(slider, { value: shown.year, oninput: () => ((shown.year = slider.valueAsNumber), update()) });
  const toggle = (name, ...text) =>
    el("label", {}, el("input", { type: "checkbox", checked: shown[name], onchange: () => ((shown[name] = !shown[name]), update()) }), text);
  update();
  return [
    el("div", { className: "controls" }, label, slider),
    status,
    map,
    el(
      "div",
      { className: "controls" },
      toggle("dispute", key(VERMILION, "line"), "Dispute, thicker if more hostile"),
      toggle("treaty", key("#6f97b2", "line"), "Alliance"),
      toggle("bloc", " Blocs", BLOC_COLORS.map((color, at) => [key(color), `${at + 1}`]), key(NO_BLOC), "none"),
    ),
    soft("Choose a state or a dispute to open its page. Blocs are a model's estimate. Borders are those at the year's end."),
    listed,
  ];
}
