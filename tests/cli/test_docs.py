"""The manual's links lead somewhere, and it states what gpugate cannot guard against."""

import re

import pytest
from support.binary import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


@pytest.mark.parametrize(
    ("page", "caveat"),
    [
        ("requests.md", r"denyPrivileged.*ephemeral container"),
        ("quotas.md", r"hand-made binding.*larger card"),
        ("install.md", r"self-managed mode.*edit the rules"),
        ("install.md", r"hostNetwork.*NetworkPolicy may"),
    ],
)
def test_caveats(page, caveat):
    assert re.search(caveat, (ROOT / "docs" / page).read_text())
