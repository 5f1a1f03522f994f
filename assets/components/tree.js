// Picks nodes in the tree that Graphviz drew, and zooms and pans it.
const LARGEST_FIT = 1.5; // pixels for each of the drawing's points
const READABLE = 1.1;
const tallest = () => Math.max(600, innerHeight - 300); // what a projector has left below the page's answer

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.pick = (id) => setTriggerValue("picked", (root.picked = id));
  if (root.drawn !== data.svg) draw(root, data);
}

function mark(root, id) {
  for (const node of root.querySelectorAll(".pickable")) {
    const selected = node.id === `node-${id}`;
    node.setAttribute("aria-pressed", selected);
    node.setAttribute("tabindex", selected ? 0 : -1);
  }
}

function draw(root, { svg: source, names, selected }) {
  root.drawn = source;
  root.innerHTML = `${source.slice(source.indexOf("<svg"))}
    <div class="tools">
      <button aria-label="Zoom in">+</button><button aria-label="Zoom out">−</button><button>Fit</button>
    </div>`;
  const svg = root.querySelector("svg");
  const { width, height } = svg.viewBox.baseVal;
  const nodeOf = (id) => svg.querySelector(`#node-${id}`);
  const idOf = (element) => Number(element.closest(".pickable")?.id.slice("node-".length));
  svg.querySelectorAll("title").forEach((title) => title.remove());
  for (const node of svg.querySelectorAll(".pickable")) {
    node.setAttribute("role", "button");
    node.setAttribute("aria-label", names[idOf(node)]);
  }
  // A click can cross a new drawing on its way. As in `Tree.nearest`, a node that has gone gives way to its parent.
  let picked = root.picked ?? selected;
  while (!nodeOf(picked)) picked >>= 1;
  mark(root, picked);

  // The view is the point of the drawing that lies at the centre, and a scale.
  let x = width / 2, y = height / 2, scale, smallest;
  const show = () => {
    const [across, down] = [root.clientWidth / scale, root.clientHeight / scale];
    const within = (at, seen, whole) => (seen >= whole ? whole / 2 : Math.min(Math.max(at, seen / 2), whole - seen / 2));
    [x, y] = [within(x, across, width), within(y, down, height)];
    svg.setAttribute("viewBox", `${x - across / 2} ${y - down / 2} ${across} ${down}`);
    root.classList.toggle("zoomed", scale > smallest);
  };
  const fit = () => {
    if (!root.clientWidth) return;
    scale = smallest = Math.min(LARGEST_FIT, root.clientWidth / width, tallest() / height);
    root.style.height = `${Math.max(height * scale, Math.min(height * READABLE, 440))}px`;
    show();
  };
  const pointAt = (clientX, clientY) => new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
  const zoom = (factor, about) => {
    const next = Math.min(3, Math.max(smallest, scale * factor));
    [x, y] = [about.x + ((x - about.x) * scale) / next, about.y + ((y - about.y) * scale) / next];
    scale = next;
    show();
  };
  const centreOf = (node) => {
    const box = node.getBoundingClientRect();
    return pointAt(box.x + box.width / 2, box.y + box.height / 2);
  };
  const pick = (id) => {
    mark(root, id);
    nodeOf(id).focus({ preventScroll: true });
    root.pick(id);
  };

  let lastWidth;
  root.resizing?.disconnect();
  root.resizing = new ResizeObserver(() => {
    if (root.clientWidth !== lastWidth) fit();
    lastWidth = root.clientWidth;
  });
  root.resizing.observe(root);

  const [zoomIn, zoomOut, whole] = root.querySelectorAll("button");
  zoomIn.onclick = () => {
    const picked = centreOf(svg.querySelector('[aria-pressed="true"]') ?? nodeOf(1));
    const inView = Math.abs(picked.x - x) * 2 * scale < root.clientWidth && Math.abs(picked.y - y) * 2 * scale < root.clientHeight;
    zoom(1.5, inView ? picked : { x, y });
  };
  zoomOut.onclick = () => zoom(1 / 1.5, { x, y });
  whole.onclick = fit;
  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page; a pinch comes with Ctrl
    event.preventDefault();
    zoom(Math.exp(-Math.max(-30, Math.min(30, event.deltaY)) / 100), pointAt(event.clientX, event.clientY));
  };

  svg.onpointerdown = (down) => {
    if (down.button) return;
    const [id, fromX, fromY] = [idOf(down.target), x, y];
    let dragged = false;
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (move) => {
      const [right, lower] = [move.clientX - down.clientX, move.clientY - down.clientY];
      dragged ||= Math.hypot(right, lower) > 5;
      [x, y] = [fromX - right / scale, fromY - lower / scale];
      if (dragged) show();
    };
    svg.onpointerup = () => id && !dragged && pick(id);
    svg.onlostpointercapture = () => (svg.onpointermove = svg.onpointerup = null);
  };

  svg.onkeydown = (event) => {
    const id = idOf(event.target);
    const level = Object.keys(names).map(Number).filter((other) => Math.clz32(other) === Math.clz32(id));
    const beside = (step) => level[level.indexOf(id) + step];
    const moves = { ArrowUp: id >> 1, ArrowDown: 2 * id, ArrowLeft: beside(-1), ArrowRight: beside(1), Home: 1 };
    const tool = { "+": zoomIn, "-": zoomOut, 0: whole }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(tool || event.key in moves)) return;
    event.preventDefault();
    tool?.click();
    const next = nodeOf(moves[event.key]);
    if (!next) return;
    ({ x, y } = centreOf(next));
    show();
    pick(moves[event.key]);
  };
}
