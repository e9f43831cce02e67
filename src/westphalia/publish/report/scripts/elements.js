// Elements. Text enters the page as text nodes only, so a name is never markup.

const present = (children) => [children].flat(Infinity).filter((child) => child || child === 0);

// A function is a listener, as in `onclick`. An attribute that is false or missing is left out.
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

const el = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const refill = (element, ...children) => element.replaceChildren(...present(children));

const paragraph = (...text) => el("p", {}, text);
const soft = (...text) => el("p", { class: "soft" }, text);
const aside = (...text) => el("span", { class: "soft" }, text);
const missing = (...text) => el("p", { class: "missing" }, text);
const section = (title, ...children) => el("section", {}, el("h2", {}, title), children);
const box = (title, ...children) => el("section", { class: "box" }, el("h3", {}, title), children);
const columns = (...children) => el("div", { class: "columns" }, children);
const halves = (...children) => el("div", { class: "columns broad" }, children);
const controls = (...children) => el("div", { class: "controls" }, children);
const link = (href, ...text) => el("a", { href }, text);
const button = (text, onclick, attributes = {}) => el("button", { type: "button", onclick, ...attributes }, text);
const list = (items) =>
  el(
    "ul",
    { class: "plain" },
    items.map((item) => el("li", {}, item)),
  );
const joined = (items, between = ", ") => present(items).flatMap((item, at) => (at ? [between, item] : [item]));

// Details that are as the reader left them after Back or a change of year. `content` is called once they are open.
function folded(key, summary, content) {
  const details = el("details", { open: Boolean(view.kept[key]) }, el("summary", {}, summary));
  const fill = () => details.open && details.children.length === 1 && details.append(...present(content()));
  details.addEventListener("toggle", () => {
    fill();
    keep(key, details.open);
  });
  fill();
  return details;
}

// A list that shows its first items, and the others on request.
function shortList(key, items, most, show) {
  if (items.length <= most + 2) return list(items.map(show));
  const others = items.slice(most);
  return [list(items.slice(0, most).map(show)), folded(key, `${others.length} more`, () => list(others.map(show)))];
}

// `options` are pairs of a value and its text.
function choice(label, options, chosen, choose) {
  const select = el(
    "select",
    { "aria-label": label, onchange: () => choose(select.value) },
    options.map(([value, text]) => el("option", { value, selected: value === chosen }, text)),
  );
  return el("label", { class: "choice" }, aside(label), select);
}

// Buttons of which one is pressed. `options` are pairs of a value and its text.
function toggles(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) => {
    const toggle = button(text, () => choose(value));
    follow(() => toggle.setAttribute("aria-pressed", String(chosen() === value)));
    return toggle;
  });
  return el("div", { class: "toggles", role: "group", "aria-label": label }, buttons);
}

// Text in which each web address is a link.
const withLinks = (text) =>
  (text ?? "").split(/(https?:\/\/\S*[^\s.,;)])/).map((part, at) => (at % 2 ? outsideLink(part, part) : part));
const outsideLink = (href, text) => el("a", { href, rel: "noreferrer", target: "_blank" }, text);
