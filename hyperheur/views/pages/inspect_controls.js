// Moving through the episodes, by the bar of controls and by keys that work anywhere on the page.

const LONG_STEP = 10;

function listenToKeys({ step, togglePlaying, openEpisode }) {
  // Space presses a control only if Tab led there. After a click, the reader expects it to play.
  let isTabbing = false;
  addEventListener("pointerdown", () => (isTabbing = false));
  addEventListener("keydown", (event) => {
    isTabbing ||= event.key === "Tab";
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const isPressing = isTabbing && event.target.matches("button, select, summary, [type=checkbox], [type=radio]");
    const ticks = event.shiftKey ? LONG_STEP : 1;
    const action = {
      arrowleft: () => step(-ticks),
      arrowright: () => step(ticks),
      p: () => openEpisode(view.episode - 1),
      n: () => openEpisode(view.episode + 1),
      " ": isPressing ? null : () => event.repeat || togglePlaying(),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
  // Firefox presses a control when Space is let go.
  addEventListener("keyup", (event) => {
    if (event.key === " " && !isTabbing) event.preventDefault();
  });
}

function controlsPart() {
  let timer = null;
  const isAtEnd = () => view.tick === episodeShown().moves.length - 1;

  function setPlaying(isPlaying) {
    clearInterval(timer);
    const advance = () => (isAtEnd() ? setPlaying(false) : show({ tick: view.tick + 1 }));
    timer = isPlaying ? setInterval(advance, 1000 / byId("speed").value) : null;
    byId("play").textContent = isPlaying ? "Pause" : "Play";
  }

  function togglePlaying() {
    if (timer === null && isAtEnd()) show({ tick: 0 });
    setPlaying(timer === null);
  }

  function step(ticks) {
    setPlaying(false);
    show({ tick: view.tick + ticks });
  }

  function openEpisode(episode) {
    if (episode in run.episodes) show({ episode, tick: 0 });
  }

  byId("controls").hidden = run.episodes.length === 1 && run.episodes[0].moves.length === 1;
  byId("keys").hidden = byId("controls").hidden;
  byId("episode").append(...run.episodes.map((episode, value) => element("option", { value }, episode.title)));
  byId("episode").onchange = () => openEpisode(Number(byId("episode").value));
  byId("tick").oninput = () => show({ tick: Number(byId("tick").value) });
  byId("speed").onchange = () => setPlaying(timer !== null);
  byId("play").onclick = togglePlaying;
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  if (!byId("controls").hidden) listenToKeys({ step, togglePlaying, openEpisode });

  return () => {
    if (byId("episode").selectedIndex !== view.episode) byId("episode").selectedIndex = view.episode;
    Object.assign(byId("tick"), { max: episodeShown().moves.length - 1, value: view.tick });
  };
}
