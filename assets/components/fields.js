// One input of a form, on the Patient page and in the calculator.

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function addField(grid, id, { label, levels, units }, blank) {
  const options = (names) => names.map((name) => new Option(name, name));
  const value = levels.length
    ? make("select", { id, className: "levels" }, new Option(blank, ""), ...options(levels))
    : make("input", { id, inputMode: "decimal", autocomplete: "off" });
  const unit = units.length > 1 ? make("select", { ariaLabel: `Unit of ${label}` }, ...options(units)) : make("span", {}, units[0] ?? "");
  const refusal = make("p", { className: "refusal", role: "alert" });
  const remark = make("p", { className: "remark" });
  grid.append(make("label", { htmlFor: id }, label), value, ...(levels.length ? [] : [unit]), refusal, remark);
  return { value, unit, refusal, remark };
}

// A refusal may ask for a unit or a range, which a phone's keypad of digits cannot type.
function markRefused(box, isRefused) {
  box.ariaInvalid = String(isRefused);
  box.onfocus = box.onpointerdown = () => (box.inputMode = isRefused ? "text" : "decimal");
}
