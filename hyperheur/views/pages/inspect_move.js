// Why the move at this tick was made: each action's value, by the search that chose it.

const isFeared = (move, action) => move.ends?.[action] === "loss" || Boolean(move.vetoed?.includes(action));

function remarksOn(move, action) {
  const risk = move.risks?.[action];
  const equals = Object.values(move.values ?? {}).filter((value) => value === move.values[action]).length;
  return [
    action === move.taken && (equals > 1 ? `taken, one of ${equals} equals` : "taken"),
    move.ends?.[action] && `a ${move.ends[action]} in sight`,
    move.vetoed?.includes(action) && "vetoed",
    risk && `death risk ${numberText(risk)}`,
  ].filter(Boolean).join(", ");
}

function actionRow(move, action) {
  const values = move.values ?? {};
  const behind = Math.max(...Object.values(values)) - values[action];
  // A win or a loss outweighs all that a tree says, so the distance from one means nothing.
  const isComparable = action in values && !move.ends[action] && !Object.values(move.ends).includes("win");
  const classes = [action === move.taken ? "taken" : "", isFeared(move, action) ? "loss" : ""];
  return element(
    "tr",
    { class: classes.join(" ") },
    element("td", {}, action),
    element("td", { class: "number" }, action in values ? numberText(values[action]) : "–"),
    element("td", { class: "number" }, isComparable ? numberText(behind) : ""),
    element("td", {}, remarksOn(move, action)),
  );
}

function moveTitle(move) {
  if (!move.taken) return move.values ? "The actions at the start" : "No move was made";
  return `The agent chose ${move.taken}${move.champion ? `, with champion ${move.champion} in force` : ""}`;
}

function moveNote(move, actions) {
  const rest = move.planLength > move.plan?.length ? "…" : "";
  return [
    move.summary,
    move.plan && `Its plan, of ${move.planLength} steps: ${move.plan}${rest || "."}`,
    move.values && actions.some((action) => !(action in move.values)) && "A dash means that it had no value for the action.",
  ].filter(Boolean).join(" ");
}

function movePart() {
  const heading = (text, kind = "") => element("th", { class: kind }, text);
  const head = element("tr", {}, heading("action"), heading("value", "number"), heading("behind best", "number"), heading(""));
  return () => {
    const { moves, actions } = episodeShown();
    const move = moves[view.tick];
    byId("move-title").textContent = moveTitle(move);
    byId("move-note").textContent = moveNote(move, actions);
    byId("actions").replaceChildren(head, ...actions.map((action) => actionRow(move, action)));
  };
}
