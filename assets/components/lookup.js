// Reads the tables of views/patient/lookup.py. All that it knows of a model is how to look up and add.

function lookUp([xs, ys], x) {
  const above = xs.findIndex((each) => each > x);
  if (above <= 0) return above ? ys.at(-1) : ys[0];
  return ys[above - 1] + ((x - xs[above - 1]) / (xs[above] - xs[above - 1])) * (ys[above] - ys[above - 1]);
}

// A value is a level, or a number in the variable's own unit.
function pointsOf(axis, value) {
  return axis.levels ? axis.levels.find(([level]) => level === value)[1] : lookUp(axis.table, value);
}

function totalOf(marks) {
  return marks.reduce((total, mark) => total + mark.points, 0);
}

function risksAt(equation, total) {
  return equation.halfway.map((halfway) => lookUp(equation.risk, total - halfway));
}

function percent(risk) {
  return risk < 0.001 ? "<0.1%" : risk > 0.999 ? ">99.9%" : `${(100 * risk).toFixed(1)}%`;
}

// Where a marker may rest: each has the text to type, its value and its points.
function stopsOf(axis, unit) {
  if (axis.levels) return axis.levels.map(([level, points]) => ({ text: level, value: level, points }));
  const { stops, factor, offset } = axis.units[unit];
  return stops.map((shown) => {
    const value = shown * factor + offset;
    return { text: String(shown), value, points: pointsOf(axis, value) };
  });
}
