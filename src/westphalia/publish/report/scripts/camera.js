// Which part of the map is seen: by dragging, two fingers, Ctrl with the wheel, the buttons or the keys.

const MOST_ZOOM = 40;

// The address has the centre and the zoom, as place=x,y,zoom. A link may ask for place=ties, which is turned into those
// once the map's size is known. `moved` is called after each change.
function camera(frame, moved) {
  const [west, north, east, south] = WORLD.bounds;
  const whole = { x: (west + east) / 2, y: (north + south) / 2, zoom: 1 };
  let place = whole;
  if (view.query.has("place") && view.query.get("place") !== "ties") {
    const [x, y, zoom] = view.query.get("place").split(",").map(Number);
    if (![x, y].every(Number.isFinite) || !(zoom >= 1 && zoom <= MOST_ZOOM))
      throw new NotFound("The map has no such place.");
    place = { x, y, zoom };
  }
  const size = { width: 0, height: 0 };
  const scale = () =>
    place.zoom *
    Math.min((size.width - 16) / Math.max(east - west, 1), (size.height - 16) / Math.max(south - north, 1));
  const onScreen = ([x, y]) => [size.width / 2 + (x - place.x) * scale(), size.height / 2 + (y - place.y) * scale()];

  function moveTo(x, y, zoom) {
    place = zoom <= 1 ? whole : { x: clamp(x, west, east), y: clamp(y, north, south), zoom };
    setQuery({
      place: place === whole ? null : `${Math.round(place.x)},${Math.round(place.y)},${Number(zoom.toFixed(2))}`,
    });
    moved();
  }
  const panBy = (right, down) => moveTo(place.x - right / scale(), place.y - down / scale(), place.zoom);

  // The point at these pixels stays where it is.
  function zoomBy(factor, [x, y] = [size.width / 2, size.height / 2]) {
    const zoom = clamp(place.zoom * factor, 1, MOST_ZOOM);
    const shift = (1 - place.zoom / zoom) / scale();
    moveTo(place.x + (x - size.width / 2) * shift, place.y + (y - size.height / 2) * shift, zoom);
  }
  // From the whole map, the buttons and the keys lead towards what was chosen.
  const zoomIn = (towards) => (towards && place === whole ? moveTo(...towards, 2) : zoomBy(2));

  function fit(points) {
    if (!points.length) return moveTo(0, 0, 1);
    const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
    const [middle, extent] = [
      (values) => (Math.min(...values) + Math.max(...values)) / 2,
      (values) => Math.max(...values) - Math.min(...values),
    ];
    const room = Math.min((0.75 * size.width) / extent(xs), (0.7 * size.height) / extent(ys));
    moveTo(middle(xs), middle(ys), Math.min((room * place.zoom) / scale(), 5));
  }

  function inFrame({ clientX, clientY }) {
    const { left, top } = frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  const pointers = new Map();
  let travelled = 0;

  function drag(event) {
    if (!pointers.has(event.pointerId)) return;
    if (!event.buttons) return pointers.delete(event.pointerId);
    const [before, now] = [pointers.get(event.pointerId), inFrame(event)];
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const apart = (one, two) => Math.hypot(one[0] - two[0], one[1] - two[1]);
    pointers.set(event.pointerId, now);
    travelled += apart(before, now);
    if (other) zoomBy(apart(now, other) / Math.max(apart(before, other), 1), other);
    else if (travelled > 5) panBy(now[0] - before[0], now[1] - before[1]);
  }

  const lift = (event) => pointers.delete(event.pointerId);
  filled(frame, {
    onpointerdown: (event) => {
      if (event.isPrimary) pointers.clear();
      pointers.set(event.pointerId, inFrame(event));
      travelled = 0;
    },
    onpointermove: drag,
    onpointerup: lift,
    onpointercancel: lift,
    onwheel: (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      zoomBy(2 ** clamp(-event.deltaY / 60, -0.5, 0.5), inFrame(event));
    },
  });

  return {
    size,
    scale,
    onScreen,
    inFrame,
    panBy,
    fit,
    zoomIn,
    zoomOut: () => zoomBy(0.5),
    reset: () => moveTo(0, 0, 1),
    zoom: () => place.zoom,
    wasDragged: () => travelled > 5,
    measure: () => Object.assign(size, { width: frame.clientWidth, height: frame.clientHeight }),
  };
}
