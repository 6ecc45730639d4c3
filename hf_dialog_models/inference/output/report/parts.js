// The report's data, and the pieces that both views are made of.

const read = (id) => JSON.parse(document.getElementById(id).textContent);
const conversations = read("conversations").map((conversation, index) => ({ ...conversation, index }));
const polarities = read("polarities");
const tasks = Object.keys(polarities);
const emotionTasks = tasks.filter((task) => task !== "act");
const negativeLabels = (task) => Object.keys(polarities[task]).filter((label) => polarities[task][label] < 0);
const rankedTasks = emotionTasks.filter((task) => negativeLabels(task).length);

const TITLES = { act: "Act", emotion: "Emotion", next_emotion: "Forecast" };
const HEADINGS = { ...TITLES, next_emotion: "Forecast for the reply" };
const TONES = { "-1": "negative", 0: "neutral", 1: "positive" };
const SIGNS = { "-1": "▼ ", 0: "", 1: "▲ " };
const SPEAKERS_PER_PAGE = 8;

// Strings become text nodes, so nothing from a conversation is ever parsed as HTML.
const builder = (namespace) => (tag, attributes, ...children) => {
  const node = document.createElementNS(`http://www.w3.org/${namespace}`, tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
};
const html = builder("1999/xhtml");
const svg = builder("2000/svg");

const percent = (share) => `${Math.round(share * 100)}%`;
const number = (value) => value.toLocaleString("en");
const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
const topLabel = (turn, task) => turn.labels[task][0]?.[0];
const tone = (task, label) => (task === "act" ? "act" : TONES[polarities[task][label]]);
const signed = (task, label) => SIGNS[polarities[task][label]] + label;
const link = (conversation, turn) => `#${conversation.index}` + (turn === undefined ? "" : `/${turn}`);
const note = (...text) => html("p", { class: "note" }, text);
const card = (id, title, ...content) => html("section", { id }, html("h2", {}, title), content);
const rowHeading = (name, content = name) => html("th", { scope: "row", title: name }, content);
const row = (...cells) => html("tr", {}, cells);
const headings = (...names) => row(names.flat().map((name) => html("th", {}, name)));
const table = (head, body) =>
  html("div", { class: "scroll" }, html("table", {}, html("thead", {}, head), html("tbody", {}, body)));

function meter(share) {
  if (share === undefined) return "–";
  return html("span", { class: "meter", style: `--share: ${percent(share)}` }, percent(share));
}

// Only one page of `items` is ever in the document, which keeps large reports quick.
function paged(items, size, draw, shownItem = 0) {
  const holder = html("div", {});
  const show = (start) => {
    const end = Math.min(start + size, items.length);
    const button = (name, to, disabled) => {
      const onclick = () => {
        show(to);
        holder.querySelector(`button[name=${name}]:enabled`)?.focus();
      };
      return html("button", { name, disabled, onclick }, name);
    };
    const place = `${number(start + 1)}–${number(end)} of ${number(items.length)}`;
    const buttons = [button("Previous", start - size, start === 0), button("Next", end, end === items.length)];
    holder.replaceChildren(
      items.length > size ? html("nav", { class: "pager" }, place, buttons) : "",
      draw(items.slice(start, end), start),
    );
  };
  show(shownItem - (shownItem % size));
  return holder;
}

function speakerShares(turns) {
  const speakers = [...Map.groupBy(turns, (turn) => turn.speaker)].sort((a, b) => b[1].length - a[1].length);
  const shareTable = (task, page) => {
    const found = new Set(turns.map((turn) => topLabel(turn, task)));
    const labels = Object.keys(polarities[task]).filter((label) => found.has(label));
    labels.sort((a, b) => polarities[task][a] - polarities[task][b]);
    const speakerRow = ([speaker, spoken]) => {
      const given = spoken.map((turn) => topLabel(turn, task)).filter((label) => label !== undefined);
      const cell = (label) => {
        const share = given.filter((other) => other === label).length / given.length;
        const style = `--share: ${percent(share || 0)}`;
        return html("td", { class: `share ${tone(task, label)}`, style }, !share ? "–" : share < 0.01 ? "<1%" : percent(share));
      };
      return row(rowHeading(speaker), html("td", {}, number(spoken.length)), labels.map(cell));
    };
    const head = headings("Speaker", "Turns", labels.map((label) => signed(task, label)));
    return html("div", { id: `shares-${task}` }, html("h3", {}, HEADINGS[task]), table(head, page.map(speakerRow)));
  };
  const draw = (page) => html("div", { class: "shares" }, tasks.map((task) => shareTable(task, page)));
  return card("speakers", "Speakers", note("The share of each speaker’s turns that got each label."),
    paged(speakers, SPEAKERS_PER_PAGE, draw));
}
