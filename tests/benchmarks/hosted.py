"""The benchmark `hosted`, on a loopback provider that takes a second a request."""

import os

from impact_cycle.evals.benchmarks import hosted
from impact_cycle.evals.benchmarks.measuring import scratch_folder
from tests.support import scripted
from tests.support.loopback import options_of, running_provider, tell_the_truth, things_in

GRAPH = hosted.crowded_graph(scripted.street)


def unsure_who_rides(call, item):
    """Leaves the four `ride` claims of each keyframe open, and settles the other 16."""
    things = things_in(call, item)
    riding = things == ["person", "bicycle"] or (not things and "riding" in item["question"])
    if riding and options_of(call, item):
        return "cannot tell", 0.5
    return tell_the_truth(call, item)


def verify(provider, video, folder, backend="openai", **settings):
    provider.answer = unsure_who_rides
    return hosted.verify(provider, video, GRAPH, folder, backend, **settings)


if __name__ == "__main__":
    os.environ["OPENAI_API_KEY"] = "none"
    with scratch_folder() as folder, running_provider() as provider:
        provider.latency, provider.answer = 1.0, unsure_who_rides
        pictures = (scripted.draw(scripted.street(frame)) for frame in range(scripted.FRAMES))
        hosted.main(provider, scripted.write_video(folder / "street.mp4", pictures), GRAPH, folder)
