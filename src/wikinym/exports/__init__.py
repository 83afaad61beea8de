"""Resources out: gazetteers, translations, contexts and more."""
