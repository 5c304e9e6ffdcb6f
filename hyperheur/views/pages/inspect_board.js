// The level at a tick, with signs around the avatar for the move taken and the moves that may lose.

const QUARTER_TURNS = { RIGHT: 0, DOWN: 1, LEFT: 2, UP: 3 };
// The paths are in cells, from the avatar's middle, for a move to the right.
const TAKEN_SIGN = { colour: "#ffffff", path: new Path2D("M0.55 0H1M0.8 -0.22L1.02 0L0.8 0.22") };
const FEARED_SIGN = { colour: "#ff5347", path: new Path2D("M0.6 -0.2L1 0.2M0.6 0.2L1 -0.2") };

// Returns a function from a tick to its sprites, in drawing order.
function spritesOf({ changes, types, base }) {
  const present = new Set();
  let reached = -1;
  const toggle = (tick) => {
    let sprite = 0;
    for (const gap of changes[tick]) {
      sprite += gap;
      if (!present.delete(sprite)) present.add(sprite);
    }
  };
  const placed = (sprite) => ({
    type: types[Math.floor(sprite / base ** 2)],
    x: (Math.floor(sprite / base) % base) - base / 2,
    y: (sprite % base) - base / 2,
  });
  return (tick) => {
    while (reached < tick) toggle(++reached);
    while (reached > tick) toggle(reached--);
    return [...present].sort((a, b) => a - b).map(placed).sort((a, b) => a.type.layer - b.type.layer);
  };
}

function drawSign(context, sign, action, { x, y }, cell) {
  context.save();
  context.translate(x + cell / 2, y + cell / 2);
  context.rotate((QUARTER_TURNS[action] * Math.PI) / 2);
  context.scale(cell, cell);
  for (const [strokeStyle, lineWidth] of [["#000", 0.24], [sign.colour, 0.12]]) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: "round", lineJoin: "round" }).stroke(sign.path);
  }
  context.restore();
}

function drawMove(context, move, avatar, cell) {
  for (const action of Object.keys(QUARTER_TURNS)) {
    if (action === move.taken) drawSign(context, TAKEN_SIGN, action, avatar, cell);
    else if (isFeared(move, action)) drawSign(context, FEARED_SIGN, action, avatar, cell);
  }
}

function pictureOf(sign) {
  const picture = element("canvas", { width: 40, height: 40 });
  drawSign(picture.getContext("2d"), sign, "RIGHT", { x: -52, y: -8 }, 56);
  return picture;
}

async function boardPart(drawHeat) {
  const tiles = run.tiles.map((tile) => element("img", { src: `data:image/png;base64,${tile}`, alt: "" }));
  await Promise.all(tiles.map((tile) => new Promise((resolve) => (tile.onload = resolve))));
  const canvas = byId("board");
  let episode, spritesAt;

  function begin() {
    episode = episodeShown();
    spritesAt = spritesOf(episode);
    [canvas.width, canvas.height] = episode.size;
    canvas.style.setProperty("--aspect", episode.size[0] / episode.size[1]);
    Object.assign(byId("warning"), { textContent: `Warning: ${episode.warning}.`, hidden: !episode.warning });
    const types = Object.values(episode.types).sort((a, b) => b.layer - a.layer);
    byId("legend").replaceChildren(
      ...types.map((type) => element("span", {}, tiles[type.tile].cloneNode(), type.name)),
      element("span", {}, pictureOf(TAKEN_SIGN), "move taken"),
      element("span", {}, pictureOf(FEARED_SIGN), "move that may lose"),
    );
  }

  return () => {
    if (episode !== episodeShown()) begin();
    const last = episode.moves.length - 1;
    const outcome = view.tick === last ? ` · ${episode.outcome}` : "";
    const status = `Tick ${view.tick} of ${last} · score ${episode.scores[view.tick]}${outcome}`;
    byId("status").textContent = last ? status : "The level as loaded";
    const context = canvas.getContext("2d");
    context.fillStyle = episode.background;
    context.fillRect(0, 0, ...episode.size);
    drawHeat(context);
    const sprites = spritesAt(view.tick);
    for (const { type, x, y } of sprites) context.drawImage(tiles[type.tile], x, y);
    const avatar = sprites.find(({ type }) => type.isAvatar);
    if (avatar) drawMove(context, episode.moves[view.tick], avatar, episode.cell);
  };
}
