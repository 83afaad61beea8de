"""Outside data in: XML dumps, SQL tables, Wikidata, DBpedia and downloads."""
