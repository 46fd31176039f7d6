"""`--dry-run`, of `run` and of `batch`."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from ..memory.errors import ImpactCycleError
from ..memory.money import in_dollars
from ..workspace import SECONDS_A_REQUEST, Forecast, Prospect, Settings, forecast
from .terminal import Bars, print_json, print_table, roughly, say

MOST_TIMES = 12
WOULD = {"started": "start", "resumed": "resume", "skipped": "skip", "refused": "refuse"}


def tell_forecast(video: Path, graph: Path | None, settings: Settings, as_json: bool) -> None:
    with Bars() as bars:
        found = forecast(video, graph, settings, bars)
    if as_json:
        print_json(found.to_json())
    else:
        _print(found, settings.max_cost)


def _print(found: Forecast, limit: float | None) -> None:
    length = timedelta(seconds=round(found.video_seconds))
    say(f"Dry run of {found.video} ({length}): no model was asked, and nothing stored", "bold")
    times = ", ".join(f"{keyframe.time:.1f}" for keyframe in found.keyframes[:MOST_TIMES])
    more = " and later" * (len(found.keyframes) > MOST_TIMES)
    say(f"  keyframes: {len(found.keyframes)} in {found.windows} window(s), at {times} s{more}")
    if found.claims is not None:
        say(f"  claims: {found.claims}")
    _print_costs([found], found.warnings, limit)


def tell_prospects(prospects: list[Prospect], limit: float | None, as_json: bool) -> None:
    if as_json:
        print_json([prospect.to_json() for prospect in prospects])
    else:
        _print_prospects(prospects, limit)
    if refused := sum(prospect.action == "refused" for prospect in prospects):
        raise ImpactCycleError(f"{refused} of {len(prospects)} files would be refused")


def _print_prospects(prospects: list[Prospect], limit: float | None) -> None:
    def row(prospect: Prospect) -> list[object]:
        costs: list[object] = [None] * 4
        if found := prospect.forecast:
            costs = [len(found.keyframes), found.claims, found.requests, roughly(found.seconds)]
        own = [w for w in found.warnings if w not in common] if found else []
        notes = "; ".join(filter(None, [prospect.error, prospect.note, *own]))
        return [prospect.file, WOULD[prospect.action], *costs, notes]

    forecasts = [prospect.forecast for prospect in prospects if prospect.forecast]
    warned = Counter(warning for found in forecasts for warning in found.warnings)
    common = [warning for warning, count in warned.items() if count == len(forecasts)]
    headings = ["file", "would", "keyframes", "claims", "requests", "time", "note"]
    print_table(headings, map(row, prospects))
    say()
    counts = Counter(WOULD[prospect.action] for prospect in prospects).most_common()
    plan = ", ".join(f"{count} to {verb}" for verb, count in counts)
    say(f"Dry run of {len(prospects)} file(s), with no model asked: {plan}", "bold")
    if forecasts:
        _print_costs(forecasts, common, limit)


def _print_money(forecasts: list[Forecast], limit: float | None) -> None:
    sent, received = sum(f.input_tokens for f in forecasts), sum(f.output_tokens for f in forecasts)
    say(f"  tokens: about {sent:,} sent and {received:,} received")
    ranges = [f.cost_range for f in forecasts if f.cost_range]
    if len(ranges) < len(forecasts):
        own = "--set input_price=N --set output_price=N"
        say(f"  cost: no price is known; give US dollars for a million tokens with {own}", "yellow")
        return
    usual = sum(f.cost or 0 for f in forecasts)
    least, most = (sum(ends) for ends in zip(*ranges, strict=True))
    say(f"  cost: about {in_dollars(usual)} ({in_dollars(least)} to {in_dollars(most)})")
    if limit is not None and most > limit:
        will = "will probably" if usual > limit else "may"
        say(f"  warning: it {will} stop, resumably, at its limit of {in_dollars(limit)}", "yellow")


def _print_costs(forecasts: list[Forecast], warnings: Sequence[str], limit: float | None) -> None:
    requests, calls = sum(f.requests for f in forecasts), sum(f.local_calls for f in forecasts)
    least, most = (sum(f.requests_range[end] for f in forecasts) for end in (0, 1))
    say(f"  requests: about {requests} ({least} to {most})" if most else "  requests: none")
    if most:
        _print_money(forecasts, limit)
    if calls:
        say(f"  local model calls: about {calls}")
    shortest, longest = (roughly(sum(f.seconds_range[end] for f in forecasts)) for end in (0, 1))
    span = f" ({shortest} to {longest})" * (shortest != longest)
    say(f"  time: about {roughly(sum(f.seconds for f in forecasts))}{span}")
    for warning in warnings:
        say(f"  warning: {warning}", "yellow")
    assumed = [f"{SECONDS_A_REQUEST:g} s a request"] * bool(most)
    assumed += ["the default local models on two cores"] * bool(calls)
    if assumed:
        built = any(found.claims is None for found in forecasts)
        unknown = "how much the pictures show" if built else "how much is disputed"
        say(f"This is rough: it depends on {unknown}, and assumes {' and '.join(assumed)}.")
