// Puts a patient's markers on a drawing of views/patient/nomogram.py, and lets them be dragged.
//
// A reading has `marks` (for each axis: text, value, points and whether it is assumed, or null), `units`, the
// `total` and `risks` if there are any, and `measured`: the reading that a what-if has set aside.
// `onMove(index, stop, isDone)` hears of each move. A drag that the browser takes over ends with no stop.

const WIDE_FROM = 600;
const SLOP = { touch: 8, mouse: 3 }; // pixels that a tap or a click may wander

function nomogramIn(box, { equation, drawings }, onMove) {
  let view, reading;
  const fit = () => {
    const drawing = box.clientWidth && box.clientWidth < WIDE_FROM ? drawings.narrow : drawings.wide;
    if (view?.drawing !== drawing) view = mountNomogram(box, equation, drawing, onMove);
    box.classList.toggle("narrow", drawing === drawings.narrow);
    if (reading) view.show(reading);
  };
  box.watcher?.disconnect();
  box.watcher = new ResizeObserver(() => requestAnimationFrame(() => box.fit()));
  box.fit = fit;
  box.watcher.observe(box);
  fit();
  return (next) => view.show((reading = next));
}

function mountNomogram(box, equation, drawing, onMove) {
  box.innerHTML = drawing.svg;
  const svg = box.firstElementChild;
  const { left, right, width } = drawing.layout;
  box.style.setProperty("--height", svg.viewBox.baseVal.height);
  const clamp = (x, low, high) => Math.max(low, Math.min(high, x));
  let current;

  function add(parent, tag, attributes) {
    const element = parent.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }

  function addPin(row, kind, radius) {
    const ghost = add(row, "circle", { class: "ghost", r: 7 });
    const pin = add(row, "g", { class: kind });
    add(pin, "circle", { r: radius });
    add(pin, "text", { y: -11, "text-anchor": "middle" });
    return { row, ghost, pin };
  }

  function put(element, place, label) {
    element.style.display = place ? "" : "none";
    if (!place) return;
    element.setAttribute("transform", `translate(${place.x} ${place.y})`);
    const text = element.querySelector("text");
    if (!text || (text.textContent === label && text.at === place.x)) return; // measuring lays the page out again
    text.at = place.x;
    text.textContent = label;
    const half = text.getComputedTextLength() / 2 + 1;
    text.setAttribute("x", clamp(place.x, half, width - half) - place.x);
  }

  // A value beyond its axis stays in the picture, just past the end.
  function placeOf(axis, mark) {
    if (!mark) return null;
    const arm = axis.arms && (axis.arms.find(([high]) => mark.value <= high) ?? axis.arms.at(-1));
    return { x: clamp(left + (mark.points * (right - left)) / 100, left - 8, right + 10), y: arm ? arm[1] : 0 };
  }

  function placeOfTotal(reading) {
    const [low, high] = drawing.totals;
    if (!reading?.risks) return null;
    return { x: left + clamp((reading.total - low) / (high - low), 0, 1) * (right - left), y: 0 };
  }

  function letMove(pin, axis, index) {
    const stops = () => stopsOf(axis, current.units[index]);
    const nearest = (distance) => stops().reduce((best, stop) => (distance(stop) < distance(best) ? stop : best));
    let drag = null;
    add(pin, "rect", { x: -20, y: -20, width: 40, height: 40, "fill-opacity": 0 });
    pin.setAttribute("tabindex", 0);
    pin.setAttribute("role", "slider");

    pin.onpointerdown = (event) => {
      if (event.button || !event.isPrimary) return;
      drag = { from: event, start: placeOf(axis, current.marks[index]), scale: svg.getScreenCTM().a };
      pin.setPointerCapture(event.pointerId);
    };
    pin.onpointermove = (event) => {
      if (!drag || !event.isPrimary) return;
      const [along, across] = [event.clientX - drag.from.clientX, event.clientY - drag.from.clientY];
      if (!drag.isMeant) {
        // A finger that sets off across the axis is scrolling, wherever it goes next.
        const isMouse = event.pointerType === "mouse";
        if (isMouse ? Math.abs(along) < SLOP.mouse : Math.hypot(along, across) < SLOP.touch) return;
        if (!isMouse && Math.abs(along) < 2 * Math.abs(across)) return void (drag = null);
        drag.isMeant = true;
      }
      const [x, y] = [drag.start.x + along / drag.scale, drag.start.y + across / drag.scale];
      const stop = nearest((each) => {
        const place = placeOf(axis, each);
        return Math.hypot(place.x - x, place.y - y);
      });
      if (stop.text !== (drag.stop ?? current.marks[index]).text) onMove(index, (drag.stop = stop), false);
    };
    pin.onpointerup = pin.onpointercancel = (event) => {
      if (drag?.stop) onMove(index, event.type === "pointerup" ? drag.stop : null, true);
      drag = null;
    };
    pin.onkeydown = (event) => {
      const all = stops();
      const mark = current.marks[index];
      const here = nearest((each) => (axis.levels ? each.value !== mark.value : Math.abs(each.value - mark.value)));
      // The keys that scroll a page are left to it.
      const steps = { ArrowLeft: -1, ArrowRight: 1 }[event.key] * (event.shiftKey ? 10 : 1);
      if (!steps || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      onMove(index, all[clamp(all.findIndex((each) => each.text === here.text) + steps, 0, all.length - 1)], true);
    };
  }

  const axes = [...svg.querySelectorAll(".axis")].map((row) => addPin(row, "marker", 7));
  const totals = [...svg.querySelectorAll(".sum, .score, .chance")].map((row) => addPin(row, "total", 5.5));
  equation.axes.forEach((axis, index) => onMove && axis.movable && letMove(axes[index].pin, axis, index));

  function show(reading) {
    current = reading;
    equation.axes.forEach((axis, index) => {
      const { row, ghost, pin } = axes[index];
      const [mark, measured] = [reading.marks[index], reading.measured?.marks[index]];
      for (const version of row.querySelectorAll("[data-unit]")) {
        version.style.display = version.dataset.unit === reading.units[index] ? "" : "none";
      }
      for (const label of row.querySelectorAll("[data-level]")) {
        label.classList.toggle("given", label.dataset.level === mark?.value && !mark.assumed);
      }
      put(ghost, measured && !measured.assumed && measured.value !== mark?.value && placeOf(axis, measured));
      put(pin, placeOf(axis, mark), axis.levels || mark?.assumed ? "" : mark?.text);
      pin.classList.toggle("assumed", Boolean(mark?.assumed));
      pin.ariaLabel = axis.label;
      pin.ariaValueText = mark && mark.text + (mark.assumed ? ", assumed" : "");
    });
    const { total } = reading;
    const scores = svg.querySelector(".score") ? [lookUp(equation.score, total).toFixed(2)] : [];
    const labels = reading.risks ? [String(Math.round(total)), ...scores, ...reading.risks.map(percent)] : [];
    totals.forEach(({ ghost, pin }, index) => {
      put(ghost, placeOfTotal(reading.measured));
      put(pin, placeOfTotal(reading), labels[index]);
    });
  }

  return { drawing, show };
}
