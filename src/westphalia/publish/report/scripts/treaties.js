// Treaties. A promise of defence is kept apart from every weaker one.

const [NONAGGRESSION, OTHER_TREATY, DEFENCE] = [1, 2, 3];
const OBLIGATIONS = {
  defense: "defence",
  offense: "offence",
  neutrality: "neutrality",
  consultation: "consultation",
  nonaggression: "non-aggression",
};
const treatyKey = ({ source, id }) => `${source}-${id}`;
const TREATIES = new Map(WORLD?.treaties.map((treaty) => [treatyKey(treaty), treaty]));
const TREATY_PHASES = [
  ...tiesOf("alliances").map((tie) => ({ ...tie, grade: tie.defense ? DEFENCE : OTHER_TREATY })),
  ...tiesOf("nonaggression").map((tie) => ({ ...tie, nonaggression: true, grade: NONAGGRESSION })),
];
const TREATY_TIES = [...grouped(TREATY_PHASES, (tie) => `${tie.a} ${tie.b} ${treatyKey(tie)}`).values()].flatMap(
  unbroken,
);
const TREATIES_IN = new Map();

// Phases that follow each other on the same terms are one spell.
function unbroken(phases) {
  const DAY = 86_400_000;
  const terms = (tie) => [...Object.keys(OBLIGATIONS).map((duty) => Boolean(tie[duty])), tie.defenders].join();
  const spells = [];
  for (const phase of phases.sort(
    (one, other) => one.start.localeCompare(other.start) || one.end.localeCompare(other.end),
  )) {
    const before = spells.findLast((spell) => terms(spell) === terms(phase));
    if (!before || Date.parse(phase.start) - Date.parse(before.end) > DAY) spells.push(phase);
    else if (phase.end >= before.end)
      Object.assign(before, { end: phase.end, last: phase.last, ongoing: phase.ongoing });
  }
  return spells;
}

// After the source's last year, those that it left in force, among the states that still exist.
function treatiesIn(year) {
  if (!TREATIES_IN.has(year)) {
    const known = lastKnown("alliances", year);
    const members = new Set(membersIn(year).map(({ ccode }) => ccode));
    const stands = (tie) => members.has(tie.a) && members.has(tie.b) && (known === year || tie.ongoing);
    TREATIES_IN.set(year, TREATY_TIES.filter(during(known)).filter(stands));
  }
  return TREATIES_IN.get(year);
}

const hasTreatyData = (year) => covers("alliances", lastKnown("alliances", year));
const asOf = (source, year) => (lastKnown(source, year) < year ? `, as of ${coverage(source).last}` : "");
const treatyKind = (tie) => `${OBLIGATIONS[Object.keys(OBLIGATIONS).find((duty) => tie[duty])] ?? "other"} pact`;
const obligationsOf = (tie) =>
  Object.keys(OBLIGATIONS)
    .filter((duty) => tie[duty])
    .map((duty) => OBLIGATIONS[duty]);
const treatyNumber = (tie) => `${String(tie.source).toUpperCase()} ${tie.id}`;

// The sources name no treaty, and only the best known have a name from us.
function treatyName(tie) {
  const treaty = TREATIES.get(treatyKey(tie));
  return treaty?.name ?? `${capitalised(treatyKind(tie))} of ${treaty?.first ?? tie.first}`;
}

function oneSided(tie, year) {
  if (!tie.defense || tie.defenders?.length !== 1) return null;
  return `only ${nameOf(tie.defenders[0], year)} owes defence`;
}

// The ties as treaties with their members, the largest first.
function byTreaty(ties) {
  const treaties = [...grouped(ties, treatyKey)].map(([key, ofTreaty]) => ({
    key,
    ties: ofTreaty,
    name: treatyName(ofTreaty[0]),
    members: distinct(ofTreaty.flatMap(({ a, b }) => [a, b])),
  }));
  return treaties.sort((one, other) => other.members.length - one.members.length);
}

// Undefined if it bound no two states in that year.
const treatyIn = (year, key) => byTreaty(treatiesIn(year).filter((tie) => treatyKey(tie) === key))[0];

// Each partner of a state, with the strongest of their treaties.
function treatyPartners(ccode, year) {
  const grades = new Map();
  for (const tie of treatiesIn(year).filter(involving(ccode))) {
    grades.set(partnerIn(tie, ccode), Math.max(tie.grade, grades.get(partnerIn(tie, ccode)) ?? 0));
  }
  return grades;
}

const partnersOfGrade = (ccode, year, grade) =>
  [...treatyPartners(ccode, year)].filter(([, strongest]) => strongest === grade).map(([partner]) => partner);
const treatiesBetween = (a, b, year) =>
  treatiesIn(year)
    .filter(between(a, b))
    .sort((one, other) => other.grade - one.grade);
const treatyInWords = (tie) =>
  TREATIES.get(treatyKey(tie))?.name ? `${treatyName(tie)} (${treatyKind(tie)})` : treatyName(tie);
