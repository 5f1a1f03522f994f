// Moves markers along the scales that Python drew. Python gives the risk once a marker comes to rest.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.latest = data;
  if (!root.moving) draw();

  function draw() {
    const { svg, axes, total } = root.latest;
    const focused = parentElement.activeElement?.dataset.axis;
    root.innerHTML = svg;
    const markers = [...root.querySelectorAll(".marker")];
    const place = (element, x) => (element.transform.baseVal[0].matrix.e = x);

    markers.forEach((marker, index) => {
      // An axis is a list of stops, each a value and its x, in the order that the arrow keys follow.
      const { column, xs, values } = axes[index];
      const nearest = (x) => xs.reduce((best, at, i) => (Math.abs(at - x) < Math.abs(xs[best] - x) ? i : best), 0);
      const row = marker.parentElement;
      let stop = axes[index].stop;
      let x = axes[index].x;

      const moveTo = (next) => {
        stop = Math.max(0, Math.min(xs.length - 1, next));
        total.x += (xs[stop] - x) * total.ratio;
        x = xs[stop];
        place(marker, x);
        marker.classList.remove("assumed");
        marker.querySelector("text").textContent = axes[index].named ? "" : values[stop];
        const line = root.querySelector(".total");
        if (line) place(line, Math.max(total.left, Math.min(total.right, total.x)));
        root.firstElementChild.classList.add("moving");
        root.moving = true;
      };
      const rest = () => {
        root.moving = false;
        setTriggerValue("moved", { column, value: values[stop] });
      };
      const follow = (event) => {
        const toSvg = root.firstElementChild.getScreenCTM().inverse();
        moveTo(nearest(new DOMPoint(event.clientX, event.clientY).matrixTransform(toSvg).x));
      };

      row.onpointerdown = (event) => {
        event.preventDefault();
        marker.focus({ preventScroll: true });
        row.setPointerCapture(event.pointerId);
        // Touching a marker without moving it must not round the value that was typed.
        if (!marker.contains(event.target) || marker.classList.contains("assumed")) follow(event);
        row.onpointermove = (move) => (root.moving || Math.abs(move.clientX - event.clientX) > 2) && follow(move);
      };
      row.onlostpointercapture = () => {
        row.onpointermove = null;
        if (root.moving) rest();
      };
      marker.onkeydown = (event) => {
        const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 };
        const next = { Home: 0, End: xs.length - 1 }[event.key] ?? stop + steps[event.key];
        if (Number.isNaN(next)) return;
        event.preventDefault();
        moveTo(next);
        clearTimeout(marker.timer);
        marker.timer = setTimeout(rest, 250);
      };
      if (marker.dataset.axis === focused) marker.focus({ preventScroll: true });
    });
  }
}
