// The offline calculator. Its inputs, rules and tables come from views/patient/calculator.py.

const find = (selector) => document.querySelector(selector);
const { inputs, rules, alerts, models } = JSON.parse(find('[type="application/json"]').textContent);
const templates = [...document.querySelectorAll("template")];
for (const { drawings } of models) for (const drawing of Object.values(drawings)) drawing.svg = templates.shift().innerHTML;
const cells = [...document.querySelectorAll("[data-target]")].map((button) => {
  const [model, horizon] = button.querySelector("b").dataset.live.split(" ").map(Number);
  return { button, model, horizon };
});
const inputFor = (column) => inputs.find((input) => input.column === column);

const measured = new Map(); // by column, the text as it was typed, which is in whichever unit is on show
const tried = new Map(); // the same, for dragged values
let chosen, drawNomogram, beforeDrag;

// The value in the variable's own unit, or the reason for refusing it.
function read(input, text) {
  if (input.levels.length) return { value: text };
  const typed = text.normalize("NFKC").replace("−", "-").replace(input.unit, "").trim();
  if (/^[-+]?[1-9]\d{0,2},\d{3}$/.test(typed)) {
    return { refusal: `${input.label} of ${typed} could mean ${typed.replace(",", "")} or ${typed.replace(",", ".")}. Type one of those.` };
  }
  if (!/^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d\d?)?$/i.test(typed)) return { refusal: `${input.label} must be a number.` };
  const number = Number(typed.replace(",", "."));
  const { low, high, refusal, factor, offset, doubt } = input.scales[input.unit];
  const isStated = input.isChosen || text.includes(input.unit);
  if (!isStated && number >= low && number < doubt?.below) return { refusal: doubt.text.replaceAll("…", typed) };
  if (number >= low && number <= high) return { value: number * factor + offset };
  return { refusal: `${input.label} cannot be ${typed}: ${refusal}.${input.units.length > 1 ? " Check the unit." : ""}` };
}

function patientOf(entries) {
  const [values, refusals] = [new Map(), new Map()];
  for (const [column, entry] of entries) {
    const { value, refusal } = read(inputFor(column), entry);
    refusal ? refusals.set(column, refusal) : values.set(column, value);
  }
  for (const { column, text, tables, low, high } of rules) {
    if (!tables.every(([name]) => values.has(name))) continue;
    const sum = tables.reduce((total, [name, table]) => total + lookUp(table, values.get(name)), 0);
    if (sum < low || sum > high) refusals.set(column, text);
  }
  return { entries, values, refusals };
}

// For each value that needs attention, its most urgent alert.
function alertsOf({ entries, values }) {
  const age = values.get(alerts.age) ?? -1;
  const found = alerts.tables.filter(({ column, sign, given, cases }) => {
    const steps = cases[given.map((name) => values.get(name) ?? "").join("\n")][inputFor(column).unit];
    const [, limit] = steps.findLast(([from]) => age >= from);
    return limit !== null && sign * (values.get(column) - limit) > 0;
  });
  return found
    .filter((alert) => alert === found.find(({ column }) => column === alert.column))
    .map(({ column, band, text }) => ({ band, text: text.replace("…", `${entries.get(column).replace(inputFor(column).unit, "").trim()} ${inputFor(column).unit}`.replace(" %", "%")) }));
}

function readingOf({ equation, ranges, isStrict }, { entries, values, refusals }) {
  const marks = equation.axes.map((axis) => {
    const value = values.get(axis.column);
    return value === undefined ? null : { value, points: pointsOf(axis, value), text: entries.get(axis.column) };
  });
  const outside = ranges
    .filter(({ column, low, high }) => values.get(column) < low - 1e-9 || values.get(column) > high + 1e-9)
    .map(({ column, texts }) => `${inputFor(column).label} is outside the model's range of ${texts[inputFor(column).unit]}.`);
  const hasRisk = !refusals.size && marks.every(Boolean) && !(isStrict && outside.length);
  const total = hasRisk ? totalOf(marks) : null;
  const units = equation.axes.map((axis) => inputFor(axis.column).unit);
  return { marks, units, outside, total, risks: hasRisk ? risksAt(equation, total) : null };
}

function whyNoRisk({ refusals }, { marks, outside }) {
  const blanks = models[chosen.model].equation.axes.filter((_, index) => !marks[index]).map((axis) => axis.label);
  if (refusals.size) return `No result: ${refusals.values().next().value}`;
  if (blanks.length > 3) return `Enter the patient's values: ${blanks.length} more are needed.`;
  return blanks.length ? `Still needed: ${blanks.join(", ")}.` : `No risk is given. ${outside.join(" ")}`;
}

function update(typing) {
  const patient = patientOf(new Map([...measured, ...tried]));
  const readings = models.map((model) => readingOf(model, patient));
  const reading = readings[chosen.model];
  const before = tried.size ? readingOf(models[chosen.model], patientOf(measured)) : null;
  drawNomogram({ ...reading, measured: before });

  for (const { button, model, horizon } of cells) {
    const { risks, outside } = readings[model];
    const [figure, bar] = [button.querySelector("b"), button.querySelector(".bar span")];
    figure.textContent = risks ? percent(risks[horizon]) + (outside.length ? "†" : "") : "–";
    figure.dataset.risk = risks ? risks[horizon] : "";
    if (bar) bar.style.width = `${risks ? 100 * risks[horizon] : 0}%`;
  }
  for (const input of inputs) {
    const { column, field } = input;
    if (input !== typing) field.value.value = patient.entries.get(column) ?? "";
    field.value.classList.toggle("tried", tried.has(column));
    markRefused(field.value, patient.refusals.has(column));
    field.refusal.textContent = patient.refusals.get(column) ?? "";
    field.remark.textContent = tried.has(column) ? `Measured: ${measured.get(column) ?? ""}` : "";
  }

  const risk = reading.risks?.[chosen.horizon];
  const { phrase } = find(`[data-phrase][data-for="${chosen.button.dataset.target}"]`).dataset;
  const compared = before?.risks ? `, against ${percent(before.risks[chosen.horizon])} as measured` : "";
  const sentence = before ? `What if${compared}.` : `of patients like this one ${phrase}.`;
  find(".risk").textContent = reading.risks ? percent(risk) + (reading.outside.length ? "†" : "") : "";
  find('[role="status"]').textContent = reading.risks ? sentence : whyNoRisk(patient, reading);
  find(".summary .restore").hidden = !before;
  const raised = alertsOf(patientOf(measured));
  for (const line of document.querySelectorAll(".alert")) {
    const texts = raised.filter(({ band }) => line.classList.contains(band)).map(({ text }) => text);
    line.hidden = !texts.length;
    line.textContent = texts.length ? `${line.dataset.title}: ${texts.join("; ")}.` : "";
  }
  const beyond = [...new Set(readings.flatMap(({ risks, outside }) => (risks ? outside : [])))];
  find(".beyond").hidden = !beyond.length;
  find(".beyond").textContent = `† Extrapolation: ${beyond.join(" ")}`;
}

function move(index, stop, isDone) {
  const { column } = models[chosen.model].equation.axes[index];
  beforeDrag ??= { entry: tried.get(column) };
  const entry = stop ? stop.text : beforeDrag.entry;
  entry ? tried.set(column, entry) : tried.delete(column);
  if (isDone) beforeDrag = null;
  update();
}

// As `Consultation.choose_unit`: the other laboratory values follow, unless systems are seen to be mixed.
function chooseUnit(input, unit) {
  const system = input.setsSystem && Object.keys(input.bySystem).find((name) => input.bySystem[name] === unit);
  Object.assign(input, { unit, isChosen: true });
  const others = inputs.filter((each) => each.bySystem[system] && each.bySystem[system] !== each.unit);
  const fits = (each, its) => measured.has(each.column) && !read({ ...each, unit: its }, measured.get(each.column)).refusal;
  const isMixed = others.some((each) => (each.isChosen && each.setsSystem) || (fits(each, each.unit) && !fits(each, each.bySystem[system])));
  for (const each of others) if (!isMixed && !each.isChosen) each.field.unit.value = each.unit = each.bySystem[system];
  update();
}

function choose(cell) {
  chosen = cell;
  for (const { button } of cells) button.ariaPressed = String(button === cell.button);
  for (const each of document.querySelectorAll("[data-for]")) each.hidden = each.dataset.for !== cell.button.dataset.target;
  drawNomogram = nomogramIn(find(".nomogram"), models[cell.model], move);
  update();
}

inputs.forEach((input, index) => {
  const { column } = input;
  const { value, unit } = (input.field = addField(find(".fields"), `field-${index}`, input, "Choose"));
  value.oninput = () => {
    // A value typed over a dragged one is being tried too.
    const entries = tried.has(column) ? tried : measured;
    value.value.trim() || entries === tried ? entries.set(column, value.value) : entries.delete(column);
    if (input.levels.length && !value.value) entries.delete(column);
    update(input.levels.length ? null : input);
  };
  if (!unit.options) return;
  unit.value = input.unit;
  unit.onchange = () => chooseUnit(input, unit.value);
});
for (const cell of cells) cell.button.onclick = () => choose(cell);
find(".summary .restore").onclick = () => {
  tried.clear();
  update();
};
find(".clear").onclick = () => {
  tried.clear();
  measured.clear();
  update();
  inputs[0]?.field.value.focus();
};
choose(cells[0]);
