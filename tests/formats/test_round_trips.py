"""In and out again: with no edit nothing differs, and after one only that."""

import os

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from impact_cycle.formats.exchange import Outgoing
from impact_cycle.graph_flow.edit_operations import tried
from impact_cycle.memory import operations as ops
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.sampling import sampling_of
from tests.support.annotated import (
    CASES,
    CLIP,
    SAMPLES,
    differences,
    exported,
    footage,
    imported,
    parsed,
    saved,
    tracks,
)

VIDEOS = [
    footage(frames=30),
    footage(width=333, height=181, frames=30, rate=30000 / 1001),
    footage(frames=30, clock=((0, 0), (20, 0.8), (29, 2.6))),
    footage("photo.jpg", frames=1),
]
NAMES = st.sampled_from(["dog", "Crème brûlée", "a<b>&\"c'", "犬", "traffic light", "=1+1", "7"])
HUNDREDTHS = st.integers(0, 9000).map(lambda n: n / 100)
BOXES = st.tuples(*[HUNDREDTHS] * 4).map(
    lambda b: (*b[:2], round(b[2] + 91, 2), round(b[3] + 91, 2))
)


@st.composite
def graphs(draw, video):
    frames = st.integers(0, video.frames - 1)
    ids = draw(st.lists(st.integers(0, 40).map(str), min_size=1, max_size=4, unique=True))
    entities = [
        {
            "id": key,
            "label": draw(NAMES),
            "boxes": [
                {"frame": frame, "box": box}
                for frame, box in draw(
                    st.dictionaries(frames, BOXES, min_size=1, max_size=8)
                ).items()
            ],
            "attributes": [
                {"name": name, "value": value}
                for name, value in draw(st.dictionaries(NAMES, NAMES, max_size=2)).items()
            ],
        }
        for key in ids
    ]
    ends = st.sampled_from(ids)
    relations = [
        {"id": f"r{at}", "subject": a, "object": b, "predicate": p, "start": min(s), "end": max(s)}
        for at, (a, b, p, s) in enumerate(
            draw(st.lists(st.tuples(ends, ends, NAMES, st.tuples(frames, frames)), max_size=4)), 1
        )
    ]
    return {"entities": entities, "relations": relations}


def held(memory, format):
    """As much of a graph as the format can hold. New ids are left aside, as they become numbers."""
    graph, job = (
        scene_graph(memory),
        Outgoing(scene_graph(memory), memory.footage, sampling_of(memory)),
    )
    if format in ("vidor", "cvat", "label-studio"):
        graph = graph.model_copy(update={"entities": [*map(job.filled_in, graph.entities)]})
    names = {e.id: e.id if e.id.isdecimal() else "new" for e in graph.entities}
    entities = [
        (
            names[e.id],
            e.label,
            [] if format == "pvsg" else [(seen.frame, *seen.box) for seen in e.boxes],
            sorted(
                (a.name, a.value)
                for a in e.attributes
                if format in ("json", "cvat", "label-studio")
            ),
        )
        for e in graph.entities
    ]
    frames = {e.id: {seen.frame for seen in e.boxes} for e in graph.entities}

    def spans(r):
        if format == "vidor":  # Only where both ends have a box.
            return frames[r.subject] & frames[r.object] & {*range(r.start, r.end + 1)}
        return [None if format == "label-studio" else (r.start, r.end)]

    relations = [
        (names[r.subject], r.predicate, names[r.object], span)
        for r in graph.relations
        if format not in ("cvat", "coco")
        for span in spans(r)
    ]
    return sorted(entities), sorted(set(relations) if format == "label-studio" else relations)


def assert_holds_the_same(back, memory, format):
    """Boxes that were filled in may be rounded otherwise."""
    (entities, relations), (wanted, wanted_relations) = held(back, format), held(memory, format)
    tie = 0.0011 if format == "label-studio" else 0
    slack = 0.06 if sampling_of(memory).step > 1 or format == "cvat" else tie
    assert relations == wanted_relations
    assert entities == [
        (key, label, [pytest.approx(box, abs=slack) for box in boxes], attributes)
        for key, label, boxes, attributes in wanted
    ]


@pytest.fixture(scope="module")
def through(tmp_path_factory):
    path = tmp_path_factory.mktemp("trip") / "labels"
    return lambda document, video=VIDEOS[0]: imported(saved(path, document), video)


@pytest.mark.parametrize("format", ["json", *SAMPLES])
@settings(max_examples=25)
@given(data=st.data(), video=st.sampled_from(VIDEOS))
def test_any_graph_survives_any_format(through, format, data, video):
    memory = through(data.draw(graphs(video)), video)
    # There, a sparse track is drawn out along its relations.
    assume(format != "vidor" or sampling_of(memory).step == 1 or not memory.relations)
    file = exported(memory, format)
    again = through(file, video)
    assert_holds_the_same(again, memory, format)
    assert parsed(exported(again, format)) == parsed(file)


@st.composite
def edits(draw, memory):
    entity = draw(st.sampled_from(scene_graph(memory).entities))
    claim = draw(st.sampled_from([c for c in memory.claims.values() if not memory.is_retired(c)]))
    frame = draw(st.integers(0, memory.footage.frames - 1))
    choices = [
        ops.SetBox(entity=entity.id, frame=frame, box=(5, 6, 70.5, 80)),
        ops.Reject(claim=claim.id),
        ops.Rewrite(claim=memory.claim_of("label", entity.id).id, value="cat", new=True),
        ops.AddAttribute(entity=entity.id, name=f"mark{memory.revision}", value="x", new=True),
    ]
    if claim.type != "exist":
        choices.append(ops.Rewrite(claim=claim.id, value="other", new=True))
    if claim.type == "rel":
        choices.append(ops.Reverse(relation=claim.about))
    if len(entity.boxes) > 1:
        choices.append(
            ops.RemoveBox(entity=entity.id, frame=draw(st.sampled_from(entity.boxes)).frame)
        )
    return draw(st.sampled_from(choices))


@pytest.mark.parametrize("format", SAMPLES)
@settings(max_examples=int(os.environ.get("FUZZ_ROUNDS", "40")))
@given(data=st.data())
def test_any_edits_to_a_file_come_out_and_nothing_else_changes(through, format, data):
    video = footage()
    if data.draw(st.booleans()):
        memory = through(SAMPLES[format](), video)
    else:
        video = data.draw(st.sampled_from(VIDEOS))
        memory = through(exported(through(data.draw(graphs(video)), video), format), video)
        # Frames that were deleted from a CVAT task have no box to compare.
        assume(format != "cvat" or not sampling_of(memory).labelled)
    for _ in range(data.draw(st.integers(1, 3))):
        if scene_graph(memory).entities:
            memory = tried(memory, data.draw(edits(memory)))
    assert_holds_the_same(through(exported(memory, format), video), memory, format)


@pytest.mark.parametrize("format", SAMPLES)
def test_a_split_a_merge_and_additions_come_out(through, format):
    memory = through(SAMPLES[format](), footage())
    first, second = memory.entities
    box = {"frame": 20, "box": (1, 2, 30, 40)}
    for edit in [
        ops.AddEntity(label="cat", boxes=[box], new=True),
        ops.AddRelation(subject="e1", predicate="chase", object=second, start=5, end=9, new=True),
        *([] if format == "pvsg" else [ops.Split(entity=second, frame=5)]),
        ops.Merge(entity=first, into="e1"),
    ]:
        memory = tried(memory, edit)
    back = through(exported(memory, format), footage())
    tracks = [sorted(entity[1:3] for entity in held(m, format)[0]) for m in (back, memory)]
    assert tracks[0] == tracks[1]
    assert len(held(back, format)[1]) == len(held(memory, format)[1])
    assert first not in back.entities


@pytest.mark.parametrize(
    ("format", "label", "box"),
    [
        ("vidor", {"category"}, {"xmin", "ymin", "xmax", "ymax", "generated", "tracker"}),
        ("pvsg", {"category"}, set()),
        ("cvat", {"@label"}, {"@xtl", "@ytl", "@xbr", "@ybr", "@keyframe"}),
        ("label-studio", {0}, {"sequence"}),
        ("coco", {"category_id"}, {0, 1, 2, 3}),
    ],
)
def test_after_an_edit_only_that_edit_differs(through, format, label, box):
    memory = through(SAMPLES[format](), footage())
    before = parsed(exported(memory, format))
    for edit, fields in [
        (ops.Rewrite(claim=memory.claim_of("label", "7").id, value="car"), label),
        (ops.SetBox(entity="7", frame=5, box=(1, 2, 30, 41)), box),
    ]:
        after = parsed(exported(tried(memory, edit), format))
        assert {place[-1] for place in differences(before, after)} == fields


def test_cvat_pins_the_boxes_beside_an_edit(through):
    memory = through(SAMPLES["cvat"](), footage())
    memory = tried(memory, ops.SetBox(entity="7", frame=5, box=(1, 2, 30, 41)))
    shapes = parsed(exported(memory, "cvat"))["in"][-1]["in"]
    assert [int(s["@frame"]) for s in shapes if s["@keyframe"] == "1"] == [2, 4, 5, 6, 9, 10]


def test_a_track_with_a_gap_is_closed_for_cvat(through):
    boxes = [{"frame": frame, "box": [1, 2, 3, 4]} for frame in (3, 4, 9, 29)]
    memory = through({"entities": [{"id": "e1", "label": "dog", "boxes": boxes}]})
    shapes = parsed(exported(memory, "cvat"))["in"][-1]["in"]
    assert [int(s["@frame"]) for s in shapes if s["@outside"] == "1"] == [5, 10]
    assert {s["@keyframe"] for s in shapes} == {"1"}


@pytest.mark.parametrize(
    ("format", "detail"), [("vidor", b'"kcf"'), ("coco", b"segmentation"), ("cvat", b'"moving">no')]
)
def test_boxes_keep_their_details_through_a_split(through, format, detail):
    memory = through(SAMPLES[format](), footage())
    split = tried(memory, ops.Split(entity="7", frame=4))
    # CVAT gains one shape, which closes the first track.
    gained = exported(split, format).count(detail) - exported(memory, format).count(detail)
    assert gained == (format == "cvat")


@pytest.mark.parametrize("format", ["vidor", "cvat", "label-studio", "coco", "mot"])
def test_a_swap_comes_out(through, format):
    memory = through(exported(through(SAMPLES["vidor"](), footage()), format), footage())
    memory = tried(memory, ops.Swap(entity="0", other="7", frame=5))
    assert tracks(through(exported(memory, format), footage())) == tracks(memory)


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("coco-cvat-rotation.json", "coco"),
        ("coco-frame-id-from-1.json", "coco"),
        ("coco-track-minus-one.json", "coco"),
        ("cvat-keyframes-edit-ends-track.xml", "cvat"),
        ("ls-rotation-between-keys.json", "label-studio"),
    ],
)
def test_a_file_that_release_1_read_otherwise_still_comes_back(name, format):
    memory = imported(CASES / name, CLIP, edition=1)
    assert tracks(memory) != tracks(imported(CASES / name, CLIP))
    assert parsed(exported(memory, format)) == parsed((CASES / name).read_bytes())
