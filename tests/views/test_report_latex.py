import shutil
import subprocess
from pathlib import Path

import pytest
from reported_experiments import as_published, played, stored, swept
from support import invoke

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is absent")

ODD_NAMES = ["=1+1", "<b>a|b</b>", r"[red]$\x_{$ 100%", "*`é游\x1b#", "W" * 70, "a/long/path_" * 9]


def oddly_named():
    games = [played(agent, game, "WL") for agent in ODD_NAMES for game in ODD_NAMES]
    return stored(*games, title=ODD_NAMES[4], sets={ODD_NAMES[5]: ODD_NAMES[:1]})


def many_agents():
    return swept(populations=range(1, 8), runs=2)


@pytest.mark.parametrize("folder", [oddly_named, many_agents, as_published])
@pytest.mark.parametrize("layout, packages", [("twocolumn", "booktabs"), ("onecolumn", "booktabs,longtable")])
def test_the_latex_compiles_and_fits(folder, layout, packages):
    assert invoke("report", folder(), "--all", "--export", "t.tex").exit_code == 0
    preamble = rf"\documentclass[{layout}]{{article}}\usepackage{{{packages}}}"
    Path("paper.tex").write_text(preamble + r"\begin{document}\input{t}\end{document}")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True, timeout=300)
    assert done.returncode == 0, done.stdout[-2000:]
    assert not [line for line in done.stdout.splitlines() if b"Overfull" in line or b"too large" in line]
