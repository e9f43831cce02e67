// The world in a year: the map with its panel, and the same as tables of states and of pairs.

const pairsInConflict = (year) => conflictsIn(year).length;
const chosenTreaty = () => asked("treaty", [...TREATIES.keys()]);
const shownLayer = () => asked("layer", ["conflicts", "blocs"], "conflicts");

function sceneNow() {
  const [year, ccode, treaty] = [view.year, chosenState(), chosenTreaty()];
  const member = ccode && isMember(ccode, year) ? ccode : null;
  if (shownLayer() === "blocs") return blocScene(year, member);
  if (member) return stateScene(year, member);
  return treaty ? treatyScene(year, treaty) : conflictScene(year);
}

// A button that changes the panel is gone afterwards, so the panel takes the focus.
function showOnMap(changes) {
  step({ state: null, treaty: null, ...changes });
  document.querySelector(".panel").focus({ preventScroll: true });
}

function yearInWords(year) {
  const conflicts = conflictsIn(year);
  const atWar = conflicts.filter(({ level }) => level === WAR).length;
  return present([
    count(membersIn(year).length, "state") + (year > LAST_LISTED_YEAR ? `, those of ${LAST_LISTED_YEAR}` : ""),
    hasConflictData(year) && `${count(conflicts.length, "pair")} in conflict`,
    atWar > 0 && `${atWar} at war`,
  ]).join(" · ");
}

function worldPanel(year) {
  const pair = (conflict) => [
    lineKey(LEVELS.get(conflict.level).style),
    pairLink(conflict.a, conflict.b, year),
    " ",
    aside(conflictInWords(conflict)),
  ];
  const civil = inOrderOfNames(
    civilConflictsIn(year).map(({ ccode }) => ccode),
    year,
  );
  const pacts = byTreaty(treatiesIn(year).filter(({ defense }) => defense)).filter(({ members }) => members.length > 2);
  const pact = ({ key, name, members }) => [
    button(name, () => showOnMap({ treaty: key }), { class: "link" }),
    aside(` ${count(members.length, "member")}`),
  ];
  return [
    box("Conflicts", shortList("conflicts", conflictsIn(year), 8, pair), conflictCoverage(year)),
    monthsOfYear(year),
    civil.length > 0 && box("Civil conflicts", paragraph(joined(civil.map((ccode) => stateLink(ccode, year))))),
    pacts.length > 0 && box(`The largest defence pacts${asOf("alliances", year)}`, shortList("pacts", pacts, 5, pact)),
  ];
}

function treatyPanel(year, key) {
  const treaty = treatyIn(year, key);
  if (!treaty) return missing(`It bound no two states in ${year}.`);
  return box(
    `${count(treaty.members.length, "member")}${asOf("alliances", year)}`,
    paragraph(joined(inOrderOfNames(treaty.members, year).map((ccode) => stateLink(ccode, year)))),
    soft(`It promises ${AND.format(distinct(treaty.ties.flatMap(obligationsOf)))}. ${treatyNumber(treaty.ties[0])}.`),
  );
}

function mapTitle() {
  const [year, ccode, key] = [view.year, chosenState(), chosenTreaty()];
  if (ccode) return `${nameOf(ccode, year)} in ${year}`;
  if (shownLayer() === "blocs") return `Blocs in ${year}`;
  const tie = key && TREATY_TIES.find((candidate) => treatyKey(candidate) === key);
  return `${tie ? treatyName(tie) : "The world"} in ${year}`;
}

function mapPanel() {
  const [year, ccode, treaty] = [view.year, chosenState(), chosenTreaty()];
  const back = button("‹ The world", () => showOnMap({}), { class: "link" });
  if (ccode)
    return [controls(back, link(address(["state", ccode], { year }), "Its whole history ›")), profile(ccode, year)];
  if (shownLayer() === "blocs") return [LATENT && soft(blocBasis(LATENT)), blocLists(year)];
  if (treaty) return [controls(back), treatyPanel(year, treaty)];
  return [el("p", { id: "status" }, yearInWords(year)), worldPanel(year)];
}

function bordersInWords(year) {
  if (!covers("territories", lastKnown("territories", year)))
    return "There are no borders for this year, so states are points on today's land.";
  return `Borders are those at the end of ${lastKnown("territories", year)}. Pale land was no state.`;
}

function mapPage() {
  startYear();
  const chooseLayer = (layer) => step({ layer: layer === "blocs" ? layer : null, treaty: null });
  const layers = toggles(
    "What the map shows",
    [
      ["conflicts", "Conflicts and ties"],
      ["blocs", "Blocs"],
    ],
    shownLayer,
    chooseLayer,
  );
  const map = WORLD.bounds && [
    worldMap(sceneNow),
    el(
      "div",
      { class: "under-map" },
      layers,
      following(() => legend(sceneNow().keys)),
    ),
    following(() => soft("Choose a state to see its ties, or a line to open the pair. ", bordersInWords(view.year))),
  ];
  const panel = el("div", { class: "panel", tabindex: -1 }, following(mapTitle, {}, "h1"), following(mapPanel));
  return {
    title: () => `Map: ${mapTitle()}`,
    content: [
      yearBar(pairsInConflict),
      el(
        "div",
        { class: "world" },
        el("div", { class: "stage" }, map || missing("There is no map, as the source land_borders is not loaded.")),
        panel,
      ),
      sourcesOf("Map", "Conflicts", "Treaties", "Leaders"),
    ],
  };
}

function statesPage() {
  startYear();
  function states(year) {
    const opponents = ({ ccode }) =>
      conflictsOf(ccode, year).map((conflict) => nameOf(partnerIn(conflict, ccode), year));
    const fields = [
      { title: "ccode", only: "file", value: ({ ccode }) => ccode },
      { title: "State", value: ({ ccode }) => nameOf(ccode, year), show: ({ ccode }) => stateLink(ccode, year) },
      covers("leaders", year) && { title: "Leader", value: ({ ccode }) => leaderNames(ccode, year) },
      hasTreatyData(year) && {
        title: `Allies in defence${asOf("alliances", year)}`,
        number: true,
        value: ({ ccode }) => partnersOfGrade(ccode, year, DEFENCE).length,
      },
      BLOC_YEARS.includes(year) && { title: "Bloc", number: true, value: ({ ccode }) => blocOf(ccode, year) },
      hasConflictData(year) && {
        title: "Opponents",
        wide: true,
        value: (state) => opponents(state).join(", "),
        show: ({ ccode }) => opponentsInWords(ccode, year).join(". "),
      },
    ];
    const rows = membersIn(year).sort((one, other) => strength(other.ccode, year) - strength(one.ccode, year));
    return [
      soft(yearInWords(year), covers("capabilities", lastKnown("capabilities", year)) && ". The strongest come first."),
      table(`States in ${year}`, present(fields), rows),
      BLOC_YEARS.includes(year) && soft(blocBasis(LATENT)),
    ];
  }
  const title = () => `States in ${view.year}`;
  return {
    title,
    content: [
      yearBar(pairsInConflict),
      following(title, {}, "h1"),
      following(() => states(view.year)),
      sourcesOf("States", "Conflicts", "Treaties", "Leaders"),
    ],
  };
}

function pairsPage() {
  startYear();
  const fields = [
    ...pairFields(({ year }) => year),
    {
      title: "Level",
      value: levelInWords,
      show: (conflict) => [lineKey(LEVELS.get(conflict.level).style), levelInWords(conflict)],
    },
    { title: "What", wide: true, value: (conflict) => capitalised(episodesInWords(conflict)) },
  ];
  const title = () => `Pairs in conflict in ${view.year}`;
  const pairs = () => [
    conflictCoverage(view.year),
    hasConflictData(view.year) &&
      table(title(), fields, conflictsIn(view.year), { most: 50, empty: "None is recorded." }),
  ];
  return {
    title,
    content: [
      yearBar(pairsInConflict),
      following(title, {}, "h1"),
      soft("For any other pair, type both names in the search box."),
      following(pairs),
      sourcesOf("Conflicts"),
    ],
  };
}
