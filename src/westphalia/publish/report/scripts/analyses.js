// The analyses, of the states and of a user's networks: a page each, which opens with its question and its answer.

const analysisPath = ({ network, name }) => (network ? ["networks", network, name] : ["analyses", name]);
const analysisLink = (analysis) => link(address(analysisPath(analysis)), analysis.title);

const answerOf = ({ finding, verdict }) => [finding, verdict && [" ", el("strong", {}, verdict)]];

function analysesPage() {
  const card = (analysis) =>
    el(
      "section",
      { class: "card" },
      el("h3", {}, analysisLink(analysis)),
      analysis.question && el("p", { class: "question" }, analysis.question),
      paragraph(answerOf(analysis)),
    );
  const groups = [...grouped(DATA.analyses, ({ network }) => network)];
  return {
    title: () => "Analyses",
    content: [
      el("h1", {}, "Analyses"),
      soft(
        groups.length
          ? "Each model is set against a simple baseline, and says so when the baseline wins."
          : "None has run yet. Run westphalia analyze.",
      ),
      groups.map(([network, analyses]) =>
        section(network ? `Your network “${network}”` : "The states", columns(analyses.map(card))),
      ),
    ],
  };
}

const enlarged = document.body.appendChild(el("dialog", { "aria-label": "The figure, enlarged" }));

// At least at its own size, so that its labels can be read on a phone.
function enlarge(image, title, width) {
  const picture = el("img", {
    src: image,
    alt: title,
    style: `width: ${Math.max(1.2 * width, Math.min(1.8 * width, innerWidth - 80))}px`,
  });
  refill(
    enlarged,
    controls(button("Close", () => enlarged.close())),
    el("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": "The figure" }, picture),
  );
  enlarged.showModal();
}

// As an image, an SVG can run no script.
function imageOf({ svg: drawing, png, size }) {
  if (png) return [`data:image/png;base64,${png}`, ...size];
  const [, width, height] = drawing.match(/<svg[^>]* width="([\d.]+)" height="([\d.]+)"/) ?? [];
  return [`data:image/svg+xml,${encodeURIComponent(drawing)}`, Number(width), Number(height)];
}

function figureOf({ title, caption, ...figure }) {
  const [image, width, height] = imageOf(figure);
  const picture = el("img", { src: image, alt: title, width, height });
  return el(
    "figure",
    { class: width <= 760 && "half", style: `width: ${width}px` },
    button([picture, aside("Enlarge")], () => enlarge(image, title, width)),
    el("figcaption", {}, caption),
  );
}

function resultTable({ name, columns: titles, rows }, analysis) {
  const fields = titles.map((title, at) => {
    const isNumber = rows.every((row) => row[at] === "" || NUMBER.test(row[at]));
    const rounded = (row) =>
      isNumber && /[.e]/i.test(row[at]) && !Number.isInteger(Number(row[at])) ? amount(Number(row[at])) : row[at];
    return { title, number: isNumber, value: (row) => row[at], show: rounded };
  });
  return folded(`${name}.csv`, [capitalised(name.replaceAll("_", " ")), aside(` ${count(rows.length, "row")}`)], () =>
    table(`${analysis.name} ${name}`, fields, rows, { scrolls: true }),
  );
}

function blocsOfStates() {
  startYear(BLOC_YEARS);
  const fields = [
    { title: "ccode", only: "file", value: (ccode) => ccode },
    { title: "State", value: (ccode) => nameOf(ccode, view.year) },
    { title: "Bloc", number: true, value: (ccode) => blocOf(ccode, view.year) },
  ];
  const saved = () =>
    saveCsv(
      `Blocs in ${view.year}`,
      fields,
      blocsIn(view.year).flatMap(({ members }) => members),
    );
  return el(
    "section",
    {},
    following(() => `The blocs in ${view.year}`, {}, "h2"),
    paragraph(blocBasis(LATENT)),
    yearBar((year) => Number(BLOC_YEARS.includes(year)) / 4),
    following(() => blocLists(view.year), { class: "columns broad" }),
    controls(
      following(() => link(address(["map"], { year: view.year, layer: "blocs" }), "Show them on the map")),
      button("Save as CSV", saved, { class: "quiet" }),
    ),
  );
}

function blocsOfNetwork(analysis, members) {
  const periods = distinct(members.map(({ period }) => period));
  const period = () => asked("period", periods, periods.at(-1));
  function lists() {
    const blocs = [
      ...grouped(
        members.filter((member) => member.period === period()),
        ({ bloc }) => bloc,
      ),
    ].sort(([one], [other]) => one - other);
    return blocs.map(([bloc, units]) =>
      box(
        [blocName(bloc), aside(` ${count(units.length, "member")}`)],
        paragraph(
          units
            .map(({ name }) => name)
            .sort(byName)
            .join("; "),
        ),
      ),
    );
  }
  const fields = ["period", "id", "name", "bloc"].map((title) => ({ title, value: (member) => member[title] }));
  return section(
    "The blocs",
    paragraph(blocBasis(analysis)),
    controls(
      periods.length > 1 &&
        choice(
          "Period",
          periods.map((name) => [name, name]),
          period(),
          (name) => change({ period: name }),
        ),
      button("Save as CSV", () => saveCsv(`Blocs of ${analysis.network}`, fields, members), { class: "quiet" }),
    ),
    following(lists, { class: "columns broad" }),
  );
}

async function analysisPage(network, name) {
  const at = DATA.analyses.findIndex((candidate) => candidate.network === network && candidate.name === name);
  if (at < 0)
    throw new NotFound(`This report has no analysis “${name}”${network ? ` of a network “${network}”` : ""}.`);
  const [analysis, { figures, tables, leftOut, members }] = [DATA.analyses[at], await part(`analysis-${at}`)];
  return () => ({
    title: () => (network ? `${analysis.title}: ${network}` : analysis.title),
    content: [
      soft(link("#analyses", "Analyses"), network && ` › ${network}`, ` › ${analysis.title}`),
      el("h1", {}, analysis.question || analysis.title),
      el("p", { class: "lead" }, answerOf(analysis)),
      !network && name === "forecast" && paragraph(link("#watchlist", "Open the watchlist")),
      !network && name === "alerts" && paragraph(link("#latest", "Open the latest months")),
      analysis === LATENT && BLOC_YEARS.length > 0 && blocsOfStates(),
      members.length > 0 && blocsOfNetwork(analysis, members),
      figures.length > 0 && section("Figures", el("div", { class: "figures" }, figures.map(figureOf))),
      section(
        "The numbers",
        folded("scores", "The result in detail", () =>
          el(
            "ul",
            {},
            analysis.detail.map((sentence) => el("li", {}, sentence)),
          ),
        ),
        tables.map((result) => resultTable(result, analysis)),
        leftOut.length > 0 && soft(`Too long for this page, and in ${analysis.folder}: ${leftOut.join(", ")}.`),
      ),
      sourceLinks(analysis.sources),
    ],
  });
}
