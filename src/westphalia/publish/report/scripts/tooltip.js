// The one tooltip. It always lies inside the window, and Escape closes it.

const tooltip = document.body.appendChild(el("div", { class: "tooltip", "aria-hidden": "true", hidden: true }));

function showTooltip([title, ...lines], x, y) {
  const [gap, edge] = [14, 6];
  refill(
    tooltip,
    el("strong", {}, title),
    present(lines).map((line) => el("div", {}, line)),
  );
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  const room = document.documentElement.clientWidth;
  const left = clamp(x + gap + width + edge > room ? x - gap - width : x + gap, edge, room - width - edge);
  const top = Math.max(y + gap + height + edge > innerHeight ? y - gap - height : y + gap, edge);
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

const hideTooltip = () => (tooltip.hidden = true);
// A finger leaves as it is lifted, and its tooltip has to stay to be read.
const hideUnlessTouched = (event) => event.pointerType === "touch" || hideTooltip();

addEventListener("scroll", hideTooltip);
addEventListener("pointerdown", hideTooltip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
