// Where the data come from, and which view uses which source.

const VIEWS = WORLD && {
  Map: ["territories", "land_borders"],
  States: ["states", "capabilities"],
  Conflicts: [...Object.keys(CONFLICT_SOURCES), "disputes", "dispute_locations", "rivalries"],
  Treaties: ["alliances"],
  Leaders: ["leaders"],
  Neighbours: ["contiguity"],
  Organisations: ["igos"],
  Indicators: WORLD.indicators.map(({ source }) => source),
  "Latest months": WORLD.monthlySources,
};

// Many of the World Bank's titles differ only in a code at their end.
const sourceTitle = ({ title, source }) =>
  (title ?? source).replace(/, (\w+)$/, (_, series) => `: ${series.replaceAll("_", " ")}`);

function sourceLinks(names) {
  const loaded = distinct(names).filter((name) => SOURCES.has(name));
  const links = loaded.map((source) => link(address(["sources"], { source }), sourceTitle(SOURCES.get(source))));
  return links.length > 0 && el("p", { class: "sources" }, "Sources: ", joined(links, " · "));
}

const sourcesOf = (...views) => sourceLinks(views.flatMap((name) => VIEWS[name]));

function sourcesPage() {
  const chosen = asked("source", [...SOURCES.keys()]);
  const views = ({ source }) => Object.keys(VIEWS).filter((name) => VIEWS[name].includes(source));
  const analyses = ({ source }) => DATA.analyses.filter(({ sources }) => sources.includes(source));
  const isPublic = ({ url }) => /^https?:\/\//.test(url ?? "");
  const years = ({ first_year, last_year }) => (first_year === null ? "Present day" : span(first_year, last_year));

  function bar({ first_year, last_year }) {
    const share = (year) => 100 * clamp((year - FIRST_YEAR) / YEARS.length, 0, 1);
    const [left, right] = first_year === null ? [99, 100] : [Math.min(share(first_year), 99), share(last_year + 1)];
    return el(
      "div",
      { class: "extent" },
      el("div", { style: `margin-left: ${left}%; width: ${Math.max(right - left, 1)}%` }),
    );
  }
  const described = (source) => [
    el("strong", {}, isPublic(source) ? outsideLink(source.url, sourceTitle(source)) : sourceTitle(source)),
    aside(` version: ${source.version}`),
    folded(source.source, "Terms and citation", () => [
      soft(withLinks(source.licence)),
      soft("Cite: ", withLinks(source.citation)),
      soft("Its name in commands: ", el("code", {}, source.source)),
    ]),
  ];
  const usedBy = (source) => [
    el(
      "div",
      {},
      (views(source).length && `Views: ${views(source).join(", ")}`) ||
        (!analyses(source).length && "Only the panels and BI tables"),
    ),
    analyses(source).length > 0 && aside("Analyses: ", joined(analyses(source).map(analysisLink))),
  ];
  const fields = [
    { title: "Source", wide: true, value: sourceTitle, show: described },
    { title: "Years", value: years, show: (source) => [years(source), bar(source)] },
    {
      title: "Used by",
      wide: true,
      value: (source) => [...views(source), ...analyses(source).map(({ title }) => title)].join("; "),
      show: usedBy,
    },
    ...["version", "url", "licence", "citation"].map((title) => ({
      title: capitalised(title),
      only: "file",
      value: (source) => source[title],
    })),
  ];
  if (chosen) view.kept[chosen] ??= true;
  const rows = [...SOURCES.values()].sort((one, other) => byName(sourceTitle(one), sourceTitle(other)));
  return {
    title: () => "Sources",
    content: [
      el("h1", {}, "Sources"),
      soft(
        "Outside a source's years its values are missing, not zero. A title links to where its publisher offers the data.",
      ),
      table("Sources", fields, rows, {
        most: Infinity,
        rowAttributes: ({ source }) => ({ "aria-current": source === chosen && "true" }),
      }),
      section(
        "What the last refresh changed",
        el(
          "ul",
          { class: "soft" },
          DATA.changes.map((sentence) => el("li", {}, sentence)),
        ),
      ),
    ],
  };
}
