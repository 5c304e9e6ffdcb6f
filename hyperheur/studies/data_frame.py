"""An experiment's results as a pandas DataFrame."""

from dataclasses import fields
from operator import attrgetter

from hyperheur.errors import HyperheurError
from hyperheur.studies.records import Result
from hyperheur.studies.results import Results
from hyperheur.studies.varied import varied_settings

try:
    import pandas as pd
except ImportError:
    raise HyperheurError("to_pandas needs pandas: pip install 'hyperheur[pandas]'") from None


def data_frame(results: Results) -> pd.DataFrame:
    names = [field.name for field in fields(Result)]
    row = attrgetter(*names)
    frame = pd.DataFrame([row(result) for result in results if result.counts], columns=names)
    frame.insert(names.index("outcome") + 1, "won", frame["outcome"] == "win")
    for place, (key, values) in enumerate(varied_settings(results.experiment.agents).items(), 1):
        column = key
        while column in frame:  # `generations` and `calls` can be both what was set and what was counted.
            column = f"setting.{column}"
        frame.insert(place, column, frame["agent"].map(values))
    return frame
