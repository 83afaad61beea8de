"""`wikinym.train`"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from wikinym.documents import Document
from wikinym.errors import WikinymError
from wikinym.files.guard import check_outputs
from wikinym.files.locations import Location, display_name
from wikinym.files.writing import create
from wikinym.formats.registry import read_documents
from wikinym.kb.store import KnowledgeBase
from wikinym.linking.linker import Linker
from wikinym.linking.taught.model import Description, Model, is_model
from wikinym.training.teaching.examples import count_labels, look_alikes, make_examples
from wikinym.training.teaching.fitting import Fitter
from wikinym.training.teaching.lexicon import Lesson
from wikinym.training.teaching.report import Report
from wikinym.training.teaching.validation import FOLDS, can_validate, cross_validate
from wikinym.version import __version__


def train(
    kb: Location,
    labelled: Location | Iterable[Location | Document],
    output: Location,
    *,
    format: str | None = None,
    partial: bool = False,
    validate: bool = True,
) -> Report:
    """Learn a model from labelled files or documents, and write it to `output`.

    With `partial`, a name that is not marked may still be a mention. A document says so with the field "partial".
    """
    sources = [labelled] if isinstance(labelled, str | os.PathLike) else list(labelled)
    files = [source for source in sources if not isinstance(source, Document)]
    check_outputs([output], [kb, *files])
    # Someone who forgets the output's name gives it a labelled file's.
    if Path(output).is_file() and Path(output).stat().st_size and not is_model(output):
        raise WikinymError(f"The model would overwrite {output}, which is not a model. Give it another name.")
    built_in = Linker(KnowledgeBase(kb))
    examples, notes = make_examples(built_in, _documents(sources, format), partial)
    if not any(example.marks for example in examples):
        raise WikinymError(f"There is no marked name in {', '.join(map(display_name, files)) or 'the documents'}.")
    labels, manifest = count_labels(examples), built_in.kb.manifest
    fitter = Fitter(built_in.kb, examples, list(labels))
    description = Description(
        trained_by=__version__,
        wiki=manifest.wiki,
        language=manifest.language,
        dump_date=manifest.dump_date,
        documents=len(examples),
        labels=labels,
    )

    def fit(lessons: Sequence[Lesson]) -> Linker:
        return Linker(built_in.kb, model=Model(description, fitter.fit(lessons)))

    model = Model(description, fitter.fit(fitter.lessons))
    names, mentions = len({sense.name for sense in model.parts.senses}), sum(len(each.marks) for each in examples)
    report = Report(len(examples), mentions, labels, names, None, None, notes + look_alikes(labels))
    if validate and can_validate(examples):
        report.scores, report.built_in = cross_validate(built_in, fitter.lessons, list(labels), fit)
        description.scores = report.f1
    elif validate:
        report.notes.append(f"It is not scored, since cross-validation needs {FOLDS} different documents with names.")
    with create(output) as file:
        file.write(model.encode())
    return report


def _documents(sources: Iterable[Location | Document], format: str | None) -> Iterator[Document]:
    for source in sources:
        yield from [source] if isinstance(source, Document) else read_documents(source, format, as_gold=True)
