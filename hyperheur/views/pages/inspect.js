const byId = (id) => document.getElementById(id);
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const packed = new Blob([bytesOf(byId("data").textContent)]).stream();
const { trees, tracks, opening, replay, heat, cursor } = await new Response(
  packed.pipeThrough(new DecompressionStream("gzip")),
).json();

let tick = 0;
let track = opening;
let treeAt = tracks[track];
let shownForm = null;

function showTree() {
  const tree = trees[treeAt[tick]];
  const form = tree.forms[Number(byId("simplified").checked)];
  if (form === shownForm) return;
  shownForm = form;
  byId("tree-title").textContent = tree.title;
  byId("formula").textContent = `h = ${form.formula}`;
  byId("tree").innerHTML = form.svg; // Its names were escaped when it was drawn.
}

byId("simplified").onchange = showTree;
showTree();

const sprites = new Set();

// A tick's list holds the gaps between the numbers of the sprites that came or went.
function toggleSprites(at) {
  let sprite = 0;
  for (const gap of replay.changes[at]) {
    sprite += gap;
    if (!sprites.delete(sprite)) sprites.add(sprite);
  }
}

function drawHeat(context) {
  const tree = trees[treeAt[tick]];
  const maps = (heat.maps[track] ?? []).filter((map) => treeAt[map.tick] === treeAt[tick]);
  const map = byId("heat").checked && (maps.findLast((each) => each.tick <= tick) ?? maps[0]);
  byId("scale").hidden = !map;
  if (!map) {
    const cause = tree.obstacle || heat.obstacle || "This tree's heat map was left out, to keep the page small and quick.";
    byId("heat-note").textContent = byId("heat").checked ? cause : "";
    return;
  }
  byId("low").textContent = map.low;
  byId("high").textContent = map.high;
  byId("heat-note").textContent = `The tree's value with the avatar on each cell, at tick ${map.tick}.`;
  context.globalAlpha = 0.75;
  bytesOf(map.shades).forEach((shade, index) => {
    const [column, row] = heat.cells[index];
    context.fillStyle = heat.colours[shade];
    context.fillRect(column * replay.cell, row * replay.cell, replay.cell, replay.cell);
  });
  context.globalAlpha = 1;
}

function drawBoard() {
  const context = byId("board").getContext("2d");
  context.fillStyle = replay.background;
  context.fillRect(0, 0, ...replay.size);
  drawHeat(context);
  const base = replay.base;
  const placed = [...sprites].sort((a, b) => a - b).map((sprite) => ({
    type: replay.types[Math.floor(sprite / base ** 2)],
    x: (Math.floor(sprite / base) % base) - base / 2,
    y: (sprite % base) - base / 2,
  }));
  for (const { type, x, y } of placed.sort((a, b) => a.type.layer - b.type.layer)) context.drawImage(type.image, x, y);
}

function goTo(target) {
  target = Math.max(0, Math.min(target, treeAt.length - 1));
  while (tick < target) toggleSprites(++tick);
  while (tick > target) toggleSprites(tick--);
  byId("tick").value = tick;
  byId("status").textContent = `tick ${tick} · score ${replay.scores[tick]} · ${replay.moves[tick]}`;
  drawBoard();
  showTree();
  if (cursor.length) {
    const reached = cursor.findLast(([at]) => at <= tick);
    byId("cursor").hidden = !reached;
    if (reached) byId("cursor").style.left = `${100 * reached[1]}%`;
  }
}

function follow(name) {
  const choice = byId(`track-${name}`);
  if (!choice) return;
  choice.checked = true;
  [track, treeAt] = [name, tracks[name]];
}

let timer = null;

function setPlaying(isPlaying) {
  clearInterval(timer);
  const step = () => (tick < treeAt.length - 1 ? goTo(tick + 1) : setPlaying(false));
  timer = isPlaying ? setInterval(step, 1000 / byId("speed").value) : null;
  byId("play").textContent = isPlaying ? "Pause" : "Play";
}

function linkChampions() {
  const columns = [...document.querySelectorAll("#champions th")].map((heading) => heading.textContent);
  for (const row of document.querySelectorAll("#champions tbody tr")) {
    const cell = row.cells[columns.indexOf("tick")];
    if (Number(row.cells[columns.indexOf("episode")]?.textContent ?? 0) !== replay.episode) continue;
    const button = Object.assign(document.createElement("button"), { textContent: cell.textContent });
    button.onclick = () => {
      follow("other");
      goTo(Number(button.textContent));
      scrollTo(0, 0);
    };
    cell.replaceChildren(button);
  }
}

if (replay) {
  for (const type of Object.values(replay.types).sort((a, b) => b.layer - a.layer)) {
    type.image = Object.assign(new Image(), { src: `data:image/png;base64,${type.tile}`, alt: "" });
    await type.image.decode();
    byId("legend").appendChild(document.createElement("span")).append(type.image.cloneNode(), type.name);
  }
  [byId("board").width, byId("board").height] = replay.size;
  if (heat.colours) byId("ramp").style.background = `linear-gradient(to right, ${heat.colours})`;
  byId("tick").max = treeAt.length - 1;
  byId("tick").oninput = () => goTo(Number(byId("tick").value));
  byId("heat").onchange = drawBoard;
  byId("speed").onchange = () => setPlaying(timer !== null);
  byId("play").onclick = () => {
    if (timer === null && tick === treeAt.length - 1) goTo(0);
    setPlaying(timer === null);
  };
  for (const choice of document.getElementsByName("track")) {
    choice.onchange = () => {
      follow(choice.value);
      goTo(tick);
    };
  }
  follow(opening);
  linkChampions();
  toggleSprites(0);
  goTo(replay.start);
}
document.body.dataset.ready = "yes";
