// Streamlit keeps only a component's latest trigger, so edits are sent again until Python has seen them.
function editsOf(root, { patient, seen }, setTriggerValue) {
  if (root.edits?.patient !== patient) root.edits = { patient, waiting: [], count: 0 };
  const edits = root.edits;
  edits.waiting = edits.waiting.filter((edit) => edit.number > seen);
  edits.count = Math.max(edits.count, seen);
  edits.send = (change) => {
    edits.waiting.push({ ...change, patient, number: ++edits.count });
    setTriggerValue("edits", edits.waiting);
  };
  return edits;
}
