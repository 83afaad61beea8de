from wikinym.cli import main

main()
