// The patient's form. One component in place of thirty widgets keeps it compact, and quick to answer.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  const edits = editsOf(root, data, setTriggerValue);
  const layout = JSON.stringify([data.patient, data.groups]);
  if (root.layout !== layout) build();
  for (const [column, { value, unit, refusal, remark }] of root.rows) {
    const field = data.fields[column];
    if (value.timer || edits.waiting.some((edit) => edit.column === column)) continue;
    if (value.value !== field.text) value.value = field.text;
    value.sent = value.value;
    value.placeholder = field.worked_out;
    markRefused(value, Boolean(field.refusal));
    value.classList.toggle("tried", field.is_tried);
    if (unit.options) unit.value = field.unit;
    refusal.textContent = field.refusal;
    remark.textContent = field.remark;
  }
  // A group folds or opens when the page comes to need that, and is otherwise the user's to fold.
  // Where the form stands above the views, opening one for a view would push that view off the screen.
  const isBeside = matchMedia("(min-width: 1000px)").matches;
  [...root.children].forEach((group, index) => {
    const wanted = data.open[index] && (isBeside || index === 0);
    if (group.wanted !== wanted) group.open = group.wanted = wanted;
    if (data.refused[index]) group.open = true;
  });

  function addRow(grid, row) {
    const { column } = row;
    const field = addField(grid, `field-${root.rows.size}`, row, "Not known");
    const { value, unit } = field;
    const commit = () => {
      value.timer = clearTimeout(value.timer);
      if (value.value !== value.sent) root.edits.send({ column, text: (value.sent = value.value) });
    };
    value.onchange = value.onblur = commit;
    value.oninput = () => {
      clearTimeout(value.timer);
      value.timer = setTimeout(commit, 500);
    };
    unit.onchange = () => root.edits.send({ column, unit: unit.value });
    root.rows.set(column, field);
  }

  function build() {
    const isNewPatient = root.rows && Object.values(data.fields).every((field) => !field.text);
    root.rows?.forEach(({ value }) => {
      clearTimeout(value.timer);
      value.onchange = value.onblur = null;
    });
    Object.assign(root, { layout, rows: new Map() });
    const groups = data.groups.map(([title, rows], index) => {
      const grid = make("div", { className: "fields" });
      rows.forEach((row) => addRow(grid, row));
      return make("details", {}, make("summary", {}, title), grid);
    });
    root.replaceChildren(...groups);
    if (isNewPatient) root.querySelector("input, select")?.focus();
  }
}
