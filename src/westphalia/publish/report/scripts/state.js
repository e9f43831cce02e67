// One state: the chosen year, and then its whole history.

function stateTimeline(ccode, years) {
  const steps = yearSteps(years);
  const opponents = (year) => (isMember(ccode, year) && hasConflictData(year) ? conflictsOf(ccode, year).length : null);
  const pacts = TREATY_TIES.filter(involving(ccode)).filter(({ defense }) => defense);
  const allies = (year) =>
    isMember(ccode, year) && covers("alliances", year)
      ? distinct(pacts.filter(during(year)).map((tie) => partnerIn(tie, ccode))).length
      : null;
  const disputesEnd = coverage("dyadic_disputes")?.last;
  return section(
    "Over the years",
    barChart("Opponents", steps, opponents, COLORS.red, (year) =>
      opponents(year) ? opponentsInWords(ccode, year) : "No opponent is recorded",
    ),
    barChart("Allies in defence", steps, allies, COLORS.blue, (year) => count(allies(year), "ally", "allies")),
    noDataKey(),
    disputesEnd < years.at(-1) &&
      soft(
        `Disputes are recorded until ${disputesEnd}. Later years show only graver conflicts, and so fewer opponents.`,
      ),
  );
}

function longestOpponents(ccode) {
  const byOpponent = grouped(
    YEARS.flatMap((year) => conflictsOf(ccode, year)),
    (conflict) => partnerIn(conflict, ccode),
  );
  const rows = [...byOpponent].map(([other, conflicts]) => ({ other, conflicts, last: conflicts.at(-1).year }));
  const fields = [
    {
      title: "State",
      value: ({ other, last }) => nameOf(other, last),
      show: ({ other, last }) => partnerLink(ccode, other, last),
    },
    { title: "Years", number: true, value: ({ conflicts }) => conflicts.length },
    { title: "At war", number: true, value: ({ conflicts }) => conflicts.filter(({ level }) => level === WAR).length },
    { title: "Latest", number: true, value: ({ last }) => last },
  ];
  rows.sort((one, two) => two.conflicts.length - one.conflicts.length);
  return box(
    "Longest in conflict with",
    table(`Opponents of ${STATES.get(ccode).name}`, fields, rows, {
      most: 10,
      empty: "None in the years that the data cover.",
    }),
  );
}

function similarCountries({ iso3, name }) {
  const rows = WORLD.similar.filter((row) => row.iso3 === iso3);
  function country({ partner, partner_iso3 }) {
    const state = WORLD.states.findLast(
      (candidate) => candidate.iso3 === partner_iso3 && isMember(candidate.ccode, LAST_YEAR),
    );
    return state ? stateLink(state.ccode, DEFAULT_YEAR) : partner;
  }
  const fields = [
    { title: "Country", value: ({ partner }) => partner, show: country },
    { title: "Likeness, up to 1", number: true, value: ({ score }) => score, show: ({ score }) => score.toFixed(2) },
  ];
  if (!rows.length) return null;
  return box(
    "Most like it today",
    table(`Countries like ${name}`, fields, rows, { most: 10 }),
    soft("By borders and World Bank indicators, so nearness on the map counts too."),
  );
}

async function statePage(code) {
  const ccode = askedState(code);
  const [state, years] = [STATES.get(ccode), yearsOf(ccode)];
  const [watchlists, months] = await Promise.all([part("watchlists"), part("months")]);
  return () => {
    startYear(years);
    const title = () => `${nameOf(ccode, view.year)} in ${view.year}`;
    const names = () =>
      distinct([...state.names, state.name]).filter((name) => name && name !== nameOf(ccode, view.year));
    const about = () => [
      state.region && `${state.region}. `,
      `In the state system ${yearsInWords(state.years)}. `,
      names().length > 0 && `Also known as ${AND.format(names())}. `,
      link(address(["map"], { year: view.year, state: ccode, place: "ties" }), "Show it on the map"),
    ];
    return {
      title,
      content: [
        yearBar((year) => conflictsOf(ccode, year).length),
        el(
          "div",
          { class: "heading" },
          el("div", {}, following(title, {}, "h1"), following(about, { class: "soft" }, "p")),
          statePicker("Pair it with…", (other) => go(address(["pair", ccode, other], { year: view.year }))),
        ),
        el("h2", { class: "unseen" }, "That year"),
        following(() => profile(ccode, view.year), { class: "flowing" }),
        sourcesOf("Conflicts", "Treaties", "Leaders", "Neighbours"),
        stateTimeline(ccode, years),
        columns(longestOpponents(ccode), similarCountries(state)),
        monthsOfState(months, ccode),
        riskOfState(watchlists, ccode),
        indicators([ccode], years),
      ],
    };
  };
}
