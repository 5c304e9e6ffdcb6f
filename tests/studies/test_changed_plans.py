"""What counts when a folder is taken up by another plan."""

from pathlib import Path

from support import invoke

from hyperheur import load_results, report, run_experiment
from hyperheur.studies.records import Result
from hyperheur.views.terminal.experiment_progress import ExperimentProgress

CRASHER = """
import hyperheur
class Crasher(hyperheur.Agent):
    def act(self, observation, clock):
        raise ValueError("boom")
"""


def play(text):
    Path("plan.toml").write_text(f'levels=[0]\nbudget="20calls"\n{text}')
    return run_experiment("plan.toml", "r", workers=1)


def test_sets_are_those_of_the_latest_plan():
    play('agents=["random"]\nruns=1\n[sets]\ntrain=["vault","picnic","squall"]\ntest=["roller"]\nold=["lowtide"]')
    play('agents=["random"]\nruns=1\n[sets]\ntrain=["vault","picnic"]\ntest=["roller"]')
    rows = report("r").tables["ranking"].rows
    assert [(row["set"], row["games"]) for row in rows] == [("all games", 5), ("train", 2), ("test", 1)]


def test_a_crash_stands_until_it_is_tried_again_or_its_agent_is_corrected():
    Path("crasher.py").write_text(CRASHER)
    play('games=["squall"]\nruns=2\nagents=["crasher.py"]')
    lines = Path("r/results.jsonl")
    lines.write_text(lines.read_text().replace('"agents_fault":false,', ""))  # as format 1 stored them
    results = play('games=["squall"]\nruns=2\nagents=["random"]')
    assert [(each.outcome, each.score) for each in results if each.agent != "random"] == [("error", -1000)] * 2
    assert "count as losses" in invoke("report", "r").stdout

    Path("crasher.py").write_text(CRASHER.replace('raise ValueError("boom")', "return observation.actions[0]"))
    play('games=["squall"]\nruns=1\nagents=["crasher.py"]')
    assert [each.outcome != "error" for each in load_results("r")] == [True] * 3


def test_the_summary_counts_only_an_agents_own_errors_as_losses(capsys):
    experiment = play('games=["squall"]\nruns=3\nagents=["random"]').experiment
    ends = [("win", False), ("error", True), ("error", False)]
    done = [Result("random", "squall", 0, 1, 0, outcome, 0, 0, agents_fault=fault) for outcome, fault in ends]
    progress = ExperimentProgress(as_json=False)
    progress.started(Path("r"), experiment, done)
    progress.summarise()
    assert capsys.readouterr().out.splitlines()[1].split() == ["random", "2", "50.0%", "0", "2"]
