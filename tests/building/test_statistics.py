"""The counts of a build, against a plain count over a random wiki."""

import random
from collections import Counter, defaultdict

import duckdb
import pytest

import wikinym
from wikinym.kb import sql
from wikinym.kb.store import KnowledgeBase

WORDS = ["Alba", "alba", "ALBA", "Bure", "bure", "Cair", "Dún", "Dun", "Ébor", "Fal", "of", "Гай"]


def random_wiki(draw):
    """Each page is a list of sentences, and each of those a list of (words, target or None)."""
    titles = [f"Page{letter}{other}" for letter in "abcde" for other in "abcdefgh"]
    names = [tuple(draw.choices(WORDS, k=draw.randint(1, 4))) for _ in range(120)]

    def piece():
        return draw.choice(names), draw.choice(titles[: draw.choice((3, 40))]) if draw.random() < 0.3 else None

    return {
        title: [[piece() for _ in range(draw.randint(1, 6))] for _ in range(draw.randint(1, 9))] for title in titles
    }


def wikitext(sentences):
    def written(words, target):
        return f"[[{target}|{' '.join(words)}]]" if target else " ".join(words)

    return "\n\n".join(" ".join(written(*piece) for piece in sentence) + " ;" for sentence in sentences)


def plain_counts(pages):
    senses, mentions, documents, linkers = Counter(), Counter(), defaultdict(set), defaultdict(set)
    for title, sentences in pages.items():
        for sentence in sentences:
            words = [word for piece, _ in sentence for word in piece]
            for name in (" ".join(words[a:b]) for a in range(len(words)) for b in range(a + 1, len(words) + 1)):
                mentions[name] += 1
                documents[name].add(title)
            for piece, target in sentence:
                if target and target != title:
                    senses[" ".join(piece), target] += 1
                    linkers[" ".join(piece)].add(title)
    return senses, {name: (mentions[name], len(documents[name]), len(linkers[name])) for name in linkers}


@pytest.mark.parametrize(("seed", "batch_rows", "floor"), [(0, 7, 0), (1, 1 << 17, 0), (2, 2, 0.3)])
def test_senses_and_uses_equal_a_plain_count(make_dump, tmp_path, monkeypatch, seed, batch_rows, floor):
    monkeypatch.setattr(sql, "BATCH_ROWS", batch_rows)
    pages = random_wiki(random.Random(seed))
    dump = make_dump({title: wikitext(sentences) for title, sentences in pages.items()})
    tables = wikinym.build(dump, tmp_path / "kb", commonness_floor=floor, workers=1) / "tables"
    senses, uses = plain_counts(pages)
    links = Counter(name for name, _ in senses.elements())
    senses = {pair: count for pair, count in senses.items() if count >= floor * links[pair[0]]}

    found = duckdb.sql(f"""
        SELECT name, title, count FROM '{tables}/senses.parquet' JOIN '{tables}/names.parquet' USING (name_id)
        JOIN '{tables}/entities.parquet' USING (entity) WHERE count > 0""").fetchall()
    assert {(name, title): count for name, title, count in found} == senses
    found = duckdb.sql(
        f"SELECT name, mentions, documents, linked_documents FROM '{tables}/names.parquet' WHERE links > 0"
    )
    assert {name: tuple(counts) for name, *counts in found.fetchall()} == {name: uses[name] for name, _ in senses}

    linker = wikinym.load(tmp_path / "kb")
    for name in {name for name, _ in senses}:
        counts = [sense.count for sense in linker.lookup(name)[0].senses]
        assert counts == sorted((count for (other, _), count in senses.items() if other == name), reverse=True)


def test_the_links_to_a_page_and_its_neighbours_equal_a_plain_count(make_dump, tmp_path):
    draw = random.Random(0)
    titles = [f"Page{number}" for number in range(60)]
    pages = {
        title: [other for other in draw.choices(titles, k=draw.randint(1, 4)) if other != title] for title in titles
    }
    dump = make_dump({title: "See " + " ".join(f"[[{other}]]" for other in links) for title, links in pages.items()})
    kb = KnowledgeBase(wikinym.build(dump, tmp_path / "kb", workers=1))
    rows = {title: kb.find_entity(title) for title in titles}
    # As `entity_id` in kb/profiles.pxd.
    by_id = {(row + 1) * 0x9E3779 & 0xFFFFFF: title for title, row in rows.items()}
    complete = 0
    for title, row in rows.items():
        assert list(kb.groups("wiki_links_in")[row]) == [n for n, links in enumerate(pages.values()) if title in links]
        expected = Counter(pages[title])
        for subject, links in pages.items():
            for place in (place for place, other in enumerate(links) if other == title):
                expected.update([subject, *(other for other in links[max(place - 2, 0) : place + 3] if other != title)])
        found = Counter({by_id[item >> 8]: item & 255 for item in kb.groups("neighbours")[row] if item})
        # A full bucket loses its rarest.
        assert found <= expected
        complete += found == expected
    assert complete >= 0.9 * len(titles)
