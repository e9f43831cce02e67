// One state.

function partnersByYear(state, ties) {
  return state.years.map((year) => ({ year, value: ties.filter(during(year)).length })).filter((row) => row.value);
}

function longestOpponents(ccode, disputes) {
  const opponents = new Map();
  for (const tie of disputes) {
    const { years = 0, last = 0 } = opponents.get(partnerIn(tie, ccode)) ?? {};
    opponents.set(partnerIn(tie, ccode), { years: years + tie.to - tie.from + 1, last: Math.max(last, tie.to) });
  }
  const longest = [...opponents].sort(([, one], [, other]) => other.years - one.years).slice(0, 10);
  const rows = longest.map(([other, { years, last }]) => [link(`#pair/${ccode}/${other}`, nameOf(other)), years, last]);
  return box("Longest in dispute with", table(["State", "Years#", "Latest#"], rows, "No dispute is recorded in the years that the data cover."));
}

// The partners in the state's last year that the source covers.
function latestPartners(title, state, ties, source) {
  const year = state.years.findLast(coveredBy(source));
  if (!year) return box(title, soft("No data."));
  const partners = ties.filter(during(year)).map((tie) => partnerIn(tie, state.ccode));
  partners.sort((a, b) => nameOf(a, year).localeCompare(nameOf(b, year)));
  return box(`${title} in ${year}`, soft(partners.length ? partners.map((other, at) => [at ? ", " : "", stateLink(other, year)]) : "None."));
}

function similarCountries(state) {
  const rows = DATA.similar
    .filter(([iso3]) => iso3 === state.iso3)
    .map(([, iso3, name, score]) => {
      const other = DATA.states.find((each) => each.iso3 === iso3);
      return [other ? stateLink(other.ccode) : name, score.toFixed(3)];
    });
  return columns(
    table(["Country", "Cosine#"], rows, "Only present-day countries with data are compared."),
    rows.length > 0 && soft("By borders and World Bank indicators, so nearness on the map counts too."),
  );
}

function stateRisk(ccode) {
  return eachForecast((forecast) => {
    const risk = forecast.risks[ccode];
    return box(
      cutOff(forecast),
      risk !== undefined && el("p", {}, `The probability that a dispute with any state begins is ${percent(risk)}.`),
      predictedTable(forecast, forecast.pairs.filter(involving(ccode)).slice(0, 5)),
    );
  });
}

function statePage(asked) {
  const state = STATES.get(asked) ?? STATES.get(LIKELIEST?.a) ?? DATA.states[0];
  const [disputes, treaties, borders] = ["dispute", "treaty", "border"].map((kind) => TIES[kind].filter(involving(state.ccode)));
  const alliances = treaties.filter(isAlliance);
  const membership = runs(state.years).map((run) => span(run.from, run.to)).join(", ");
  return [
    el("div", { className: "controls" }, statePicker("State", state.ccode, (ccode) => `#state/${ccode}`)),
    el("h1", {}, state.name),
    soft(`${state.region}. In the state system ${membership}.`),
    section(
      "Timeline",
      barsByYear("States that it was in a dispute with", partnersByYear(state, disputes), state.years, coveredBy(SOURCE_OF.dispute), VERMILION),
      barsByYear("Allies", partnersByYear(state, alliances), state.years, coveredBy(SOURCE_OF.treaty), BLUE),
      soft(key(NO_DATA), "No data, or not in the system. White is none."),
    ),
    section("Risk", stateRisk(state.ccode)),
    section(
      "Ties",
      columns(
        longestOpponents(state.ccode, disputes),
        latestPartners("Allies", state, alliances, SOURCE_OF.treaty),
        latestPartners("Neighbours by land or sea", state, borders, SOURCE_OF.border),
      ),
    ),
    section("Indicators", indicatorCharts([state])),
    section("Similar countries", similarCountries(state)),
  ];
}
