// The heat map of the tree shown, and its legend.

const VIRIDIS = [
  [68, 1, 84], [71, 45, 123], [59, 82, 139], [44, 114, 142], [33, 145, 140],
  [40, 174, 128], [94, 201, 98], [173, 220, 48], [253, 231, 37],
];

function heatColour(share) {
  const place = share * (VIRIDIS.length - 1);
  const [below, above] = [VIRIDIS[Math.floor(place)], VIRIDIS[Math.ceil(place)]];
  return `rgb(${below.map((part, index) => Math.round(part + (above[index] - part) * (place % 1)))}, 0.75)`;
}

// Each map is stored as its change from the one before it.
function giveMapsTheirShades(bytes) {
  let start = 0;
  for (const { cells, maps } of run.episodes) {
    for (const track of Object.values(maps)) {
      track.forEach((map, index) => {
        map.shades = bytes.subarray(start, (start += cells.length));
        track[index - 1]?.shades.forEach((shade, cell) => (map.shades[cell] += shade));
      });
    }
  }
}

function nearestMap() {
  const treeAt = episodeShown().tracks[view.track];
  const maps = episodeShown().maps[view.track].filter((map) => treeAt[map.tick] === treeAt[view.tick]);
  return maps.findLast((map) => map.tick <= view.tick) ?? maps[0];
}

function heatNote(map) {
  const missing = "This tree's heat map was left out, to keep the page small and quick.";
  if (!map) return treeShown().obstacle || episodeShown().heatObstacle || missing;
  const when = map.tick === view.tick ? "" : ` at tick ${map.tick} (the nearest map that fits in the page)`;
  const name = view.track === "lasting" ? "the lasting tree" : "the tree shown";
  if (map.ends.length === 1) return `No cell is preferred${when}: by ${name}, h is ${map.ends[0]} wherever the avatar stands.`;
  return `A cell's colour is h, by ${name}, with the avatar put there${when}. What would happen there is not played out, so a bright cell can be fatal.`;
}

async function heatPart() {
  giveMapsTheirShades(new Uint8Array(await unpacked("shades")));
  const { shadeCount } = run.episodes[0];
  const colours = Array.from({ length: shadeCount }, (_, shade) => heatColour(shade / (shadeCount - 1)));
  byId("ramp").style.background = `linear-gradient(to right, ${colours}), ${run.episodes[0].background}`;
  byId("heat").onchange = () => show({ showsHeat: byId("heat").checked });

  return (context) => {
    const { cells, cell } = episodeShown();
    const map = view.showsHeat && nearestMap();
    byId("heat").checked = view.showsHeat;
    byId("heat-note").textContent = view.showsHeat ? heatNote(map) : "";
    const hasRange = Boolean(map) && map.ends.length > 1;
    byId("scale").style.visibility = hasRange ? "" : "hidden";
    if (!hasRange) return;
    [byId("low").textContent, byId("high").textContent] = map.ends;
    map.shades.forEach((shade, index) => {
      context.fillStyle = colours[shade];
      context.fillRect(cells[index][0] * cell, cells[index][1] * cell, cell, cell);
    });
  };
}
