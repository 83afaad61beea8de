"""Linking without models, on the miniature wikis."""

import pickle
import subprocess
import sys
import unicodedata
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wikinym
from wikinym import WikinymError

PIECES = [
    "Marie Curie",
    "Curie",
    "Paris",
    "New York Times",
    "Oslo's",
    "US",
    "the",
    "She",
    "jazz",
    " ",
    ". ",
    "\n",
    "🙂",
    "-",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map(" ".join)


@pytest.fixture(scope="module", params=[False, True], ids=["default", "dictionary_only"])
def linker(request, demo_kb):
    return wikinym.load(demo_kb, dictionary_only=request.param)


def links(linker, text, **options):
    return [(mention.text, mention.title) for mention in linker(text, **options).mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("🙂 Oslo", [("Oslo", "Oslo")]),
        ("To Oslo.\r\nTo Berlin.\r\n", [("Oslo", "Oslo"), ("Berlin", "Berlin")]),
        ("New York Times staff", [("New York Times", "The New York Times")]),
        ("Gate 02 was -5 today.", []),
        ("Oslo's port", [("Oslo", "Oslo")]),
        ("McDonald's menu", [("McDonald's", "McDonald's")]),
        ("McDonald’s menu", [("McDonald’s", "McDonald's")]),
        ("Tell us who won.", []),
        ("tell us who won", []),
        ("Norway or NORWAY", [("Norway", "Norway"), ("NORWAY", "Norway")]),
        ("Oslo froze.", [("Oslo", "Oslo")]),
        ("trains to oslo", [("oslo", "Oslo")]),
        ("Barack\nObama spoke.", [("Barack\nObama", "Barack Obama")]),
        (
            "The Bank of Scotland is a bank in Scotland.",
            [("Bank of Scotland", "Bank of Scotland"), ("Scotland", "Scotland")],
        ),
        ("", []),
    ],
)
def test_cases(linker, text, expected):
    assert links(linker, text) == expected


def test_decomposed_letters_keep_their_offsets(linker):
    text = unicodedata.normalize("NFD", "Zoë saw Zürich.")
    [mention] = linker(text).mentions
    assert (mention.title, text[mention.start : mention.end]) == ("Zürich", "Zu\u0308rich")


def test_a_name_after_a_megabyte_of_filler(linker):
    [mention] = linker("and so on " * 100_000 + "Oslo").mentions
    assert (mention.start, mention.title) == (1_000_000, "Oslo")


def test_german_case_umlauts_and_genitive(german_kb):
    linker = wikinym.load(german_kb)
    assert links(linker, "Carl Schlechter spielte.") == [("Carl Schlechter", "Carl Schlechter")]
    for text in ("Es wird schlechter.", "Wir haben das gemacht.", "Gemacht haben wir das."):
        assert not {title for _, title in links(linker, text, concepts=True)} & {"Carl Schlechter", "Gemächt"}
    assert links(linker, "Er sah Hamburgs Hafen.")[0] == ("Hamburgs", "Hamburg")


def test_unspaced_text_and_particles(chinese_kb, korean_kb):
    assert [(m.start, m.end) for m in wikinym.load(chinese_kb)("我住在北京。").mentions] == [(3, 5)]
    korean = wikinym.load(korean_kb)
    assert [(m.start, m.end) for m in korean("서울에서 만났다.").mentions] == [(0, 2)]
    assert links(korean, "서울내기를 만났다.") == []


def test_a_surname_joins_its_full_name(linker):
    document = linker("Curie wrote. Pierre Curie taught in Paris, and Curie stayed.")
    [person, city] = document.entities
    assert (person.title, len(person.mentions), city.title) == ("Pierre Curie", 3, "Paris")
    assert city.first_sentence.startswith("Paris is")


def test_concepts_only_on_request(linker):
    text = "He plays jazz in Chicago."
    assert links(linker, text) == [("Chicago", "Chicago")]
    assert [(m.title, m.kind) for m in linker(text, concepts=True).mentions] == [
        ("Jazz", "concept"),
        ("Chicago", "name"),
    ]


def test_given_spans_are_all_kept(linker):
    text = "Zzyzx and OsloPass near Paris"
    assert links(linker, text, spans=[(24, 29), (0, 5), (10, 14), (5, 6)]) == [
        ("Zzyzx", None),
        (" ", None),
        ("Oslo", "Oslo"),
        ("Paris", "Paris"),
    ]


def test_runners_up(linker):
    [mention] = linker("I saw Paris.", candidates=2, explain=True).mentions
    first, second = mention.candidates
    assert (first.title, first.score) == (mention.title, mention.score)
    assert second.title != first.title and second.score < first.score
    assert list(mention.explanation) == ["commonness"]


@pytest.mark.parametrize(
    "options", [{"spans": [(0, 9)]}, {"spans": [(2, 2)]}, {"spans": [(-1, 2)]}, {"threshold": 2}, {"candidates": -1}]
)
def test_bad_options(linker, options):
    with pytest.raises(WikinymError):
        linker("Oslo", **options)


def test_only_text_is_linked(linker):
    with pytest.raises(TypeError, match="not bytes"):
        linker(b"Oslo")
    with pytest.raises(TypeError, match="many texts"):
        linker.pipe("Oslo")


@given(text=TEXTS, concepts=st.booleans(), references=st.booleans())
def test_mentions_are_sorted_slices_that_never_overlap(linker, text, concepts, references):
    position = 0
    for mention in linker(text, concepts=concepts, references=references).mentions:
        assert position <= mention.start < mention.end
        assert mention.text == text[mention.start : mention.end] and 0 <= mention.score <= 1
        position = mention.end


@given(text=TEXTS, thresholds=st.tuples(st.floats(0, 1), st.floats(0, 1)).map(sorted))
def test_a_lower_threshold_only_adds_links(linker, text, thresholds):
    low, high = ({(m.start, m.end, m.id) for m in linker(text, threshold=t).mentions if m.id} for t in thresholds)
    assert high <= low


def test_pipe_is_lazy_ordered_and_the_same_for_any_workers(linker):
    def texts():
        return (f"{number} {PIECES[number % 5]} left Warsaw." for number in count())

    expected = [linker(text) for text in islice(texts(), 3000)]
    for workers in (1, 3):
        assert list(islice(linker.pipe(texts(), workers=workers), 3000)) == expected


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("number", [0, 50, 3000])
def test_pipe_gives_every_document_before_the_error_of_its_source(linker, workers, number):
    def texts():
        yield from (f"Oslo had {each} trams." for each in range(number))
        raise ConnectionError("the database went away")

    documents = linker.pipe(texts(), workers=workers)
    assert [each.text for each in islice(documents, number)] == list(islice(texts(), number))
    with pytest.raises(ConnectionError):
        next(documents)


def test_linkers_and_documents_pickle(linker):
    document = linker("Oslo froze.")
    assert pickle.loads(pickle.dumps(linker))("Oslo froze.") == document == pickle.loads(pickle.dumps(document))


def test_linking_loads_nothing_heavy(demo_kb):
    program = f"import sys, wikinym; wikinym.load({str(demo_kb)!r})('Oslo').entities; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "wikinym.linking.engine" in loaded
    assert not loaded & {"duckdb", "lightgbm", "starlette", "numpy", "pyarrow", "rich"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Pierre Curie taught. Mr Curie left.", ["Pierre Curie"]),
        ("Barack Obama spoke. Mrs Obama left.", []),
        ("Mrs. Obama left.", []),
        ("Marie Curie met Pierre Curie. Mrs Curie left, and Mr. Curie stayed.", ["Marie Curie", "Pierre Curie"]),
        ("Pierre Curie met Marie Curie. Mr Curie left, and Mrs Curie stayed.", ["Pierre Curie", "Marie Curie"]),
        ("Mr Curie wrote. Marie Curie met Pierre Curie.", ["Pierre Curie"]),
    ],
)
def test_a_surname_after_a_title_is_not_someone_of_the_other_gender(demo_kb, text, expected):
    mentions = wikinym.load(demo_kb)(text).mentions
    assert [mention.title for mention in mentions if mention.text in ("Curie", "Obama")] == expected


@pytest.mark.parametrize(
    "text", ["We Will Miss Barack Obama", "The guest of Queen Barack Obama left.", "The chief of MS Barack Obama left."]
)
def test_a_word_like_a_title_does_not_unlink_a_full_name(demo_kb, text):
    assert "Barack Obama" in [mention.title for mention in wikinym.load(demo_kb)(text).mentions]


def test_the_last_word_of_a_name_is_no_title(demo_kb):
    mentions = wikinym.load(demo_kb)(
        "Barack Obama came. At Notre Dame Obama spoke.", spans=[(0, 12), (22, 32), (33, 38)]
    )
    assert mentions.mentions[-1].title == "Barack Obama"


def test_names_are_found_at_every_place_in_a_long_text(linker):
    """The spotter works in blocks of tokens, and a name may lie across two."""
    found = links(linker, "The Bank of Scotland is not in Oslo. " * 300 + "it is " * 300 + "Bank of Scotland, " * 300)
    assert [title for _, title in found] == ["Bank of Scotland", "Oslo"] * 300 + ["Bank of Scotland"] * 300
