import re

import numpy as np
from conftest import ROOT
from test_formats import table


def test_the_python_example_runs_and_steers(tmp_path, monkeypatch):
    (example,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs" / "policies.md").read_text(), re.S
    )
    table(tmp_path / "my_demos")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    assert len(example.splitlines()) <= 20
    assert np.abs(names["rows"] - names["joints"]).max() > 0.1


def test_every_link_between_pages_leads_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
