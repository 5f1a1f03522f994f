// What Streamlit's own page lacks. It runs once, when a tab opens.

// plotly takes seconds to load and is slow at its first charts, so both happen while the first page is being read.
const whenIdle = (work) => (window.requestIdleCallback ?? setTimeout)(work);
setTimeout(() => whenIdle(loadCharts), 1000);

async function loadCharts() {
  const parts = Object.values(await (await fetch("manifest.json")).json());
  await import(new URL(parts.find((part) => part.name === "PlotlyChart").file, location));
  const traces = ["scatter", "scatter", "bar", "bar"].map((type) => ({ type, y: [1, 3, 2], text: "a", fill: "tonexty" }));
  const axis = (text) => ({ title: { text }, automargin: true, showline: true, ticks: "outside" });
  for (const title of ["One", "Two", "Three"]) {
    await new Promise(whenIdle);
    const layout = { template: { layout: { xaxis: axis(title), yaxis: axis(title), legend: { orientation: "h" } } } };
    Plotly.purge(await Plotly.react(document.createElement("div"), structuredClone(traces), layout));
  }
}

// plotly saves a chart by clicking a link. The file is given the font on its way.
addEventListener("click", async (event) => {
  const { download, href } = event.target;
  if (!download?.endsWith(".svg")) return;
  event.preventDefault();
  const [svg, faces] = await Promise.all([href, "/fonts.css"].map(async (address) => (await fetch(address)).text()));
  save(svg.replace(/<\/svg>$/, `<style>${faces}</style></svg>`), download);
});

// Where the sidebar covers the page, a press outside closes it. Streamlit does so for a chosen page only on phones.
addEventListener("click", ({ target }) => {
  if (!target.closest('[data-testid="stSidebarNavLink"]')) return;
  document.querySelector('[data-testid="stMain"]').dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
});

