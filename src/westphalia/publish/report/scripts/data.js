// The embedded data, and the states. Each part is gzipped JSON, and is unpacked when a page first needs it.

const unpacked = new Map();

function part(name) {
  if (!unpacked.has(name)) {
    const text = atob(document.querySelector(`script[data-part="${name}"]`).textContent);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    unpacked.set(name, new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(name);
}

const DATA = await part("main");
// A home that holds only a user's networks has no world, and its report has the analyses alone.
const WORLD = DATA.world;
// `rows` has the place of each year in a state's lists of yearly values.
const withRows = (state) => ({ ...state, rows: new Map(state.years.map((year, at) => [year, at])) });
const STATES = new Map(WORLD?.states.map((state) => [state.ccode, withRows(state)]));
const SOURCES = new Map(WORLD?.sources.map((source) => [source.source, source]));
const [FIRST_YEAR, LAST_LISTED_YEAR] = WORLD?.years ?? [];
const LAST_YEAR = Math.max(LAST_LISTED_YEAR, WORLD?.lastYearWithMonths ?? 0);

const during = (year) => (spell) => spell.first <= year && year <= spell.last;
const involving = (ccode) => (tie) => tie.a === ccode || tie.b === ccode;
const between = (one, other) => (tie) => tie.a === Math.min(one, other) && tie.b === Math.max(one, other);
const partnerIn = (tie, ccode) => (tie.a === ccode ? tie.b : tie.a);
const tiesOf = (name) => (WORLD?.[name] ?? []).filter(({ a, b }) => STATES.has(a) && STATES.has(b));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

const coverage = (source) => WORLD.coverage[source];
// The monthly deaths may lack whole years between two releases.
const YEARS_WITH_DEATHS = new Set(WORLD?.deathsMonths.map(yearOf));
const covers = (source, year) =>
  source === WORLD.deathsSource
    ? YEARS_WITH_DEATHS.has(year)
    : Boolean(coverage(source)) && during(year)(coverage(source));
const coverageInWords = (source) =>
  coverage(source) ? `they cover ${span(coverage(source).first, coverage(source).last)}` : "their source is not loaded";
const noData = (what, source, year) => missing(`No data on ${what} in ${year}: ${coverageInWords(source)}.`);
// Treaties and borders change slowly, so after their source ends its last year is shown, and named.
const lastKnown = (source, year) => Math.min(year, coverage(source)?.last ?? year);

// Past the end of the state list, its last states stand in.
const listedYear = (year) => Math.min(year, LAST_LISTED_YEAR);
const isMember = (ccode, year) => STATES.get(ccode).rows.has(listedYear(year));
const membersIn = (year) => WORLD.states.filter((state) => isMember(state.ccode, year));
const yearsOf = (ccode) => range(FIRST_YEAR, LAST_YEAR).filter((year) => isMember(ccode, year));
const valueIn = (ccode, column, year) => STATES.get(ccode)[column][STATES.get(ccode).rows.get(year)] ?? null;
const nameOf = (ccode, year) => valueIn(ccode, "names", listedYear(year)) ?? STATES.get(ccode).name;
const pairName = (a, b, year) => `${nameOf(a, year)} – ${nameOf(b, year)}`;
const inOrderOfNames = (ccodes, year) => distinct(ccodes).sort((a, b) => byName(nameOf(a, year), nameOf(b, year)));
const strength = (ccode, year) => valueIn(ccode, "cinc", lastKnown("capabilities", year)) ?? 0;

const stateLink = (ccode, year) => link(address(["state", ccode], { year }), nameOf(ccode, year));
// An alert may be about one state.
const pairLink = (a, b, year) =>
  a === b ? stateLink(a, year) : link(address(["pair", a, b], { year }), pairName(a, b, year));
const partnerLink = (ccode, partner, year) => link(address(["pair", ccode, partner], { year }), nameOf(partner, year));

const LEADERS = grouped(WORLD?.leaders ?? [], ({ ccode, year }) => `${ccode} ${year}`);
const leadersOf = (ccode, year) => LEADERS.get(`${ccode} ${year}`) ?? [];
const leaderNames = (ccode, year) =>
  leadersOf(ccode, year)
    .map(({ leader }) => leader)
    .join(", then ");
