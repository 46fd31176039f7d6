import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from impact_cycle import BackendError
from impact_cycle.backends.cache import DiskCache
from tests.backends.hosted_runs import assert_corrected

ENTRIES = {f"key {number}": bytes([number]) * 900 for number in range(60)}
DAMAGE = {
    "emptied": lambda whole: b"",
    "cut in its header": lambda whole: whole[:50],
    "cut between pages": lambda whole: whole[:8192],
    "cut in a page": lambda whole: whole[: len(whole) // 2 + 7],
    "not a database": lambda whole: b"\xff\xfe noise" * 999,
    "pages zeroed": lambda whole: whole[:4096] + bytes(len(whole) - 4096),
    "table misspelt": lambda whole: whole.replace(b"value BLOB", b"v\xfflue BLOB"),
    "schema garbled": lambda whole: whole.replace(b"CREATE TABLE", b"CREATE \xffABLE"),
    "noise": lambda whole: whole[:100] + random.Random(0).randbytes(len(whole) - 100),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_rebuilt_under_the_threads_that_use_it(tmp_path, damage):
    cache = DiskCache(path := tmp_path / "cache.sqlite")
    cache.put(ENTRIES)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(cache.get, ENTRIES))
    assert all(got in (None, value) for got, value in zip(found, ENTRIES.values(), strict=True))
    cache.put(ENTRIES)
    assert {key: DiskCache(path).get(key) for key in ENTRIES} == ENTRIES


def test_a_cache_that_cannot_be_opened_is_named_and_left_alone(tmp_path):
    (path := tmp_path / "cache.sqlite").mkdir()
    with pytest.raises(BackendError, match=r"the cache .*cache\.sqlite cannot be used"):
        DiskCache(path).get("key")
    assert path.is_dir()


@pytest.mark.parametrize("backend", ["openai"])
def test_a_run_asks_again_for_what_was_damaged(run, provider, store):
    assert_corrected(run())
    calls, (path,) = len(provider.calls), store.rglob("replies.sqlite")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE cache SET value = substr(value, 1, 9)")
    assert_corrected(run())
    path.write_bytes(path.read_bytes()[:5000])
    assert_corrected(run())
    assert_corrected(run())
    assert len(provider.calls) == 3 * calls
