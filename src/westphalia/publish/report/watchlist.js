// The forecast, wherever it is shown.

const FORECAST = DATA.forecast;
const PREDICTED = (FORECAST?.pairs ?? [])
  .map(([a, b, probability, reasons], at) => ({ a, b, probability, reasons, rank: at + 1 }))
  .filter(({ a, b }) => STATES.has(a) && STATES.has(b));
const NO_FORECAST = "There is no forecast yet. Run westphalia refresh.";

const cutOff = () => `For ${FORECAST.year}, by the model ${FORECAST.model}, from data through ${FORECAST.data_through}.`;

function predictedTable(pairs) {
  const rows = pairs.map((pair) => [pair.rank, pairLink(pair.a, pair.b, FORECAST.year), percent(pair.probability), pair.reasons]);
  return table(["Rank#", "Pair", "Probability#", "Main reasons"], rows, `There is no forecast for ${FORECAST.year} here.`);
}

function watchlistPage() {
  if (!FORECAST) return [el("h1", {}, "Watchlist"), soft(NO_FORECAST)];
  return [
    el("h1", {}, `The likeliest dispute onsets in ${FORECAST.year}`),
    el("p", {}, cutOff(), " ", FORECAST.skill),
    soft("A dispute is a threat, display or use of force, and few become wars. The reasons are what the model leans on, not causes. ", FORECAST.notes.join(" ")),
    predictedTable(PREDICTED.slice(0, 50)),
  ];
}
