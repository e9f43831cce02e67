// Wars, disputes, armed conflicts and crises, from their several sources, on one scale.

const [OPPOSED, TENSION, FORCE, WAR] = [1, 2, 3, 4];
const LEVELS = new Map([
  [WAR, { style: "war", label: "War" }],
  [FORCE, { style: "force", label: "Use of force" }],
  [TENSION, { style: "tension", label: "Threat or crisis" }],
  [OPPOSED, { style: "opposed", label: "On opposite sides" }],
]);
const WAR_DEATHS = 1000;
const CONFLICT_SOURCES = {
  wars: "wars",
  dyadic_disputes: "disputes",
  armed_conflicts: "armed conflicts",
  icb: "crises",
  [WORLD?.deathsSource]: "deaths by month",
};
const CIVIL_CONFLICTS = (WORLD?.civilConflicts ?? []).filter(({ ccode }) => STATES.has(ccode));

// Each episode has a `kind`, a `name`, `details` in words, and its level in any of its years.
const war = (tie) => ({ ...tie, kind: "War", name: tie.name ?? `War ${tie.id}`, levelIn: () => WAR });
const crisis = (tie) => ({
  ...tie,
  kind: "Crisis",
  name: tie.name ?? `Crisis ${tie.id}`,
  levelIn: () => TENSION,
  inYear: () => (/crisis/i.test(tie.name) ? tie.name : `${tie.name ?? "a"} crisis`),
});

function dispute(tie) {
  const hostilityIn = (year) => (tie.levels ? tie.levels[year - tie.first] : tie.hostility);
  // The source names no dispute, so it goes by its war, its crisis, or the place where it began.
  const place = /^unspecified/i.test(tie.place) ? null : tie.place;
  const name = tie.wars?.join(", ") || tie.crises?.join(", ") || place;
  const action = (year) => (hostilityIn(year) < 4 && WORLD.labels.hostility[hostilityIn(year)]) || "dispute";
  return {
    ...tie,
    kind: "Dispute",
    name: name || `Dispute ${tie.id}`,
    levelIn: (year) => ({ 4: FORCE, 5: WAR })[hostilityIn(year)] ?? TENSION,
    inYear: (year) => (place ? `${action(year)} (${place})` : action(year)),
    details: [
      WORLD.labels.hostility[tie.hostility],
      tie.fatality > 0 && `deaths: ${WORLD.labels.fatality[tie.fatality]}`,
      STATES.has(tie.initiator) && `begun by ${nameOf(tie.initiator, tie.first)}`,
      name && `dispute ${tie.id}`,
    ],
  };
}

// UCDP's intensity is that of the whole conflict, so it is the pair's only where both are primary parties.
function armedConflict(tie) {
  const supporters = (tie.supporters ?? []).filter((ccode) => STATES.has(ccode));
  const isDirect = tie.interstate && !supporters.length;
  const host = CIVIL_CONFLICTS.find(({ conflict, year }) => conflict === tie.id && during(year)(tie));
  const nameIn = (year) =>
    host && !tie.interstate ? `civil conflict in ${nameOf(host.ccode, year)}` : `UCDP conflict ${tie.id}`;
  const deaths = `${tie.intensity === 2 ? "1,000 or more" : "25 to 999"} deaths a year`;
  const roles = `${AND.format(supporters.map((ccode) => nameOf(ccode, tie.last)))} backing a side`;
  return {
    ...tie,
    kind: "Armed conflict",
    name: capitalised(nameIn(tie.last)),
    levelIn: () => (isDirect ? (tie.intensity === 2 ? WAR : FORCE) : OPPOSED),
    inYear: (year) =>
      isDirect
        ? `armed conflict with ${deaths}`
        : present([nameIn(year), supporters.length === 1 && `with ${roles}`]).join(", "),
    details: isDirect ? ["fighting each other", deaths] : [supporters.length > 0 && roles, `${deaths} in all`],
  };
}

function deathsInYear(tie) {
  const deaths = `${count(tie.deaths, "death")}${tie.provisional ? " (provisional)" : ""}`;
  return { ...tie, kind: "Deaths", name: deaths, levelIn: () => (tie.deaths >= WAR_DEATHS ? WAR : FORCE) };
}

const EPISODES = [
  ...tiesOf("wars").map(war),
  ...tiesOf("armedConflicts").map(armedConflict),
  ...tiesOf("deaths").map(deathsInYear),
  ...tiesOf("crises").map(crisis),
  ...tiesOf("disputes").map(dispute),
];

// By year: each pair in conflict with its highest level and its episodes, by level, then deaths, then strength.
const CONFLICTS = new Map();

function conflictsIn(year) {
  if (!CONFLICTS.has(year)) {
    const episodes = EPISODES.filter(during(year)).filter(({ a, b }) => isMember(a, year) && isMember(b, year));
    const pairs = [...grouped(episodes, ({ a, b }) => `${a}-${b}`).values()].map((ofPair) => ({
      a: ofPair[0].a,
      b: ofPair[0].b,
      year,
      level: Math.max(...ofPair.map((episode) => episode.levelIn(year))),
      weight: ofPair.find(({ deaths }) => deaths)?.deaths ?? strength(ofPair[0].a, year) * strength(ofPair[0].b, year),
      episodes: ofPair,
    }));
    CONFLICTS.set(
      year,
      pairs.sort((one, other) => other.level - one.level || other.weight - one.weight),
    );
  }
  return CONFLICTS.get(year);
}

const conflictsOf = (ccode, year) => conflictsIn(year).filter(involving(ccode));
const hasConflictData = (year) => Object.keys(CONFLICT_SOURCES).some((source) => covers(source, year));
const levelInWords = ({ level }) => LEVELS.get(level).label;
const civilConflictsIn = (year) => CIVIL_CONFLICTS.filter((conflict) => conflict.year === year);

// A war stands for the disputes and crises of its year.
function episodesInWords({ episodes, year }) {
  const wars = episodes.filter(({ kind }) => kind === "War");
  if (wars.length) return distinct(wars.map(({ name }) => name)).join("; ");
  const disputes = distinct(episodes.filter(({ kind }) => kind === "Dispute").map(({ id }) => id));
  const inWords = (episode) =>
    episode.kind === "Dispute" && disputes.length > 1
      ? count(disputes.length, "dispute")
      : (episode.inYear?.(year) ?? episode.name);
  return distinct(episodes.map(inWords)).join("; ");
}

const conflictInWords = (conflict) => `${levelInWords(conflict)}: ${episodesInWords(conflict)}`;

// Which kinds of conflict can be seen in a year. Those that cannot are not peace.
function conflictCoverage(year) {
  if (!hasConflictData(year)) return missing(`No conflict data cover ${year}. That is not peace.`);
  const kinds = (isCovered) =>
    Object.entries(CONFLICT_SOURCES)
      .filter(([source]) => coverage(source)?.first <= year && covers(source, year) === isCovered)
      .map(([, kind]) => kind);
  const ended = kinds(false);
  const months = WORLD.deathsMonths.filter((month) => yearOf(month) === year).map((month) => MONTH_NAMES[month % 12]);
  const inPart =
    months.length > 0 &&
    months.length < 12 &&
    ` Deaths are known for ${months.length > 3 ? `${months.length} months` : AND.format(months)} only.`;
  return soft(
    `From data on ${AND.format(kinds(true))}.`,
    ended.length > 0 && ` Those on ${AND.format(ended)} end earlier.`,
    inPart,
    months.length > 0 && " A coalition's deaths count in full for each of its pairs.",
  );
}
