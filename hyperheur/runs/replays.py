"""A level as it was played, from a run or from one of GVGAI's action logs."""

from dataclasses import dataclass
from pathlib import Path

from hyperheur.engine.game import Game, State
from hyperheur.errors import HyperheurError, suggestion
from hyperheur.files import read_text
from hyperheur.runs.arguments import checked_seed
from hyperheur.runs.run import Run
from hyperheur.runs.wording import episode_words
from hyperheur.vgdl.actions import Action

_LOG_WORDS = {f"ACTION_{action.name}": action for action in Action}
_ESCAPE = "ACTION_ESCAPE"  # the player gave up


@dataclass(frozen=True)
class Replay:
    title: str
    states: list[State]  # the level as loaded, then the state after each action
    outcome: str
    warning: str = ""

    @property
    def game(self) -> Game:
        return self.states[0].game

    @property
    def summary(self) -> str:
        return f"{self.outcome} with score {self.states[-1].score:g} after {len(self.states) - 1} ticks"


def checked_episode(run: Run, episode: int | None) -> int:
    """By default the last one."""
    last = len(run.episodes) - 1
    if last < 0:
        raise HyperheurError(f"{run.folder}: the run stopped before its first move")
    if episode is not None and not 0 <= episode <= last:
        raise HyperheurError(f"{run.folder}: there is no episode {episode}; give --episode from 0 to {last}")
    return last if episode is None else episode


def episode_replay(run: Run, episode: int) -> Replay:
    result, states = run.episodes[episode], run.states(episode)
    among = f", {episode_words(episode, len(run.episodes))}" if len(run.episodes) > 1 else ""
    differs = result.outcome in ("win", "loss") and states[-1].outcome != result.outcome
    return Replay(
        f"{result.game}, level {result.level}: {result.agent}, seed {result.seed}{among}",
        states,
        (states[-1].outcome or "unfinished") if differs else result.outcome,
        f"the run recorded a {result.outcome}; its files or the engine have changed since" if differs else "",
    )


def action_log(run: Run, episode: int) -> str:
    result = run.episodes[episode]
    return _log(result.seed, result.outcome == "win", result.score, run.states(episode), result.actions)


def winning_log(game: Game, seed: int, actions: str) -> str:
    states = [game.start(seed)]
    for letter in actions:
        states.append(states[-1].copy())
        states[-1].advance(Action.from_letter(letter))
    return _log(seed, True, states[-1].reported_score, states, actions)


def _log(seed: int, has_won: bool, score: float, states: list[State], actions: str) -> str:
    """As GVGAI writes it: the header gives the number of the last tick, and a dead avatar is not asked to act."""
    header = f"{seed} {int(has_won)} {float(score)} {max(len(actions) - 1, 0)}"
    moves = zip(states, map(Action.from_letter, actions), strict=False)
    return "\n".join([header, *(f"ACTION_{action.name}" for state, action in moves if state.avatar.alive), ""])


def log_replay(path: Path, game: Game) -> Replay:
    """Play a log's actions. If that does not end as its header says, the replay has a warning."""
    header, *lines = read_text(path).split("\n")
    try:
        seed_text, won_text, score_text, tick_text = header.split()
        seed, won, score, last_tick = checked_seed(int(seed_text)), int(won_text), float(score_text), int(tick_text)
    except ValueError:
        raise HyperheurError(
            f"{path}:1: not a single-player action log, whose first line is 'seed win score ticks'"
        ) from None
    except HyperheurError as error:
        raise HyperheurError(f"{path}:1: {error}") from None

    actions = _logged_actions(path, lines)[::-1]
    states = [game.start(seed)]
    while not (state := states[-1].copy()).outcome and (actions or not state.avatar.alive):
        state.advance(actions.pop() if state.avatar.alive else Action.NIL)
        states.append(state)

    has_won = state.outcome == "win"
    scores = (state.score, state.reported_score)
    agrees = has_won == (won == 1) and state.tick - last_tick in (0, 1) and any(abs(score - s) < 1e-3 for s in scores)
    warning = (
        f"{path} records {'a win' if won == 1 else 'no win'} with score {score:g} at tick {last_tick}, which is not "
        "how it plays here. It may be of another game, level or version of GVGAI."
    )
    game_name, level_name = (Path(source.name).stem for source in game.sources)
    title = f"{game_name}, {level_name}: {path.name}, seed {seed}"
    return Replay(title, states, state.outcome or "unfinished", "" if agrees else warning)


def _logged_actions(path: Path, lines: list[str]) -> list[Action]:
    actions = []
    for number, line in enumerate(lines, 2):
        word = line.strip().upper()
        if word == _ESCAPE:
            break
        if word in _LOG_WORDS:
            actions.append(_LOG_WORDS[word])
        elif word:
            raise HyperheurError(f"{path}:{number}: unknown action {line[:60]!r}. {suggestion(word, _LOG_WORDS)}")
    return actions
