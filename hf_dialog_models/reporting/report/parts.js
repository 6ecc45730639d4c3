// The pieces that both views are made of.

const TONES = { "-1": "negative", 0: "neutral", 1: "positive" };
const SIGNS = { "-1": "▼ ", 0: "", 1: "▲ " };
const SPEAKERS_PER_PAGE = 8;
const QUOTE_CHARACTERS = 200;

// Strings become text nodes, so nothing from a conversation is ever parsed as HTML.
const builder = (namespace) => (tag, attributes, ...children) => {
  const node = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
};
const html = builder("1999/xhtml");
const svg = builder("2000/svg");

const percent = (share) => `${Math.round(share * 100)}%`;
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const titleOf = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
const clock = (time) => time?.slice(0, 16).replace("T", " ");
const tone = (task, label) => (task.signs.some(Boolean) ? TONES[signOf(task, label)] : "plain");
const signed = (task, label) => SIGNS[signOf(task, label)] + label;

const note = (...text) => html("p", { class: "note" }, text);
const aside = (...text) => html("span", { class: "note" }, text);
const card = (id, title, ...content) => html("section", { id }, html("h2", {}, title), content);
// After each drawing, the keyboard's focus returns to the element with the same id.
const link = (id, changes, ...content) => html("a", { id, href: address(changes) }, content);
const rowHeading = (name, content = html("bdi", {}, name)) => html("th", { scope: "row", title: name }, content);
const row = (...cells) => html("tr", {}, cells);
const headings = (...names) => row(names.flat().map((name) => html("th", {}, name)));
const table = (head, body) =>
  html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));
const definitions = (pairs) => html("dl", {}, pairs.filter(([, value]) => value).map(([name, value]) =>
  html("div", {}, html("dt", {}, name), html("dd", {}, value))));

function meter(share) {
  if (share === undefined || share === null) return "–";
  return html("span", { class: "meter negative", style: `--share: ${percent(share)}` }, percent(share));
}

function outcome({ unhappy, recovered }) {
  return Boolean(unhappy) && html("span", { class: `chip ${recovered ? "positive" : "negative"}` }, recovered ? "recovered" : "ended unhappy");
}

// Text with the search marked in it. A quote starts just before the mark, so that it shows on one line.
function marked(text, isQuote) {
  const [start, end] = findIn(text) ?? [0, 0];
  const from = isQuote && start > 30 ? Math.min(text.indexOf(" ", start - 30) + 1 || start, start) : 0;
  return html("bdi", {}, from > 0 && "… ", text.slice(from, start), end > 0 && html("mark", {}, text.slice(start, end)),
    text.slice(end, isQuote ? end + QUOTE_CHARACTERS : undefined));
}

// Only one page of `items` is ever in the document, which keeps large reports quick. `key` holds its number, from 1.
function paged(key, items, size, draw, shownItem = 0) {
  const last = Math.ceil(items.length / size);
  const page = Math.max(1, Math.min(parseInt(state.get(key)) || Math.floor(shownItem / size) + 1, last));
  const [start, end] = [(page - 1) * size, Math.min(page * size, items.length)];
  const button = (name, to) => {
    const isOff = to < 1 || to > last; // Not `disabled`, which would drop the focus.
    return html("button", { id: `${key}-${name}`, "aria-disabled": String(isOff), onclick: () => isOff || go({ [key]: to }) }, name);
  };
  const place = `${number(start + 1)}–${number(end)} of ${number(items.length)}`;
  const pager = last > 1 && html("nav", { class: "pager note" }, place, button("Previous", page - 1), button("Next", page + 1));
  return draw(items.slice(start, end), start, pager);
}

function speakerShares(shown, key) {
  if (!observed.length) return [];
  const spoken = new Map();
  for (const turn of shown.filter((turn) => labelOf(observed[0], turn) !== undefined)) {
    if (!spoken.has(speakerOf(turn))) spoken.set(speakerOf(turn), []);
    spoken.get(speakerOf(turn)).push(turn);
  }
  const shareTable = (task, page) => {
    const found = new Set(shown.map((turn) => labelOf(task, turn)));
    const labels = task.labels.filter((label) => found.has(label)).sort((a, b) => signOf(task, a) - signOf(task, b));
    const speakerRow = ([speaker, own]) => row(rowHeading(speaker), html("td", {}, number(own.length)), labels.map((label) => {
      const share = own.filter((turn) => labelOf(task, turn) === label).length / own.length;
      return html("td", { class: `share ${tone(task, label)}`, style: `--share: ${share}` }, !share ? "–" : share < 0.01 ? "<1%" : percent(share));
    }));
    const head = headings("Speaker", "Turns", labels.map((label) => signed(task, label)));
    return html("div", { "data-task": task.name }, html("h3", {}, titleOf(task.name)), table(head, page.map(speakerRow)));
  };
  return card("speakers", "Speakers’ labels", note("The share of each speaker’s turns that got each label. Blank turns do not count."),
    paged(key, [...spoken].sort((a, b) => b[1].length - a[1].length), SPEAKERS_PER_PAGE, (page, _, pager) =>
      [pager, html("div", { class: "shares" }, observed.map((task) => shareTable(task, page)))]));
}
