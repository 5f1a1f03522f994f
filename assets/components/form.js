// The patient's form. One component in place of thirty widgets keeps it compact, and quick to answer.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const layout = JSON.stringify([data.patient, data.groups]);
  if (root.layout !== layout) build();
  // Edits are sent again until Python has seen them, since it keeps only the latest trigger.
  root.edits = root.edits.filter((edit) => edit.number > data.seen);
  root.count = Math.max(root.count, data.seen);
  root.send = (edits) => setTriggerValue("edits", edits);
  for (const [column, { value, unit, refusal }] of root.rows) {
    const field = data.fields[column];
    if (value.timer || root.edits.some((edit) => edit.column === column)) continue;
    if (value.value !== field.text) value.value = field.text;
    value.sent = value.value;
    value.ariaInvalid = String(Boolean(field.refusal));
    if (unit.options) unit.value = field.unit;
    refusal.textContent = field.refusal;
  }

  function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  }

  function edit(column, change) {
    root.edits.push({ patient: data.patient, number: ++root.count, column, ...change });
    root.send(root.edits);
  }

  function row({ column, label, levels, units }) {
    const options = (names) => names.map((name) => new Option(name, name));
    const value = levels.length
      ? make("select", { className: "levels" }, new Option("Not known", ""), ...options(levels))
      : make("input", { inputMode: "decimal", autocomplete: "off" });
    const unit = units.length > 1 ? make("select", {}, ...options(units)) : make("span", {}, units[0] ?? "");
    const refusal = make("p", { className: "refusal", role: "alert" });
    value.id = `field-${root.rows.size}`;
    unit.ariaLabel = unit.options ? `Unit of ${label}` : null;

    const commit = () => {
      value.timer = clearTimeout(value.timer);
      if (value.value !== value.sent) edit(column, { text: (value.sent = value.value) });
    };
    value.onchange = value.onblur = commit;
    value.oninput = () => {
      clearTimeout(value.timer);
      value.timer = setTimeout(commit, 500);
    };
    unit.onchange = () => edit(column, { unit: unit.value });
    root.rows.set(column, { value, unit, refusal });
    return [make("label", { htmlFor: value.id }, label), value, ...(levels.length ? [] : [unit]), refusal];
  }

  function build() {
    const isNewPatient = root.rows && Object.values(data.fields).every((field) => !field.text);
    root.rows?.forEach(({ value }) => {
      clearTimeout(value.timer);
      value.onchange = value.onblur = null;
    });
    Object.assign(root, { layout, edits: [], count: 0, rows: new Map() });
    root.replaceChildren(...data.groups.flatMap(([title, rows]) => [make("h2", {}, title), ...rows.flatMap(row)]));
    if (isNewPatient) root.querySelector("input, select")?.focus();
  }
}
