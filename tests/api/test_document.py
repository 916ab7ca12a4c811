"""An open file's findings, from one version to the next."""

from bugsieve.api.document import Document
from bugsieve.workspace.state import Workspace
from support import BUG, in_class


def test_an_edit_gives_the_findings_of_a_fresh_read(tmp_path):
    members = f"""String name;
        void load() {{ BODY }}
        int size() {{ if (name == null) {{ load(); return name.length(); }} return 0; }}
        {BUG}"""
    previous, seen = None, []
    for body in ("", 'name = "x";', "int other = 1;"):
        data = in_class(members.replace("BODY", body)).encode()
        previous = Document(tmp_path / "A.java", data, Workspace(), previous)
        fresh = Document(tmp_path / "A.java", data, Workspace()).findings()
        assert [one for one in previous.findings() if one not in fresh] == []
        seen.append("off-by-one" in [one.rule for one in previous.findings()])
    assert seen == [True] * 3
