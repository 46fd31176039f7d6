"""The stores in tests/stores/1-dense, put back as a user would have them."""

import json
import lzma
import shutil
from functools import cache
from pathlib import Path

from tests.support import postgres

STORES = Path(__file__).parents[1] / "stores"
DENSE = STORES / "1-dense"


def unpacked(name):
    return lzma.decompress((DENSE / f"{name}.xz").read_bytes())


def restore_sqlite(folder):
    shutil.copytree(DENSE / "media", folder / "media", ignore=shutil.ignore_patterns(".store-*"))
    (folder / "store.sqlite").write_bytes(unpacked("store.sqlite"))


def restore_postgres(url, media):
    """Into an empty database. IMPACT_CYCLE_MEDIA must then name `media`."""
    shutil.copytree(DENSE / "media", media)
    postgres.sql(url, unpacked("postgres.sql"))


@cache
def said_by_release_1(database):
    """By the session's name. `database` is `sqlite` or `postgres`."""
    said = json.loads(unpacked(f"{database}.json"))
    _drop_what_was_wrong(said)
    return said


def _drop_what_was_wrong(said):
    """A corrected result is no break. Each that is left out here needs its reason."""
    for session in (session for session in said.values() if "graph" in session):
        kinds = {claim["id"]: claim["type"] for claim in session["graph"]["claims"]}
        for question in session["questions"]:
            # It asked about one moment, and its "no" removed the whole track.
            if kinds[question["claim"]] == "exist":
                del question["text"]
        # This constant alone could accept a claim. A settings file may still name it.
        for weights in session["settings"]["method"]["weights"].values():
            weights.pop("unscored", None)
    # They spanned the frame whose box was removed, which VidOR's own reader refuses.
    for file in said["vidor"]["exports"]["vidor"].values():
        del file["relation_instances"]
    # For two claims it named who rolled back, and not who made the decision that stands.
    for table in said["vidor"]["exports"]["csv"].values():
        for row in table[4:6]:
            del row["decided_by"]


def lost(now, then, place=""):
    """Where `now` lacks or has changed something of `then`. A later release may add fields."""
    if isinstance(then, dict) and isinstance(now, dict):
        return [
            loss
            for key, value in then.items()
            for loss in lost(now.get(key, "(missing)"), value, f"{place}/{key}")
        ]
    if isinstance(then, list) and isinstance(now, list):
        if len(now) != len(then):
            return [f"{place}: {len(now)} items, and were {len(then)}"]
        return [loss for at, one in enumerate(then) for loss in lost(now[at], one, f"{place}/{at}")]
    return [] if now == then else [f"{place}: {now!r:.80}, and was {then!r:.80}"]
