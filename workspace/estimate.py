"""What a run will cost, roughly, told before any model is asked."""

import math
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from ..agents.common.batch import window_of
from ..backends.asker import FRAMES_AT_ONCE, Progress
from ..backends.hosted.prices import TOKENS_A_PICTURE, TOKENS_A_REPLY
from ..backends.protocols import Models
from ..contracts.reducer import commit
from ..contracts.writes import Write
from ..graph_flow.first_write import open_session
from ..graph_flow.models import price_for, with_own_models
from ..graph_flow.nodes import silent
from ..graph_flow.settings import CASCADE, Settings
from ..memory.errors import printable
from ..memory.footage import Footage
from ..memory.record import Record
from ..memory.sampling import is_tracked
from ..memory.scene import Keyframe
from ..memory.state import Memory
from ..video.copy_writer import RATE
from ..video.looks import looks_between

# Seconds, for the default local models on two cores. A hosted request's time is an assumption.
DETECTION, GLANCE, CROP, SCENE, CAPTION = 3.5, 1.1, 2.2, 3.3, 5.0
SECONDS_A_REQUEST = 5.0
USUAL_CLAIMS, CROWDED_CLAIMS = 8, 40
"""What a keyframe adds, which only the detector can really tell."""
CLAIMS_A_SUBJECT = 2.5
DISPUTED = 0.25
"""The share of claims that goes on to a further round."""
REFERRED = 0.3
"""The share of claims that goes on to a cascade's model."""
TOKENS_A_REQUEST, TOKENS_A_QUESTION = 600, 45
"""The instructions with the ontology's labels, and one item."""


class Cost(NamedTuple):
    requests: int = 0
    local_calls: int = 0
    seconds: float = 0.0
    input_tokens: float = 0.0
    output_tokens: float = 0.0
    dollars: float = 0.0
    """Not a number, if a model's price is not known."""

    def times(self, factor: float) -> "Cost":
        counts = round(self.requests * factor), round(self.local_calls * factor)
        return Cost(*counts, *(amount * factor for amount in self[2:]))


def _sum(costs: list[Cost]) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def _requests(
    settings: Settings, role: str, requests: int, pictures: float, questions: float, at_once: int
) -> Cost:
    sent = requests * TOKENS_A_REQUEST + pictures * TOKENS_A_PICTURE + questions * TOKENS_A_QUESTION
    received, price = requests * TOKENS_A_REPLY, price_for(settings, role)
    seconds = math.ceil(requests / at_once) * SECONDS_A_REQUEST
    return Cost(
        requests, 0, seconds, sent, received, price.of(sent, received) if price else math.nan
    )


def _asking(settings: Settings, role: str, looks: float, questions: float, each: float) -> Cost:
    """One batch of probes. A local model takes a call for each look; a hosted one packs them."""
    if not looks or settings.choice_for(role) is None:
        return Cost()
    if not settings.is_hosted(role):
        return Cost(0, math.ceil(looks), looks * each)
    requests = math.ceil(questions / settings.questions_per_request)
    # The looks at one frame share its picture.
    pictures = min(math.ceil(looks), max(settings.method.keyframes, requests))
    return _requests(settings, role, requests, pictures, questions, settings.concurrency)


def detecting_cost(settings: Settings, footage: Footage, models: Models | None = None) -> Cost:
    """Of the constructor's looks at the whole video."""
    role = "memory_constructor"
    if settings.backend == "none":
        return Cost()
    hosted, own = settings.is_hosted(role) and not settings.detector, models and models.detector
    quick = is_tracked(footage) and not hosted and (not own or hasattr(own, "glance"))
    looks = len(footage.keyframes)
    if is_tracked(footage):
        looks = len(looks_between(footage, settings.method.look_rate(quick), 0, footage.frames))
    if hosted:
        return _requests(settings, role, looks, looks, 0, min(FRAMES_AT_ONCE, settings.concurrency))
    return Cost(0, looks, looks * (GLANCE if quick else DETECTION))


def building_cost(settings: Settings, keyframes: int, claims: float) -> Cost:
    """Of one window, once the detector has seen it."""
    role, method = "memory_constructor", settings.method
    subjects = claims / CLAIMS_A_SUBJECT
    described = min(subjects / 2, method.described_per_keyframe * keyframes)
    pairs = min(subjects / 2, method.pairs_per_keyframe * keyframes)
    return _sum(
        [
            _asking(settings, role, described, 3 * described, CROP),
            _asking(settings, role, pairs, 8 * pairs, CROP),
        ]
    )


def verifying_cost(settings: Settings, keyframes: int, claims: float) -> Cost:
    """Of one window."""
    method, costs = settings.method, []
    keyframes = max(keyframes, 1)
    if "local_grounding" in method.verifiers:
        for share in (1, DISPUTED)[: method.rounds]:
            asked = min(claims * share, method.local_probes * keyframes)
            costs.append(
                _asking(settings, "local_grounding", asked / CLAIMS_A_SUBJECT, asked, CROP)
            )
    if "temporal_consistency" in method.verifiers:
        dialogues = min(claims / CLAIMS_A_SUBJECT, method.temporal_probes * keyframes)
        # A dialogue shows two frames, and they fill a request before its questions do.
        room = settings.questions_per_request / settings.pictures_per_request
        for share in (1, DISPUTED):
            shown = dialogues * share
            costs.append(_asking(settings, "temporal_consistency", shown, shown * room, CROP))
    if "global_audit" in method.verifiers and claims:
        costs.append(_asking(settings, "global_audit", min(keyframes, claims), claims, SCENE))
        costs.append(
            _asking(settings, "global_audit", keyframes >= method.caption_from, 1, CAPTION)
        )
    referred = claims * REFERRED
    return _sum([*costs, _asking(settings, CASCADE, referred / CLAIMS_A_SUBJECT, referred, CROP)])


def _second_opinions(settings: Settings, keyframes: int, footage: Footage) -> Cost:
    """The local detector looks at a given graph's boxes too, and along its tracks."""
    method, role = settings.method, "local_grounding"
    local = settings.backend != "none" and not settings.is_hosted(role)
    if local and role in method.verifiers and method.fusion == "calibrated":
        if method.check_tracks and footage.frames > 1:
            glances = min(math.ceil(footage.frames / footage.rate * RATE), footage.frames)
            return Cost(0, glances, glances * GLANCE)
        return Cost(0, keyframes, keyframes * DETECTION)
    return Cost()


class Forecast(Record):
    video: str
    video_seconds: float
    windows: int
    keyframes: tuple[Keyframe, ...]
    claims: int | None
    """Known only for a graph that is given."""
    requests: int
    """To hosted models. The range runs from empty pictures to crowded ones."""
    requests_range: tuple[int, int]
    input_tokens: int
    output_tokens: int
    cost: float | None
    """US dollars. None if a hosted model's price is not known."""
    cost_range: tuple[float, float] | None
    local_calls: int
    seconds: int
    seconds_range: tuple[int, int]
    warnings: tuple[str, ...]


def forecast(
    video: Path,
    graph: Path | None,
    settings: Settings,
    progress: Progress = silent,
    models: Models | None = None,
) -> Forecast:
    """Reads the whole video, since the keyframes depend on it. Writes nothing."""
    began, settings = time.monotonic(), with_own_models(settings.pinned(), models)
    video, graph = video.expanduser(), graph and graph.expanduser()
    operations = tuple(open_session(video, graph, settings, None, progress, models))
    reading = Cost(seconds=time.monotonic() - began)
    write = Write(role="memory_constructor", actor="", time="", base=0, operations=operations)
    memory, method = commit(Memory(), write), settings.method
    footage = memory.footage
    keyframes = Counter(window_of(memory, frame, method) for frame in footage.keyframes)
    given = Counter(window_of(memory, claim.start, method) for claim in memory.due_claims())

    def whole(claims_a_keyframe: int) -> Cost:
        if graph:
            detecting = _second_opinions(settings, sum(keyframes[w] for w in given), footage)
            costs = [verifying_cost(settings, keyframes[w], given[w]) for w in given]
            if settings.extend:  # It adds about as many claims as there are.
                costs += [
                    cost(settings, keyframes[w], given[w])
                    for w in given
                    for cost in (building_cost, verifying_cost)
                ]
            return _sum([reading, detecting, *costs])
        stages = building_cost, verifying_cost
        costs = [
            cost(settings, k, k * claims_a_keyframe) for k in keyframes.values() for cost in stages
        ]
        return _sum([reading, detecting_cost(settings, footage, models), *costs])

    least, usual, most = map(whole, (0, USUAL_CLAIMS, CROWDED_CLAIMS))
    if graph:  # What is unknown then is how much will be disputed.
        least, most = (usual.times(f) for f in (0.5, 1.5))
    priced = not math.isnan(most.dollars)
    return Forecast(
        video=printable(Path(video.name)),
        video_seconds=footage.time_of(footage.frames - 1),
        windows=len(keyframes | given),
        keyframes=tuple(Keyframe(frame=f, time=footage.time_of(f)) for f in footage.keyframes),
        claims=len(memory.claims) if graph else None,
        requests=usual.requests,
        requests_range=(least.requests, most.requests),
        input_tokens=round(usual.input_tokens),
        output_tokens=round(usual.output_tokens),
        cost=round(usual.dollars, 6) if priced else None,
        cost_range=(round(least.dollars, 6), round(most.dollars, 6)) if priced else None,
        local_calls=usual.local_calls,
        seconds=math.ceil(usual.seconds),
        seconds_range=(math.ceil(least.seconds), math.ceil(most.seconds)),
        warnings=(*memory.header.warnings, *_over_budget(settings, usual, most)),
    )


def _over_budget(settings: Settings, usual: Cost, most: Cost) -> list[str]:
    budget = settings.budget
    likely, highest = (
        cost.requests + cost.local_calls * (settings.max_calls is not None)
        for cost in (usual, most)
    )
    if highest <= budget:
        return []
    return [
        f"the run {'will probably' if likely > budget else 'may'} stop, resumably, at its budget "
        f"of {budget} model calls: add --max-calls {highest} to allow for all of it"
    ]
