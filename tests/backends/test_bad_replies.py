"""Replies that come with a 200 and cannot be used: all of them stop a run, a few are a warning."""

import json

import cv2
import numpy as np
import pytest

from impact_cycle import Session
from impact_cycle.memory.geometry import iou
from tests.backends.hosted_runs import assert_answered, assert_fails_then_resumes, warnings_in
from tests.support import scripted
from tests.support.loopback import Fault

ONE_VERIFIER = "--set", "method.verifiers=local_grounding"


def each_row(change):
    return Fault(rows=lambda rows: [row | change(row) for row in rows])


def each_box(change):
    return each_row(lambda row: {"box_2d": change(np.array(row["box_2d"])).tolist()})


def is_search(call):
    return "labels" in call.asked


def shows_last_keyframe(call):
    """The person has ridden past the first third of the picture by then."""

    def is_last(picture):
        found, _ = scripted.ScriptedDetector().detect(cv2.resize(picture, (320, 180)), ())
        return any(d.label == "person" and d.box[0] > 100 for d in found)

    return any(map(is_last, call.pictures))


@pytest.fixture
def build(cli, provider, street_video):
    """Let the hosted model propose the street's objects."""
    return lambda *flags: cli("run", street_video, "--backend", "openai", "--json", *flags).json()


def assert_street_is_found(status):
    entities = Session(status["session"]).graph().entities
    assert sorted(entity.label for entity in entities) == ["bicycle", "car", "person"]
    for entity in entities:
        assert all(iou(b.box, scripted.street(b.frame)[entity.label]) > 0.7 for b in entity.boxes)


@pytest.mark.parametrize(
    ("backend", "fault", "cause"),
    [
        ("openai", Fault(finish="refuse"), "refused: I cannot help"),
        ("gemini", Fault(finish="refuse"), "refused: SAFETY"),
        ("openai", Fault(finish="block"), "refused: content filter"),
        ("gemini", Fault(finish="block"), "refused: blocked, PROHIBITED_CONTENT"),
        ("openai", Fault(finish="cut"), "cut off (raise max_reply_tokens"),
        ("gemini", Fault(finish="cut"), "cut off (raise max_reply_tokens"),
        ("openai", Fault(text="It is a car."), "not the JSON asked for: It is a car"),
        ("openai", Fault(rows=lambda rows: []), "leaves out a question"),
        ("gemini", each_row(lambda _: {"confidence": 95}), "confidence is not from 0 to 1: 95"),
    ],
)
def test_nothing_but_bad_replies_stops_the_run_early(cli, run, provider, fault, cause):
    provider.fail(fault, times=999)
    result = run()
    # Each verifier's one request, and two controls.
    assert len(provider.calls) <= 9
    assert_fails_then_resumes(cli, provider, result, cause)
    assert warnings_in(Session(result.json()["session"]).status().to_json()) == []


@pytest.mark.parametrize(("finish", "cause"), [("refuse", "refused"), ("cut", "cut off")])
def test_the_probes_of_one_bad_reply_are_asked_again_with_a_warning(run, provider, finish, cause):
    provider.fail(Fault(finish=finish))
    assert_answered(result := run(*ONE_VERIFIER))
    (warning,) = warnings_in(result.json())
    assert "asked again" in warning and cause in warning


@pytest.mark.parametrize("backend", ["openai"])
def test_a_question_that_always_fails_is_no_evidence_and_a_warning(run, provider):
    def about_colour(call):
        return any("color" in item["question"] for item in call.items)

    provider.fail(Fault(text="Blue, I think."), times=999, when=about_colour)
    result = run(*ONE_VERIFIER)
    memory = Session(result.json()["session"]).memory
    found = [e for e in memory.evidence_for(memory.claim_of("attr", "car").id) if e.role]
    assert result.code == 0 and found and not any(item.valid for item in found)
    assert any("unanswered" in w and "not the JSON" in w for w in result.json()["warnings"])


def changed_first(**change):
    return lambda rows: [rows[0] | change, *rows[1:]]


@pytest.mark.parametrize("backend", ["openai"])
@pytest.mark.parametrize(
    ("rows", "again"),
    [
        (lambda rows: rows[1:], True),
        (lambda rows: [*rows, rows[0] | {"answer": "cannot tell"}], True),
        (changed_first(answer="a unicorn"), True),
        (changed_first(confidence=98), True),
        (changed_first(id=999), True),
        (lambda rows: [*rows, rows[0]], False),
        (lambda rows: [rows[0] | {"id": 999}, "noise", *reversed(rows)], False),
    ],
)
def test_only_a_missing_or_broken_item_is_asked_again_alone(run, provider, rows, again):
    provider.fail(Fault(rows=rows))
    assert_answered(run(*ONE_VERIFIER))
    first, second, *_ = provider.calls
    alone = len({json.dumps(item["look"]) for item in second.items}) == 1
    repeated = second.items[0]["question"] == first.items[0]["question"]
    assert (alone and repeated and len(second.items) < len(first.items)) == again


@pytest.mark.parametrize(
    ("backend", "fault"),
    [
        ("gemini", Fault(finish="block")),
        ("openai", Fault(400, "Filtered", details={"code": "content_filter"})),
        ("openai", Fault(403, "Moderated", details={"metadata": {"flagged_input": "..."}})),
        ("openai", Fault(text="garbage")),
    ],
)
def test_one_blocked_keyframe_is_named_and_the_run_goes_on(build, provider, backend, fault):
    provider.fail(fault, times=999, when=shows_last_keyframe)
    status = build("--backend", backend)
    last = Session(status["session"]).memory.footage.keyframes[-1]
    assert status["state"] in ("done", "waiting")
    assert any(f"no objects were proposed on frame {last}," in w for w in warnings_in(status))
    assert_street_is_found(status)


@pytest.mark.parametrize("backend", ["gemini"])
def test_one_blocked_keyframe_does_not_stop_the_check_of_a_given_graph(run, provider):
    provider.fail(Fault(finish="block"), times=999, when=shows_last_keyframe)
    result = run()
    assert result.code == 0 and any("refused" in w for w in result.json()["warnings"])


def test_a_blocked_keyframe_alone_in_its_window_is_told_from_a_broken_model(build, provider):
    provider.fail(Fault(finish="block"), times=999, when=shows_last_keyframe)
    status = build("--set", "method.window_seconds=0.5")
    assert status["state"] in ("done", "waiting") and warnings_in(status)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(finish="refuse"), "refused"),
        (each_box(lambda box: box / 1000), "a scale of 0 to 1"),
        (each_box(lambda box: (box / 1000).round()), "a scale of 0 to 1"),
        (each_box(lambda box: box // 10), "a scale of 0 to 100"),
        (each_box(lambda box: box + 1500), "off the picture"),
        (each_box(lambda box: box - 1000), "off the picture"),
        (each_box(lambda box: box[[2, 3, 0, 1]]), "encloses nothing"),
        (each_box(lambda box: box[:3]), "box_2d is wrong"),
        (each_row(lambda _: {"confidence": 95}), "confidence is not from 0 to 1"),
    ],
)
def test_bad_proposals_are_no_empty_scene_and_are_not_cached(cli, build, provider, fault, cause):
    provider.fail(fault, times=999, when=is_search)
    status = build()
    assert status["state"] == "failed" and cause in status["error"]
    provider.fault = lambda call: None
    assert_street_is_found(cli("resume", status["session"], "--json").json())


def test_one_bad_box_costs_no_good_one_and_is_not_cached(build, provider):
    stray = {"label": "dog", "box_2d": [1500, 1500, 1900, 1900], "confidence": 0.9}
    provider.fail(Fault(rows=lambda rows: [*rows, stray]), times=999, when=is_search)
    assert_street_is_found(status := build())
    assert "objects may be missing" in warnings_in(status)[0]
    provider.fault = lambda call: None
    assert warnings_in(build()) == []


def test_an_empty_scene_is_no_failure(build, provider):
    absent = {"label": "dog", "box_2d": [0, 0, 0, 0], "confidence": 0}
    provider.fail(Fault(rows=lambda rows: [absent]), times=999, when=is_search)
    status = build()
    assert (status["state"], len(provider.calls)) == ("done", 3)


def answer_in_pixels(provider):
    def fault(call):
        sides = call.pictures[0].shape[1::-1] * 2
        return each_box(lambda box: (box * sides / 1000).round()) if is_search(call) else None

    provider.fault = fault


@pytest.mark.parametrize("model", ["qwen2.5vl:7b", "Qwen/Qwen2.5-VL-7B-Instruct"])
def test_qwen_2_5_is_asked_for_pixels_of_a_picture_in_whole_patches(build, provider, model):
    answer_in_pixels(provider)
    assert_street_is_found(build("--model", model))
    assert provider.calls[0].pictures[0].shape == (420, 756, 3)
    assert "756 wide and 420 high" in provider.calls[0].instructions


def test_pixels_from_another_model_stop_the_run_and_name_the_setting(cli, provider, tmp_path):
    def wide(boxes):
        return cv2.resize(scripted.draw(boxes), (1280, 720), interpolation=cv2.INTER_NEAREST)

    # Only the car reaches past 1000 pixels, and it is gone from the last keyframe.
    pictures = [wide(scripted.street(0))] * 25 + [wide({"person": (30, 40, 70, 104)})] * 25
    video = scripted.write_video(tmp_path / "wide.mp4", pictures)
    answer_in_pixels(provider)
    status = cli("run", video, "--backend", "openai", "--json").json()
    assert status["state"] == "failed" and "pixel_boxes=true" in status["error"]
    # The server is mended. Not even the boxes that looked right were kept.
    provider.fault = lambda call: None
    cli("resume", status["session"])
    people = [e for e in Session(status["session"]).graph().entities if e.label == "person"]
    assert people and all(iou(b.box, (120, 160, 280, 416)) > 0.9 for e in people for b in e.boxes)
