// The Patient page's nomogram. A moved marker is a value to try, and Python has the last word on its risk.
const ASK_EVERY = 120; // milliseconds, during a drag whose risk the tables cannot give

export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  editsOf(root, data, setTriggerValue);
  root.latest = data;
  if (root.source !== data.nomogram) build();
  root.querySelector("button").disabled = data.is_draft;
  show();
  return () => announce(null);

  function build() {
    root.source = data.nomogram;
    root.nomogram = JSON.parse(data.nomogram);
    root.held = null;
    root.innerHTML = '<div class="nomogram"></div><div class="tools"><button>Print</button><p></p></div>';
    root.querySelector("p").textContent = root.nomogram.hint;
    root.querySelector("button").onclick = print;
    root.draw = nomogramIn(root.firstElementChild, root.nomogram, move);
  }

  function announce(risks) {
    dispatchEvent(new CustomEvent("diabcore-risks", { detail: risks }));
  }

  function move(index, stop, isDone) {
    const { column } = root.nomogram.equation.axes[index];
    const send = ({ text, value, points }) => root.edits.send({ column, text, value, points });
    const isDue = !root.latest.adds_up.includes(column) && !(performance.now() - root.askedAt < ASK_EVERY);
    root.held = isDone ? null : { column, ...stop };
    if (stop && (isDone || isDue)) {
      root.askedAt = performance.now();
      send(stop);
    }
    show();
  }

  // Python's reading, with the moves that it has yet to answer.
  function show() {
    const { reading, adds_up } = root.latest;
    const { equation } = root.nomogram;
    const moves = [...root.edits.waiting, ...(root.held ? [root.held] : [])];
    const marks = equation.axes.map(({ column }, index) => moves.findLast((each) => each.column === column) ?? reading.marks[index]);
    const isLookedUp = moves.length > 0 && moves.every(({ column }) => adds_up.includes(column));
    const risks = isLookedUp ? risksAt(equation, totalOf(marks)) : reading.risks;
    const total = isLookedUp ? totalOf(marks) : reading.total;
    root.draw({ ...reading, marks, total, risks, measured: reading.measured ?? (moves.length ? reading : null) });
    announce(isLookedUp ? risks : null);
  }

  async function print() {
    const { equation, drawings, page } = root.nomogram;
    const { said, unseen, reading } = root.latest;
    const faces = await (await fetch("/fonts.css")).text();
    printIn(root, page.replace("<style>", `<style>${faces}`), (paper) => {
      paper.querySelector(".said").innerHTML = said;
      paper.querySelector(".unseen").textContent = unseen;
      mountNomogram(paper.querySelector(".nomogram"), equation, drawings.wide).show(reading);
    });
  }
}
