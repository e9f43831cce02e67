// Tables, each of which can be saved whole as CSV.

const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

// A spreadsheet would run text that starts like a formula, so that gets an apostrophe first.
function csvCell(value) {
  const text = String(value ?? "");
  const inert = NUMBER.test(text) ? text : text.replace(/^[=+@\t\r-]/, "'$&");
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

// The byte order mark tells Excel that the file is UTF-8.
function saveCsv(name, fields, rows) {
  const lines = [fields.map(({ title }) => title), ...rows.map((row) => fields.map(({ value }) => value(row)))];
  const file = new Blob(["\ufeff", ...lines.map((line) => `${line.map(csvCell).join(",")}\r\n`)], { type: "text/csv" });
  const href = URL.createObjectURL(file);
  el("a", { href, download: `${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// A field has a `title` and the `value` of a row. It may `show` the row otherwise, be a `number`, be `wide` on a phone,
// or be `only` on the "screen" or in the "file". `most` rows are shown at first.
function table(name, fields, rows, { most = 25, empty = "None.", scrolls = false, rowAttributes = () => ({}) } = {}) {
  if (!rows.length) return soft(empty);
  const shown = fields.filter(({ only }) => only !== "file");
  const style = ({ number, wide }) => (number ? "number" : wide && "wide");
  const cell = (field, row) =>
    el("td", { class: style(field), "data-title": field.number && field.title }, (field.show ?? field.value)(row));
  const body = el("tbody", {});
  const progress = el("span", { class: "soft", role: "status" });
  const more = button("Show more", () => {
    const firstNew = body.children.length;
    showUpTo(firstNew + Math.max(most, Math.min(firstNew, 500)));
    keep(name, body.children.length);
    filled(body.children[firstNew], { tabindex: -1 }).focus({ preventScroll: true });
  });

  function showUpTo(last) {
    for (const row of rows.slice(body.children.length, last)) {
      body.append(
        el(
          "tr",
          rowAttributes(row),
          shown.map((field) => cell(field, row)),
        ),
      );
    }
    more.hidden = body.children.length === rows.length;
    progress.textContent = more.hidden ? "" : `${WHOLE.format(body.children.length)} of ${WHOLE.format(rows.length)}`;
  }

  showUpTo(Math.max(most, view.kept[name] ?? 0));
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      shown.map((field) => el("th", { scope: "col", class: style(field) }, field.title)),
    ),
  );
  const whole = el("table", { "aria-label": name, class: shown.some(({ wide }) => wide) && "stacked" }, head, body);
  const saved = () =>
    saveCsv(
      name,
      fields.filter(({ only }) => only !== "screen"),
      rows,
    );
  return el(
    "div",
    { class: "table" },
    scrolls ? el("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": name }, whole) : whole,
    controls(more, progress, button("Save as CSV", saved, { class: "quiet", "aria-label": `Save as CSV: ${name}` })),
  );
}

// A pair is one link on the screen, and two codes and two names in a file.
const pairFields = (yearOfRow) => [
  {
    title: "Pair",
    only: "screen",
    show: (row) => pairLink(row.a, row.b, clamp(yearOfRow(row), FIRST_YEAR, LAST_YEAR)),
  },
  { title: "ccode1", only: "file", value: (row) => row.a },
  { title: "ccode2", only: "file", value: (row) => row.b },
  { title: "State 1", only: "file", value: (row) => nameOf(row.a, yearOfRow(row)) },
  { title: "State 2", only: "file", value: (row) => nameOf(row.b, yearOfRow(row)) },
];
