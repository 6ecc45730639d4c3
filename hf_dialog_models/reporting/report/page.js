// All that the reader has chosen is in the address after "#", so links, Back and reloading keep it.

const search = document.getElementById("search");
let state = new URLSearchParams();

// The present address with some keys changed; null removes one.
function address(changes) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) value === null ? next.delete(key) : next.set(key, value);
  return `#${next}`;
}

// The place on the page and the keyboard's focus are kept with each step of the history.
const remember = () => history.replaceState({ top: scrollY, focus: document.activeElement.id }, "");

function visit(target) {
  remember();
  history[target === (location.hash || "#") ? "replaceState" : "pushState"](null, "", target);
  render(true);
}
const go = (changes) => visit(address(changes));

function render(isAsked) {
  const [before, focus, top] = [state, document.activeElement.id, scrollY];
  state = new URLSearchParams(location.hash.slice(1));
  if (search.value !== (state.get("q") ?? "")) search.value = state.get("q") ?? "";
  const conversation = byId.get(state.get("id"));
  const missing = state.has("id") && !conversation && note(`This report has no conversation “${state.get("id")}”.`);
  document.querySelector("main").replaceChildren(html("div", {}, missing, conversation ? conversationView(conversation) : overview()));

  const find = (id) => (id ? document.getElementById(id) : null);
  const isNewView = state.get("id") !== before.get("id");
  const isPaging = isAsked && !isNewView && /^(search$|(turns|voices)-)/.test(focus);
  const shown = conversation ? !isPaging && find(`turn-${state.get("turn")}`) : isNewView && find(`open-${byId.get(before.get("id"))?.place}`);
  const saved = history.state;
  (find(saved?.focus) || (isAsked && focus !== "onward" && find(focus)) || shown || find("heading") || (isAsked && document.querySelector("main :is(select, a)")) || null)
    ?.focus({ preventScroll: true });
  if (saved) scrollTo(0, saved.top);
  else if (shown) shown.closest("tr").scrollIntoView({ block: isNewView || !focus.startsWith("turn-") ? "center" : "nearest" });
  else scrollTo(0, isNewView ? 0 : top);
}

function later(work, milliseconds) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(work, milliseconds);
  };
}

// Typing adds one step to the history, and not one a letter.
function applySearch() {
  if (search.value === (state.get("q") ?? "")) return;
  const target = address({ ...(!state.has("id") && FIRST_PAGES), q: search.value || null });
  if (state.has("q")) history.replaceState(null, "", target);
  visit(target);
}

search.oninput = later(applySearch, 120);
search.form.onsubmit = (event) => {
  event.preventDefault();
  applySearch();
  const first = document.querySelector("#match, #ranking tbody a");
  first?.focus();
  first?.click();
};
onclick = (event) => {
  const target = event.target.closest("a")?.getAttribute("href");
  if (!target || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  visit(target);
};
onscroll = later(remember, 300);
onpopstate = () => render(false);
history.scrollRestoration = "manual";
document.getElementById("totals").textContent = `${count(conversations.length, "conversation")} · ${count(turnCount, "turn")}`;
render(false);
