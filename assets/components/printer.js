export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const button = root.querySelector("button") ?? root.appendChild(document.createElement("button"));
  button.textContent = data.label;
  button.onclick = () => printIn(root, data.html);
}
