// Which page an address leads to, and what happens between pages.

// By the address's first word and how many follow it. A page gives its `title` and its `content`. One that has to
// unpack data first gives a function for those, which is not called if the reader has gone on meanwhile.
const PAGES = new Map([
  ["analyses/0", analysesPage],
  ["analyses/1", (name) => analysisPage(null, name)],
  ["networks/2", analysisPage],
  ...(WORLD
    ? [
        ["map/0", mapPage],
        ["state/0", statesPage],
        ["state/1", statePage],
        ["pair/0", pairsPage],
        ["pair/2", pairPage],
        ["latest/0", latestPage],
        ["watchlist/0", watchlistPage],
        ["sources/0", sourcesPage],
      ]
    : []),
]);
const TABS = Object.entries({
  map: "Map",
  state: "States",
  pair: "Pairs",
  latest: "Latest",
  watchlist: "Watchlist",
  analyses: "Analyses",
  sources: "Sources",
})
  .filter(([name]) => PAGES.has(`${name}/0`))
  .map(([name, text]) => ({ name, tab: link(`#${name}`, text) }));
const WITH_YEAR = ["map", "state", "pair"];
const main = document.querySelector("main");
let latestShowing = 0;

function notFoundPage({ message }) {
  Object.assign(view, { year: null, followers: [] });
  waitingCharts.length = 0;
  return {
    isNotFound: true,
    title: () => "Not found",
    content: [
      el("h1", {}, "Not found"),
      paragraph(message),
      paragraph(link(`#${TABS[0].name}`, "Go to the first page")),
    ],
  };
}

async function askedPage(isCurrent) {
  try {
    readAddress();
    if (!view.path.length) view.path = [TABS[0].name];
    const [name, ...rest] = view.path;
    if (!PAGES.has(`${name}/${rest.length}`)) throw new NotFound("This report has no page at that address.");
    const page = await PAGES.get(`${name}/${rest.length}`)(...rest);
    return isCurrent() && (typeof page === "function" ? page() : page);
  } catch (error) {
    if (!(error instanceof NotFound)) throw error;
    return isCurrent() && notFoundPage(error);
  }
}

function markTabs() {
  const current = view.path[0] === "networks" ? "analyses" : view.path[0];
  for (const { name, tab } of TABS) {
    tab.href = address([name], { year: WITH_YEAR.includes(name) ? view.year : null });
    tab.setAttribute("aria-current", name === current ? "page" : "false");
  }
}

async function show() {
  const showing = ++latestShowing;
  const isCurrent = () => showing === latestShowing;
  main.setAttribute("aria-busy", "true");
  waitingCharts.length = 0;
  hideTooltip();
  enlarged.close();
  const page = await askedPage(isCurrent);
  if (!page) return;
  refill(main, page.content);
  follow(() => (document.title = `${page.title()} · Westphalia`));
  follow(markTabs);
  scrollTo(0, view.kept.scroll ?? 0);
  if (view.kept.scroll === undefined) main.querySelector("tr[aria-current=true]")?.scrollIntoView({ block: "center" });
  view.isShown = !page.isNotFound;
  if (showing > 1) main.focus({ preventScroll: true });
  await drawCharts();
  if (isCurrent()) main.setAttribute("aria-busy", "false");
}

let [drawnWidth, pendingResize] = [innerWidth, null];

function resized() {
  if (drawnWidth === innerWidth) return; // A phone's toolbar and keyboard change only the height.
  drawnWidth = innerWidth;
  clearTimeout(pendingResize);
  pendingResize = setTimeout(() => {
    if (!main.querySelector(".chart, .map")) return;
    save();
    show();
  }, 200);
}

const header = document.querySelector("header");
header.querySelector("nav").append(...TABS.map(({ tab }) => tab));
header.querySelector(".skip").addEventListener("click", () => main.focus());
if (WORLD)
  header.append(filled(searchBox("Find a state, pair or war", matchingAnything, openEntry), { role: "search" }));
if (DATA.simulated)
  header.append(el("p", { class: "notice" }, "This world is simulated. Its names and events are invented."));
document
  .querySelector("footer")
  .append(
    `Published ${DATA.publishedAt.slice(0, 16).replace("T", " ")} UTC. `,
    WORLD && !DATA.simulated
      ? "This file holds the publishers' data: read their terms under Sources before you pass it on."
      : "",
  );

history.scrollRestoration = "manual";
addEventListener("popstate", show);
addEventListener("scroll", saveSoon);
addEventListener("resize", resized);
// Before a link is followed or the page is loaded again, so that the reader comes back to the same place.
addEventListener("click", (event) => event.target.closest("a[href^='#']") && save(), true);
addEventListener("beforeunload", save);
show();
