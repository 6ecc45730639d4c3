// The view of one conversation.

const TURNS_PER_PAGE = 60;

// The changes to the address that open a conversation, at a turn if one is given.
const toTurn = (conversation, turn) =>
  ({ id: conversation.dialogue_id, turn: turn === undefined ? null : turn - conversation.first, turns: null, voices: null });

function chip(task, turn) {
  const label = labelOf(task, turn);
  return label !== undefined &&
    [html("span", { class: `chip ${tone(task, label)}` }, signed(task, label)), " ", aside(`${task.percents[0][turn]}%`)];
}

function forecastCells(source) {
  return forecasts.map((task) => html("td", { class: "label forecast" },
    source !== undefined && [html("small", { class: "note" }, "forecast for ", html("bdi", {}, addresseeOf(source))), " ", chip(task, source)]));
}

function turnDetails(turn) {
  const likeliest = (task) => labelOf(task, turn) !== undefined &&
    task.top.map((labels, rank) => `${task.labels[labels[turn]]} ${task.percents[rank][turn]}%`).join(", ");
  return definitions([
    ...tasks.map((task) => [task.isForecast ? `Forecast for ${addresseeOf(turn)}’s reply` : titleOf(task.name), likeliest(task)]),
    ...details.map((column) => [column.name, decode(column, turn)]),
  ]);
}

function turnRow(conversation, { turn, source }, chosen) {
  if (turn === undefined) {
    return html("tr", { class: "unanswered" }, html("td", {}), rowHeading(addresseeOf(source)),
      html("td", { class: "text note" }, `No reply yet to turn ${source - conversation.first}.`),
      observed.map(() => html("td", { class: "wide" })), forecastCells(source), hasNegativity && html("td", { class: "wide" }));
  }
  const [place, text] = [turn - conversation.first, turns.text[turn]];
  const about = [decode(turns.role, turn), clock(decode(turns.time, turn))].filter(Boolean).join(" · ");
  return html("tr", { "aria-current": turn === chosen },
    html("td", { class: "note" }, link(`turn-${place}`, toTurn(conversation, turn), String(place))),
    rowHeading(speakerOf(turn), [marked(speakerOf(turn)), about && html("small", { class: "note" }, about)]),
    html("td", { class: "text" },
      html("details", {}, html("summary", { id: `text-${place}` }, text.trim() ? marked(text) : html("i", { class: "note" }, "empty")), turnDetails(turn)),
      turns.truncated[turn] > 0 && note("⚠ Longer than the model’s window: only the start was read.")),
    observed.map((task) => html("td", { class: "label" }, chip(task, turn) || "–")),
    forecastCells(source),
    hasNegativity && html("td", { class: !isJudged(turn) && "unjudged", "data-name": "Negativity" }, meter(negativity[turn])));
}

function copyButton(conversation) {
  const onclick = async ({ target }) => {
    const place = new URLSearchParams({ id: conversation.dialogue_id, ...(state.has("turn") && { turn: state.get("turn") }) });
    try {
      await navigator.clipboard.writeText(`${location.href.split("#")[0]}#${place}`);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Copy it from the address bar";
    }
  };
  return html("button", { id: "copy", onclick }, "Copy link");
}

function conversationHead(conversation, chosen) {
  const ranked = selection();
  const place = ranked.indexOf(conversation);
  const neighbour = (id, name, other) => place >= 0 && other && link(id, toTurn(other, other.match), name);
  const jump = (id, name, turn) => turn !== undefined && link(id, toTurn(conversation, turn), name);
  const test = turnTest();
  const matches = test ? turnsOf(conversation).filter(test.matches) : [];
  const back = { id: null, turn: null, turns: null, voices: null, page: place < CONVERSATIONS_PER_PAGE ? null : Math.floor(place / CONVERSATIONS_PER_PAGE) + 1 };
  return [
    html("nav", { class: "trail" }, link("back", back, "← All conversations"),
      jump("match", `Next match (of ${number(matches.length)})`, matches.find((turn) => turn > chosen) ?? matches[0]),
      neighbour("previous", "‹ Previous", ranked[place - 1]), neighbour("next", "Next ›", ranked[place + 1])),
    html("section", { id: "about" },
      html("div", { class: "title" }, html("h2", { id: "heading", tabindex: -1 }, conversation.dialogue_id), outcome(conversation), copyButton(conversation)),
      definitions([["Turns", number(conversation.turns)], ["Start", clock(conversation.start)], ["Agents", conversation.agents],
        ...constants.map((column) => [column.name, decode(column, conversation.place)?.slice(0, QUOTE_CHARACTERS)])]),
      html("nav", {},
        conversation.unhappy > 0 && jump("turned", "Go to where it turned", conversation.first + conversation.turned_at),
        negativity && jump("peak", "Go to the peak", peakOf(conversation)))),
  ];
}

function conversationView(conversation) {
  const place = parseInt(state.get("turn"));
  const chosen = place >= 0 && place < conversation.turns ? conversation.first + place : undefined;
  const { sources, unanswered } = placeForecasts(conversation);
  const head = headings("#", "Speaker", "Text", observed.map((task) => titleOf(task.name)),
    forecasts.map(() => "Forecast"), hasNegativity ? "Negativity" : []);
  const draw = (shown, start, pager) => {
    const isLast = start + shown.length === conversation.turns;
    const slots = [...shown.map((turn) => ({ turn, source: sources.get(turn) })), ...(isLast ? unanswered : []).map((source) => ({ source }))];
    return [
      pager && wholeView(conversation, start, shown.length),
      timeline(conversation, slots),
      card("turns", "Turns", note("Percentages beside labels are the model’s confidence. Choose a text for its details."),
        pager, table(head, slots.map((slot) => turnRow(conversation, slot, chosen))),
        !isLast && link("onward", toTurn(conversation, shown[shown.length - 1] + 1), `Go on to turn ${start + shown.length}`)),
    ];
  };
  return [
    conversationHead(conversation, chosen),
    paged("turns", turnsOf(conversation), TURNS_PER_PAGE, draw, chosen === undefined ? 0 : place),
    speakerShares(turnsOf(conversation), "voices"),
  ];
}
