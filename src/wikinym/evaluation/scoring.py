"""Every task that a gold set can support, scored for one system."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from wikinym.documents import Mention
from wikinym.evaluation import matching, mistakes, statistics
from wikinym.evaluation.annotations import Annotations, Annotator, per_token, required
from wikinym.evaluation.antecedents import judge_antecedents
from wikinym.evaluation.matching import Annotation, Counts, Judgement, Question, SpanIndex, judge
from wikinym.evaluation.results import Cause, Result, Share
from wikinym.formats.annotated import Span, TokenisedDocument

Predicted = Sequence[Sequence[Mention]]
_NO_MENTION = "none"


class Scorer:
    """Each `score_` method adds to `result`. Errors and curves are kept only with `details`."""

    def __init__(self, annotator: Annotator, system: str, *, details: bool) -> None:
        self._annotator = annotator
        self._gold = annotator.gold
        self._identities = annotator.identities
        self._details = details
        self._labels = annotator.labels()
        self._given = [list(required(labels)) for labels in self._labels]
        self._types = {label.type for labels in self._labels for label in labels if label.type}
        self._has_unknown = any(not label.entity for labels in self._given for label in labels)
        self.result = Result(self._gold.name, system, len(self._labels), sum(map(len, self._given)))

    def given_spans(self) -> list[list[Span]]:
        return [[(label.start, label.end) for label in labels] for labels in self._given]

    def score_coverage(self) -> None:
        """How much of the gold set the knowledge base could get right at all."""
        # Not `self._given`, which may already leave out what the knowledge base lacks.
        every = [required(labels) for labels in dataclasses.replace(self._annotator, known_only=False).labels()]
        rows = [
            [(label.entity, self._identities.row(label.mention)) for label in labels if label.entity]
            for labels in every
        ]
        held = [(sum(row is not None for _, row in pairs), len(pairs)) for pairs in rows]
        self.result.shares["mentions_in_kb"] = statistics.share(held)
        distinct = {entity if row is None else row for pairs in rows for entity, row in pairs}
        count = sum(isinstance(entity, int) for entity in distinct)
        self.result.shares["entities_in_kb"] = Share(count / max(len(distinct), 1), count, len(distinct))

    def score_antecedents(self, mentions: Predicted) -> None:
        predicted = self._annotator.predictions(self._labels, mentions)
        judged = list(map(judge_antecedents, self._labels, predicted))
        counts = [judgement.counts for judgement, _ in judged]
        self.result.scores["pronouns"] = statistics.score(counts)
        genders = [document.fields.get("gender") for document in self._gold.documents]
        for gender in sorted({gender for gender in genders if isinstance(gender, str)}):
            selected = [each for each, its_gender in zip(counts, genders, strict=True) if its_gender == gender]
            self.result.scores[f"pronouns/{gender}"] = statistics.score(selected)
        if self._details:
            found = [iter(findings) for _, findings in judged]
            self.result.errors["pronouns"] = mistakes.by_cause(
                self._gold.documents, found, lambda annotation: annotation.mention.title, self._identities
            )

    def score_found_spans(self, mentions: Predicted) -> None:
        """The end-to-end tasks."""
        predicted = self._annotator.predictions(self._labels, mentions)
        names = self._names(predicted)
        if sum(map(len, names)) < sum(map(len, predicted)):
            self.result.notes.append(
                "The gold set has no MISC, so predicted MISC is not counted in detection or typing."
            )
        detection = self._score("detection", self._labels, names, matching.is_mention, also_weak=True)
        if self._types:
            self._score_typing(names)
        if self._gold.has_entities:
            linking = self._score("linking", self._labels, predicted, matching.which_entity, also_weak=True)
            self._list_linking_errors("linking", linking, predicted, "missed")
            if self._has_unknown:
                self._score("linking_with_unknown", self._labels, predicted, matching.which_entity_if_any)
                self._score("unknown", self._labels, predicted, matching.is_unknown)
        elif not self._types:
            self._list_errors("detection", detection, names, _wrong_type, lambda each: each.mention.text)
        self._score_tokens(names)

    def score_thresholds(self, mentions: Predicted) -> None:
        """From predictions at the lowest threshold, for the set's main task."""
        predicted = self._annotator.predictions(self._labels, mentions)
        if self._gold.has_entities:
            self._add_curves(
                "linking", list(map(partial(judge, question=matching.which_entity), self._labels, predicted))
            )
        else:
            task, question = ("typing", matching.which_type) if self._types else ("detection", matching.is_mention)
            self._add_curves(task, list(map(partial(judge, question=question), self._labels, self._names(predicted))))

    def score_given_spans(self, mentions: Predicted) -> None:
        """As in GERBIL, a prediction that is not exactly on a gold span is ignored."""
        predicted = []
        for labels, annotations in zip(self._given, self._annotator.predictions(self._labels, mentions), strict=True):
            index = SpanIndex(labels)
            predicted.append([annotation for annotation in annotations if index.same(annotation)])
        if self._types:
            typing = list(map(partial(judge, question=matching.which_type), self._given, predicted))
            self.result.shares["given_type_accuracy"] = _accuracy(typing)
        if not self._gold.has_entities:
            return
        linking = self._score("given_linking", self._given, predicted, matching.which_entity)
        if self._has_unknown:
            self._score("given_linking_with_unknown", self._given, predicted, matching.which_entity_if_any)
        self.result.shares["given_accuracy"] = _accuracy(linking)
        if any(isinstance(each.mention.candidates, list) for annotations in predicted for each in annotations):
            self.result.shares["candidate_recall"] = statistics.share(list(map(self._among_candidates, linking)))
        self._list_linking_errors("given_linking", linking, [[] for _ in predicted], "no candidate")
        if self._details:
            self._add_curves("given_linking", linking)

    def _names(self, predicted: Annotations) -> Annotations:
        if not self._types or "MISC" in self._types:
            return predicted
        return [[each for each in annotations if each.type != "MISC"] for annotations in predicted]

    def _score(
        self, task: str, labels: Annotations, predicted: Annotations, question: Question, *, also_weak: bool = False
    ) -> list[Judgement]:
        judgements = list(map(partial(judge, question=question), labels, predicted))
        self.result.scores[task] = statistics.score([judgement.counts for judgement in judgements])
        if also_weak:
            weak = map(partial(judge, question=question, weak=True), labels, predicted)
            self.result.scores[f"{task}_weak"] = statistics.score([judgement.counts for judgement in weak])
        return judgements

    def _score_typing(self, predicted: Annotations) -> None:
        # A gold mention without a type, such as a role in OKE, says nothing about the type predicted for it.
        labels = [[label if label.type else replace(label, free=True) for label in each] for each in self._labels]
        judgements = self._score("typing", labels, predicted, matching.which_type, also_weak=True)
        for type in sorted(self._types):
            self.result.scores[f"typing/{type}"] = statistics.score([_of_type(each, type) for each in judgements])
        cells = Counter(cell for judgement in judgements for cell in _confusion_cells(judgement))
        types = [*sorted({type for cell in cells for type in cell} - {_NO_MENTION}), _NO_MENTION]
        self.result.confusion = {gold: {other: cells[gold, other] for other in types} for gold in types}
        self._list_errors("typing", judgements, predicted, _wrong_type, lambda annotation: annotation.type)

    def _score_tokens(self, predicted: Annotations) -> None:
        documents = [document for document in self._gold.documents if isinstance(document, TokenisedDocument)]
        if len(documents) < len(predicted):
            return
        tokens = [[token for sentence in document.sentences for token in sentence] for document in documents]
        labels, predicted = list(map(per_token, self._labels, tokens)), list(map(per_token, predicted, tokens))
        self._score("token_detection", labels, predicted, matching.is_mention)
        questions = {"token_typing": matching.which_type} if self._types else {}
        if self._gold.has_entities:
            questions["token_linking"] = matching.which_entity
        for task, question in questions.items():
            counts = [_without_confusions(each, question) for each in self._score(task, labels, predicted, question)]
            self.result.scores[f"{task}_winerli"] = statistics.score(counts)

    def _among_candidates(self, judgement: Judgement) -> tuple[int, int]:
        offered = sum(mistakes.is_candidate(label, guess, self._identities) for label, guess in judgement.missed)
        return len(judgement.right) + offered, len(judgement.right) + len(judgement.missed)

    def _add_curves(self, task: str, judgements: list[Judgement]) -> None:
        of_links = task.endswith("linking")
        self.result.curves[task] = statistics.curve(judgements, of_links)
        reliability = statistics.reliability(judgements, of_links)
        # A system that gives no scores has 1 for every prediction.
        if any(each.mean_score < 1 for each in reliability.bins):
            self.result.reliability[task] = reliability

    def _list_linking_errors(
        self, task: str, judgements: list[Judgement], predicted: Annotations, cause_if_absent: Cause
    ) -> None:
        cause = partial(mistakes.linking_cause, identities=self._identities)
        self._list_errors(task, judgements, predicted, cause, self._entity_name, cause_if_absent)

    def _list_errors(
        self,
        task: str,
        judgements: list[Judgement],
        predicted: Annotations,
        cause_on_same_span: Callable[[Annotation, Annotation], Cause],
        describe: Callable[[Annotation], str | None],
        cause_if_absent: Cause = "missed",
    ) -> None:
        if self._details:
            explain = partial(mistakes.findings, cause_on_same_span=cause_on_same_span, cause_if_absent=cause_if_absent)
            found = list(map(explain, judgements, predicted))
            self.result.errors[task] = mistakes.by_cause(self._gold.documents, found, describe, self._identities)

    def _entity_name(self, annotation: Annotation) -> str | None:
        mention, kb = annotation.mention, self._identities.kb
        row = self._identities.row(mention)
        return kb.titles[row] if kb and row is not None else mention.title or mention.id or mention.wikidata


def _wrong_type(label: Annotation, prediction: Annotation) -> Cause:
    return "wrong type"


def _accuracy(judgements: list[Judgement]) -> Share:
    return statistics.share([(len(each.right), len(each.right) + len(each.missed)) for each in judgements])


def _of_type(judgement: Judgement, type: str) -> Counts:
    return Counts(
        sum(label.type == type for label, _ in judgement.right),
        sum(prediction.type == type for prediction in judgement.wrong),
        sum(label.type == type for label, _ in judgement.missed),
    )


def _confusion_cells(judgement: Judgement) -> list[tuple[str, str]]:
    on_gold_spans = {prediction for _, prediction in judgement.missed}
    alone = [(None, prediction) for prediction in judgement.wrong if prediction not in on_gold_spans]
    return [
        ((label and label.type) or _NO_MENTION, (prediction and prediction.type) or _NO_MENTION)
        for label, prediction in [*judgement.right, *judgement.missed, *alone]
    ]


def _without_confusions(judgement: Judgement, question: Question) -> Counts:
    """By the WiNERLi thesis's definitions, a wrong answer is neither a false positive nor a false negative."""
    confused = sum(prediction is not None and bool(question(prediction)) for _, prediction in judgement.missed)
    right, wrong, missed = judgement.counts
    return Counts(right, wrong - confused, missed - confused)
