"""Reads the files of a QLever text index, and fails on anything that QLever would refuse, drop or misread."""

import re
import unicodedata
from collections import Counter
from itertools import groupby
from typing import NamedTuple

import pyoxigraph


class Record(NamedTuple):
    text: str
    words: list[str]
    entities: dict[str, int]


def tokens(text):
    """QLever cuts at every code point that is neither a letter nor a decimal digit."""
    runs = groupby(text, lambda c: unicodedata.category(c).startswith("L") or unicodedata.category(c) == "Nd")
    return ["".join(run) for is_word, run in runs if is_word]


def lines_of(path):
    assert path.is_file(), "the wordsfile is read twice, so it must be a regular file"
    content = path.read_bytes().decode("utf-8")
    assert not content.startswith("\ufeff"), "a byte order mark"
    lines = content.splitlines()
    assert content == "".join(f"{line}\n" for line in lines), "a line end that is not LF"
    assert all(lines), "a blank line"
    return lines


def number(text):
    assert re.fullmatch("[0-9]+", text), f"{text!r} is not an integer"
    return int(text)


def check(folder):
    (wordsfile,), (docsfile,), (graph,) = (folder.glob(f"*.{end}") for end in ("wordsfile.tsv", "docsfile.tsv", "nt"))
    triples = pyoxigraph.parse(path=graph, format=pyoxigraph.RdfFormat.N_TRIPLES)
    vocabulary = {f"<{triple.subject.value}>" for triple in triples}

    records = []
    for line in lines_of(docsfile):
        record_id, _, text = line.partition("\t")
        assert number(record_id) == len(records), "the ids of the docsfile are not dense from 0"
        assert text.strip(), "an empty text falls through to the next"
        records.append(Record(text, [], {}))

    sums, previous = Counter(), 0
    for line in lines_of(wordsfile):
        assert line.count("\t") == 3, "not four columns"
        token, is_entity, record_id, score = line.split("\t")
        assert is_entity in ("0", "1"), "isEntity is not 0 or 1"
        assert previous <= number(record_id), "record ids decrease"
        previous = int(record_id)
        assert previous < len(records), "a record has no text"
        sums[previous, token if is_entity == "1" else token.lower()] += number(score)
        if is_entity == "1":
            assert token in vocabulary, "an entity is not in the graph"
            records[previous].entities[token[1:-1]] = sums[previous, token]
        else:
            records[previous].words.append(token)
    assert all(0 < total <= 65535 for total in sums.values()), "a sum of scores is 0, or beyond 16 bits"
    for record in records:
        assert record.words, "a record without words cannot be found"
        assert record.words == tokens(record.text), "words are not cut as QLever cuts them"
    return records
