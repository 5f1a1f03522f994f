// Saves a file that came over the tab's own connection. Its first line is "id/name".
export default function ({ data, setTriggerValue }) {
  const end = data.indexOf(10);
  const heading = new TextDecoder().decode(data.subarray(0, end));
  const saved = (window.diabcoreSaved ??= new Set());
  if (!saved.has(heading)) {
    saved.add(heading);
    const href = URL.createObjectURL(new Blob([data.subarray(end + 1)], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: heading.split("/").pop() }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
  setTriggerValue("saved", true);
}
