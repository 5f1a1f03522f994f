// The risk at the top of the Patient page, and the strip that keeps it in view.
const BELOW_HEADER = 56;

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  if (root.shown !== data.html) {
    const focused = parentElement.activeElement?.dataset.target;
    root.innerHTML = root.shown = data.html;
    root.querySelector(`[data-target="${focused}"]`)?.focus({ preventScroll: true });
    if (data.trying) {
      const button = Object.assign(document.createElement("button"), { className: "restore", tabIndex: -1 });
      root.querySelector(".strip").appendChild(button).append("Back to measured");
    }
  }
  root.onclick = ({ target }) => {
    const chosen = target.closest("[data-target]") ?? target.closest(".single tr")?.querySelector("[data-target]");
    if (chosen) setTriggerValue("chosen", { place: Number(chosen.dataset.target) });
    else if (target.closest(".restore")) setTriggerValue("restore", true);
  };

  // From the nomogram: the risks under a moving marker, or none once Python has answered.
  function follow({ detail: risks } = { detail: root.risks }) {
    const equation = root.firstElementChild.dataset.equation;
    root.risks = risks;
    root.classList.toggle("moving", Boolean(risks));
    for (const figure of root.querySelectorAll(`[data-live^="${equation} "]`)) {
      figure.settled ??= figure.textContent;
      figure.classList.add("live");
      figure.textContent = risks ? percent(risks[figure.dataset.live.split(" ")[1]]) : figure.settled;
    }
  }

  // A phone's keyboard moves the part of the page that can be seen.
  function keepInView() {
    const risk = root.querySelector('[role="status"] p').getBoundingClientRect();
    const { left, width } = root.getBoundingClientRect();
    const top = Math.max(BELOW_HEADER, visualViewport.offsetTop);
    root.classList.toggle("out-of-view", risk.top + 10 < top);
    for (const [name, pixels] of Object.entries({ top, left, width })) root.style.setProperty(`--${name}`, `${pixels}px`);
  }

  root.listeners?.abort();
  const { signal } = (root.listeners = new AbortController());
  addEventListener("diabcore-risks", follow, { signal });
  for (const source of [window, visualViewport]) {
    for (const type of ["scroll", "resize"]) source.addEventListener(type, keepInView, { signal, capture: true, passive: true });
  }
  follow();
  keepInView();
  return () => root.listeners.abort();
}
