"""The stage `train`: the models, fitted to a capped sample of withheld articles."""

from wikinym.building.build import Build
from wikinym.kb.models import forget_models
from wikinym.training.ranker import train_ranker
from wikinym.training.salience import train_salience
from wikinym.training.tagger import train_tagger
from wikinym.training.withheld_copies import withheld_copies


def train(build: Build) -> None:
    forget_models(build.folder)
    with withheld_copies(build):
        train_tagger(build)
        train_ranker(build)
        train_salience(build)
