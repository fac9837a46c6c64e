import re
from pathlib import Path

import pytest

from nlprog.training.config import Config, flatten
from tools import write_operators

DOCS = Path(__file__).parents[1] / "docs"


def test_the_operator_reference_is_current():
    assert write_operators.PAGE.read_text("utf-8") == write_operators.page()


def test_every_link_between_pages_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {"", *(re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)}

    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("*.md"), DOCS.parent / "nlprog" / "packaged" / "README.md"]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, name, anchor)


def test_every_setting_is_documented():
    page = "".join((DOCS / name).read_text("utf-8") for name in ("training.md", "dual.md"))
    assert [key for key in flatten(Config()) if f"`{key}`" not in page] == []


@pytest.mark.parametrize("page", ["sql.md", "asking.md", "rewards.md", "walkthrough.md"])
def test_the_example_prints_what_the_page_says(page, capsys):
    code = (DOCS / page).read_text("utf-8").split("```python\n")[1].split("```")[0]
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == [line[2:] for line in code.splitlines() if line.startswith("# ")]
