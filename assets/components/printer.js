// A button that prints one document of ours, instead of the whole dashboard.
export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const button = root.querySelector("button") ?? root.appendChild(document.createElement("button"));
  button.textContent = data.label;
  button.onclick = () => {
    root.querySelector("iframe")?.remove();
    const frame = Object.assign(document.createElement("iframe"), { srcdoc: data.html, tabIndex: -1 });
    frame.onload = () => frame.contentWindow.print();
    root.append(frame);
  };
}
