// The page's state. Each part is a function that shows it, and any part may change it through `show`.

const run = await new Response(await unpacked("data")).json();
const view = { ...run.opening, showsHeat: true };
const parts = [];

const episodeShown = () => run.episodes[view.episode];
const treeShown = () => run.trees[episodeShown()?.tracks[view.track][view.tick] ?? 0];
const formShown = () => treeShown().forms[Number(view.isSimplified)];

function show(changes) {
  Object.assign(view, changes);
  if (run.episodes.length) {
    view.episode = clamp(view.episode, 0, run.episodes.length - 1);
    view.tick = clamp(view.tick, 0, episodeShown().moves.length - 1);
  }
  for (const part of parts) part();
}

// Trees differ in height, so what the reader is using has to be held in its place.
function showHolding(anchor, changes) {
  const top = anchor.getBoundingClientRect().top;
  show(changes);
  scrollBy(0, anchor.getBoundingClientRect().top - top);
}

function revealBoard() {
  const { top, bottom } = byId("board").getBoundingClientRect();
  const middle = (top + bottom) / 2;
  if (middle < byId("controls").offsetHeight || middle > innerHeight) document.querySelector("main").scrollIntoView();
}

parts.push(treePart(), tablesPart());
if (run.episodes.length) parts.push(controlsPart(), await boardPart(await heatPart()), movePart());
if (run.curves) parts.push(curvesPart());
show({});
document.body.dataset.ready = "yes";
