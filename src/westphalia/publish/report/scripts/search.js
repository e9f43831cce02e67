// The search box. It knows the states under every name that they had, and leaders, wars, crises and treaties.

const plain = (text) =>
  text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
const MOST_MATCHES = 8;
// Any other alias stands for a state in all its years.
const ALIAS_OF_PERIOD = { USSR: "Soviet Union", "Union of Soviet Socialist Republics": "Soviet Union" };

// An entry has a `name` to match, a `note` to tell it by, the `states` that it is about, and the `years` that it fits.
function stateEntries() {
  return WORLD.states.flatMap((state) => {
    const states = [state.ccode];
    const latest = nameOf(state.ccode, state.years.at(-1));
    const periods = [...grouped(state.years, (year) => nameOf(state.ccode, year))].map(([name, years]) => ({
      name,
      states,
      years: years.includes(LAST_LISTED_YEAR) ? distinct([...years, ...range(LAST_LISTED_YEAR, LAST_YEAR)]) : years,
      note: present([yearsInWords(years), name !== latest && `later ${latest}`]).join(", "),
    }));
    const others = distinct(present([state.name, state.aliases, state.iso3, state.abbr, String(state.ccode)]))
      .filter((name) => !periods.some((period) => period.name === name))
      .map((name) => {
        const period = periods.find((candidate) => candidate.name === ALIAS_OF_PERIOD[name]);
        return {
          name,
          shown: period?.name ?? latest,
          note: `also ${name}`,
          states,
          years: period?.years ?? yearsOf(state.ccode),
          isAlias: true,
        };
      });
    return [...periods, ...others];
  });
}

function otherEntries() {
  const leaders = [...grouped(WORLD.leaders, ({ ccode, leader }) => `${ccode} ${leader}`).values()].map((rows) => {
    const [{ ccode, leader }, years] = [rows[0], distinct(rows.map(({ year }) => year))];
    return {
      name: leader ?? "",
      states: [ccode],
      years,
      note: `led ${nameOf(ccode, years[0])}, ${yearsInWords(years)}`,
    };
  });
  const named = EPISODES.filter(({ kind }) => kind === "War" || kind === "Crisis");
  const events = [...grouped(named, ({ kind, id }) => `${kind} ${id}`).values()].map((episodes) => {
    const weight = ({ a, b, first }) => strength(a, first) * strength(b, first);
    const { a, b, name, kind, first } = episodes.reduce((best, episode) =>
      weight(episode) > weight(best) ? episode : best,
    );
    return {
      name,
      also: kind,
      states: [a, b],
      years: [first],
      note: `${kind.toLowerCase()}: ${pairName(a, b, first)}, ${first}`,
    };
  });
  const treaties = byTreaty(TREATY_TIES)
    .filter(({ key }) => TREATIES.get(key)?.name)
    .map(({ key, name, ties }) => {
      const years = YEARS.filter((year) => ties.some(during(year)));
      return { name, states: [], treaty: key, years, note: `treaty, ${yearsInWords(years)}` };
    });
  return [...treaties, ...events, ...leaders];
}

let searchIndex = null;

function entries() {
  const indexed = (isState) => (entry) => ({
    ...entry,
    isState,
    text: plain(entry.name),
    words: plain(`${entry.name} ${entry.also ?? ""}`).split(" "),
  });
  return (searchIndex ??= [...stateEntries().map(indexed(true)), ...otherEntries().map(indexed(false))]);
}

// Each typed word has to begin a word of the name. A whole name comes first, and states before the rest.
function matching(typed, candidates) {
  const text = plain(typed);
  if (!text) return [];
  const fits = (entry) => text.split(" ").every((word) => entry.words.some((ofName) => ofName.startsWith(word)));
  const distance = (entry) =>
    (entry.text === text ? 0 : entry.text.startsWith(text) ? 4 : 6) +
    (entry.isState ? 0 : 3) +
    (entry.isAlias ? 0.5 : 0);
  const size = (entry) => (entry.isState ? strength(entry.states[0], entry.years.at(-1)) : 0);
  const ranked = candidates
    .filter(fits)
    .sort((one, other) => distance(one) - distance(other) || size(other) - size(one));
  const isSame = (one, other) =>
    one.states[0] === other.states[0] && (one.shown ?? one.name) === (other.shown ?? other.name);
  const isRepeat = (entry, at) => entry.isState && ranked.slice(0, at).some((earlier) => isSame(earlier, entry));
  return ranked
    .slice(0, 4 * MOST_MATCHES)
    .filter((entry, at) => !isRepeat(entry, at))
    .slice(0, MOST_MATCHES);
}

const matchingStates = (typed) =>
  matching(
    typed,
    entries().filter(({ isState }) => isState),
  );

// Two names, such as "India Pakistan" or "Iran and Iraq", are a pair.
function matchingPair(typed) {
  const words = plain(typed).split(" ");
  for (let cut = words.length - 1; cut > 0; cut--) {
    const [one] = matchingStates(words.slice(0, cut).join(" "));
    const [other] = one
      ? matchingStates(
          words
            .slice(cut)
            .join(" ")
            .replace(/^(and|vs?) /, ""),
        )
      : [];
    const years = other ? one.years.filter((year) => other.years.includes(year)) : [];
    if (years.length && one.states[0] !== other.states[0]) {
      const name = `${one.shown ?? one.name} – ${other.shown ?? other.name}`;
      return [{ name, states: [...one.states, ...other.states], years, note: "pair" }];
    }
  }
  return [];
}

function matchingAnything(typed) {
  const year = YEARS.find((candidate) => String(candidate) === typed.trim());
  if (year) return [{ name: String(year), states: [], years: [year], note: "the world in that year" }];
  const matches = matching(typed, entries());
  return matches[0]?.isState ? matches : [...matchingPair(typed), ...matches].slice(0, MOST_MATCHES);
}

// The year stays if the name fits it. On the map, a state is chosen there.
function openEntry({ states, years, treaty }) {
  const wanted = view.year ?? DEFAULT_YEAR;
  const year = years.findLast((candidate) => candidate <= wanted) ?? years[0];
  if (states.length === 2) go(address(["pair", ...states], { year }));
  else if (states.length === 1 && view.path[0] !== "map") go(address(["state", ...states], { year }));
  else go(address(["map"], { year, state: states[0], treaty, place: states.length || treaty ? "ties" : null }));
}

let searchBoxes = 0;

// A combobox, as the ARIA practices describe it.
function searchBox(label, find, open) {
  const id = `matches-${++searchBoxes}`;
  const options = el("ul", {
    id,
    role: "listbox",
    "aria-label": "Matches",
    hidden: true,
    onmousedown: (event) => event.preventDefault(),
  });
  const status = el("p", { role: "status", class: "no-match" });
  const input = el("input", {
    type: "search",
    role: "combobox",
    placeholder: label,
    "aria-label": label,
    "aria-controls": id,
    "aria-autocomplete": "list",
    "aria-expanded": "false",
    autocomplete: "off",
    spellcheck: "false",
  });
  let [matches, active] = [[], 0];

  function offer(offered, at = 0) {
    [matches, active] = [offered, at];
    const option = (entry, place) =>
      el(
        "li",
        { id: `${id}-${place}`, role: "option", "aria-selected": String(place === at), onclick: () => pick(entry) },
        entry.shown ?? entry.name,
        " ",
        aside(entry.note),
      );
    refill(options, matches.map(option));
    options.hidden = !matches.length;
    status.textContent = "";
    input.setAttribute("aria-expanded", String(!options.hidden));
    if (matches.length) input.setAttribute("aria-activedescendant", `${id}-${at}`);
    else input.removeAttribute("aria-activedescendant");
  }
  function search() {
    offer(find(input.value));
    if (input.value.trim() && !matches.length) status.textContent = "Nothing has that name.";
  }
  function pick(entry) {
    input.value = "";
    offer([]);
    open(entry);
  }
  function onkeydown(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") offer([]);
    if (!matches.length || !(by || event.key === "Enter")) return;
    event.preventDefault();
    if (by) offer(matches, (active + by + matches.length) % matches.length);
    else pick(matches[active]);
  }

  filled(input, { oninput: search, onfocus: search, onblur: () => offer([]), onkeydown });
  return el("div", { class: "search" }, input, options, status);
}

const statePicker = (label, choose) => searchBox(label, matchingStates, ({ states }) => choose(states[0]));

// A picker that narrows a list to one state, and beside it the way back.
function stateFilter() {
  const picker = statePicker("Filter by state", (state) => step({ state }));
  function clear() {
    step({ state: null });
    picker.querySelector("input").focus();
  }
  return [
    picker,
    following(
      () =>
        chosenState() &&
        button(`Only ${STATES.get(chosenState()).name} ×`, clear, {
          "aria-label": `Only ${STATES.get(chosenState()).name}: show all`,
        }),
    ),
  ];
}
