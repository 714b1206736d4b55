"""Options are read by name, so a misspelt one would compile."""

import re

from support import ROOT


def test_every_option_that_the_library_reads_is_declared_once():
    sources = {path: path.read_text() for path in (ROOT / "src").rglob("*.[ch]")}
    tables = [text for path, text in sources.items() if path.name == "option_table.c"]
    declared = [name for text in tables for name in re.findall(r'\{\{"([^"]+)"', text)]
    assert len(declared) == len(set(declared))
    reading = re.compile(r'\boption_(?:given|text|text_at|list|is|switch|number)\([^"();,]+,\s*"([^"]+)"')
    read = {name for text in sources.values() for name in reading.findall(text)}
    assert "threads" in read
    assert read <= set(declared)
