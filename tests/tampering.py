"""Linker files that are damaged, and ones that are well-formed but wrong. The tests and a benchmark share this."""

import contextlib
import json
import os
import random
from collections import Counter
from unittest import mock

import msgspec
import numpy as np

import wikinym
from wikinym import WikinymError
from wikinym.exports.linker_file import Packing
from wikinym.kb import linker_file
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.several import Linkers

ODD_NUMBERS = [0, 1, -1, 2, 3, 7, 255, 2**15, 2**16 - 1, 2**24, 2**30, 2**31 - 1, 2**31, 2**32 - 1, 2**62, 2**64 - 1]
ODD_FLOATS = [0, -1, 1e6, -1e6, 1e-38, 1e38, float("inf"), float("nan")]
ODD_STRINGS = ["", " ", ".", "a b", "\0", "\u0301", "🙂", "x" * 300, "../x", "{0.x}", "%s", "(a+)+$", "class+9", "PER"]


@contextlib.contextmanager
def damage(path, chance):
    """Change the file as a disk or a transfer might, and then restore it. Its start is hit more often than the rest."""
    size = path.stat().st_size
    start = int(size * chance.random() ** chance.choice([1, 1, 8]))
    kind = chance.choice(["bit", "bit", "bytes", "zeros", "moved", "cut", "longer"])
    length = {"bit": 1, "cut": size, "longer": 0}.get(kind, chance.choice([2, 8, 512, 4096]))
    with path.open("r+b", buffering=0) as file:
        before = os.pread(file.fileno(), length, start)
        if kind in ("cut", "longer"):
            file.truncate(start if kind == "cut" else size + chance.randint(1, 100))
        else:
            after = {
                "bytes": chance.randbytes(len(before)),
                "zeros": bytes(len(before)),
                "moved": os.pread(file.fileno(), len(before), chance.randrange(size)),
            }.get(kind, b"")
            if before.startswith(after):
                after = bytes([before[0] ^ 1 << chance.randrange(8)])
            os.pwrite(file.fileno(), after, start)
        try:
            yield
        finally:
            os.pwrite(file.fileno(), before, start)
            file.truncate(size)


def errors_of_damage(path, count, seed=0):
    """The message for each damaged state of the file. None stands for one that opened."""
    chance = random.Random(seed)
    for _ in range(count):
        with damage(path, chance):
            try:
                wikinym.load(path)
                yield None
            except WikinymError as error:
                yield str(error)


def parts_of(path):
    kb = KnowledgeBase(path)
    arrays = {name: np.array(kb.array(name)) for name in kb.manifest.arrays}
    return msgspec.to_builtins(kb.manifest), msgspec.to_builtins(kb.language), arrays


def write_parts(path, manifest, language, arrays):
    """With right checksums, whatever the parts are."""
    manifest = linker_file.Manifest(**manifest | {"arrays": dict.fromkeys(arrays, 0) | manifest["arrays"]})
    path.unlink(missing_ok=True)
    with path.open("wb") as file:
        Packing(manifest, language, {name: values.data for name, values in arrays.items()}).write(file)
    return path


def wrong_array(values, chance):
    """Values that are moved about stay in their range, so that these often pass the checks."""
    values = values.copy()
    kind = chance.choice(["odd", "odd", "step", "swap", "shuffle", "fill", "noise", "length"])
    if kind == "length" or not len(values):
        return np.resize(values, chance.choice([0, len(values) // 2, max(len(values) - 1, 0), len(values) + 4]))
    random_numbers = np.random.default_rng(chance.getrandbits(32))
    width = chance.choice([width for width in (1, 1, 2, 3, 4, 5) if len(values) % width == 0])
    column = values[chance.randrange(width) :: width]
    places = random_numbers.integers(len(column), size=chance.choice([1, len(column) // 8 + 1]))
    odd = chance.choice(ODD_FLOATS) if values.dtype.kind == "f" else np.uint64(chance.choice(ODD_NUMBERS) % 2**64)
    odd = np.array(odd).astype(values.dtype)
    if kind == "odd":
        column[places] = odd
    elif kind == "step":
        column[places] += np.array(chance.choice([-1, 1])).astype(values.dtype)
    elif kind == "swap":
        column[places] = column[places[::-1] - 1]
    elif kind == "shuffle":
        random_numbers.shuffle(column)
    elif kind == "fill":
        column[:] = chance.choice([odd, column.max()])
    else:
        column[:] = np.frombuffer(random_numbers.bytes(column.nbytes), values.dtype)
    return values


def wrong_value(value, chance):
    """A copy of JSON in which one thing is odd."""
    if isinstance(value, dict) and value:
        key = chance.choice(list(value))
        rest = {other: value[other] for other in value if other != key}
        kind = chance.choice(["value"] * 6 + ["gone", "key"])
        if kind == "value":
            return value | {key: wrong_value(value[key], chance)}
        return rest if kind == "gone" else rest | {chance.choice(ODD_STRINGS): value[key]}
    if isinstance(value, list | tuple) and value:
        place = chance.randrange(len(value))
        changed = [*value[:place], wrong_value(value[place], chance), *value[place + 1 :]]
        return chance.choice(
            [changed, changed, [], value[:place], value[::-1], value * 20, value[place : place + 1] * 200]
        )
    if isinstance(value, dict):
        return {chance.choice("aeS.-é"): chance.choice(ODD_STRINGS)}
    if isinstance(value, bool):
        return not value
    if isinstance(value, float):
        return chance.choice(ODD_FLOATS[:6])
    if isinstance(value, int):
        return chance.choice([*ODD_NUMBERS, value + 1, value - 1])
    return [chance.choice(ODD_STRINGS)] if isinstance(value, list | tuple) else chance.choice(ODD_STRINGS)


def wrong_parts(parts, chance):
    manifest, language, arrays = parts[0], parts[1], dict(parts[2])
    for _ in range(chance.choice([1, 1, 2, 3])):
        kind = chance.choice(["array"] * 12 + ["description"] * 3 + ["language"] * 3 + ["manifest"] * 2)
        if kind == "array":
            name = chance.choice(list(arrays))
            arrays[name] = wrong_array(arrays[name], chance)
        elif kind == "description" and (names := [name for name in arrays if name.endswith("_description")]):
            name = chance.choice(names)
            described = wrong_value(json.loads(parts[2][name].tobytes()), chance)
            arrays[name] = np.frombuffer(json.dumps(described).encode(), np.uint8)
        elif kind == "language":
            section = chance.choice(["text", "names", "corpus", "references"])
            language = language | {section: wrong_value(language[section], chance)}
        else:
            field = chance.choice(["counts"] * 6 + ["sorted_titles", "language", "article_url", "wiki", "built_by"])
            manifest = manifest | {field: wrong_value(manifest[field], chance)}
    return manifest, language, arrays


def use(path, text, model=None):
    """Everything that reads the index of a linker."""
    wikinym.load(path, dictionary_only=True)(text, concepts=True)
    linker = wikinym.load(path)
    Linkers({"one": linker, "other": linker}).choose(text)
    document = linker(text, candidates=3, explain=True, threshold=0)
    linker(text.lower(), concepts=True)
    linker(text, spans=[(mention.start, mention.end) for mention in document.mentions], types=["PER"])
    for entity in document.entities[:8]:
        linker.lookup(entity.mentions[0].text)
        linker.kb.find_id(entity.id or "Q1")
    for row in range(0, linker.kb.entity_count, linker.kb.entity_count // 8 + 1):
        linker.names.synonyms(row)
    linker(text, references=True)
    if model:
        wikinym.load(path, model=model)(text)


def outcomes_of_wrong_files(path, text, count, seed=0, model=None):
    """How many of them are refused, and how many link. Any other end is a failure.

    Each array is copied out of the file, so that a sanitizer sees a read past its end.
    """
    parts, outcomes, wrong = parts_of(path), Counter(), path.with_name("wrong.wikinym")
    with mock.patch.object(linker_file, "MAPPED_FROM", 1 << 62):
        for number in range(seed, seed + count):
            try:
                use(write_parts(wrong, *wrong_parts(parts, random.Random(number))), text, model)
                outcomes["linked"] += 1
            except WikinymError:
                outcomes["refused"] += 1
            except Exception as error:
                error.add_note(f"The wrong file with the seed {number} of {path.name}")
                raise
    return outcomes
