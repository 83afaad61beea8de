"""The stage `train`: the models, fitted to a capped sample of withheld articles."""

from wikinym.building.build import Build
from wikinym.building.train_ranker import train_ranker
from wikinym.building.train_tagger import train_tagger


def train(build: Build) -> None:
    train_tagger(build)
    train_ranker(build)
