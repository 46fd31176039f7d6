"""The results as one HTML file that needs nothing else."""

from collections.abc import Iterable, Mapping
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from .effort import SHARES_ASKED
from .results import Metrics, Results

BEHAVIOUR = ("Inv.Probe", "Uncert.", "ClaimAgr", "Resolve", "Human-Q/F")
ABLATED = (*BEHAVIOUR[2:], "entity F1", "errors fixed", "errors introduced")


def metric_names(columns: Mapping[str, Metrics]) -> list[str]:
    fullest_first: Iterable[Metrics] = sorted(columns.values(), key=len, reverse=True)
    names = dict.fromkeys(name for column in fullest_first for name in column)
    return [name for name in names if name not in BEHAVIOUR]


def report(results: Results) -> str:
    page = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(page)
    return template.render(
        results=results,
        metric_names=metric_names,
        behaviour=BEHAVIOUR,
        ablated=ABLATED,
        shares=SHARES_ASKED,
    )
