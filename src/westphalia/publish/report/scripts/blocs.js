// Blocs: who is in which, and what that rests on.

const BLOC_SHAPES = ["circle", "square", "triangle", "diamond"];
const LATENT = DATA.analyses.find(({ name, network }) => name === "latent" && !network);
const blocRole = (bloc) => ({
  style: `bloc-${((bloc - 1) % DATA.blocColors.length) + 1}`,
  shape: BLOC_SHAPES[(bloc - 1) % BLOC_SHAPES.length],
});
const blocOf = (ccode, year) => valueIn(ccode, "bloc", year);
const blocName = (bloc) => [roleKey(blocRole(bloc)), `Bloc ${bloc}`];
const BLOC_YEARS = distinct(
  (WORLD?.states ?? []).flatMap(({ years, bloc }) => years.filter((_, at) => bloc[at])),
).sort();

document.head.append(
  el(
    "style",
    {},
    DATA.blocColors.map((color, at) => `.bloc-${at + 1} { --fill: ${color}; --mark: #fff; }`),
  ),
);

// The members of each bloc come in the order of their capabilities.
function blocsIn(year) {
  const placed = membersIn(year)
    .map(({ ccode }) => ccode)
    .filter((ccode) => blocOf(ccode, year));
  const blocs = grouped(
    placed.sort((a, b) => strength(b, year) - strength(a, year)),
    (ccode) => blocOf(ccode, year),
  );
  return [...blocs].map(([bloc, members]) => ({ bloc, members })).sort((one, other) => one.bloc - other.bloc);
}

const blocBasis = (analysis) =>
  analysis?.blocRestsOn ?? "A bloc is a cluster that a model finds in the ties. It is no alliance.";
const noBlocs = (year) =>
  missing(
    BLOC_YEARS.length
      ? `No blocs are estimated for ${year}, only for ${yearsInWords(BLOC_YEARS)}.`
      : "No blocs are estimated yet.",
  );

// How far a bloc is held together by treaties, so that nobody takes it for one.
function blocEvidence({ members }, year) {
  const inside = new Set(members);
  const pacts = treatiesIn(year).filter(({ a, b, defense }) => defense && inside.has(a) && inside.has(b));
  const pairs = (members.length * (members.length - 1)) / 2;
  const largest = byTreaty(pacts)
    .filter((pact) => pact.members.length > 2)
    .slice(0, 3);
  const votes = members.map((ccode) => valueIn(ccode, "ideal_point", year)).filter((vote) => vote !== null);
  return present([
    pairs > 0 &&
      covers("alliances", year) &&
      `${WHOLE.format(distinct(pacts.map(({ a, b }) => `${a}-${b}`)).length)} of its ${count(pairs, "pair")} had a defence pact.`,
    largest.length > 0 &&
      `Within it: ${largest.map((pact) => `${pact.name}, ${count(pact.members.length, "state")}`).join("; ")}.`,
    votes.length > 0 &&
      `Their positions in UN votes run from ${Math.min(...votes).toFixed(1)} to ${Math.max(...votes).toFixed(1)}.`,
  ]).join(" ");
}

function blocOfState(ccode, year) {
  const bloc = blocsIn(year).find(({ members }) => members.includes(ccode));
  if (!bloc) return noBlocs(year);
  const others = bloc.members.filter((member) => member !== ccode);
  const allies = partnersOfGrade(ccode, year, DEFENCE).filter((ally) => others.includes(ally));
  const strongest =
    allies.length > 0 && !allies.includes(others[0]) ? `, but not with the strongest, ${nameOf(others[0], year)}` : "";
  const pacts =
    covers("alliances", year) &&
    others.length > 0 &&
    `It had a defence pact with ${allies.length || "none"} of them${strongest}.`;
  return [
    paragraph(blocName(bloc.bloc), `, with ${count(others.length, "other state")}. `, pacts),
    soft(
      blocBasis(LATENT),
      valueIn(ccode, "bloc_imputed", year) === 1 &&
        " This state cast no votes near that year, so its partners' stand in.",
      " ",
      link(address(["analyses", "latent"], { year }), "See the members"),
    ),
  ];
}

function blocLists(year) {
  const blocs = blocsIn(year);
  if (!blocs.length) return [noBlocs(year), BLOC_YEARS.length > 0 && nearestYearButton(BLOC_YEARS)];
  const members = (bloc) => inOrderOfNames(bloc.members, year).map((ccode) => stateLink(ccode, year));
  return blocs.map((bloc) =>
    box(
      [blocName(bloc.bloc), aside(` ${count(bloc.members.length, "state")}`)],
      soft(blocEvidence(bloc, year)),
      paragraph(joined(members(bloc))),
    ),
  );
}
