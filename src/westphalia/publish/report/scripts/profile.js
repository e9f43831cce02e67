// A state in a year: its leader, opponents, treaties and bloc. The map and the state's page both show it.

// A treaty's partners are folded away if there are more, by the treaty's grade.
const MOST_PARTNERS = { [DEFENCE]: 35, [OTHER_TREATY]: 8, [NONAGGRESSION]: 8 };

function leaderBox(ccode, year) {
  const term = ({ leader, took_office, left_office, is_new }) => [
    leader,
    aside(
      ` ${is_new ? "from" : "since"} ${took_office ? dateInWords(is_new ? took_office : took_office.slice(0, 4)) : "an unknown day"}`,
      left_office && `, until ${dateInWords(left_office)}`,
    ),
  ];
  if (!covers("leaders", year)) return box("Leader", noData("leaders", "leaders", year));
  const leaders = leadersOf(ccode, year);
  return box(
    leaders.length > 1 ? "Leaders" : "Leader",
    leaders.length ? list(leaders.map(term)) : soft("The data name none."),
  );
}

function opponentsBox(ccode, year) {
  const conflicts = conflictsOf(ccode, year);
  const opponent = (conflict) => [
    lineKey(LEVELS.get(conflict.level).style),
    partnerLink(ccode, partnerIn(conflict, ccode), year),
    " ",
    aside(conflictInWords(conflict)),
  ];
  const civil = civilConflictsIn(year).filter((conflict) => conflict.ccode === ccode);
  const rivals = inOrderOfNames(
    tiesOf("rivalries")
      .filter(involving(ccode))
      .filter(during(year))
      .map((tie) => partnerIn(tie, ccode)),
    year,
  );
  return box(
    "Opponents",
    conflicts.length
      ? shortList("opponents", conflicts, 8, opponent)
      : hasConflictData(year) && paragraph("None is recorded."),
    civil.length > 0 &&
      paragraph(
        `At home: ${count(civil.length, "civil conflict")}`,
        civil.some(({ intensity }) => intensity === 2) ? ", with 1,000 deaths or more." : ".",
      ),
    rivals.length > 0 &&
      paragraph("Rivals, as judged with hindsight: ", joined(rivals.map((rival) => partnerLink(ccode, rival, year)))),
    conflictCoverage(year),
  );
}

function treatyItem(ccode, year, { key, name, ties, members }) {
  const partners = inOrderOfNames(
    members.filter((member) => member !== ccode),
    year,
  );
  const links = () => joined(partners.map((partner) => partnerLink(ccode, partner, year)));
  const ended =
    ties.every((tie) => tie.last === year && !tie.ongoing) &&
    ties
      .map(({ end }) => end)
      .sort()
      .at(-1);
  const duties = distinct(ties.flatMap(obligationsOf)).join(", ");
  const terms = [
    !name.toLowerCase().startsWith(`${duties} pact`) && duties,
    ties.length === 1 && oneSided(ties[0], year),
    ended && `until ${dateInWords(ended)}`,
    treatyNumber(ties[0]),
  ];
  const heading = [el("strong", {}, name), " ", aside(present(terms).join("; "))];
  return [
    heading,
    partners.length > MOST_PARTNERS[ties[0].grade]
      ? folded(`${key} ${ties[0].grade}`, count(partners.length, "partner"), links)
      : el("div", {}, links()),
  ];
}

function treatyBoxes(ccode, year) {
  if (!hasTreatyData(year)) return box("Treaties", noData("treaties", "alliances", year));
  const ties = treatiesIn(year).filter(involving(ccode));
  const [defence, other, nonaggression] = [DEFENCE, OTHER_TREATY, NONAGGRESSION].map((grade) =>
    byTreaty(ties.filter((tie) => tie.grade === grade)),
  );
  const items = (key, treaties) =>
    treaties.length ? shortList(key, treaties, 5, (treaty) => treatyItem(ccode, year, treaty)) : paragraph("None.");
  return [
    box([roleKey(ROLES.defence), `Defence pacts${asOf("alliances", year)}`], items("defence", defence)),
    box(
      [roleKey(ROLES.treaty), `Treaties with no promise of defence${asOf("alliances", year)}`],
      (other.length > 0 || !nonaggression.length) && items("other", other),
      nonaggression.length > 0 &&
        folded(
          "non-aggression",
          count(nonaggression.length, "pact of non-aggression alone", "pacts of non-aggression alone"),
          () => list(nonaggression.map((treaty) => treatyItem(ccode, year, treaty))),
        ),
    ),
  ];
}

function neighboursBox(ccode, year) {
  const known = lastKnown("contiguity", year);
  if (!covers("contiguity", known)) return null;
  const borders = tiesOf("borders").filter(involving(ccode)).filter(during(known));
  const partners = (ties) =>
    inOrderOfNames(
      ties.map((tie) => partnerIn(tie, ccode)),
      year,
    );
  const byLand = partners(borders.filter(({ type }) => type === 1));
  const bySea = partners(borders).filter((partner) => !byLand.includes(partner));
  const line = (how, neighbours) =>
    neighbours.length > 0 && paragraph(aside(how), joined(neighbours.map((other) => partnerLink(ccode, other, year))));
  return box(
    `Neighbours${asOf("contiguity", year)}`,
    line("By land: ", byLand),
    line("Within 400 miles by sea: ", bySea),
    !borders.length && paragraph("None."),
  );
}

function profile(ccode, year) {
  if (!isMember(ccode, year)) {
    const years = STATES.get(ccode).years;
    return el(
      "div",
      {},
      missing(`It was not in the state system in ${year}, only in ${yearsInWords(years)}.`),
      nearestYearButton(years),
    );
  }
  return [
    leaderBox(ccode, year),
    opponentsBox(ccode, year),
    treatyBoxes(ccode, year),
    box("Bloc", blocOfState(ccode, year)),
    neighboursBox(ccode, year),
  ];
}
