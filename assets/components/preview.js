// A document of ours in a frame whose scripts can reach neither the dashboard nor its server.
export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  if (root.firstChild?.srcdoc === data.html) return; // keeps the reader's place
  root.replaceChildren(Object.assign(document.createElement("iframe"), { sandbox: "allow-scripts", title: data.title, srcdoc: data.html }));
}
