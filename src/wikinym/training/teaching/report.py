"""What `train` tells of the model that it has made."""

from typing import Any

import msgspec

from wikinym.training.teaching.validation import FOLDS, Scores

_FEW_MENTIONS = 10


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


class Report(msgspec.Struct):
    """`scores` and `built_in` are cross-validated, or None if that was not done. `str` gives a table."""

    documents: int
    mentions: int
    labels: dict[str, int]
    # How many names it has learnt a sense for.
    names: int
    scores: Scores | None
    built_in: Scores | None
    notes: list[str]

    @property
    def f1(self) -> dict[str, dict[str, float]]:
        """For each task that the examples can judge, the F1 of the model and of the built-in one."""
        if self.scores is None or self.built_in is None:
            return {}
        tasks = {
            task: (getattr(self.scores, task), getattr(self.built_in, task)) for task in ("spans", "labels", "links")
        }
        return {
            task: {"model": round(new.f1, 1), "built_in": round(old.f1, 1)}
            for task, (new, old) in tasks.items()
            if new.marked
        }

    @property
    def is_better(self) -> bool | None:
        """By the labels and the links together, or by the spans if there are neither."""
        judged = {task: f1 for task, f1 in self.f1.items() if task != "spans"} or self.f1
        return sum(f1["model"] - f1["built_in"] for f1 in judged.values()) > 0 if judged else None

    def as_json(self) -> dict[str, Any]:
        return msgspec.to_builtins(self) | {"f1": self.f1, "is_better": self.is_better}

    def __str__(self) -> str:
        senses = f" and the senses of {_some(self.names, 'name')}" * bool(self.names)
        examples = f"{_some(self.mentions, 'mention')} in {_some(self.documents, 'document')}"
        lines = [
            f"Learnt {_some(len(self.labels), 'label')}{senses} from {examples}.",
            *self._table(),
            *self.notes,
        ]
        if few := [label for label, count in self.labels.items() if count < _FEW_MENTIONS]:
            lines.append(f"Under {_FEW_MENTIONS} mentions are too few to learn a label well: {', '.join(few)}.")
        if self.is_better is False:
            lines.append("The new model is no better than the built-in one. Give it more examples, or do without it.")
        return "\n".join(lines)

    def _table(self) -> list[str]:
        if self.scores is None or self.built_in is None:
            return []
        rows = []
        for task in self.f1:
            rows.append((task, getattr(self.scores, task), getattr(self.built_in, task)))
            if task == "labels":
                rows += [(f"  {name}", new, self.built_in.by_label[name]) for name, new in self.scores.by_label.items()]
        title = f"{FOLDS}-fold cross-validation"
        width = max(len(title), *(len(name) for name, _, _ in rows))
        return [
            "",
            f"{title:{width}}  Mentions  Precision  Recall     F1  Built-in F1",
            *(
                f"{name:{width}}{new.marked:10,}{new.precision:11.1f}{new.recall:8.1f}{new.f1:7.1f}{old.f1:13.1f}"
                for name, new, old in rows
            ),
            "",
        ]
