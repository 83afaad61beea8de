"""The `[wikitext]` section of a language file."""

import msgspec


class WikitextRules(msgspec.Struct, forbid_unknown_fields=True):
    """How the wiki spells its markup, and which templates carry words.

    Template names ignore case, and one `*` in a name stands for any text. A name in full wins over one with a `*`.
    """

    # Names of namespaces besides those in the dump's header, each with its number.
    namespace_aliases: dict[str, int] = {}
    redirect_words: list[str] = []
    # Local names of MediaWiki's own words, each with the English one: `SEITENNAME = "pagename"`, `"#si:" = "#if:"`.
    magic_words: dict[str, str] = {}
    # A dump with more megabytes of XML than this is read by the rules alone, without its Template pages.
    template_pages_up_to: int | None = None
    # Regular expressions for the letters after `]]`, and before `[[`, that join the anchor. Empty for none.
    link_trail: str = ""
    link_prefix: str = ""
    # A link to `anything:name.jpg` is a file, whatever the wiki calls that namespace.
    file_extensions: list[str] = []
    # Prefixes of links to the same page in another language, and of links to other sites.
    language_prefixes: list[str] = []
    site_prefixes: list[str] = []
    # Codes of the wikis that have `-{...}-` markup, and of those where the capital of "i" is "İ".
    converter_languages: list[str] = []
    dotted_i_languages: list[str] = []

    # A title that ends in one of these, in brackets, is a disambiguation page.
    disambiguation_qualifiers: list[str] = []
    # A title that starts or ends with one of these is a list. Spaces count.
    list_prefixes: list[str] = []
    list_suffixes: list[str] = []

    disambiguation_templates: list[str] = []
    # What `*` stands for is the infobox's kind. Without a `*`, the whole name is.
    infobox_templates: list[str] = []
    # Fields that hold a name of the page's subject, and fields that hold several, with commas between them.
    infobox_name_fields: list[str] = []
    infobox_name_list_fields: list[str] = []
    # Templates whose unnamed arguments are titles of related articles.
    hatnote_templates: list[str] = []
    # Templates that a sentence is whole without: citations, maintenance notes, pronunciation.
    silent_templates: list[str] = []
    # Templates that close a table in place of `|}`.
    table_end_templates: list[str] = []
    # Templates that carry words: names, with `|` between them, and the pattern of wikitext that they stand for.
    templates: dict[str, str] = {}
    # Only in the English file: the patterns that other wikis take in place of those with English words or titles.
    templates_abroad: dict[str, str] = {}
    # Tables of "argument=words" entries, for those patterns.
    words: dict[str, list[str]] = {}
