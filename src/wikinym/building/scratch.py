"""The files and folders within the scratch folder, through which stages hand work on."""

# The SQL tables as Parquet.
SQL_TABLES = "sql"
# The sorted 64-bit ids of the pages that those mark as disambiguation pages.
DISAMBIGUATION_IDS = "disambiguation_ids"
# A gz or xz dump, cut into shards.
PIECES = "pieces"
# Every name that a page gives for a title.
USES = "uses"
# Wikidata's items, and DBpedia's statements.
ITEMS, STATEMENTS = "wikidata", "dbpedia"
# The uses of names, summed for each entity.
NAMES = "names"
RAW_NAMES = f"{NAMES}/raw.parquet"
WORD_COUNTS = "words"
# Votes on types, and the features for the classifier.
EVIDENCE = "types"
