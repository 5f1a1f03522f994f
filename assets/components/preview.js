// The report, in a frame whose scripts can reach neither the dashboard nor its server.
// It comes without plotly's 5 MB, which the browser fetches once and keeps.
export default async function ({ parentElement, data: { before, after } }) {
  const root = parentElement.querySelector(".root");
  const srcdoc = before + (await (root.plotly ??= fetch("/plotly/plotly.min.js").then((file) => file.text()))) + after;
  if (root.firstChild?.srcdoc === srcdoc) return; // keeps the reader's place
  root.replaceChildren(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", title: "The report", srcdoc }));
}
