// Charts say everything by position and shape; colour only repeats it.

// Negativity across a whole conversation. A bar that covers several turns shows the worst of them.
function sparkline(conversation, task) {
  const [width, height] = [120, 24];
  const { turns } = conversation;
  const peaks = new Array(Math.min(turns.length, 40)).fill(0);
  turns.forEach((turn, index) => {
    const bar = Math.floor((index * peaks.length) / turns.length);
    peaks[bar] = Math.max(peaks[bar], turn.negativity[task] ?? 0);
  });
  const step = Math.min(width / peaks.length, 10);
  const bars = peaks.map((peak, bar) => {
    const size = Math.max(1, peak * height);
    return svg("rect", { x: bar * step, y: height - size, width: step - 1, height: size });
  });
  return svg("svg", { class: "negative sparkline", width, height, "aria-hidden": true }, bars);
}

// A lane for each emotion, positive above negative, and below them the negativity of each turn.
function timeline(conversation, turns, start) {
  const [width, left, laneHeight, barHeight] = [1120, 170, 24, 56];
  const lanes = [...new Map(emotionTasks.flatMap((task) =>
    turns.map((turn) => topLabel(turn, task)).filter(Boolean).map((label) => [label, task])))];
  lanes.sort(([a, taskA], [b, taskB]) => polarities[taskB][b] - polarities[taskA][a] || a.localeCompare(b));
  const step = (width - left) / (turns.length + Number(tasks.includes("next_emotion")));
  const size = Math.min(6, step / 4);
  // A forecast is drawn at the turn it is about, which is the next one.
  const x = (index, task) => left + step * (index + (task === "next_emotion" ? 1.5 : 0.5));
  const y = (label) => laneHeight * (lanes.findIndex(([name]) => name === label) + 0.5);
  const base = lanes.length * laneHeight + (rankedTasks.length ? barHeight + 16 : 0);

  const axis = (name, at) => [
    svg("text", { x: left - 12, y: at + 4, "text-anchor": "end" }, name),
    svg("line", { x1: left, x2: width, y1: at, y2: at }),
  ];
  const marks = (turn, index, task) => {
    const label = topLabel(turn, task);
    if (label === undefined) return [];
    const [at, lane, isForecast] = [x(index, task), y(label), task === "next_emotion"];
    const [reach, height] = [size * 1.7, (turn.negativity[task] ?? 0) * barHeight];
    return svg("a", { href: link(conversation, start + index), class: task, tabindex: -1 },
      svg("title", {}, `${TITLES[task]} at turn ${start + index}: ${label}\n${turn.speaker}: ${turn.text.slice(0, 200)}`),
      isForecast
        ? svg("path", { class: tone(task, label), d: `M${at - reach},${lane}l${reach},-${reach} ${reach},${reach} -${reach},${reach}z` })
        : svg("circle", { class: tone(task, label), cx: at, cy: lane, r: size }),
      svg("rect", { class: "negative", x: isForecast ? at + 1 : at - size * 2, y: base - height, width: size * 2 - 2, height }));
  };
  const points = tasks.includes("emotion") ? turns.flatMap((turn, index) =>
    topLabel(turn, "emotion") === undefined ? [] : `${x(index)},${y(topLabel(turn, "emotion"))}`) : [];
  const caption = (index, text) => svg("text", { x: x(index), y: base + 18, "text-anchor": "middle" }, text);
  const tick = (_, index) => index % Math.ceil(40 / step) === 0 && caption(index, String(start + index));

  const legend = { emotion: "● the turn’s emotion", next_emotion: "◇ what was forecast for it, from earlier turns" };
  return card("timeline", "Emotion timeline", note(emotionTasks.map((task) => legend[task]).join("  ·  ")),
    svg("svg", { viewBox: `0 0 ${width} ${base + 24}`, role: "img", "aria-label": "The emotions listed below, in order" },
      lanes.map(([label, task]) => axis(signed(task, label), y(label))),
      rankedTasks.length > 0 && [axis("negativity 100%", base - barHeight), axis("0%", base)],
      svg("polyline", { points: points.join(" ") }),
      turns.map((turn, index) => emotionTasks.map((task) => marks(turn, index, task))),
      turns.map(tick),
      tasks.includes("next_emotion") && step > 30 && caption(turns.length, "next")));
}
