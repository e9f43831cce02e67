// Elements and words. Text enters the page as text nodes only, so a name is never markup.

function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const soft = (...text) => el("p", { className: "soft" }, text);
const section = (title, ...children) => [el("h2", {}, title), children];
const box = (title, ...children) => el("div", {}, el("h3", {}, title), children);
const columns = (...children) => el("div", { className: "columns" }, children);
const link = (href, text) => el("a", { href }, text);

// A heading that ends in "#" is that of a column of numbers.
function table(headings, rows, empty = "None.") {
  const cell = (tag, at, content) => el(tag, { className: headings[at].endsWith("#") ? "number" : "" }, content);
  if (!rows.length) return soft(empty);
  return el(
    "table",
    { className: headings.length > 3 ? "stacked" : "" },
    el("tr", {}, headings.map((heading, at) => cell("th", at, heading.replace(/#$/, "")))),
    rows.map((row) => el("tr", {}, row.map((content, at) => cell("td", at, content)))),
  );
}

const span = (first, last) => (first === last ? `${first}` : `${first}–${last}`);
const percent = (share) => (share < 0.0005 ? "under 0.1%" : `${(100 * share).toFixed(1)}%`);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
