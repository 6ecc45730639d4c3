// The report's data, which has a list for each column, and the search through it. A turn is a place in those lists.

const data = JSON.parse(document.getElementById("data").textContent);
const { settings, speakers, turns, tasks, details, constants, groupings } = data;

const range = (start, end) => Array.from({ length: end - start }, (_, step) => start + step);
const decode = ({ names, codes }, place) => names[codes[place]];

let turnCount = 0;
const conversations = data.conversations.turns.map((length, place) => {
  const conversation = { place, first: turnCount, end: (turnCount += length) };
  for (const name in data.conversations) conversation[name] = data.conversations[name][place];
  return conversation;
});
const byId = new Map(conversations.map((conversation) => [conversation.dialogue_id, conversation]));
const turnsOf = ({ first, end }) => range(first, end);
const speakerOf = (turn) => speakers[turns.speaker[turn]];
const labelOf = (task, turn) => task.labels[task.top[0][turn]];
const signOf = (task, label) => task.signs[task.labels.indexOf(label)];

const forecasts = tasks.filter((task) => task.isForecast);
const observed = tasks.filter((task) => !task.isForecast);
const hasNegativity = "negativity" in turns;
const negativity = turns.negativity ?? turns.next_negativity;
const isJudged = (turn) => !hasNegativity || turns.judged[turn];

function peakOf(conversation) {
  const value = (turn) => (isJudged(turn) ? negativity?.[turn] ?? -1 : -1);
  return turnsOf(conversation).reduce((worst, turn) => (value(turn) > value(worst) ? turn : worst));
}

// A forecast belongs beside the next words of the person it is about, and a later one replaces it.
// `sources` gives, for a turn, the turn after which it was forecast; `unanswered` are those that no reply followed.
function placeForecasts(conversation) {
  const [sources, waiting] = [new Map(), new Map()];
  for (const turn of forecasts.length ? turnsOf(conversation) : []) {
    if (labelOf(forecasts[0], turn) === undefined) continue;
    const name = speakerOf(turn);
    if (waiting.has(name)) sources.set(turn, waiting.get(name));
    waiting.delete(name);
    waiting.set(addresseeOf(turn), turn);
  }
  return { sources, unanswered: [...waiting.values()].sort((a, b) => a - b) };
}
const addresseeOf = (turn) => speakers[turns.addressed[turn]] ?? decode(turns.addressee, turn) ?? "the next speaker";

// Search ignores case, accents and the shape of quotes and dashes.
const LOOKALIKES = { "‘": "'", "’": "'", "ʼ": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "-", "‐": "-", "\n": " ",
  ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ" };
const FOLDED = new RegExp(`[\u0300-\u036f${Object.keys(LOOKALIKES).join("")}]`, "g");
const fold = (text) => text.normalize("NFKD").toLowerCase().replace(FOLDED, (found) => LOOKALIKES[found] ?? "");
const query = () => fold(state.get("q") ?? "").trim();
let folded;

// Where the search first matches `text`, as [start, end] in the text itself.
function findIn(text) {
  const wanted = query();
  const at = wanted ? fold(text).indexOf(wanted) : -1;
  if (at < 0) return undefined;
  let [start, end, passed] = [0, 0, 0];
  for (const character of text) {
    const length = fold(character).length;
    if (passed >= at + wanted.length && length) break;
    end += character.length;
    passed += length;
    if (passed <= at) start = end;
  }
  return [start, end];
}

// A test for the turns of a conversation: the search, the role and the labels must all hold for one turn.
function turnTest() {
  const [wanted, role] = [query(), state.get("role")];
  const labels = tasks.map((task) => [task, state.get(`label:${task.name}`)]).filter(([, label]) => label !== null);
  if (!wanted && role === null && !labels.length) return undefined;
  if (wanted && !folded) {
    const heading = ({ dialogue_id, place }) => [dialogue_id, ...constants.map((column) => decode(column, place))].join("\0");
    folded = { text: turns.text.map(fold), speakers: speakers.map(fold), headings: conversations.map(heading).map(fold) };
  }
  const fits = (turn) => (role === null || decode(turns.role, turn) === role) &&
    labels.every(([task, label]) => labelOf(task, turn) === label);
  const says = (turn) => !wanted || folded.text[turn].includes(wanted) || folded.speakers[turns.speaker[turn]].includes(wanted);
  return { fits, matches: (turn) => fits(turn) && says(turn), names: ({ place }) => wanted && folded.headings[place].includes(wanted) };
}

const isFilter = ({ name }, { key }) => (key ?? "") === state.get(`in:${name}`);

// The conversations that pass the filters, in the chosen order. `match` is the turn to show for each, if any.
function selection(ignored) {
  let chosen = data.conversations.order.map((place) => conversations[place]);
  for (const grouping of groupings.filter((other) => other !== ignored && state.has(`in:${other.name}`))) {
    const { keys, group, conversation } = grouping;
    const wanted = keys.findIndex((key) => isFilter(grouping, { key }));
    const members = new Set(conversation.filter((_, episode) => group[episode] === wanted));
    chosen = chosen.filter(({ place }) => members.has(place));
  }
  const test = turnTest();
  chosen = chosen.filter((conversation) => {
    conversation.match = test && turnsOf(conversation).find(test.matches);
    return !test || conversation.match !== undefined || (test.names(conversation) && turnsOf(conversation).some(test.fits));
  });
  const measure = state.get("sort");
  const value = (conversation) => (measure === "start" ? Date.parse(conversation.start) || 0 : conversation[measure] ?? -1);
  return measure ? chosen.sort((a, b) => value(b) - value(a)) : chosen;
}

// Adds up a grouping under all filters but its own. Groups keep the order that `summarize` gives them in the whole input.
function tally(grouping) {
  const members = new Set(selection(grouping).map(({ place }) => place));
  const groups = grouping.keys.map((key) => ({ key, conversations: 0, turns: 0, judged: 0, unhappy: 0, ended_unhappy: 0 }));
  grouping.group.forEach((number, episode) => {
    if (!members.has(grouping.conversation[episode])) return;
    groups[number].conversations += 1;
    for (const name of ["turns", "judged", "unhappy", "ended_unhappy"]) groups[number][name] += grouping[name][episode];
  });
  return groups.filter((group) => group.conversations);
}
