"""Local verification against a plain loop of prompts. Its arguments: a sample size, and keyframes.

The graph is the constructor's own, of the demo clip. The plain loop asks what the verifiers ask
when they do not stop early. It is timed on a random sample of those prompts, which takes turns with
our own calls, because a shared machine's speed drifts by a half within minutes.
"""

import shutil
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...backends.cache import DiskCache
from ...backends.local.runtime import describe_device
from ...backends.local.vision import CAPTION_TOKENS, DEFAULT_MODEL, LocalVisionModel, choices_of
from ...backends.profiles import profile_of
from ...backends.protocols import Frames, Models, Probe, Reply
from ...memory.record import Json
from ...video.pictures import render
from ...workspace import Session, Settings
from .measuring import Targets, sample_clip, scratch_folder
from .plain_loop import EncoderClock, PlainLoop, Prompt

UNVERIFIED = {"verifiers": ["temporal_consistency"], "temporal_probes": 0}


class RecordingModel(LocalVisionModel):
    """Notes the prompts that its probes come to: one for a choice, and one for each yes or no."""

    def __init__(self, encodings: Path, after_a_call: Callable[[], None] = lambda: None) -> None:
        super().__init__(DEFAULT_MODEL, DiskCache(encodings))
        self.profile = profile_of(DEFAULT_MODEL)
        self.prompts: list[Prompt] = []
        self._after_a_call = after_a_call

    def answer(
        self, probes: Sequence[Probe], frames: Frames, alone: bool = False
    ) -> Iterator[Reply]:
        for probe in probes:
            pictures = [render(view, frames(view.frame)) for view in probe.views]
            if probe.kind == "text":
                self.prompts.append(Prompt(pictures, probe.question, CAPTION_TOKENS))
            else:
                self.prompts += [Prompt(pictures, text, 1) for text, _ in choices_of(probe)]
        for reply in super().answer(probes, frames, alone):
            yield reply
            self._after_a_call()


def main(sample: int = 24, keyframes: int | None = None) -> None:
    def prompts_of(model: RecordingModel, store: Path, method: Json) -> list[Prompt]:
        method = method | ({"keyframes": keyframes} if keyframes else {})
        settings, models = Settings.checked({"method": method}), Models(vision=model)
        clip = sample_clip("bikes.mp4")
        Session.create(clip, settings=settings, store=store, models=models).run()
        return model.prompts

    with scratch_folder() as folder:
        ours, thorough = folder / "ours", folder / "thorough"
        # The constructor's replies are then in the cache, but our run has no picture encoded yet.
        prompts_of(RecordingModel(folder / "encodings"), ours, UNVERIFIED)
        shutil.copytree(ours, thorough)
        every = prompts_of(RecordingModel(folder / "encodings"), thorough, {"settled_at": None})
        plain, encoder = PlainLoop(every, sample), EncoderClock(exact=False)
        begun = time.perf_counter()
        asked = prompts_of(RecordingModel(folder / "no encodings", plain.ask_one), ours, {})
        seconds = time.perf_counter() - begun - plain.seconds
    while plain.waiting:
        plain.ask_one()
    same, whole = plain.seconds_for(asked), plain.seconds_for(every)
    in_encoder = encoder.seconds / seconds
    print(describe_device())
    print(f"ours: {len(asked)} prompts, {seconds:.0f} s, {in_encoder:.0%} in the encoder")
    print(f"the plain loop on the same: {same:.0f} s")
    print(
        f"the plain loop, which cannot stop early: {len(every)} prompts, {whole:.0f} s, "
        f"{plain.encoder.seconds / plain.seconds:.0%} in the encoder"
    )
    targets = Targets()
    targets.at_least("speed on the same prompts", same / seconds, 5, "x")
    targets.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
