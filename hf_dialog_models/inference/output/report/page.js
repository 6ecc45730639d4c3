// The two views: all conversations at "#", and one at "#<conversation>" or "#<conversation>/<turn>".

const CONVERSATIONS_PER_PAGE = 15;
const TURNS_PER_PAGE = 60;
const MEASURES = { peak: "Peak", mean: "Mean", last: "Last" };
const search = document.getElementById("search");
let order = { task: rankedTasks[0], measure: "peak" };
let lastOpened;

function ranking() {
  const query = search.value.trim().toLowerCase();
  const has = (text) => text.toLowerCase().includes(query);
  const value = (conversation) => conversation.negativity[order.task]?.[order.measure] ?? -1;
  return conversations
    .filter(({ id, turns }) => has(id) || turns.some((turn) => has(turn.speaker) || has(turn.text)))
    .sort((a, b) => value(b) - value(a));
}

function worstTurn({ turns, negativity }, task) {
  return task in negativity ? turns.findIndex((turn) => turn.negativity[task] === negativity[task].peak) : 0;
}

function explanation() {
  if (!emotionTasks.length) return "No emotions were labelled, so conversations are in input order.";
  const sentences = emotionTasks.map((task) => rankedTasks.includes(task)
    ? `${TITLES[task]} negativity is the probability that ${task === "emotion" ? "a turn" : "the reply to a turn"} ` +
      `shows one of: ${negativeLabels(task).join(", ")}.`
    : `No ${TITLES[task].toLowerCase()} label (${Object.keys(polarities[task]).join(", ")}) is known to be negative.`);
  return [...sentences, rankedTasks.length ? "Choose a column to rank by." : "Conversations are in input order."].join(" ");
}

function rankingTable(page, start) {
  const columns = rankedTasks.flatMap((task) => Object.keys(MEASURES).map((measure) => ({ task, measure })));
  const heading = ({ task, measure }) => {
    const [id, chosen] = [`${task}-${measure}`, task === order.task && measure === order.measure];
    const onclick = () => {
      [order, lastOpened] = [{ task, measure }, undefined];
      render();
      document.getElementById(id).focus();
    };
    return html("th", { "aria-sort": chosen && "descending" }, html("button", { id, onclick }, MEASURES[measure]));
  };
  const names = ["#", "Conversation", "Turns", ...(order.task ? ["Turn at the peak", "Turn by turn"] : ["First turn"])];
  const head = [
    row(names.map((name) => html("th", { rowspan: 2 }, name)),
      rankedTasks.map((task) => html("th", { colspan: 3, class: "group" }, `${TITLES[task]} negativity`))),
    row(columns.map(heading)),
  ];
  return table(head, page.map((conversation, index) => {
    const { speaker, text } = conversation.turns[worstTurn(conversation, order.task)];
    return row(
      html("td", { class: "note" }, number(start + index + 1)),
      rowHeading(conversation.id, html("a", { href: link(conversation) }, conversation.id || "(no id)")),
      html("td", {}, number(conversation.turns.length)),
      html("td", { class: "quote" }, html("bdi", { class: "note" }, speaker), ": ", html("bdi", {}, text.slice(0, 200))),
      order.task && html("td", {}, sparkline(conversation, order.task)),
      columns.map(({ task, measure }) => html("td", {}, meter(conversation.negativity[task]?.[measure]))));
  }));
}

function overview() {
  const ranked = ranking();
  if (!ranked.length) return [card("ranking", "Conversations", note("No conversation matches."))];
  return [
    card("ranking", order.task ? "Conversations, most negative first" : "Conversations", note(explanation()),
      paged(ranked, CONVERSATIONS_PER_PAGE, rankingTable, Math.max(0, ranked.indexOf(lastOpened)))),
    speakerShares(ranked.flatMap((conversation) => conversation.turns)),
  ];
}

function turnRow(turn, index, chosen) {
  const labelCell = (task) => {
    const [label, score] = turn.labels[task][0] ?? [];
    return html("td", { class: "label" }, label === undefined ? "–" : [
      html("span", { class: `chip ${tone(task, label)}` }, signed(task, label)), " ",
      html("span", { class: "note" }, percent(score))]);
  };
  const likeliest = tasks.filter((task) => turn.labels[task].length).map((task) =>
    [TITLES[task], turn.labels[task].map(([label, score]) => `${label} ${percent(score)}`).join(", ")]);
  const details = [...likeliest, ...turn.details].map(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
  const text = html("summary", {}, html("bdi", {}, turn.text.trim() ? turn.text : html("i", { class: "note" }, "empty")));
  return html("tr", { "aria-current": index === chosen },
    html("td", { class: "note" }, String(index)),
    rowHeading(turn.speaker),
    html("td", { class: "text" }, html("details", {}, text, html("dl", {}, details)),
      turn.truncated && note("⚠ Longer than the model’s window: only the start was read.")),
    tasks.map(labelCell),
    order.task && html("td", {}, meter(turn.negativity[order.task])));
}

function conversationView(conversation, chosen) {
  const ranked = ranking();
  const place = ranked.indexOf(conversation);
  const neighbour = (name, other) => other && html("a", { href: link(other) }, name);
  const names = tasks.map((task) => HEADINGS[task]);
  const head = () => headings("#", "Speaker", "Text", names, order.task ? `${TITLES[order.task]} negativity` : []);
  const draw = (turns, start) => html("div", {},
    emotionTasks.length > 0 && timeline(conversation, turns, start),
    card("turns", "Turns", note("Percentages beside labels are the model’s confidence. Choose a text for its details."),
      table(head(), turns.map((turn, index) => turnRow(turn, start + index, chosen)))));
  return [
    html("nav", { class: "trail" },
      html("a", { href: "#" }, "← All conversations"),
      html("h2", {}, conversation.id),
      order.task && html("a", { href: link(conversation, worstTurn(conversation, order.task)) }, "Go to the peak"),
      neighbour("Previous conversation", ranked[place - 1]),
      neighbour("Next conversation", ranked[place + 1])),
    paged(conversation.turns, TURNS_PER_PAGE, draw, chosen),
    speakerShares(conversation.turns),
  ];
}

function render() {
  const [, index, turn] = location.hash.match(/^#(\d+)(?:\/(\d+))?$/) ?? [];
  const conversation = conversations[index];
  const chosen = conversation?.turns[turn] && Number(turn);
  lastOpened = conversation ?? lastOpened;
  search.hidden = Boolean(conversation);
  document.querySelector("main").replaceChildren(...(conversation ? conversationView(conversation, chosen) : overview()));
  (document.querySelector("[aria-current]") ?? document.querySelector("header")).scrollIntoView({ block: "center" });
}

const turnCount = conversations.reduce((sum, { turns }) => sum + turns.length, 0);
document.getElementById("totals").textContent = `${count(conversations.length, "conversation")} · ${count(turnCount, "turn")}`;
search.oninput = () => {
  lastOpened = undefined;
  render();
};
onhashchange = render;
onclick = ({ target }) => {
  // Following a link to the current address fires no hashchange.
  if (target.closest("a")?.getAttribute("href") === location.hash) render();
};
render();
