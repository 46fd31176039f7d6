"""From many suspicions to the few findings that are worth a question."""

from collections.abc import Iterable, Mapping, Sequence

from scipy.special import expit, logit

from ....memory.sampling import Span
from ..tracks.findings import Answered, Finding, Outcome, lesson
from ..tracks.weights import BIAS, Weights, weights_of
from .suspicions import Suspicion

WORTH_ASKING = 0.45
"""The least chance of an error for which a person is asked. It keeps a clean file's queue short."""
ONCE_ONE_IS_FOUND, ONCE_TWO_ARE_FOUND = 0.2, 0.08
"""The same, in a file that has turned out not to be clean."""
OF_A_STILL = 0.1
STRANDED = 0.5
"""True tracks hardly ever stop in mid-picture, so one that does is asked about on that alone."""
SUREST = 0.97
GOES_ON = 2.0
"""Log-odds. A suggested piece ends where its object was lost, and not where it is gone."""


def fitted() -> Weights:
    return weights_of(__package__)


def likely(
    suspicions: Iterable[Suspicion], answered: Sequence[Answered], weights: Weights | None
) -> dict[Suspicion, float]:
    """Each with its chance of an error. Of those that explain the same thing, one stays."""
    errors = sum(earlier.was_error for earlier in answered)
    usual = (WORTH_ASKING, ONCE_ONE_IS_FOUND, ONCE_TWO_ARE_FOUND)[min(errors, 2)]
    answered = [earlier for earlier in answered if earlier.kind != "identity"]
    lessons = {check: lesson(check, answered) for check in {a.check for a in answered}}
    chances, tables = {}, weights or fitted()
    for suspicion in suspicions:
        table = tables[suspicion.table]
        odds = sum(table.get(name, 0) * value for name, value in suspicion.signals.items())
        chance = max(float(expit(table[BIAS] + odds)), STRANDED * suspicion.stranded)
        learnt = lessons.get(suspicion.check, 0) + GOES_ON * _continues(suspicion, answered)
        # A "no" also lowers what was all but certain, so the lesson comes after the ceiling.
        chance = float(expit(logit(chance * SUREST) + learnt))
        least = OF_A_STILL if suspicion.table.startswith("still") else usual
        if chance >= least and not _settled(suspicion, answered):
            chances[suspicion] = chance
    kept: dict[Suspicion, float] = {}
    for suspicion in sorted(chances, key=lambda s: _precedence(s, chances[s]), reverse=True):
        if not any(_rivals(suspicion, other) for other in kept):
            kept[suspicion] = chances[suspicion]
    return kept


def as_findings(chances: Mapping[Suspicion, float], within: Span | None) -> list[Finding]:
    """The most urgent first."""
    found = []
    for suspicion, chance in chances.items():
        start, end = suspicion.span
        if within and (start > within[1] or end < within[0]):
            continue
        wrong, right = Outcome(chance, (suspicion.repair,)), Outcome(1 - chance)
        adds = suspicion.adds
        found.append(
            Finding(
                kind="missing" if adds else "box",
                check=suspicion.check,
                start=start,
                end=end,
                sightings=(suspicion.shown,),
                outcomes={"yes": wrong, "no": right} if adds else {"yes": right, "no": wrong},
                stake=float(suspicion.stake),
                reason=suspicion.reason,
            )
        )
    return sorted(found, key=lambda finding: -finding.priority)


def _precedence(suspicion: Suspicion, chance: float) -> tuple[bool, bool, float]:
    size = suspicion.stake if suspicion.adds else 1
    # A piece that a track can take up is no new object.
    return suspicion.exact and chance > 0.5, suspicion.check != "left_out", chance * size


def _rivals(a: Suspicion, b: Suspicion) -> bool:
    same_track = a.shown.entity is not None and a.shown.entity == b.shown.entity
    if same_track and a.steps & b.steps:
        return True
    if a.span[0] > b.span[1] or b.span[0] > a.span[1]:
        return False
    return same_track or (a.adds and (a.suggests(b.shown) or b.suggests(a.shown)))


def _continues(suspicion: Suspicion, answered: Sequence[Answered]) -> bool:
    """Whether it goes on, within the picture, from a piece that a person has accepted."""
    start, end = suspicion.span
    return bool(suspicion.check == "extend" and suspicion.signals.get("in_picture")) and any(
        earlier.kind == "missing"
        and earlier.was_error
        and earlier.sightings[0].entity in (None, suspicion.shown.entity)
        and (earlier.end + 1 == start or earlier.start - 1 == end)
        for earlier in answered
    )


def _settled(suspicion: Suspicion, answered: Sequence[Answered]) -> bool:
    """Nobody is asked again what they refused, nor to undo what they did."""
    (start, end), shown, mended = suspicion.span, suspicion.shown, 0
    for earlier in answered:
        same_track = shown.entity is not None and earlier.sightings[0].entity == shown.entity
        covered = same_track and earlier.start <= shown.frame <= earlier.end
        if suspicion.adds:
            mostly = min(end, earlier.end) - max(start, earlier.start) >= (end - start) / 2
            again = covered or (mostly and suspicion.suggests(earlier.sightings[0]))
        else:
            passed = same_track and earlier.kind == "box" and not earlier.was_error
            again = passed and (covered or bool(suspicion.steps & {earlier.start, earlier.end + 1}))
        if again:
            return True
        mended += covered
    return mended > 1
