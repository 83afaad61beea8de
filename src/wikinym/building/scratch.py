"""The files and folders within the scratch folder, through which stages hand work on."""

# The SQL tables as Parquet: those that reading the dump needs, and the others.
SQL_TABLES, SQL_LINKS = "sql", "sql_links"
# The sorted 64-bit ids of the pages that those mark as disambiguation pages, and as redirects.
DISAMBIGUATION_IDS, REDIRECT_IDS = "disambiguation_ids", "redirect_ids"
# A gz or xz dump, cut into shards.
PIECES = "pieces"
# The Template pages, and the pages that wait for them.
WAITING = "waiting"
# Wikidata's items, and DBpedia's statements.
ITEMS, STATEMENTS = "wikidata", "dbpedia"
# Every name that a page gives for a title; their sums by entity; those, cleaned and with the tokeniser's keys.
USES, SUMMED_USES, KEYED_USES = "uses", "summed_uses.parquet", "keyed_uses.parquet"
# The rows of the table `names` with their keys, until their use in prose has been counted.
NAMES = "names.arrow"
# The filter that tells counting where a longer name may start.
OPENINGS = "openings.npy"
WORD_COUNTS = "words"
# Votes on types, and the features for the classifier.
EVIDENCE = "types"
# Which articles link to which page.
LINKS_IN = "links_in"
