"""The manual is installed without the source, so its links must stay within it."""

import re

from support import ROOT


def test_every_link_leads_to_a_file_that_is_installed():
    installed = {ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").iterdir()}
    links = [(page.name, (page.parent / target).resolve())
             for page in installed if page.suffix == ".md"
             for target in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert links and [link for link in links if link[1] not in installed] == []
