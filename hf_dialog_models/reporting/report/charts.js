// Charts say everything by position and shape; colour only repeats it. They stretch without scaling their text.

const DAY = 86_400_000;
const across = (share) => `${(share * 100).toFixed(3)}%`;

// `levels` are the names and heights of its horizontal lines.
function plot(description, base, levels, ...marks) {
  const line = ([name, y]) => [svg("text", { x: -8, y: y + 4, "text-anchor": "end" }, name), svg("line", { x1: 0, x2: "100%", y1: y, y2: y })];
  return html("div", { class: "plot" }, svg("svg", { height: base + 24, role: "img", "aria-label": description }, levels.map(line), marks));
}

// A conversation's turns in at most `most` runs, each with the worst turn that counts, or else its first.
function runs({ first, end }, most) {
  const total = Math.min(end - first, most);
  const edge = (run) => first + Math.floor((run * (end - first)) / total);
  return range(0, total).map((run) => peakOf({ first: edge(run), end: edge(run + 1) }));
}

function bar(turn, left, width) {
  const height = Math.max(0.04, negativity[turn] ?? 0);
  const kind = isJudged(turn) ? "negative" : "neutral faint";
  return svg("rect", { class: kind, x: across(left), width: across(width * 0.8), y: across(1 - height), height: across(height) });
}

function sparkline(conversation) {
  const shown = runs(conversation, 30);
  const width = 1 / Math.max(shown.length, 12);
  return svg("svg", { class: "sparkline", "aria-hidden": true }, shown.map((turn, run) => bar(turn, run * width, width)));
}

// The whole of a conversation that takes several pages, with a frame around the one in view.
function wholeView(conversation, start, shownCount) {
  const [shown, length] = [runs(conversation, 150), conversation.turns];
  const target = (turn, run) => svg("a", { href: address(toTurn(conversation, turn)), tabindex: -1 },
    svg("title", {}, `Turn ${turn - conversation.first}, ${speakerOf(turn)}: ${turns.text[turn].slice(0, QUOTE_CHARACTERS)}`),
    svg("rect", { class: "target", x: across(run / shown.length), width: across(1 / shown.length), height: "100%" }),
    negativity && bar(turn, run / shown.length, 1 / shown.length));
  return card("whole", "The whole conversation", note("Each bar is the worst of a run of turns. Choose one to go there."),
    svg("svg", { height: 64, role: "img", "aria-label": "Negativity from the first turn to the last" }, shown.map(target),
      svg("rect", { class: "frame", x: across(start / length), width: across(shownCount / length), height: "100%" })),
    html("div", { class: "ends note" }, aside("turn 0"), aside(`turn ${number(length - 1)}`)));
}

// A lane for each label, positive above negative, and below them each turn's negativity. `slots` are turns and the
// turns that forecast them; a reply that never came has only the second.
function timeline(conversation, slots) {
  const [laneHeight, barHeight] = [24, 56];
  const felt = observed.find((task) => task.signs.some(Boolean)) ?? observed[observed.length - 1];
  const layers = [[felt, "turn", "● the turn’s label"], [forecasts[0], "source", "◇ what was forecast for it, from earlier turns"]]
    .filter(([task]) => task);
  const lanes = [...new Map(layers.flatMap(([task, key]) => slots.map((slot) => [labelOf(task, slot[key]), task])))]
    .filter(([label]) => label !== undefined)
    .sort(([a, taskA], [b, taskB]) => signOf(taskB, b) - signOf(taskA, a) || a.localeCompare(b));
  const x = (place) => across((place + 0.5) / slots.length);
  const y = (label) => laneHeight * (lanes.findIndex(([name]) => name === label) + 0.5);
  const base = lanes.length * laneHeight + (negativity ? barHeight + 16 : 0);
  const size = Math.max(1.5, Math.min(6, (Math.min(innerWidth, 1240) - 180) / slots.length / 3.5));
  const levels = [...lanes.map(([label, task]) => [signed(task, label), y(label)]),
    ...(negativity ? [["negativity 100%", base - barHeight], ["0%", base]] : [])];

  const mark = (task, turn) => {
    const label = labelOf(task, turn);
    if (label === undefined) return [];
    const [reach, height] = [size * 1.7, ((task.isForecast ? turns.next_negativity : turns.negativity)?.[turn] ?? 0) * barHeight];
    const kind = task.isForecast ? "negative forecast" : isJudged(turn) ? "negative" : "neutral faint";
    return [
      task.isForecast
        ? svg("path", { class: `${tone(task, label)} forecast`, d: `M${-reach},${y(label)}l${reach},-${reach} ${reach},${reach} -${reach},${reach}z` })
        : svg("circle", { class: tone(task, label), cy: y(label), r: size }),
      svg("rect", { class: kind, x: task.isForecast ? size * 0.2 : -size * (forecasts.length ? 1.6 : 0.7), y: base - height, width: size * 1.4, height }),
    ];
  };
  const column = (slot, place) => {
    const isReply = slot.turn === undefined;
    const caption = isReply ? "next" : String(slot.turn - conversation.first);
    return svg("svg", { x: x(place) }, svg("a", { href: address(toTurn(conversation, slot.turn ?? slot.source)), tabindex: -1 },
      svg("title", {}, isReply ? `Forecast for ${addresseeOf(slot.source)}` : `${speakerOf(slot.turn)}: ${turns.text[slot.turn].slice(0, QUOTE_CHARACTERS)}`),
      layers.map(([task, key]) => mark(task, slot[key])),
      (size === 6 || (!isReply && place % Math.ceil(10 / size) === 0)) && svg("text", { y: base + 18, "text-anchor": "middle" }, caption)));
  };
  const points = slots.map(({ turn }, place) => [x(place), felt && labelOf(felt, turn)]).filter(([, label]) => label !== undefined);
  const path = points.slice(1).map(([x2, label], step) =>
    svg("line", { class: "path", x1: points[step][0], y1: y(points[step][1]), x2, y2: y(label) }));
  const isMixed = hasNegativity && slots.some(({ turn }) => turn !== undefined && !isJudged(turn));
  return card("timeline", "Timeline", note([...layers.map(([, , legend]) => legend), ...(isMixed ? ["grey bars do not count"] : [])].join("  ·  ")),
    plot("The labels listed below, in order", base, levels, path, slots.map(column)));
}

// Volume by day or week, with the unhappy part filled in, and above it that part as a share.
function trend(grouping, groups) {
  const step = grouping.name === "week" ? 7 * DAY : DAY;
  const dated = groups.filter(({ key }) => key !== null);
  if (!dated.length) return note("None of these conversations has a date.");
  const [from, to] = [dated[0].key, dated[dated.length - 1].key];
  const width = step / Math.max(Date.parse(to) - Date.parse(from) + step, 7 * step);
  const most = dated.reduce((highest, group) => Math.max(highest, group.conversations), 1);
  const left = ({ key }) => ((Date.parse(key) - Date.parse(from)) / step) * width;
  const [top, base, height] = hasNegativity ? [8, 190, 80] : [0, 88, 80];
  const level = (group) => top + height * (1 - group.unhappy / group.judged);
  const block = (group, kind, value) => svg("rect", { class: kind, x: across(left(group) + width * 0.1), width: across(width * 0.8),
    y: base - (value / most) * height, height: (value / most) * height });
  const period = (group) => svg("a", { href: address({ ...FIRST_PAGES, [`in:${grouping.name}`]: group.key }), tabindex: -1 },
    svg("title", {}, `${group.key}: ${count(group.conversations, "conversation")}` + (hasNegativity ? `, ${number(group.unhappy)} unhappy` : "")),
    svg("rect", { class: isFilter(grouping, group) ? "frame" : "target", x: across(left(group)), width: across(width), height: base }),
    block(group, "neutral faint", group.conversations), block(group, "negative", group.unhappy),
    hasNegativity && group.judged > 0 && svg("circle", { class: "negative", cx: across(left(group) + width / 2), cy: level(group), r: dated.length > 40 ? 2 : 3.5 }));
  const levels = [...(hasNegativity ? [["unhappy 100%", top], ["50%", top + height / 2], ["0%", top + height]] : []),
    [`volume ${number(most)}`, base - height], ["0", base]];
  const judged = dated.filter((group) => group.judged);
  const end = left(dated[dated.length - 1]) + width;
  return plot(`Conversations by ${grouping.name}`, base, levels,
    hasNegativity && judged.slice(1).map((group, place) => svg("line", { class: "path", x1: across(left(judged[place]) + width / 2),
      y1: level(judged[place]), x2: across(left(group) + width / 2), y2: level(group) })),
    dated.map(period),
    svg("text", { y: base + 18 }, from), to !== from && svg("text", { x: across(Math.max(end, 0.7)), y: base + 18, "text-anchor": "end" }, to));
}
