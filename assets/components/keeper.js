// Holds the token under which the server keeps this tab's work. It is in sessionStorage, which survives a reload.
const NAME = "diabcore";

export default function ({ data, setStateValue }) {
  const tab = (window.diabcoreTab ??= arrive());
  if (data.cleared) {
    tab.tokens = [];
    return location.replace(new URL(".", location));
  }
  if (tab.tokens[0] === data.token) return;
  const { tokens, hasLeft, isCopy } = tab;
  const isNew = !tokens.length && !isCopy;
  // A few are kept, in case a second reload comes before the server has moved the work to the newest.
  Object.assign(tab, { tokens: [data.token, ...tokens].slice(0, 8), hasLeft: true, isCopy: false });
  store(tab, false);
  document.cookie = `${data.cookie}=1; path=/; SameSite=Strict`;
  if (data.must_answer || !isNew) setStateValue("answer", { to: data.token, tokens, has_left: hasLeft, is_new: isNew });
}

function arrive() {
  const { tokens = [], left = false } = JSON.parse(sessionStorage.getItem(NAME)) ?? {};
  // A duplicated tab gets a copy of the storage of a page that never left. So does a reload after a crash.
  const hasLeft = left || Boolean(document.wasDiscarded);
  const isCopy = tokens.length > 0 && !hasLeft && performance.getEntriesByType("navigation")[0].type !== "reload";
  const tab = { tokens: isCopy ? [] : tokens, hasLeft, isCopy };
  addEventListener("pagehide", () => store(tab, true));
  addEventListener("pageshow", () => store(tab, false));
  return tab;
}

function store({ tokens }, left) {
  sessionStorage.setItem(NAME, JSON.stringify({ tokens, left }));
}
