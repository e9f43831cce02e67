// The map. It draws a scene: a `role` for each state that has one, and the lines between states.

const SHAPES = {
  dot: "M-1.6 0a1.6 1.6 0 1 0 3.2 0a1.6 1.6 0 1 0-3.2 0",
  circle: "M-3.2 0a3.2 3.2 0 1 0 6.4 0a3.2 3.2 0 1 0-6.4 0",
  ring: "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0",
  square: "M-3-3h6v6h-6z",
  triangle: "M0-4.2l4 7h-8z",
  diamond: "M0-4.2l4 4.2l-4 4.2l-4-4.2z",
};
const ZOOM_FOR_ALL_NAMES = 3;
const marker = ({ shape, style }, transform) => svg("path", { class: `marker ${style}`, d: SHAPES[shape], transform });
const roleKey = (role) => areaKey(role.style, marker(role));

// A browser paints again even for an attribute that keeps its value.
const setIfOther = (element, name, value) =>
  element.getAttribute(name) === value ? element : filled(element, { [name]: value });

// Of a state's territories in the year the last one stands, and after the source ends those of its last year.
function territoriesIn(year) {
  return new Map(
    WORLD.territories.filter(during(lastKnown("territories", year))).map((territory) => [territory.ccode, territory]),
  );
}

// A shallow arc that bends towards the top, so that lines to neighbours part.
function arc([x1, y1], [x2, y2]) {
  const bend = x2 >= x1 ? 0.16 : -0.16;
  return `M${x1} ${y1}Q${(x1 + x2) / 2 + (y2 - y1) * bend} ${(y1 + y2) / 2 - (x2 - x1) * bend} ${x2} ${y2}`;
}

// Each name takes the first free place around its point, or is left out.
function placedNames(named, { width, height }) {
  const taken = [];
  return named.flatMap(({ name, point: [x, y], style }) => {
    const length = name.length * (style === "chosen" ? 8 : 6.8);
    const places = [
      [x - length / 2, y - 7],
      [x - length / 2, y + 16],
      [x + 7, y + 4],
      [x - 7 - length, y + 4],
    ];
    const isFree = ([left, base]) =>
      left > 0 &&
      left + length < width &&
      base > 12 &&
      base < height - 2 &&
      !taken.some(
        (other) => left < other.right + 4 && other.left < left + length + 4 && Math.abs(base - other.base) < 14,
      );
    const [left, base] = places.find(isFree) ?? [];
    if (left === undefined) return [];
    taken.push({ left, right: left + length, base });
    return svg("text", { class: `name ${style}`, x: left + length / 2, y: base }, name);
  });
}

// `sceneNow` gives the `roles`, the `lines`, the `chosen` state, and how to `describe` a state.
function worldMap(sceneNow) {
  const [countries, marks] = [svg("g", {}), svg("g", {})];
  const land = svg("g", {}, svg("path", { class: "land", d: WORLD.land }));
  // Each is a layer of its own, so that one is not painted again when another changes.
  const picture = [land, countries, marks].map((layer) => svg("svg", { "aria-hidden": "true" }, layer));
  const frame = el(
    "div",
    {
      class: "frame",
      tabindex: 0,
      role: "group",
      "aria-label": "World map. Plus and minus zoom, and the arrows move it. The text beside it says the same.",
    },
    picture,
  );
  const eye = camera(frame, drawMarks);
  const outlines = new Map();
  const subjects = new WeakMap();
  const about = (subject, element) => (subjects.set(element, subject), element);
  let [scene, members] = [null, []];

  function drawGround() {
    const held = territoriesIn(view.year);
    const outline = (ccode) => {
      const territory = held.get(ccode);
      if (!outlines.has(territory))
        outlines.set(territory, about({ ccode }, svg("path", { d: territory.shape, "data-state": ccode })));
      return setIfOther(outlines.get(territory), "class", `area ${scene.roles.get(ccode)?.style ?? ""}`);
    };
    // Most outlines stay from one year to the next, and are left in place.
    const wanted = new Set(members.filter((ccode) => held.has(ccode)).map(outline));
    for (const drawn of [...countries.children]) if (!wanted.delete(drawn)) drawn.remove();
    countries.append(...wanted);
  }

  function drawMarks() {
    if (!eye.size.width) return;
    const point = (ccode) => eye.onScreen(WORLD.places[ccode]);
    const isPlaced = (ccode) => ccode in WORLD.places;
    const size = clamp(Math.sqrt((eye.size.width * eye.zoom()) / 900), 0.65, 1.25);
    const lines = scene.lines
      .filter(({ a, b }) => isPlaced(a) && isPlaced(b))
      .map((line) => {
        const d = arc(point(line.a), point(line.b));
        return [
          svg("path", { class: `line ${line.style}`, d }),
          line.text && about({ line }, svg("path", { class: "reach", d })),
        ];
      });
    const placed = members.filter(isPlaced);
    const roleOf = (ccode) => scene.roles.get(ccode) ?? { shape: "dot", style: "", order: 0 };
    const inOrder = placed.sort(
      (a, b) => roleOf(b).order - roleOf(a).order || strength(b, view.year) - strength(a, view.year),
    );
    const markers = [...inOrder]
      .reverse()
      .map((ccode) =>
        about(
          { ccode },
          filled(marker(roleOf(ccode), `translate(${point(ccode)}) scale(${size})`), { "data-state": ccode }),
        ),
      );
    const named = inOrder
      .filter((ccode) => roleOf(ccode).order > 0 || eye.zoom() >= ZOOM_FOR_ALL_NAMES || placed.length < 50)
      .slice(0, Math.ceil((eye.size.width / (placed.length < 50 ? 15 : 30)) * eye.zoom() ** 2))
      .map((ccode) => ({ name: nameOf(ccode, view.year), point: point(ccode), style: roleOf(ccode).style }));
    const transform = `translate(${eye.onScreen([0, 0])}) scale(${eye.scale()})`;
    for (const layer of [land, countries]) setIfOther(layer, "transform", transform);
    marks.style.setProperty("--size", size);
    frame.classList.toggle("zoomed", eye.zoom() > 1);
    refill(marks, lines, markers, placedNames(named, eye.size));
  }

  // A small state is hard to hit, so a point near its marker counts.
  function subjectAt(event) {
    const [x, y] = eye.inFrame(event);
    const touched = subjects.get(event.target);
    const reach = touched?.ccode ? 4 : event.pointerType === "touch" ? 14 : 8;
    const near = members
      .filter((ccode) => ccode in WORLD.places)
      .map((ccode) => ({
        ccode,
        distance: Math.hypot(...eye.onScreen(WORLD.places[ccode]).map((at, axis) => at - [x, y][axis])),
      }))
      .filter(({ distance }) => distance <= reach);
    return near.sort((one, other) => one.distance - other.distance)[0] ?? touched ?? {};
  }

  function explain(event, y = event.clientY) {
    const { ccode, line } = subjectAt(event);
    const text = ccode
      ? [nameOf(ccode, view.year), scene.describe(ccode)]
      : line && [pairName(line.a, line.b, view.year), line.text];
    if (text) showTooltip(text, event.clientX, y);
    else hideTooltip();
  }

  const zoomIn = () => eye.zoomIn(WORLD.places[scene.chosen]);
  const fitTies = () => eye.fit([...scene.roles.keys()].map((ccode) => WORLD.places[ccode]).filter(Boolean));
  const KEYS = {
    "+": zoomIn,
    "=": zoomIn,
    "-": eye.zoomOut,
    0: eye.reset,
    ArrowLeft: () => eye.panBy(60, 0),
    ArrowRight: () => eye.panBy(-60, 0),
    ArrowUp: () => eye.panBy(0, 60),
    ArrowDown: () => eye.panBy(0, -60),
  };
  filled(frame, {
    onpointermove: (event) => event.pointerType === "touch" || event.buttons || explain(event),
    onpointerleave: hideUnlessTouched,
    onclick: (event) => {
      if (eye.wasDragged()) return;
      const { ccode, line } = subjectAt(event);
      if (line) return go(address(["pair", line.a, line.b], { year: view.year }));
      if ((ccode ?? null) !== scene.chosen) step({ state: ccode, treaty: null });
      // A phone's map is small, and the tooltip would hide the ties.
      if (event.pointerType === "touch") explain(event, frame.getBoundingClientRect().bottom - 10);
    },
    onkeydown: (event) => {
      if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      KEYS[event.key]();
    },
  });

  follow(() => {
    [scene, members] = [sceneNow(), membersIn(view.year).map(({ ccode }) => ccode)];
    frame.classList.toggle("uncovered", !hasConflictData(view.year));
    drawGround();
    drawMarks();
  });
  waitingCharts.push(() => {
    eye.measure();
    if (view.query.get("place") === "ties") fitTies();
    else drawMarks();
  });
  const zoomButtons = el(
    "div",
    { class: "zoom" },
    button("+", zoomIn, { "aria-label": "Zoom in" }),
    button("−", eye.zoomOut, { "aria-label": "Zoom out" }),
    button("Fit", fitTies, { "aria-label": "Fit the marked states" }),
    button("All", eye.reset, { "aria-label": "All of the map" }),
  );
  return el("div", { class: "map" }, frame, zoomButtons);
}
