"""The knowledge base that `--types-from` stands for: the user's, or one that is built once into the cache."""

from collections.abc import Callable
from pathlib import Path

from wikinym.building.inputs import PathLike, is_named_wiki
from wikinym.building.settings import BuildSettings
from wikinym.errors import WikinymError
from wikinym.files.cache import cache_folder
from wikinym.files.locations import is_url
from wikinym.kb.store import KnowledgeBase
from wikinym.languages import Language

NO_TEACHER = "none"
# It is small, its rules are the best tried, and it has the subjects that most wikis share.
_DEFAULT_TEACHER = "simplewiki"

# Builds the wiki of this name into this folder.
Builder = Callable[[str, Path], object]


def teacher_folder(choice: PathLike | None) -> Path | None:
    """None unless the choice is a knowledge base. For the URL of a linker file, its copy in the cache."""
    if choice is not None and is_url(choice):
        return KnowledgeBase(choice).folder
    return None if choice is None or choice == NO_TEACHER or is_named_wiki(choice) else Path(choice).resolve()


def cached_teacher(name: str, build: Builder, notify: Callable[[str], None]) -> Path:
    folder = cache_folder() / "teachers" / name
    try:
        KnowledgeBase(folder)
    except WikinymError:
        notify(f"Building {name} into {folder}, once, to learn types from it.")
        build(name, folder)
    return folder.resolve()


def default_teacher(
    language: Language, settings: BuildSettings, build: Builder, notify: Callable[[str], None]
) -> Path | None:
    """For a wiki that is built by name. None if it has a source of types, or if the teacher cannot be had."""
    people = language.types.PER
    if settings.side_files() or people.nouns or people.categories or people.infoboxes or people.templates:
        return None
    notify(
        f"This language has no rules for types, so they are learnt from {_DEFAULT_TEACHER}. "
        f"`--types-from {NO_TEACHER}` turns that off."
    )
    try:
        return cached_teacher(_DEFAULT_TEACHER, build, notify)
    except WikinymError as error:
        notify(f"{_DEFAULT_TEACHER} could not be built, so the build goes on without it: {error}")
        return None
