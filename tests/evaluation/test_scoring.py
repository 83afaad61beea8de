"""Scores of stored predictions, against worked examples and other scorers."""

import json
import random

import pytest
from seqeval.metrics import classification_report

from wikinym.errors import WikinymError
from wikinym.evaluation import Settings, evaluate_predictions, read_gold

TEXT = "Ada Byron met Bo in New York near Oslo."


def mention(text, **details):
    return {"start": TEXT.index(text), "end": TEXT.index(text) + len(text), **details}


def lines(*documents):
    return "".join(json.dumps({"text": TEXT + " x" * n, "mentions": m}) + "\n" for n, m in enumerate(documents))


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(gold, predicted, partial=False, **settings):
        for name, content in (("gold", gold), ("predicted", predicted)):
            (tmp_path / name).write_text(content if isinstance(content, str) else lines(content), encoding="utf-8")
        gold_set = read_gold(tmp_path / "gold", partial=partial)
        return evaluate_predictions(tmp_path / "predicted", gold_set, Settings(details=True, **settings))

    return evaluate


def counts(result, task):
    score = result.scores[task]
    return score.true_positives, score.false_positives, score.false_negatives


def causes(result, task):
    return {cause: [mistake.text for mistake in mistakes] for cause, mistakes in result.errors[task].items()}


@pytest.mark.parametrize("benchmark", ["kore50", "wiki-fair-v2-no-coref"])
def test_refined_scores_what_elevant_gave_it(shared_data, benchmark):
    folder = shared_data / "gold" / "elevant"
    published = json.loads((folder / f"refined.{benchmark}.eval_results.json").read_text())
    gold = read_gold(folder / f"{benchmark}.benchmark.jsonl")
    result = evaluate_predictions(folder / f"refined.{benchmark}.linked_articles.jsonl", gold)
    for task, mode in (("linking", "IGNORED"), ("linking_with_unknown", "REQUIRED")):
        assert result.scores[task].f1 == pytest.approx(published[mode]["mention_types"]["all"]["f1"], abs=0.001)


def assert_equal_to_seqeval(result, gold, predicted):
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    for name, task in [("micro avg", "typing"), *((key, f"typing/{key}") for key in report if " " not in key)]:
        ours, theirs = result.scores[task], report[name]
        assert (ours.precision, ours.recall, ours.f1) == pytest.approx(
            (theirs["precision"], theirs["recall"], theirs["f1-score"])
        )


def conll(sentences):
    return "".join(
        "".join(f"w{number}x{index} {tag}\n" for index, tag in enumerate(tags)) + "\n"
        for number, tags in enumerate(sentences)
    )


@pytest.mark.parametrize("prefixes", ["BI", "BIES"])
def test_typing_equals_seqeval_on_ill_formed_tags(evaluate, prefixes):
    choose = random.Random(1).choice
    tags = ["O"] * 6 + [f"{prefix}-{type}" for prefix in prefixes for type in ("PER", "MISC", "DATE")]
    gold = [[choose(tags) for _ in range(12)] for _ in range(150)]
    predicted = [[choose([tag, tag, tag, choose(tags)]) for tag in sentence] for sentence in gold]
    assert_equal_to_seqeval(evaluate(conll(gold), conll(predicted)), gold, predicted)


def test_typing_equals_seqeval_on_wikigold(evaluate, shared_data):
    text = (shared_data / "gold" / "wikigold-dev.conll").read_text(encoding="utf-8")
    choose = random.Random(2).choice
    blocks = [block for block in text.strip().split("\n\n") if "-DOCSTART-" not in block]
    rows = [[line.split() for line in block.strip().split("\n")] for block in blocks]
    gold = [[tag for _, tag in block] for block in rows]
    predicted = [[choose([tag] * 20 + ["O", "I-PER", "B-LOC"]) for tag in tags] for tags in gold]
    # The predictions have no document marks, so they are also cut into documents in another way.
    output = "\n".join(
        "".join(f"{word} {tag}\n" for (word, _), tag in zip(block, tags, strict=True))
        for block, tags in zip(rows, predicted, strict=True)
    )
    assert_equal_to_seqeval(evaluate(text, output), gold, predicted)


def test_gerbil_tasks_and_causes(evaluate):
    def candidates(*titles):
        return [{"id": title, "title": title, "type": None, "score": 0.5} for title in titles]

    gold = [
        mention("Ada Byron", title="Ada Lovelace"),
        mention("met", title="Meeting"),
        mention("Bo"),
        mention("in", title="Inside"),
        mention("New York", title="New York City"),
        mention("Oslo", title="Oslo"),
        mention(".", title="Full stop"),
    ]
    predicted = [
        mention("Ada Byron", url="http://dbpedia.org/resource/ada_Lovelace"),
        mention("met", title="Met Office", candidates=candidates("Met Office", "Meeting")),
        mention("Bo"),
        mention("in", title="Inch", candidates=candidates("Inch")),
        mention("York", title="New York City"),
        mention("near", title="Near"),
        mention("."),
    ]
    result = evaluate(gold, predicted)
    assert counts(result, "detection") == (5, 2, 2)
    assert counts(result, "detection_weak") == (6, 1, 1)
    assert counts(result, "linking") == (1, 4, 5)
    assert counts(result, "linking_weak") == (2, 3, 4)
    assert counts(result, "linking_with_unknown") == (2, 5, 5)
    assert counts(result, "unknown") == (1, 1, 0)
    assert counts(result, "given_linking") == (1, 2, 5)
    assert [(share.count, share.total) for share in result.shares.values()] == [(1, 6), (2, 6)]
    assert causes(result, "linking") == {
        "missed": ["Oslo"],
        "wrong boundary": ["New York"],
        "no candidate": ["in", "."],
        "wrong candidate": ["met"],
        "spurious": ["near"],
    }


def test_a_weak_match_uses_a_prediction_once(evaluate):
    result = evaluate([mention("Ada"), mention("Byron")], [mention("Ada Byron")])
    assert counts(result, "detection_weak") == (1, 0, 1)


def test_macro_figures_are_means_and_an_empty_document_is_all_or_nothing(evaluate):
    gold = lines([mention("Ada"), mention("Bo")], [], [])
    score = evaluate(gold, lines([mention("Ada")], [], [mention("Bo")])).scores["detection"]
    assert (score.precision, score.recall) == (0.5, 0.5)
    assert (score.macro_precision, score.macro_recall, score.macro_f1) == pytest.approx((2 / 3, 1 / 2, 5 / 9))


def test_the_interval_is_that_of_a_binomial(evaluate):
    result = evaluate(
        lines(*[[mention("Bo", title="A")]] * 400), lines(*([mention("Bo", title=t)] for t in "AB" * 200))
    )
    assert result.shares["given_accuracy"].interval == pytest.approx((0.451, 0.549), abs=0.006)


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ({"Ada Byron": "Q1"}, (1, 0, 0)),
        ({"Ada": "Q2", "Byron": "Q3"}, (1, 0, 0)),
        ({"Ada": "Q2"}, (0, 0, 1)),
        ({"Ada": "Q2", "Byron": "Q9"}, (0, 1, 1)),
        ({"Ada Byro": "Q1", "Bo": "Q4", "near": "Q9", "Oslo": "Q9"}, (1, 0, 0)),
        ({"Ada Byron": "Q1", "Bo": "Q9"}, (1, 1, 0)),
    ],
)
def test_elevant_nested_optional_and_unscored_labels(evaluate, predicted, expected):
    def label(id, text, entity, **more):
        return {"id": id, "span": list(mention(text).values()), "entity_id": entity, **more}

    labels = [
        label(0, "Ada Byron", "Q1", children=[1, 2]),
        label(1, "Ada", "Q2", parent=0),
        label(2, "Byron", "Q3", parent=0),
        label(3, "Bo", "Q4", optional=True),
        label(4, "near", "QUANTITY", type="QUANTITY"),
    ]
    gold = json.dumps(
        {"id": 0, "title": "", "text": TEXT, "evaluation_span": [0, TEXT.index("Oslo")], "labels": labels}
    )
    simple = [
        {"entity_reference": entity, "start_char": mention(text)["start"], "end_char": mention(text)["end"]}
        for text, entity in predicted.items()
    ]
    assert counts(evaluate(gold, json.dumps({"predictions": simple})), "linking") == expected


def test_labels_are_mapped_and_misc_is_not_held_against_a_set_without_it(evaluate):
    gold = [mention("Ada", type="PS"), mention("met", type="DT"), mention("Oslo", type="city")]
    predicted = [mention("Ada", type="PER"), mention("Bo", type="MISC"), mention("Oslo", type="LOC")]
    result = evaluate(gold, predicted)
    assert counts(result, "typing") == (1, 1, 1)
    assert result.confusion["city"]["LOC"] == result.confusion["PER"]["PER"] == 1
    assert causes(result, "typing") == {"wrong type": ["Oslo"]}
    assert counts(evaluate(gold, predicted, types={"city": "LOC"}), "typing") == (2, 0, 0)


def test_per_token_scores(evaluate):
    gold = "\tPage\t\nNew\tNew_York\tlocation\nYork\tNew_York\tlocation\nand\t\t\nOslo\tOslo\tlocation\n"
    mentions = [
        {"start": 4, "end": 8, "title": "New York", "type": "LOC"},
        {"start": 13, "end": 17, "title": "Oslo (film)", "type": "LOC"},
    ]
    result = evaluate(gold, json.dumps({"text": "New York and Oslo", "mentions": mentions}))
    assert counts(result, "token_detection") == counts(result, "token_typing") == (2, 0, 1)
    assert counts(result, "token_linking") == (1, 1, 2)
    assert counts(result, "token_linking_winerli") == (1, 0, 1)


@pytest.mark.parametrize(("cluster", "expected"), [(1, (1, 0, 0)), (2, (0, 1, 1)), (3, (0, 0, 1))])
def test_pronouns_are_read_off_the_clusters(evaluate, cluster, expected):
    text = "Dr Ada met Cy. She left."
    gold = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\n"
    gold += f"g\t{text}\tShe\t15\tAda\t3\tTRUE\tCy\t11\tFALSE\n"
    mentions = [{"start": 0, "end": 6, "cluster": 1}, {"start": 11, "end": 13, "cluster": 2}]
    mentions.append({"start": 15, "end": 18, "cluster": cluster, "kind": "pronoun"})
    result = evaluate(gold, json.dumps({"text": text, "mentions": mentions}))
    assert counts(result, "pronouns") == counts(result, "pronouns/feminine") == expected


def test_curve_reliability_and_threshold(evaluate):
    gold = [mention("Ada", title="A"), mention("Bo", title="B")]
    predicted = [mention("Ada", title="A", score=0.95), mention("Bo", title="B", score=0.35)]
    predicted.append(mention("Oslo", title="O", score=0.35))
    result = evaluate(gold, predicted, threshold=0.5)
    assert counts(result, "linking") == (1, 0, 1)
    curve = {point.threshold: (point.precision, point.recall) for point in result.curves["linking"]}
    assert (curve[0.0], curve[0.5]) == ((2 / 3, 1.0), (1.0, 0.5))
    assert [(each.count, each.accuracy) for each in result.reliability["linking"].bins] == [(2, 0.5), (1, 1.0)]
    assert result.reliability["linking"].calibration_error == pytest.approx((2 * 0.15 + 0.05) / 3)
    assert counts(evaluate(gold, predicted, partial=True), "linking") == (2, 0, 0)


@pytest.mark.parametrize("field", ["confidence", "score"])
def test_the_curve_of_names_follows_their_confidence_or_else_their_score(evaluate, field):
    predicted = [mention(text, type="PER", **{"score": 0.5, field: sure}) for text, sure in [("Ada", 0.9), ("Bo", 0.2)]]
    curve = evaluate([mention("Ada", type="PER")], predicted).curves["typing"]
    assert {point.threshold: point.precision for point in curve if point.threshold in (0, 0.4)} == {0: 0.5, 0.4: 1}


def test_predictions_may_come_in_any_order_and_lack_documents(evaluate):
    gold = lines([mention("Ada")], [mention("Bo")], [mention("Oslo")])
    result = evaluate(gold, "".join(gold.splitlines(keepends=True)[:0:-1]))
    assert counts(result, "detection") == (2, 0, 1)
    assert "1 gold documents are not in" in result.notes[0]


def test_files_that_cannot_be_compared_are_refused(evaluate):
    with pytest.raises(WikinymError, match=r"document 1: .* 'Another text'"):
        evaluate([mention("Ada")], '{"text": "Another text", "mentions": []}')
    with pytest.raises(WikinymError, match="Put a knowledge base before the gold file"):
        evaluate([mention("Ada", title="Ada Lovelace")], [mention("Ada", id="Q7259")])
    with pytest.raises(WikinymError, match="has no annotated mention"):
        evaluate([], [])
