// The forecasts, wherever they are shown.

const FORECASTS = DATA.forecasts.map((forecast) => ({
  ...forecast,
  pairs: forecast.pairs
    .map(([a, b, probability, reasons], at) => ({ a, b, probability, reasons, rank: at + 1 }))
    .filter(({ a, b }) => STATES.has(a) && STATES.has(b)),
}));
const LIKELIEST = FORECASTS[0]?.pairs[0];

const cutOff = ({ year, model, data_through: all, disputes_through: disputes }) =>
  `For ${year}, by the model ${model}, from data through ${all}${disputes && disputes < all ? ` and disputes through ${disputes}` : ""}.`;
const eachForecast = (show) => (FORECASTS.length ? FORECASTS.map(show) : soft("There is no forecast yet. Run westphalia refresh."));

function predictedTable({ year }, pairs) {
  const rows = pairs.map((pair) => [pair.rank, pairLink(pair.a, pair.b, year), percent(pair.probability), pair.reasons]);
  return table(["Rank#", "Pair", "Probability#", "Main reasons"], rows, `There is no forecast for ${year} here.`);
}

function watchlistPage() {
  return [
    el("h1", {}, "Watchlist"),
    soft("A dispute is a threat, display or use of force, and few become wars. The reasons are what the model leans on, not causes."),
    eachForecast((forecast) =>
      section(
        `The likeliest dispute onsets in ${forecast.year}`,
        el("p", {}, cutOff(forecast), " ", forecast.skill),
        soft(forecast.notes.join(" ")),
        predictedTable(forecast, forecast.pairs.slice(0, 25)),
      ),
    ),
  ];
}
