// Markup of ours that holds SVG, which Streamlit's own HTML element would strip.
export default function ({ parentElement, data, setTriggerValue }) {
  const root = parentElement.querySelector(".root");
  root.innerHTML = data.html;
  for (const member of root.querySelectorAll('[id^="member-"]')) {
    member.onclick = () => setTriggerValue("picked", Number(member.id.split("-")[1]));
  }
  root.querySelectorAll(".graph title").forEach((title) => title.remove()); // Graphviz's own names would be tooltips
}
