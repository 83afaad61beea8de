"""What decides the content of a corpus."""

from typing import Literal, Self, get_args

import msgspec

from wikinym.errors import WikinymError

Format = Literal["conll", "jsonl", "parquet", "spacy"]
Labels = Literal["four", "three", "fine"]
Recipe = Literal["default", "paper"]
TagScheme = Literal["iob2", "iob1"]

SPLITS = ("train", "dev", "test")
DEFAULT_MIN_CONFIDENCE = 0.7


class CorpusSettings(msgspec.Struct, frozen=True, kw_only=True):
    formats: tuple[Format, ...]
    labels: Labels
    scheme: TagScheme
    recipe: Recipe
    pipeline: str | None
    max_sentences: int | None
    max_tokens: int | None
    max_per_label: int | None
    max_alike: int
    nameless_share: float
    min_confidence: float
    keep_incomplete: bool
    dev_share: float
    test_share: float
    seed: int

    def checked(self) -> Self:
        choices = [*((each, Format) for each in self.formats), (self.labels, Labels)]
        for value, kind in (*choices, (self.scheme, TagScheme), (self.recipe, Recipe)):
            if value not in get_args(kind):
                raise WikinymError(f"{value!r} is not one of {', '.join(get_args(kind))}.")
        if not self.formats:
            raise WikinymError(f"Name at least one format of {', '.join(get_args(Format))}.")
        for name in ("max_sentences", "max_tokens", "max_per_label", "max_alike"):
            if (value := getattr(self, name)) is not None and not 1 <= value < 2**63:
                raise WikinymError(f"{_option(name)} must be a number of at least 1, not {value}.")
        for name in ("nameless_share", "min_confidence", "dev_share", "test_share"):
            if not 0 <= getattr(self, name) <= 1:
                raise WikinymError(f"{_option(name)} is a share from 0 to 1, not {getattr(self, name)}.")
        if self.dev_share + self.test_share > 1:
            raise WikinymError("--dev-share and --test-share add up to more than 1.")
        if not 0 <= self.seed < 2**63:
            raise WikinymError(f"--seed must be from 0 to 2**63 - 1, not {self.seed}.")
        if self.pipeline and "conll" not in self.formats:
            raise WikinymError("--pipeline adds columns to CoNLL files, so it needs the format conll.")
        return self


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
