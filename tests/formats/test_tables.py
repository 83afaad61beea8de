import csv
import io
import random
import re

import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from wikinym import WikinymError
from wikinym.files.compression import compress
from wikinym.files.reading import open_text, read_text
from wikinym.files.writing import create
from wikinym.formats.tables import BadRow, Table, open_table

ROWS = [{"id": "1", "text": "Oslo, Norway; cold"}, {"id": "2", "text": "Zürich"}]


def rows_of(text, required=("text",)):
    return [row for _, row in Table(io.StringIO(text, newline=""), "t.csv", required, ["id"])]


@pytest.mark.parametrize(
    "text",
    [
        'id,text\n1,"Oslo, Norway; cold"\n2,Zürich\n',
        'id;text\r\n1;"Oslo, Norway; cold"\r\n2;Zürich',
        "id\ttext\r1\tOslo, Norway; cold\r2\tZürich\r",
        '"id", "text"\n1, "Oslo, Norway; cold"\n2, Zürich\n',
        'sep=;\n ID ;Text\n1;"Oslo, Norway; cold"\n2;Zürich\n',
        'My texts,\n,\nid,text\n\n1,"Oslo, Norway; cold"\n,\n2,Zürich\n,\n',
        ',id,text,\n,1,"Oslo, Norway; cold",\n,id,text,\n,2,Zürich,\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tables_as_spreadsheets_save_them(tmp_path, text, encoding):
    (tmp_path / "t.csv").write_bytes(text.encode(encoding))
    with open_table(tmp_path / "t.csv", ["text"], ["id"]) as table:
        assert [row for _, row in table] == ROWS


@given(st.lists(st.text('ab,;\t"\r\n é', max_size=8), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_the_csv_module_writes_is_read_back(texts, delimiter):
    # Such a cell reads as two rows of a file without quoting too. The next test has those.
    assume(delimiter != "\t" or not any(re.search(r"[\r\n].*\t", text) for text in texts))
    file = io.StringIO(newline="")
    csv.writer(file, delimiter=delimiter).writerows([("id", "text"), *enumerate(texts)])
    assert [row["text"] for row in rows_of(file.getvalue())] == texts


CELL_PIECES = [
    "Oslo",
    " ",
    ",",
    ";",
    "|",
    "\t",
    '"',
    "'",
    "\n",
    "\r\n",
    "é",
    "\\",
    "text",
    "id",
    "\nid;text\n",
    "| text |",
]


def written_by(writer, columns, rows, delimiter):
    if writer == "pandas":
        return pd.DataFrame(rows, columns=columns).to_csv(sep=delimiter, index=False)
    if writer == "polars":
        return pl.DataFrame(rows, columns, orient="row").write_csv(separator=delimiter)
    file = io.StringIO(newline="")
    quoting = csv.QUOTE_ALL if writer == "all quoted" else csv.QUOTE_MINIMAL
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([columns, *rows])
    return file.getvalue()


@pytest.mark.parametrize("writer", ["csv", "all quoted", "pandas", "polars"])
def test_random_tables_come_back_row_for_row(writer):
    chance = random.Random(writer)
    refused = 0
    for _ in range(400):
        columns = ["text", *chance.sample(["id", "my, notes", "url"], chance.randint(0, 3))]
        chance.shuffle(columns)
        delimiter = chance.choice(",;\t|")
        rows = [
            ["".join(chance.choices(CELL_PIECES, k=chance.randint(0, 6))) for _ in columns]
            for _ in range(chance.choice([1, 3, 30]))
        ]
        # A row of blanks, or one that repeats the header, is no row.
        rows = [row for row in rows if "".join(row).strip() and row != columns]
        try:
            found = rows_of(written_by(writer, columns, rows, delimiter))
        except WikinymError as error:
            # The same bytes are other rows of a file without quoting.
            assert delimiter == "\t" and "--input-format tsv" in str(error)
            refused += 1
        else:
            assert found == [dict(zip(columns, row, strict=True)) for row in rows]
    assert refused < 20


@pytest.mark.parametrize(
    "cell", ["Notes:\n| id | text | url |\n|---|---|---|\n| 1 | a | b |", "a | text | b", "a;text;b\n" * 80]
)
def test_no_line_of_a_cell_is_taken_for_the_header(cell):
    assert [row["text"] for row in rows_of(f'id,text\n1,first\n2,"{cell}"\n3,last\n')] == ["first", cell, "last"]
    with pytest.raises(WikinymError, match="no header row with 'text'"):
        rows_of(f'id,body\n1,"{cell}"\n2,last\n')


def test_a_single_column_loses_no_row():
    assert [row["text"] for row in rows_of('text\nOslo\ntext\n""\n')] == ["Oslo", "text", ""]
    with pytest.raises(WikinymError, match="no header row"):
        rows_of("body\nOslo\ntext\nRome\n")


def test_columns_of_one_name_all_come_out():
    assert list(rows_of("text,a 4,a,a\nOslo,1,2,3\n")[0].values()) == ["Oslo", "1", "2", "3"]


def test_one_column_keeps_its_commas():
    assert rows_of('text\nOslo, Norway\n"a; b"\n') == [{"text": "Oslo, Norway"}, {"text": "a; b"}]


def test_tabs_without_quoting_keep_quotation_marks():
    assert [row["text"] for row in rows_of('id\ttext\n1\t"Hi," she said\n2\t"Open\n3\tx\n')] == [
        '"Hi," she said',
        '"Open',
        "x",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,text\n1,"two\nlines"\n2,Oslo, Norway\n', "t.csv, line 4: the row has more than"),
        ("id,text\n1\n", "t.csv, line 2: the row has 1 of"),
        ('id,text\n1,"open\n2,b\n', "t.csv, line 2: the quoting is broken"),
        ("id,body\n1,a\n2,text\n", "no header row with 'text'. It starts with 'id', 'body'"),
        ("text,text\na,b\n", "two columns are called 'text'"),
        ("\n\n", "is empty"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(WikinymError, match=message):
        rows_of(text)


def test_a_broken_quotation_spoils_only_its_own_row():
    rows = list(Table(io.StringIO('id,text\n1,"open\n2,b\n3,"c"\n'), "t.csv", ["text"]).rows())
    assert [(line, isinstance(row, BadRow)) for line, row in rows] == [(2, True), (3, False), (4, False)]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
@pytest.mark.parametrize("is_url", [False, True])
def test_files_come_back_with_their_line_ends(tmp_path, suffix, is_url):
    location = f"{'memory://' if is_url else ''}{tmp_path}/a.txt{suffix}"
    with create(location) as file:
        file.write("a\r\nü\rb\n".encode("utf-16"))
    assert read_text(location) == "a\r\nü\rb\n"


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_a_compressed_file_that_is_cut_short_is_named(tmp_path, suffix):
    path = tmp_path / f"a.txt{suffix}"
    with create(path) as file:
        file.write(str(list(range(5000))).encode())
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(WikinymError, match=f"a.txt{suffix} is cut short or damaged"):
        read_text(path)


def test_bytes_that_are_not_text_are_found_by_line(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"line\n" * 50_000 + "Zürich\nmore\n".encode("latin-1"))
    with pytest.raises(WikinymError, match="line 50001: the byte 0xFC"), open_text(tmp_path / "a.txt") as file:
        list(file)


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_content_tells_the_compression_and_a_damaged_later_stream_is_noticed(tmp_path, suffix):
    first, second = compress(b"first\n", suffix), compress(random.Random(0).randbytes(50_000).hex().encode(), suffix)
    (tmp_path / "a").write_bytes(first + first)
    (tmp_path / f"b{suffix}").write_bytes(b"BZh9 is no signature here\n")
    assert read_text(tmp_path / "a") + read_text(tmp_path / f"b{suffix}") == "first\nfirst\nBZh9 is no signature here\n"
    (tmp_path / "a").write_bytes(first + b"??" + second[2:])
    with pytest.raises(WikinymError, match="damaged"):
        read_text(tmp_path / "a")
