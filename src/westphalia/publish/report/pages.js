// The address after "#" chooses the page, which is drawn only then.

const PAGES = new Map(
  Object.entries({ map: mapPage, state: statePage, pair: pairPage, watchlist: watchlistPage, analyses: analysesPage, sources: sourcesPage }),
);

async function show() {
  const [asked, ...codes] = location.hash.slice(1).split("/");
  const name = PAGES.has(asked) ? asked : "map";
  const main = document.querySelector("main");
  const notice = DATA.simulated && el("p", { className: "notice" }, "This world is simulated. Its names and events are invented.");
  main.ariaBusy = "true";
  main.replaceChildren(el("div", {}, notice, PAGES.get(name)(...codes.map(Number))));
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  await drawCharts();
  main.ariaBusy = "false";
}

let [width, resizing] = [innerWidth];
addEventListener("hashchange", () => (scrollTo(0, 0), show()));
addEventListener("resize", () => {
  if (width === innerWidth) return; // A phone's toolbar changes only the height.
  width = innerWidth;
  clearTimeout(resizing);
  resizing = setTimeout(show, 200);
});
document.querySelector("footer").append(
  `Published ${DATA.publishedAt.slice(0, 16).replace("T", " ")} UTC. `,
  DATA.simulated ? "" : "This file holds the publishers' data: read their terms under Sources before you pass it on.",
);
show();
