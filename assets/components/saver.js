// Saves a file that came over the tab's own connection. Its first line is "id/name".
export default function ({ data, setTriggerValue }) {
  const end = data.indexOf(10);
  const heading = new TextDecoder().decode(data.subarray(0, end));
  const saved = (window.diabcoreSaved ??= new Set());
  if (!saved.has(heading)) {
    saved.add(heading);
    save(data.subarray(end + 1), heading.split("/").pop());
  }
  setTriggerValue("saved", true);
}
