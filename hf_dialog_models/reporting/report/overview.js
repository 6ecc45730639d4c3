// The view of all conversations.

const CONVERSATIONS_PER_PAGE = 15;
const GROUPS_PER_PAGE = 6;
const MAX_MENU_ITEMS = 500;
const MAX_DAYS_IN_TREND = 92;
const FIRST_PAGES = { page: null, groups: null, speakers: null };
const MEASURES = Object.entries({
  peak_negativity: "Peak", mean_negativity: "Mean", final_negativity: "Final",
  ...({ total_negativity: { total_negativity: "Total" }, unhappy_turns: { unhappy_turns: "Unhappy turns" } }[settings.ranking]),
  peak_next_negativity: "Forecast peak", mean_next_negativity: "Forecast mean", final_next_negativity: "Forecast final",
}).filter(([name]) => name in data.conversations);
const periods = groupings.filter((grouping) => grouping.isPeriod);

function menu(key, title, values, { all, chosen = state.get(key) } = {}) {
  const choices = all ? [null, ...values] : values;
  const onchange = ({ target }) => go({ ...(all ? FIRST_PAGES : { groups: null }), [key]: choices[target.selectedIndex] });
  const options = choices.map((value) => html("option", { selected: value === chosen }, value === null ? all : value.slice(0, 80) || "(none)"));
  return html("label", { class: all && chosen !== null && "active" }, aside(title), html("select", { id: key, onchange }, options));
}

function filters() {
  const groupMenu = ({ name, keys, isPeriod }) => {
    const [key, isOffered] = [`in:${name}`, keys.length > 1 && keys.length <= MAX_MENU_ITEMS && !isPeriod];
    const values = isOffered ? keys.map((value) => value ?? "").sort(new Intl.Collator("en", { numeric: true }).compare) : [state.get(key)];
    return (isOffered || state.has(key)) && menu(key, titleOf(name), values, { all: "any" });
  };
  const active = [...state.keys()].filter((key) => /^(q$|role$|label:|in:)/.test(key));
  return html("div", { id: "filters" },
    turns.role.names.length > 0 && menu("role", "Turn by", turns.role.names, { all: "anyone" }),
    tasks.map((task) => menu(`label:${task.name}`, titleOf(task.name), task.labels, { all: "any" })),
    groupings.map(groupMenu),
    active.length > 0 && link("clear", { ...FIRST_PAGES, ...Object.fromEntries(active.map((key) => [key, null])) }, "Clear"));
}

function headline(chosen) {
  const judged = chosen.filter(({ peak_negativity }) => peak_negativity !== null).length;
  const figure = (name, test) => {
    const total = chosen.filter(test).length;
    return html("div", {}, html("b", {}, number(total)), " ", aside(`${name} · ${percent(total / (judged || 1))}`));
  };
  return html("div", { id: "headline" },
    html("div", {}, html("b", {}, number(chosen.length)), " ", aside(chosen.length < conversations.length ? "matching" : "in all")),
    figure("unhappy", ({ unhappy }) => unhappy), figure("recovered", ({ recovered }) => recovered),
    figure("ended unhappy", ({ unhappy, recovered }) => unhappy && !recovered));
}

function explanation() {
  const negative = new Set(tasks.flatMap((task) => task.labels.filter((label) => signOf(task, label) < 0)));
  if (!negativity) return `No label is known to be negative (${tasks.flatMap((task) => task.labels).join(", ")}), so conversations are in input order.`;
  return [
    `Negativity is the probability that ${hasNegativity ? "a turn’s speaker" : "whoever replies"} is unhappy`,
    hasNegativity ? `; a conversation is unhappy once it reaches ${percent(settings.unhappy)}. ` : ". ",
    turns.judged.includes(0) && "Only customers’ turns count. ",
    negative.size > 0 && `Negative labels: ${[...negative].join(", ")}. `,
    "Choose a column to rank by.",
  ];
}

function rankingTable(page, _, pager) {
  const sorted = state.get("sort") ?? (hasNegativity ? settings.ranking : "peak_next_negativity");
  const sortable = ([name, title]) =>
    html("th", { "aria-sort": name === sorted && "descending" }, link(`sort-${name}`, { sort: name, page: null }, title));
  const hasStart = "start" in data.conversations;
  const wide = (name) => html("th", { class: "wide" }, name);
  const head = row(wide("Conversation"), hasStart && sortable(["start", "Start"]), sortable(["turns", "Turns"]),
    wide(turnTest() ? "Matching turn" : negativity ? "Turn at the peak" : "First turn"),
    negativity && wide("Turn by turn"), MEASURES.map(sortable));
  return [pager, table(head, page.map((conversation) => {
    const { dialogue_id: id, place, match } = conversation;
    const quoted = match ?? peakOf(conversation);
    const figure = ([name, title]) => html("td", { "data-name": title },
      /^(total|unhappy)/.test(name) ? number(Number(conversation[name].toFixed(1))) : meter(conversation[name]));
    return row(
      rowHeading(id, link(`open-${place}`, toTurn(conversation, match), id ? marked(id) : "(no id)")),
      hasStart && html("td", { class: "note tight" }, clock(conversation.start)),
      html("td", { "data-name": "Turns" }, number(conversation.turns)),
      html("td", { class: "quote" }, html("div", {}, outcome(conversation), " ",
        link(`quote-${place}`, toTurn(conversation, quoted), aside(marked(speakerOf(quoted)), ": "), marked(turns.text[quoted], true)))),
      negativity && html("td", { class: "wide" }, sparkline(conversation)),
      MEASURES.map(figure));
  }))];
}

function trendCard() {
  const days = periods[0].keys.filter(Boolean).map(Date.parse);
  const name = state.get("period") ?? (days[days.length - 1] - days[0] > MAX_DAYS_IN_TREND * DAY ? "week" : "day");
  const grouping = periods.find((period) => period.name === name) ?? periods[0];
  return card("trend", ["Over time", menu("period", "by", periods.map((period) => period.name), { chosen: grouping.name })],
    note(`Choose a ${grouping.name} to see its conversations.`), trend(grouping, tally(grouping)));
}

function groupsCard() {
  const grouping = groupings.find(({ name }) => name === (state.get("by") ?? settings.by)) ?? groupings[0];
  const part = (total, group) => html("td", {}, html("div", { class: "part" }, number(total), group.judged > 0 && meter(total / group.judged)));
  const groupRow = (group, place) => html("tr", { "aria-current": isFilter(grouping, group) },
    rowHeading(group.key ?? "", link(`group-${place}`, { ...FIRST_PAGES, [`in:${grouping.name}`]: group.key ?? "" }, html("bdi", {}, group.key || "(none)"))),
    html("td", {}, number(group.conversations)), html("td", { class: "wide" }, number(group.turns)),
    hasNegativity && [part(group.unhappy, group), part(group.ended_unhappy, group)]);
  const head = row(html("th", {}, titleOf(grouping.name)), html("th", {}, "Conversations"), html("th", { class: "wide" }, "Turns"),
    hasNegativity && [html("th", {}, "Unhappy"), html("th", {}, "Ended unhappy")]);
  return card("groups", ["Conversations", menu("by", "by", groupings.map(({ name }) => name), { chosen: grouping.name })],
    hasNegativity && !grouping.isPeriod && note("Worst first in the whole input. A share of only a few counts for less."),
    paged("groups", tally(grouping), GROUPS_PER_PAGE, (page, _, pager) => [pager, table(head, page.map(groupRow))]));
}

function overview() {
  const chosen = selection();
  if (!chosen.length) return [filters(), card("ranking", "Conversations", note("No conversation matches."))];
  const role = state.get("role");
  return [
    filters(),
    hasNegativity && headline(chosen),
    html("div", { class: "pair" }, periods.length > 0 && trendCard(), groupsCard()),
    card("ranking", "Conversations", note(explanation()), paged("page", chosen, CONVERSATIONS_PER_PAGE, rankingTable)),
    speakerShares(chosen.flatMap(turnsOf).filter((turn) => role === null || decode(turns.role, turn) === role), "speakers"),
  ];
}
