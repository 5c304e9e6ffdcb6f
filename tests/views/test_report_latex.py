import shutil
import subprocess
from pathlib import Path

import pytest
from reported_experiments import as_published, oddly_named, played, stored, swept
from support import invoke

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")


def many_differing_games():
    games = [f"the-game-number-{number}" for number in range(50)]
    return stored(*(played(agent * 30, game, agent * 12) for agent in "WL" for game in games))


def many_agents():
    return swept(populations=range(1, 8), runs=2)


@pytest.mark.parametrize("folder", [oddly_named, many_agents, many_differing_games, as_published])
@pytest.mark.parametrize("layout, packages", [("twocolumn", "booktabs"), ("onecolumn", "booktabs,longtable")])
def test_the_latex_compiles_and_fits(folder, layout, packages):
    assert invoke("report", folder(), "--all", "--export", "t.tex").exit_code == 0
    preamble = rf"\documentclass[{layout}]{{article}}\usepackage{{{packages}}}"
    Path("paper.tex").write_text(preamble + r"\begin{document}\input{t}\end{document}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not [line for line in done.stdout.splitlines() if b"Overfull" in line or b"too large" in line]
