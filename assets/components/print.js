// Prints one document of ours, instead of the whole dashboard. `fill` may first complete it.
function printIn(root, srcdoc, fill) {
  root.querySelector("iframe")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { srcdoc, tabIndex: -1 });
  frame.onload = () => {
    fill?.(frame.contentDocument);
    frame.contentWindow.print();
  };
  root.append(frame);
}

