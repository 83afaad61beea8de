import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sources.samples import sql, write

from wikinym.errors import WikinymError
from wikinym.sources import chunks
from wikinym.sources.sql import read_columns, read_table

REDIRECT = "rd_from rd_namespace rd_title rd_interwiki rd_fragment"
REDIRECTS = [
    (5, 0, "O'Neil", "", ""),
    (6, 0, "A_(b),(c);", None, "Life"),
    (7, 0, "Far", "de", ""),
    (8, 14, "É", "", ""),
]


def rows_of(batches):
    return [tuple(row.values()) for batch in batches for row in batch.to_pylist()]


@pytest.mark.parametrize("row_per_line", [False, True])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_both_layouts_give_the_same_rows(tmp_path, row_per_line, line_end):
    path = write(tmp_path / "t.sql.gz", sql("redirect", REDIRECT, REDIRECTS, row_per_line).replace(b"\n", line_end))
    assert rows_of(read_table("redirect", path)) == [(5, 0, "O'Neil"), (6, 0, "A (b),(c);"), (8, 14, "É")]


@pytest.mark.parametrize(
    ("columns", "row", "expected"),
    [
        ("cl_from cl_to cl_sortkey", (1, "Old_ports", b"\xff\x00"), (1, "Old ports", None)),
        ("cl_from cl_to cl_sortkey cl_target_id", (1, "Ports", "", None), (1, "Ports", None)),
        ("cl_from cl_to cl_sortkey cl_target_id", (1, "", "", 9), (1, None, 9)),
        ("cl_from cl_sortkey cl_collation_id cl_target_id", (1, "P", 1, 9), (1, None, 9)),
    ],
)
def test_columns_are_found_by_name(tmp_path, columns, row, expected):
    path = write(tmp_path / "t.sql", sql("categorylinks", columns, [row]))
    assert rows_of(read_table("categorylinks", path)) == [expected]


def test_page_properties(tmp_path):
    rows = [(1, "wikibase_item", "Q42", None), (2, "disambiguation", "", 1e-7), (3, "templatedata", b"\x1f\x8b", None)]
    path = write(tmp_path / "t.sql", sql("page_props", "pp_page pp_propname pp_value pp_sortkey", rows))
    assert rows_of(read_table("page_props", path)) == [(1, 42, False, False), (2, None, True, False)]


def test_a_title_cut_inside_a_character_does_not_stop_the_table(tmp_path):
    rows = [(1, "ru", "Осло".encode()[:-1]), (1, "de", "Oslo")]
    path = write(tmp_path / "t.sql", sql("langlinks", "ll_from ll_lang ll_title", rows))
    assert rows_of(read_table("langlinks", path)) == [(1, "ru", "Осл\ufffd"), (1, "de", "Oslo")]


def test_other_spellings_of_rows(tmp_path):
    text = "CREATE TABLE `t` (`a` int(8), `b` enum('x','y'));\ninsert ignore into `t` (`a`, `b`) values(1 , 'it''s' ) ,"
    text += "(2,_binary 'x'),(3,0x4F73),(4,null);\nREPLACE INTO t VALUES (-5.5e3,'');"
    expected = [(b"1", b"it's"), (b"2", b"x"), (b"3", b"Os"), (b"4", b""), (b"-5.5e3", b"")]
    assert rows_of(read_columns(write(tmp_path / "t.sql", text), ["a", "b"])) == expected


def test_a_table_without_rows_is_empty(tmp_path):
    assert rows_of(read_table("redirect", write(tmp_path / "t.sql", sql("redirect", REDIRECT, [])))) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"INSERT INTO `redirect` VALUES", b""),
        (b" VALUES ", b" SET "),
        (b" VALUES ", b" (`rd_title`) VALUES "),
        (b"(5,0,", b"(5,"),
        (b"(5,0,", b"(5,0,0,"),
        (b"(5,0,", b"(five,0,"),
        (b"CREATE TABLE", b"CREATE VIEW"),
        (b"`rd_title`", b"`rd_name`"),
        (b"`rd_", b"`ll_"),
    ],
)
def test_rows_that_cannot_be_read_are_never_taken_for_an_empty_table(tmp_path, old, new):
    path = write(tmp_path / "t.sql", sql("redirect", REDIRECT, REDIRECTS).replace(old, new))
    with pytest.raises(WikinymError, match=r"t\.sql"):
        rows_of(read_table("redirect", path))


def test_a_file_cut_at_any_byte_is_refused(tmp_path):
    text = sql("redirect", REDIRECT, REDIRECTS)
    for end in range(text.index(b"completed")):
        with pytest.raises(WikinymError, match=r"t\.sql"):
            rows_of(read_table("redirect", write(tmp_path / "t.sql", text[:end])))


TRICKY = st.lists(st.sampled_from([b"'", b"\\", b"),(", b");\n", b"NULL", b"-- ", b"INSERT x VALUES ", b"\0", b"\xff"]))
VALUES = st.one_of(st.none(), st.integers(), st.binary(), TRICKY.map(b"".join))


@given(rows=st.lists(st.tuples(VALUES, VALUES, VALUES)), row_per_line=st.booleans(), chunk_bytes=st.integers(5, 300))
def test_any_values_survive_wherever_the_chunks_end(tmp_path_factory, rows, row_per_line, chunk_bytes):
    path = write(tmp_path_factory.getbasetemp() / "any.sql", sql("t", "a b c", rows, row_per_line))

    def as_read(value):
        return value if isinstance(value, bytes) else b"" if value is None else str(value).encode()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK_BYTES", chunk_bytes)
        assert rows_of(read_columns(path, ["c", "a"])) == [(as_read(a), as_read(c)) for a, _, c in rows]


def test_noise_gives_rows_or_a_clear_error(tmp_path):
    generator = random.Random(3)
    pieces = ["(", ")", ",", "'", "\\", ";", " ", "0x", "0x4", "1", "NULL", "(1,'a'),", "(1,2);", "INSERT t VALUES "]
    outcomes = set()
    for _ in range(1500):
        noise = "".join(generator.choices(pieces, k=generator.randrange(12)))
        path = write(tmp_path / "t.sql", f"CREATE TABLE `t` (`a` int, `b` int);\nINSERT INTO `t` VALUES {noise}")
        try:
            outcomes.add("rows" if rows_of(read_columns(path, ["a", "b"])) else "empty")
        except WikinymError:
            outcomes.add("refused")
    assert outcomes == {"rows", "refused"}


@pytest.mark.parametrize(
    ("name", "table", "count", "first"),
    [
        ("dumps/enwiki-20210701/enwiki-20210701-page.sql.gz", "page", 10, (53221, 0, "Gandalf", False)),
        ("dumps/enwiki-20210701/enwiki-20210701-redirect.sql.gz", "redirect", 138, (10583, 0, "Frodo Baggins")),
        ("formats/aawiki-20260101-categorylinks.sql.gz", "categorylinks", 156, (1341, None, 208)),
    ],
)
def test_real_tables(shared_data, name, table, count, first):
    rows = rows_of(read_table(table, shared_data / name))
    assert (len(rows), rows[0]) == (count, first)
