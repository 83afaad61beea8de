import json
import re

from wikinym.documents import Document, Mention
from wikinym.formats import html, registry


def test_the_terminal_tells_not_sure_from_no_article(run_cli, demo_kb, tmp_path):
    spans = [{"start": 0, "end": 11}, {"start": 16, "end": 31}, {"start": 35, "end": 40}]
    file = tmp_path / "in.jsonl"
    file.write_text(json.dumps({"text": "Marie Curie met Orla Vintersund in Paris.", "mentions": spans}))
    shown = run_cli("link", demo_kb, file, "--given-spans", "--threshold", "0.97", "--format", "text").stdout
    assert re.findall(r"\]\(([^,)]+)", shown) == ["Marie Curie", "no article", "not sure"]


def test_a_name_from_a_file_without_scores_is_not_in_doubt(tmp_path):
    document = Document("Orla left.", [Mention(0, 4, "Orla", type="PER", score=0.0, confidence=0.8)])
    for format in ("conll", "nif", "html"):
        (tmp_path / format).write_bytes(registry.writer(format).encode_all([document]))
        [read] = registry.read_documents(tmp_path / format, format)
        assert 'data-unlinked="no article"' in html.render(read)
