// Streamlit keeps only a component's latest trigger, so edits are sent again until Python has seen them.
function editsOf(root, { patient, seen }, setTriggerValue) {
  if (root.edits?.patient !== patient) root.edits = { patient, waiting: [], count: 0 };
  const edits = root.edits;
  edits.waiting = edits.waiting.filter((edit) => edit.number > seen);
  edits.count = Math.max(edits.count, seen);
  const post = () => {
    clearTimeout(edits.timer);
    if (!edits.waiting.length || !root.isConnected || root.edits !== edits) return;
    setTriggerValue("edits", edits.waiting);
    edits.timer = setTimeout(post, 3000); // a run of the page can be cut short
  };
  edits.send = (change) => {
    edits.waiting.push({ ...change, patient, number: ++edits.count });
    post();
  };
  return edits;
}
