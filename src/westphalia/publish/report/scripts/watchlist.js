// The forecasts. No probability is shown without what came of such probabilities in the tests.

const RANKED = new WeakMap();

function rankedPairs(watchlist) {
  if (!RANKED.has(watchlist)) {
    const pairs = watchlist.pairs.map(([a, b, rank, probability, reasons]) => ({ a, b, rank, probability, reasons }));
    RANKED.set(
      watchlist,
      pairs.filter(({ a, b }) => STATES.has(a) && STATES.has(b)),
    );
  }
  return RANKED.get(watchlist);
}

const watchlistTitle = ({ title, year }) => `${title} in ${year}`;
const bandOf = (bands, probability) => bands.find(({ high }) => probability < high) ?? bands.at(-1);
const UNTESTED = "No track record is stored for it. Run westphalia refresh.";
const trackRecord = (bands, probability) => bandOf(bands, probability)?.words ?? UNTESTED;
// Lists for a year that is over are there to be checked, and only the watchlist's own page has them.
const currentLists = (watchlists) => watchlists.filter(({ year }) => year === watchlists[0].year);

// In a table, the sentence of `trackRecord` would be the same for many rows, so it is cut to its numbers.
function shortRecord(bands, probability) {
  const band = bandOf(bands, probability);
  if (!band?.rows) return trackRecord(bands, probability);
  const [low, high] = [band.low, band.high].map((share) => `${amount(100 * share)}%`);
  const given = band.low === 0 ? `under ${high}` : band.high >= 1 ? `of ${low} or more` : `of ${low} to ${high}`;
  return `${WHOLE.format(band.events)} of ${WHOLE.format(band.rows)} forecasts ${given} came true`;
}

function watchlistTable(watchlist, pairs, name, most) {
  const probability = (pair) => [
    el("strong", {}, percent(pair.probability)),
    el("span", { class: "meter" }, el("span", { style: `width: ${100 * pair.probability}%` })),
  ];
  const fields = [
    { title: "Rank", number: true, value: ({ rank }) => rank },
    ...pairFields(() => watchlist.year),
    {
      title: "Probability",
      value: (pair) => pair.probability,
      show: (pair) => el("span", { class: "probability" }, probability(pair)),
    },
    {
      title: "Track record in tests",
      wide: true,
      value: (pair) => trackRecord(watchlist.bands, pair.probability),
      show: (pair) => shortRecord(watchlist.bands, pair.probability),
    },
    {
      title: "Main reasons",
      wide: true,
      value: ({ reasons }) => reasons,
      show: ({ reasons }) => aside(capitalised(reasons)),
    },
  ];
  return table(name, fields, pairs, { most, empty: "It is in no pair of this list." });
}

function stateRisk(watchlist, ccode) {
  const risk = watchlist.risks[ccode];
  if (risk === undefined) return null;
  return paragraph(
    `${nameOf(ccode, watchlist.year)}, with any state: `,
    el("strong", {}, percent(risk)),
    ". ",
    aside(trackRecord(watchlist.stateBands, risk)),
  );
}

function riskOfState(watchlists, ccode) {
  const boxes = currentLists(watchlists).map((watchlist) => {
    const pairs = rankedPairs(watchlist).filter(involving(ccode));
    const name = `${watchlistTitle(watchlist)} for ${STATES.get(ccode).name}`;
    return (
      pairs.length > 0 &&
      box(
        watchlistTitle(watchlist),
        soft(watchlist.meaning),
        stateRisk(watchlist, ccode),
        watchlistTable(watchlist, pairs, name, 3),
      )
    );
  });
  return boxes.some(Boolean) && section("Forecast", boxes);
}

function riskOfPair(watchlists, a, b) {
  const boxes = currentLists(watchlists).map((watchlist) => {
    const pair = rankedPairs(watchlist).find(between(a, b));
    if (!pair) return null;
    return box(
      watchlistTitle(watchlist),
      el(
        "p",
        { class: "lead" },
        percent(pair.probability),
        " ",
        link(address(["watchlist"], { list: watchlist.id, state: a }), `rank ${WHOLE.format(pair.rank)}`),
      ),
      paragraph(trackRecord(watchlist.bands, pair.probability)),
      soft(pair.reasons && `Main reasons: ${pair.reasons}. `, watchlist.meaning),
    );
  });
  return boxes.some(Boolean) && section("Forecast", columns(boxes));
}

async function watchlistPage() {
  const watchlists = await part("watchlists");
  const ids = watchlists.map(({ id }) => id);
  const chosen = () => watchlists[ids.indexOf(asked("list", ids, ids[0]))];
  const title = () =>
    `Watchlist: ${watchlistTitle(chosen())}${chosenState() ? ` for ${STATES.get(chosenState()).name}` : ""}`;

  const opening = () => [
    el("p", { class: "lead" }, chosen().meaning ?? watchlistTitle(chosen())),
    paragraph(chosen().record),
  ];
  function ranking() {
    const [watchlist, ccode] = [chosen(), chosenState()];
    const pairs = ccode ? rankedPairs(watchlist).filter(involving(ccode)) : rankedPairs(watchlist);
    return [
      ccode && stateRisk(watchlist, ccode),
      watchlistTable(watchlist, pairs, title(), 25),
      soft(
        `From data through ${watchlist.dataThrough}. The reasons are what the model leans on, not causes. `,
        watchlist.notes.join(" "),
      ),
      watchlist.bands.length > 0 &&
        folded("bands", "The whole track record", () => list(watchlist.bands.map(({ words }) => words))),
    ];
  }

  return () => {
    if (!watchlists.length)
      return {
        title: () => "Watchlist",
        content: [el("h1", {}, "Watchlist"), soft("There is no forecast yet. Run westphalia refresh.")],
      };
    const lists = toggles(
      "Which list",
      watchlists.map((watchlist) => [watchlist.id, watchlistTitle(watchlist)]),
      () => chosen().id,
      (id) => step({ list: id }),
    );
    const sources = DATA.analyses.find(({ name, network }) => name === "forecast" && !network)?.sources ?? [];
    return {
      title,
      content: [
        el("h1", {}, "Watchlist"),
        controls(lists),
        following(opening),
        controls(stateFilter()),
        following(ranking),
        sourceLinks(sources),
      ],
    };
  };
}
