"""An evaluation from end to end: starts, supervisors, variants, and what is reported of each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..agents.method import TABLE_I
from ..memory.projection import scene_graph
from ..memory.record import Json
from ..workspace import Settings
from .cases import Case, Size
from .effort import count_edits, errors_left
from .examples import Example, contributions, from_labels
from .metrics import summarise
from .mistakes import worst_mistakes
from .results import Finding, Metrics
from .runs import Bench, Run, Start
from .scorecard import Scorecard, count_graph, score
from .supervisors import ERROR_RATES, supervise
from .vqa import count_answers

UNIFORM = {role: dict.fromkeys(row, 1.0) for role, row in TABLE_I.items()}
ABLATIONS: dict[str, Json] = {
    "single-turn only": {"verifiers": ["local_grounding"], "role_weights": UNIFORM, "rounds": 1},
    "+ multi-agent roles": {"role_weights": UNIFORM, "rounds": 1},
    "+ role-aware weights": {"rounds": 1},
    "+ iterative refinement (paper preset)": {},
}
DETECTOR_ALONE: Json = {
    "min_score": 0.3,
    "described_per_keyframe": 0,
    "pairs_per_keyframe": 0,
    "entities_per_keyframe": 100,
    "verifiers": ["temporal_consistency"],
    "temporal_probes": 0,
}
THRESHOLDS = [*np.arange(0.3, 0.9, 0.05).round(2).tolist(), 0.9, 0.92, 0.94, 0.96, 0.98, 0.99]
DENSITIES = {"low": (0, 10), "medium": (10, 20), "high": (20, np.inf)}
"""Claims a keyframe."""
GRAPH_METRICS = ("entity accuracy", "entity recall", "entity F1", "relation recall", "GED")


@dataclass(frozen=True)
class Experiment:
    bench: Bench
    cases: Sequence[Case]
    settings: Settings
    size: Size = "large"
    seed: int = 0

    def runs(self, start: Start, name: str = "", **changes: object) -> list[Run]:
        settings = Settings.checked(self.settings.to_json() | changes)
        task = f"{start}: {name or 'verifying'}"
        return self.bench.run_all(self.cases, start, settings, self.size, self.seed, task)

    def examples(self, start: Start) -> list[Example]:
        return [
            x for run in self.runs(start) for x in from_labels(run.judge, run.verified, self.size)
        ]

    def finding(self, start: Start, ask_share: float, compare: bool) -> Finding | None:
        if not (runs := self.runs(start)):
            return None
        cards = self._cards(runs)
        own = start == "constructor"
        for done, (run, card) in enumerate(zip(runs, cards, strict=True)):
            if own and run.verified.footage.frames > 1:
                self.bench.progress("Questions and edits", done, len(runs))
                card.counts.update(count_answers(run) + count_edits(run, self.seed))
        initial = summarise([score(run.judge, run.judge.initial, self.size) for run in runs])
        stages = (
            self._detector_alone() if own and any(case.has_boxes for case in self.cases) else {}
        )
        stages["initial"] = {name: initial[name] for name in GRAPH_METRICS if name in initial}
        stages["verified"] = summarise(cards)
        for name in ERROR_RATES:
            stages[name] = self._supervised(runs, name, ask_share)
        variants = {
            name: self.runs(start, name, preset="paper", method=method)
            for name, method in (ABLATIONS.items() if compare else ())
        }
        curves = {"our queue": errors_left(runs, self.size, "queue")}
        if variants:
            curves["paper preset"] = errors_left([*variants.values()][-1], self.size, "queue")
        if own:
            curves["detector score"] = errors_left(runs, self.size, "score")
        curves["random"] = errors_left(runs, self.size, "random", self.seed)
        return Finding(
            cases=len(runs),
            stages=stages,
            by_density=_by_density(cards),
            variants={name: summarise(self._cards(found)) for name, found in variants.items()},
            contributions=contributions(self.examples(start), self.settings.method),
            errors_left=curves,
            reliability=_reliability(cards),
            mistakes=worst_mistakes(runs, self.size),
        )

    def _cards(self, runs: Sequence[Run]) -> list[Scorecard]:
        return [score(run.judge, run.verified, self.size) for run in runs]

    def _supervised(self, runs: Sequence[Run], name: str, ask_share: float) -> Metrics:
        self.bench.progress(f"Supervisor: {name}", 0, None)
        questions = int(ask_share * sum(len(run.verified.claims) for run in runs))
        asked = supervise([(run.session, run.judge) for run in runs], name, questions, self.seed)
        cards = [
            score(run.judge, run.session.memory, self.size, count)
            for run, count in zip(runs, asked, strict=True)
        ]
        for run in runs:
            run.reset()
        self.bench.progress(f"Supervisor: {name}", 1, 1)
        # A person's answers are beliefs of 0 or 1, which would flatter any ranking.
        return {key: value for key, value in summarise(cards).items() if "AUC" not in key}

    def _detector_alone(self) -> dict[str, Metrics]:
        """With hindsight: at the threshold that gives the best F1 on these very cases."""
        method = self.settings.method.to_json() | DETECTOR_ALONE
        runs = self.runs("constructor", "the detector alone", method=method)
        graphs = [(run.judge.case, scene_graph(run.judge.initial)) for run in runs]

        def cards(threshold: float) -> list[Scorecard]:
            kept = (
                (
                    case,
                    {
                        "entities": [e for e in graph.entities if (e.score or 0) >= threshold],
                        "relations": (),
                    },
                    graph,
                )
                for case, graph in graphs
            )
            return [
                Scorecard(count_graph(case, g.model_copy(update=parts), self.size))
                for case, parts, g in kept
            ]

        def f1(threshold: float) -> float:
            totals = [card.counts for card in cards(threshold)]
            both = sum(counts["entities and objects"] for counts in totals)
            return sum(counts["twice the objects found"] for counts in totals) / max(both, 1)

        best = max(THRESHOLDS, key=f1)
        found = summarise(cards(best))
        return {f"detector at {best}": {k: found[k] for k in GRAPH_METRICS[:3] if k in found}}


def _by_density(cards: Sequence[Scorecard]) -> dict[str, Metrics]:
    groups = {
        name: [c for c in cards if low <= c.counts["claims"] / c.counts["keyframes"] < high]
        for name, (low, high) in DENSITIES.items()
    }
    return {name: summarise(group) for name, group in groups.items() if group}


def _reliability(cards: Sequence[Scorecard]) -> list[tuple[float, float, int]]:
    bins: dict[int, list[tuple[float, bool]]] = {}
    for card in cards:
        for belief, right in card.ranked["calibration"]:
            bins.setdefault(min(int(belief * 10), 9), []).append((belief, right))
    means = [(np.mean(pairs, axis=0).round(3), len(pairs)) for _, pairs in sorted(bins.items())]
    return [(float(belief), float(right), n) for (belief, right), n in means]
