// The analyses' figures, and where the data come from.

function analysesPage() {
  const figure = ({ image, width, caption }) =>
    el("figure", { style: `width: ${width}px` }, el("img", { src: image, alt: caption }), el("figcaption", {}, caption));
  return [
    el("h1", {}, "Analyses"),
    soft(DATA.analyses.length ? "Each score stands beside a naive baseline, and says so when the baseline wins." : "None has run yet."),
    DATA.analyses.map(({ name, summary, figures }) =>
      section(name, el("p", {}, summary), el("div", { className: "figures" }, figures.map(figure))),
    ),
  ];
}

function sourcesPage() {
  const dated = DATA.sources.filter((source) => source.first_year !== null);
  const rows = dated.map(({ source, first_year, last_year }) => ({ source, from: first_year, to: last_year }));
  const years = [FIRST, Math.max(LAST, ...rows.map((row) => row.to))];
  const coverage = bands(rows, years, { color: BLUE, clip: true }, {
    y: { field: "source", type: "nominal", sort: null, scale: { paddingInner: 0.35 }, axis: { ticks: false, labelLimit: 130 } },
    tooltip: [{ field: "source" }, { field: "years" }],
  });
  const described = ({ source, title, version, first_year, last_year, licence, citation }) =>
    el(
      "details",
      {},
      el("summary", {}, title, el("span", { className: "soft" }, ` ${source}, ${version}, ${first_year === null ? "present day" : span(first_year, last_year)}`)),
      soft(licence),
      soft("Cite: ", citation),
    );
  return [
    el("h1", {}, "Sources"),
    section("What the last refresh changed", el("ul", { className: "soft" }, DATA.changes.map((change) => el("li", {}, change)))),
    section("Coverage", soft("Outside a source's years its values are missing, not zero."), chart("The years that each source covers", () => ({ height: 19 * rows.length, ...coverage }))),
    section("Versions, terms and citations", DATA.sources.map(described)),
  ];
}
