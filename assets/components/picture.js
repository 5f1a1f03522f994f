// Markup of ours that holds SVG, which Streamlit's own HTML element would strip.
export default function ({ parentElement, data }) {
  parentElement.querySelector(".root").innerHTML = data.html;
}
