// The address after "#" holds all that a reader chose, such as #state/750?year=1971, so any view can be shared.
// The scroll position and what was unfolded stay with the browser's history instead.

class NotFound extends Error {}

// `followers` are called when the view changes in place. Until its page `isShown`, the address is left as it came.
const view = { path: [], query: new URLSearchParams(), kept: {}, year: null, followers: [], isShown: false };
let pendingSave = null;

function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null);
  const text = new URLSearchParams(given).toString().replaceAll("%2C", ",");
  return `#${path.map(encodeURIComponent).join("/")}${text && "?"}${text}`;
}

function readAddress() {
  clearTimeout(pendingSave);
  const [path, ...query] = location.hash.slice(1).split("?");
  Object.assign(view, {
    path: [],
    query: new URLSearchParams(query.join("?")),
    year: null,
    followers: [],
    isShown: false,
  });
  view.kept = { ...history.state };
  try {
    view.path = path.split("/").filter(Boolean).map(decodeURIComponent);
  } catch {
    throw new NotFound("This address cannot be read.");
  }
}

const currentAddress = () => address(view.path, Object.fromEntries(view.query));

// Browsers limit how often the history may be written, and a slider or a scroll would pass that.
function saveSoon() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(save, 120);
}

function save() {
  clearTimeout(pendingSave);
  if (view.isShown) history.replaceState({ ...view.kept, scroll: scrollY }, "", currentAddress());
}

function keep(key, value) {
  view.kept[key] = value;
  saveSoon();
}

function setQuery(changes) {
  for (const [name, value] of Object.entries(changes)) {
    if (value == null) view.query.delete(name);
    else view.query.set(name, value);
  }
  saveSoon();
}

// Changes the view in place.
function change(changes) {
  setQuery(changes);
  for (const follower of view.followers) follower();
}

// The same, as a step that Back undoes.
function step(changes) {
  save();
  change(changes);
  history.pushState({ ...view.kept, scroll: scrollY }, "", currentAddress());
}

function go(target) {
  save();
  location.hash = target;
}

// Runs `update` now, and after each change of the view.
function follow(update) {
  view.followers.push(update);
  update();
}

// An element that is drawn again after each change of the view.
function following(draw, attributes = {}, tag = "div") {
  const element = el(tag, attributes);
  follow(() => refill(element, draw()));
  return element;
}

// The address's value for `name`, which has to be one of `allowed`.
function asked(name, allowed, fallback = null) {
  if (!view.query.has(name)) return fallback;
  const value = allowed.find((candidate) => String(candidate) === view.query.get(name));
  if (value === undefined) throw new NotFound(`This report has no ${name} “${view.query.get(name)}”.`);
  return value;
}

function askedState(code) {
  if (!/^\d+$/.test(code) || !STATES.has(Number(code))) throw new NotFound(`No state has the code “${code}”.`);
  return Number(code);
}

const chosenState = () => (view.query.has("state") ? askedState(view.query.get("state")) : null);
