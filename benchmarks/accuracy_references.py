"""Pronouns on GAP and mentions on WiNERLi's set, by salience and by the rule "the last entity that fits".

GAP's even rows were read for kinds of error. Its odd rows were not, so the two halves should score alike.
"""

import argparse
from copy import copy
from pathlib import Path

import wikinym
from wikinym.evaluation import Settings, evaluate_linker, read_gold
from wikinym.evaluation.tables import Table, percent, title_of
from wikinym.evaluation.terminal import aligned

RULES = {"None": False, "Last": "last", "Salience": True}
GAP_FIGURES = ("pronouns", "pronouns/feminine", "pronouns/masculine")
WINERLI_FIGURES = ("token_detection", "token_typing", "token_linking", "token_typing_winerli", "token_linking_winerli")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kbs", type=Path, help="the folder with the knowledge base 'en'")
    parser.add_argument("data", type=Path, help="the samples and gold sets")
    arguments = parser.parse_args()
    linker = wikinym.load(arguments.kbs / "en")
    gap = read_gold(arguments.data / "gold" / "gap-development.tsv")
    even, odd = copy(gap), copy(gap)
    even.documents, odd.documents = gap.documents[1::2], gap.documents[::2]
    runs = [
        ("GAP", gap, GAP_FIGURES, False),
        ("GAP, even rows", even, GAP_FIGURES[:1], False),
        ("GAP, odd rows", odd, GAP_FIGURES[:1], False),
        ("WiNERLi, with concepts", read_gold(arguments.data / "gold" / "winerli.tsv"), WINERLI_FIGURES, True),
    ]
    table = Table(["F1 by rule for references", *RULES], [])
    for name, gold, figures, concepts in runs:
        results = [
            evaluate_linker(linker, gold, Settings(concepts=concepts, references=rule)) for rule in RULES.values()
        ]
        for figure in figures:
            table.rows.append([f"{name}: {title_of(figure)}", *(percent(each.scores[figure].f1) for each in results)])
    print(aligned(table))


if __name__ == "__main__":
    main()
