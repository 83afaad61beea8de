import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wikinym.languages import load_language
from wikinym.text.tokens import Tokens

ENGLISH, GERMAN = Tokens(load_language("en")), Tokens(load_language("de"))
AWKWARD = st.text("aB.,3 \n\r\t'’\"-–()!?。:é\u0301\u200d\u00ad🙂서울北京ไทยאב\ud800\0", max_size=60)


def words(text, tokens=ENGLISH):
    tokens.load(text)
    return [text[start:end] for start, end in tokens.spans()]


def sentences(text, tokens=ENGLISH):
    tokens.load(text)
    return [text[start:end] for start, end in tokens.sentences()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. J.K. Rowling's U.S. tour", ["Mr.", "J.K.", "Rowling", "'", "s", "U.S.", "tour"]),
        ("3.5 of 1,000, e.g. 7.", ["3.5", "of", "1,000", ",", "e.g.", "7", "."]),
        ("World War I. The end", ["World", "War", "I", ".", "The", "end"]),
        ("Zu\u0308rich–Bern", ["Zu\u0308rich", "–", "Bern"]),
        ("住在北京。OK", ["住", "在", "北", "京", "。", "OK"]),
        ("", []),
    ],
)
def test_tokens(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Lee left the U.S. in May.", "She is back."],
        ["He is in the U.S.", "The rest are not."],
        ['"Go."', "He went (at last).", "Why?"],
        ["A line that was\nwrapped goes on.", "This is new."],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_sentences_without_spaces_and_with_ordinals():
    assert sentences("我住在北京。你呢？") == ["我住在北京。", "你呢？"]
    assert sentences("Es war am 3. Mai. Er ging.", GERMAN) == ["Es war am 3. Mai.", "Er ging."]


@given(st.text() | AWKWARD)
def test_tokens_are_in_order_and_leave_out_only_blanks(text):
    ENGLISH.load(text)
    position, left_out = 0, ""
    for start, end in ENGLISH.spans():
        assert position <= start < end <= len(text)
        assert not any(map(str.isspace, text[start:end]))
        position, left_out = end, left_out + text[position:start]
    for character in left_out + text[position:]:
        assert (
            unicodedata.category(character)[0] in "ZCM"
            or "JUNGSEONG" in (name := unicodedata.name(character))
            or "JONGSEONG" in name
        )


@given(st.text() | AWKWARD)
def test_sentences_hold_every_token_once(text):
    ENGLISH.load(text)
    spans, bounds = ENGLISH.spans(), ENGLISH.sentences()
    assert [span for start, end in bounds for span in spans if start <= span[0] and span[1] <= end] == spans


@given(st.text("aBéÜñ서울. -'", max_size=30))
def test_decomposed_text_has_the_same_tokens(text):
    assert [unicodedata.normalize("NFC", word) for word in words(unicodedata.normalize("NFD", text))] == words(text)


@given(AWKWARD, st.integers(4096 - 60, 4096))
def test_tokens_do_not_depend_on_their_place_in_a_long_text(text, offset):
    """The tokeniser makes room 4,096 characters at a time, and each comma takes some."""
    assert words("," * offset + " " + text)[offset:] == words(text)
