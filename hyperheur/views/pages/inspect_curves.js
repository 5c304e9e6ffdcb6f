// The learning curves. They are drawn at the width that they get, so that their text keeps its size on a phone.

const PLOT = { left: 58, right: 12, top: 10, height: 84, bottom: 8, axis: 34 };
const START = -1; // where a champion from before the first generation is drawn
const POINT_REACH = 16; // pixels within which a click means a point

function roundValues(low, high, count) {
  const rough = (high - low) / count;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough * 0.999);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

function axisText(value) {
  return value.toLocaleString("en", { notation: Math.abs(value) < 1e6 ? "standard" : "compact", maximumSignificantDigits: 6 });
}

const sample = (kind, mark, text) => element("span", {}, element("b", { class: kind }, mark), ` ${text}`);

function panelsOf({ generations, champions, lasting }) {
  const lines = (measure) =>
    ["mean", "best"].map((kind) => ({ kind, points: generations.map((each) => [each.generation, each[`${kind}_${measure}`]]) }));
  const key = () => [sample("best", "━", "best tree"), sample("mean", "╍", "population's mean")];
  const dots = champions.map((each) => [each.generation ?? START, each.fitness]);
  const fixed = {
    title: "Fixed fitness",
    meaning: "from the levels' starts, the same test for every tree",
    key: [
      ...(dots.length ? [sample("fixed", "●", "a champion: a tree that took over the play")] : []),
      ...(lasting === null ? [] : [sample("lasting", "★", "the lasting tree")]),
    ],
    lines: [{ kind: "fixed", points: dots }],
    dots,
    star: lasting === null ? null : [generations.at(-1).generation, lasting],
  };
  return [
    ...(dots.length || fixed.star ? [fixed] : []),
    { title: "Fitness in play", meaning: "from the states of its moment, so it also follows the game", key: key(), lines: lines("fitness") },
    { title: "Size", meaning: "in nodes", key: key(), lines: lines("size"), floor: 0, hasAxis: true },
  ];
}

function verticalScale(panel) {
  const values = [...panel.lines.flatMap((line) => line.points), ...(panel.star ? [panel.star] : [])].map(([, value]) => value);
  let [low, high] = [panel.floor ?? values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (high - low < 0.01) [low, high] = [low - 1, high + 1];
  return { levels: roundValues(low, high, 4), y: (value) => PLOT.top + (PLOT.height * (high - value)) / (high - low) };
}

const upright = (x, kind) => svgElement("line", { class: kind, x1: x, x2: x, y1: 0, y2: PLOT.top + PLOT.height + 4 });

function drawPanel(panel, width, x, generationMarks, episodeStarts) {
  const { levels, y } = verticalScale(panel);
  const foot = PLOT.top + PLOT.height + PLOT.bottom;
  const at = ([generation, value]) => ({ x: x(generation), y: y(value) });
  const dot = (point, kind, r) => svgElement("circle", { class: kind, cx: at(point).x, cy: at(point).y, r });
  const picture = svgElement("svg", { width, height: foot + (panel.hasAxis ? PLOT.axis : 0) });
  for (const level of levels) {
    picture.append(
      svgElement("line", { class: "grid", x1: PLOT.left, x2: width - PLOT.right, y1: y(level), y2: y(level) }),
      svgElement("text", { class: "level", x: PLOT.left - 8, y: y(level) + 4 }, axisText(level + 0)),
    );
  }
  for (const generation of episodeStarts) picture.append(upright(x(generation), "episode"));
  for (const { kind, points } of panel.lines) {
    picture.append(svgElement("polyline", { class: kind, points: points.map(at).map((each) => `${each.x},${each.y}`).join(" ") }));
    if (points.length === 1 && !panel.dots) picture.append(dot(points[0], kind, 2.5));
  }
  picture.append(...(panel.dots ?? []).map((point) => dot(point, "fixed", 4)));
  if (panel.star) picture.append(svgElement("text", { class: "lasting", ...at(panel.star), dy: 6 }, "★"));
  if (panel.hasAxis) {
    picture.append(
      ...generationMarks.map((mark) => svgElement("text", { x: x(mark), y: foot + 10 }, mark)),
      svgElement("text", { x: (PLOT.left + width - PLOT.right) / 2, y: foot + 28 }, "generation"),
    );
  }
  picture.append(upright(0, "cursor"));
  return { picture, at };
}

function readingOf(target) {
  if (target.isLasting) return `The lasting tree: fixed fitness ${numberText(run.curves.lasting)}.`;
  const when = `episode ${target.episode}, tick ${target.tick}`;
  if (target.number) return `Champion ${target.number}, from ${when}: fixed fitness ${numberText(target.fitness)}.`;
  const pair = (measure) => `${numberText(target[`best_${measure}`])} (mean ${numberText(target[`mean_${measure}`])})`;
  return `Generation ${target.generation}, at ${when}: best fitness ${pair("fitness")}, size ${pair("size")}.`;
}

function curvesPart() {
  const { generations, champions } = run.curves;
  const box = byId("curves");
  const first = champions.some((each) => each.generation === null) ? START : generations[0].generation;
  const last = Math.max(generations.at(-1).generation, first + 1);
  const episodeStarts = generations.filter((each, index) => index && each.episode !== generations[index - 1].episode);
  let width = 0;
  let visited = null; // Several generations can end in one tick, so the tick alone does not say which was meant.
  const x = (generation) => PLOT.left + ((width - PLOT.left - PLOT.right) * (generation - first)) / (last - first);

  function current() {
    if (visited?.episode === view.episode && visited.tick === view.tick) return visited.target;
    return generations.findLast((each) => (each.episode - view.episode || each.tick - view.tick) <= 0);
  }

  function mark() {
    const target = current();
    const isBetweenEpisodes = target?.episode < view.episode && target.generation < last;
    const place = x((target?.generation ?? first) + (isBetweenEpisodes ? 0.5 : 0));
    for (const cursor of box.querySelectorAll(".cursor")) cursor.setAttribute("transform", `translate(${place})`);
    byId("reading").textContent = target ? readingOf(target) : "No generation had ended yet.";
  }

  function visit(target) {
    if (target.isLasting) return showHolding(box, { track: "lasting" in episodeShown().tracks ? "lasting" : view.track });
    showHolding(box, { episode: target.episode, tick: target.tick, track: "other" });
    visited = { episode: view.episode, tick: view.tick, target };
    mark();
  }

  function targetOf(event, panel, { picture, at }) {
    const { left, top } = picture.getBoundingClientRect();
    const [across, down] = [event.clientX - left, event.clientY - top];
    const nearest = (items, distance) => items.reduce((a, b) => (distance(b) < distance(a) ? b : a));
    const points = (panel.dots ?? []).map((dot, index) => ({ ...at(dot), target: champions[index] }));
    if (panel.star) points.push({ ...at(panel.star), target: { isLasting: true } });
    const away = (point) => Math.hypot(point.x - across, point.y - down);
    const near = points.filter((point) => away(point) <= POINT_REACH);
    return near.length ? nearest(near, away).target : nearest(generations, (each) => Math.abs(x(each.generation) - across));
  }

  function draw() {
    if (width === box.clientWidth) return;
    width = box.clientWidth;
    const marks = roundValues(first, last, Math.min(Math.max(width / 70, 1), last - first)).filter((each) => each >= 0);
    box.replaceChildren();
    for (const panel of panelsOf(run.curves)) {
      const drawn = drawPanel(panel, width, x, marks, episodeStarts.map((each) => each.generation - 0.5));
      drawn.picture.onmousemove = (event) => (byId("reading").textContent = readingOf(targetOf(event, panel, drawn)));
      drawn.picture.onmouseleave = mark;
      drawn.picture.onclick = (event) => {
        visit(targetOf(event, panel, drawn));
        revealBoard();
      };
      const caption = element("p", {}, element("strong", {}, panel.title), `, ${panel.meaning}`);
      box.append(caption, element("p", { class: "key" }, ...panel.key), drawn.picture);
    }
    mark();
  }

  box.onkeydown = (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") revealBoard();
    if (!step) return;
    event.preventDefault();
    const place = generations.findIndex((each) => each.generation === current()?.generation);
    visit(generations[clamp(place + step, 0, generations.length - 1)]);
  };
  addEventListener("resize", draw);
  return () => {
    draw();
    mark();
  };
}
