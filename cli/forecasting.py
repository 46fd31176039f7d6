"""A dry run, for reading."""

from datetime import timedelta
from pathlib import Path

from ..graph_flow.settings import Settings
from ..workspace.estimate import REQUEST, Forecast, forecast
from .terminal import Bars, print_json, roughly, say

MOST_TIMES = 12


def tell_forecast(video: Path, graph: Path | None, settings: Settings, as_json: bool) -> None:
    with Bars() as bars:
        found = forecast(video, graph, settings, bars)
    if as_json:
        print_json(found.to_json())
    else:
        _print(found)


def _print(found: Forecast) -> None:
    length = timedelta(seconds=round(found.video_seconds))
    say(f"Dry run of {found.video} ({length}): no model was asked, and nothing stored", "bold")
    times = ", ".join(f"{keyframe.time:.1f}" for keyframe in found.keyframes[:MOST_TIMES])
    more = " and later" * (len(found.keyframes) > MOST_TIMES)
    say(f"  keyframes: {len(found.keyframes)} in {found.windows} window(s), at {times} s{more}")
    if found.claims is not None:
        say(f"  claims: {found.claims}")
    least, most = found.requests_range
    say(f"  requests: about {found.requests} ({least} to {most})" if most else "  requests: none")
    if found.local_calls:
        say(f"  local model calls: about {found.local_calls}")
    shortest, longest = map(roughly, found.seconds_range)
    span = f" ({shortest} to {longest})" * (shortest != longest)
    say(f"  time: about {roughly(found.seconds)}{span}")
    for warning in found.warnings:
        say(f"  warning: {warning}", "yellow")
    assumed = [f"{REQUEST:g} s a request"] * bool(most)
    assumed += ["the default local models on two cores"] * bool(found.local_calls)
    if assumed:
        unknown = "how much the pictures show" if found.claims is None else "how much is disputed"
        say(f"This is rough: it depends on {unknown}, and assumes {' and '.join(assumed)}.")
