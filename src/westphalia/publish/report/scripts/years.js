// The year, which every page of the world shares.

const YEARS = WORLD ? range(FIRST_YEAR, LAST_YEAR) : [];
// The latest with yearly data on conflict.
const DEFAULT_YEAR =
  YEARS.findLast(
    (year) => year <= LAST_LISTED_YEAR && (covers("armed_conflicts", year) || covers("dyadic_disputes", year)),
  ) ?? LAST_LISTED_YEAR;

// Takes the year from the address, and else the latest of `likely` that has data.
function startYear(likely = YEARS) {
  view.year = asked("year", YEARS, likely.findLast((year) => year <= DEFAULT_YEAR) ?? likely[0] ?? DEFAULT_YEAR);
}

function setYear(year) {
  if (clamp(year, FIRST_YEAR, LAST_YEAR) === view.year) return;
  view.year = clamp(year, FIRST_YEAR, LAST_YEAR);
  change({ year: view.year });
}

// A field, two buttons and a slider. Behind the slider, a bar shows the `size` of each year.
function yearBar(size) {
  const limits = { min: FIRST_YEAR, max: LAST_YEAR };
  const field = el("input", {
    type: "number",
    inputmode: "numeric",
    "aria-label": "Year",
    ...limits,
    onfocus: () => field.select(),
    oninput: () => field.value && field.validity.valid && setYear(field.valueAsNumber),
    onchange: () => {
      setYear(Math.round(field.valueAsNumber) || view.year);
      field.value = view.year;
    },
  });
  const slider = el("input", {
    type: "range",
    "aria-label": "Timeline",
    ...limits,
    oninput: () => setYear(slider.valueAsNumber),
  });
  follow(() => {
    if (field.valueAsNumber !== view.year) field.value = view.year;
    slider.value = view.year;
  });
  const sizes = YEARS.map(size);
  const largest = Math.max(1, ...sizes);
  const bars = sizes.map((value, at) => (value ? `M${at + 0.1} 1v${-value / largest}h0.8V1z` : "")).join("");
  const ticks = YEARS.filter((year) => year % (innerWidth < 700 || YEARS.length > 100 ? 50 : 10) === 0);
  return el(
    "div",
    { class: "year-bar" },
    button("‹", () => setYear(view.year - 1), { "aria-label": "The year before" }),
    field,
    button("›", () => setYear(view.year + 1), { "aria-label": "The year after" }),
    el(
      "div",
      { class: "track" },
      svg(
        "svg",
        { viewBox: `0 0 ${YEARS.length} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
        svg("path", { d: bars }),
      ),
      ticks.map((year) =>
        el(
          "span",
          { "aria-hidden": "true", style: `left: ${(100 * (year - FIRST_YEAR + 0.5)) / YEARS.length}%` },
          year,
        ),
      ),
      slider,
    ),
  );
}

// Leads out of a year in which there is nothing to show, to the nearest of `years`.
function nearestYearButton(years) {
  const nearest = years.reduce((best, year) => (Math.abs(year - view.year) < Math.abs(best - view.year) ? year : best));
  return button(`Go to ${nearest}`, () => {
    setYear(nearest);
    document.querySelector(".year-bar [type=range]").focus();
  });
}
