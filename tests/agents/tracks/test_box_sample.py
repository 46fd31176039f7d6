from impact_cycle import edits


def test_a_spot_check_of_boxes_bounds_the_wrong_ones_and_removes_only_those(cli, waiting):
    def boxes():
        return {(e.id, seen.frame) for e in waiting.graph().entities for seen in e.boxes}

    before, expected = boxes(), waiting.status().expected_errors
    status = cli("spot-check", waiting.id, "--boxes", "--size", 8, "--json").json()
    assert (status["box_check"]["open"], status["spot_check"]) == (8, None)
    assert status["expected_errors"] == expected
    first, *others = waiting.questions()[:8]
    waiting.answer(first.id, "no")
    assert before - boxes() == {(first.sightings[0].entity, first.sightings[0].frame)}
    assert waiting.questions()[:7] == others
    result = cli("answer", waiting.id, others[0].id, "yes")
    assert "spot check of boxes: 1 of 2 wrong, 6 open: at most 97.5%" in result.out
    for _ in range(3):
        waiting.apply(edits.Undo())
    assert (boxes(), waiting.status().box_check) == (before, None)
