"""Files of the right size and header whose content has changed."""

import shutil

import pytest

import wikinym
from wikinym import WikinymError
from wikinym.kb.store import KnowledgeBase


def flip(path, position):
    content = bytearray(path.read_bytes())
    content[position] ^= 1
    path.write_bytes(content)


@pytest.fixture(scope="module")
def large_kb(make_dump):
    dump = make_dump({"Names": " ".join(f"[[Name x{number}]]" for number in range(6000))})
    return wikinym.build(dump, dump.parent / "kb", partial=True, workers=1)


@pytest.fixture(params=["whole", "slim"])
def kb(request, large_kb, tmp_path):
    if request.param == "slim":
        wikinym.export(large_kb, "linker", tmp_path / "kb")
    else:
        shutil.copytree(large_kb, tmp_path / "kb")
    return tmp_path / "kb"


def test_a_change_at_the_end_of_any_array_is_found_on_opening(kb):
    for path in (kb / "index").glob("*.array"):
        flip(path, -1)
        with pytest.raises(WikinymError, match=f"damaged: .*{path.name}"):
            wikinym.load(kb)
        flip(path, -1)
    assert wikinym.load(kb).lookup("Name x7")


@pytest.mark.parametrize("start", [0.1, 0.3, 0.55, 0.8])
def test_a_hole_of_zeros_is_found_on_opening(kb, start):
    path = kb / "index" / "name_rows.array"
    size = path.stat().st_size
    with path.open("r+b") as file:
        file.seek(int(size * start))
        file.write(bytes(size // 7))
    with pytest.raises(WikinymError, match=r"name_rows\.array has changed"):
        wikinym.load(kb)


def test_the_language_file_of_another_knowledge_base_is_refused(kb, german_kb):
    shutil.copyfile(german_kb / "language.json", kb / "language.json")
    with pytest.raises(WikinymError, match=r"language\.json has changed"):
        wikinym.load(kb)


def test_verify_finds_a_change_between_the_samples(kb):
    flip(kb / "index" / "name_rows.array", 2000)
    opened = KnowledgeBase(kb)
    with pytest.raises(WikinymError, match=r"name_rows\.array does not match"):
        opened.verify()
