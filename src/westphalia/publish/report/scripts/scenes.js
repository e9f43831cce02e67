// What the map shows: the year's conflicts, its blocs, one treaty's members, or one state's ties.
// A role has a colour and a shape, so that neither is needed alone. Names are placed by `order`, the highest first.

const ROLES = {
  chosen: { style: "chosen", shape: "ring", order: 9 },
  defence: { style: "defence", shape: "square", order: 2 },
  treaty: { style: "treaty", shape: "diamond", order: 1 },
};
const conflictRole = (level) => ({ style: LEVELS.get(level).style, shape: "circle", order: 2 + level });
const conflictLines = (conflicts) =>
  conflicts
    .map((conflict) => ({ ...conflict, style: LEVELS.get(conflict.level).style, text: conflictInWords(conflict) }))
    .reverse();
const conflictKeys = () => [...LEVELS.values()].map(({ style, label }) => [lineKey(style), label]);

function opponentsInWords(ccode, year) {
  const opponents = grouped(conflictsOf(ccode, year), levelInWords);
  return [...opponents].map(([level, conflicts]) => {
    const names = conflicts.map((conflict) => nameOf(partnerIn(conflict, ccode), year));
    return `${level}: ${AND.format(names.length > 5 ? [...names.slice(0, 4), `${names.length - 4} more`] : names)}`;
  });
}

function conflictScene(year) {
  const conflicts = conflictsIn(year);
  // The gravest comes last, and stands.
  const roles = new Map(
    [...conflicts].reverse().flatMap(({ a, b, level }) => [a, b].map((ccode) => [ccode, conflictRole(level)])),
  );
  const describe = (ccode) => [leaderNames(ccode, year), opponentsInWords(ccode, year)];
  return { roles, lines: conflictLines(conflicts), keys: conflictKeys(), describe, chosen: null };
}

function blocScene(year, chosen) {
  const blocs = blocsIn(year);
  const roles = new Map(
    blocs.flatMap(({ bloc, members }) =>
      members.map((ccode, at) => [ccode, { ...blocRole(bloc), order: at < 4 ? 1 : 0 }]),
    ),
  );
  if (chosen) roles.set(chosen, { ...(roles.get(chosen) ?? ROLES.chosen), order: ROLES.chosen.order });
  const describe = (ccode) =>
    blocOf(ccode, year) ? `Bloc ${blocOf(ccode, year)}, by a model. It is not an alliance.` : "No bloc is estimated.";
  return {
    roles,
    lines: [],
    keys: blocs.map(({ bloc }) => [roleKey(blocRole(bloc)), `Bloc ${bloc}`]),
    describe,
    chosen,
  };
}

function treatyScene(year, key) {
  const treaty = treatyIn(year, key);
  const role = treaty?.ties.some((tie) => tie.defense) ? ROLES.defence : ROLES.treaty;
  const roles = new Map(treaty?.members.map((ccode) => [ccode, role]));
  const keys = treaty ? [[roleKey(role), `${treaty.name}${asOf("alliances", year)}`]] : [];
  return { roles, lines: [], keys, describe: (ccode) => roles.has(ccode) && treaty.name, chosen: null };
}

function stateScene(year, chosen) {
  const conflicts = conflictsOf(chosen, year);
  const allies = partnersOfGrade(chosen, year, DEFENCE);
  const roles = new Map([
    ...partnersOfGrade(chosen, year, OTHER_TREATY).map((ccode) => [ccode, ROLES.treaty]),
    ...allies.map((ccode) => [ccode, ROLES.defence]),
    ...conflicts.map((conflict) => [partnerIn(conflict, chosen), conflictRole(conflict.level)]),
    [chosen, ROLES.chosen],
  ]);
  function describe(ccode) {
    if (ccode === chosen) return [leaderNames(ccode, year), opponentsInWords(ccode, year)];
    const ties = [
      ...conflicts.filter(involving(ccode)).map(conflictInWords),
      ...distinct(treatiesBetween(chosen, ccode, year).map(treatyInWords)),
    ];
    return ties.length ? [`With ${nameOf(chosen, year)}:`, ties] : `No tie with ${nameOf(chosen, year)} is recorded.`;
  }
  const keys = [
    ...conflictKeys(),
    [roleKey(ROLES.defence), `Defence pact${asOf("alliances", year)}`],
    [roleKey(ROLES.treaty), "Consultation, neutrality or offence"],
  ];
  return {
    roles,
    lines: [...allies.map((b) => ({ a: chosen, b, style: "defence" })), ...conflictLines(conflicts)],
    keys,
    describe,
    chosen,
  };
}
