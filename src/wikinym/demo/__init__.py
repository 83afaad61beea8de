"""A miniature wiki that comes with the package, so that wikinym can be tried without a download."""

from pathlib import Path

ENGLISH_WIKI = Path(__file__).with_name("english.wiki")
PARAGRAPH = (
    "Marie Curie left Warsaw for Paris, where she taught at the Sorbonne. "
    "A century later, Barack Obama flew from Chicago to Oslo to collect a Nobel Prize. "
    "The New York Times reported that Obama also visited Berlin."
)
