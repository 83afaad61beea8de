"""The files and folders within the scratch folder, through which stages hand work on.

A stage that reads one whose name ends in `.parquet` finds it as a view in its database.
"""

# The sorted 64-bit ids of the pages that the SQL tables mark as disambiguation pages, and as redirects.
DISAMBIGUATION_IDS, REDIRECT_IDS = "disambiguation_ids", "redirect_ids"
# A gz or xz dump, cut into shards.
PIECES = "pieces"
# The Template pages, and the pages that wait for them.
WAITING = "waiting"
# The tables `articles`, without their text and links, and `pages`, each as one file.
ARTICLES, PAGES = "articles.parquet", "pages.parquet"
# Wikidata's items, and DBpedia's statements.
ITEMS, STATEMENTS = "items.parquet", "dbpedia.parquet"
# Every name that a page gives for a title; their sums by entity; those, cleaned and with the tokeniser's keys.
USES, SUMMED_USES, KEYED_USES = "uses.parquet", "summed_uses.parquet", "keyed_uses.parquet"
# The rows of the table `names` with their keys, until their use in prose has been counted.
NAMES = "names.arrow"
# The filter that tells counting where a longer name may start.
OPENINGS = "openings.npy"
WORD_COUNTS = "word_counts.parquet"
# Votes on types, and the features for the classifier.
EVIDENCE = "types"
# The links of each shard, by the numbers of their targets.
LINKS = "links"


def sql_table(name: str) -> str:
    """One of the SQL tables beside the dump. It is empty if the dump has none."""
    return f"sql_{name}.parquet"
