// Numbers, dates and lists in words.

const MONTH_NAMES = "January February March April May June July August September October November December".split(" ");
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const FRACTIONAL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const AND = new Intl.ListFormat("en-GB");
const byName = new Intl.Collator("en").compare;

const amount = (number) => (Math.abs(number) >= 100 ? WHOLE : FRACTIONAL).format(number);
const count = (number, one, many = `${one}s`) => `${WHOLE.format(number)} ${number === 1 ? one : many}`;
const span = (first, last) => (first === last ? `${first}` : `${first}–${last}`);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const distinct = (items) => [...new Set(items)];
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, at) => first + at);
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);

// Nothing is certain, so no probability is rounded to 0% or 100%.
function percent(share) {
  if (share < 0.001) return "under 0.1%";
  if (share >= 0.99) return "over 99%";
  return `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
}

// An ISO date, which may lack the day or the month.
function dateInWords(date) {
  const [year, month, day] = date.split("-").map(Number);
  return present([day, month && MONTH_NAMES[month - 1].slice(0, 3), year]).join(" ");
}

function datesOf({ start, end, ongoing }) {
  if (ongoing) return `${dateInWords(start)} – ${end.slice(0, 4)} or later`;
  if (start === end) return dateInWords(start);
  const isWithinYear = start.length > 4 && end.length > 4 && start.slice(0, 4) === end.slice(0, 4);
  return `${isWithinYear ? dateInWords(start).slice(0, -5) : dateInWords(start)} – ${dateInWords(end)}`;
}

// Ascending years as runs of consecutive ones.
function runs(years) {
  const spans = [];
  for (const year of years) {
    if (spans.at(-1)?.last === year - 1) spans.at(-1).last = year;
    else spans.push({ first: year, last: year });
  }
  return spans;
}

const yearsInWords = (years) =>
  runs(years)
    .map(({ first, last }) => span(first, last))
    .join(", ");

// A month is a number that counts from January of the year 0.
const yearOf = (month) => Math.floor(month / 12);
const monthInWords = (month) => `${MONTH_NAMES[month % 12]} ${yearOf(month)}`;
const isoMonth = (month) => `${yearOf(month)}-${String((month % 12) + 1).padStart(2, "0")}`;
