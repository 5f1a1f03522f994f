// What Streamlit's own page lacks. It runs once, when a tab opens.

// plotly takes seconds to load, so that happens while the first page is being read.
setTimeout(() => (window.requestIdleCallback ?? setTimeout)(loadCharts), 1000);

async function loadCharts() {
  const parts = Object.values(await (await fetch("manifest.json")).json());
  await import(new URL(parts.find((part) => part.name === "PlotlyChart").file, location));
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

