import gc
import shutil
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import wikinym
from wikinym.kb.arrays import array_path, map_array
from wikinym.kb.store import KnowledgeBase
from wikinym.kb.writing import write_array

LARGE = np.arange(100_000, dtype=np.uint32)


def maps_of(folder):
    if sys.platform != "linux":
        pytest.skip("only Linux lists a process's maps")
    return Path("/proc/self/maps").read_text().count(str(folder))


@pytest.fixture
def large_array(tmp_path):
    write_array(tmp_path, "large", LARGE)
    return array_path(tmp_path, "large")


def test_linkers_hold_no_open_files(demo_kb):
    before = psutil.Process().num_fds()
    linkers = [wikinym.load(demo_kb) for _ in range(50)]
    assert all(linker("Marie Curie left Warsaw.").mentions for linker in linkers)
    assert psutil.Process().num_fds() <= before


def test_a_file_is_mapped_once_for_as_long_as_a_view_of_it_lives(large_array):
    before = psutil.Process().num_fds()
    arrays = [map_array(large_array) for _ in range(300)]
    assert psutil.Process().num_fds() <= before
    assert maps_of(large_array) == 1
    assert arrays[0].values.readonly
    last = np.asarray(arrays[0].values)[-1:]
    del arrays
    assert last == LARGE[-1]
    del last
    assert maps_of(large_array) == 0


def test_a_map_outlasts_its_file_and_is_not_taken_for_the_next(large_array, tmp_path):
    old = map_array(large_array).values
    shutil.rmtree(tmp_path / "index")
    write_array(tmp_path, "large", LARGE + 1)
    assert np.array_equal(map_array(large_array).values, LARGE + 1)
    assert np.array_equal(old, LARGE)


def test_writing_to_a_private_map_changes_no_other(large_array):
    shared, private = map_array(large_array).values, map_array(large_array, private=True).values
    private[0] = 7
    assert (private[0], shared[0], map_array(large_array, private=True).values[0]) == (7, 0, 0)


def test_a_wiki_lets_go_of_its_index_without_the_garbage_collector(demo_kb, tmp_path):
    def open_copies():
        return sum(type(kb) is KnowledgeBase and kb.folder == tmp_path / "kb" for kb in gc.get_objects())

    shutil.copytree(demo_kb, tmp_path / "kb")
    gc.disable()
    try:
        wiki = wikinym.Wiki(tmp_path / "kb")
        assert wiki.article("Marie Curie").text
        assert open_copies() == 1
        del wiki
        assert open_copies() == 0
    finally:
        gc.enable()
