import os
import pty
import select
import subprocess
import termios

from tests.support.processes import CITEWALK, cli, cli_json, wait_until


def test_commands_find_the_project_above(tmp_path, small_corpus):
    assert "project init" in cli("project", "status", cwd=tmp_path, status=2).stderr
    cli("project", "init", "p0", "--topic", "soil", "--corpus", small_corpus, cwd=tmp_path)
    (folder := tmp_path / "notes").mkdir()
    (folder / "no.bib").write_text("@article{a, doi={10.1000/paper.15}}")
    cli("project", "exclude", "no.bib", "--note", "too new", cwd=folder)
    [paper] = cli_json("project", "next", cwd=folder)["papers"]
    [made] = cli_json("project", "maybe", paper["id"], cwd=folder)["decisions"]
    assert (made["id"], made["source"]) == (paper["id"], "screening")
    assert "Took back 'maybe'" in cli("project", "undo", cwd=folder).stdout
    listed = cli("project", "list", "--decision", "exclude", "--project", tmp_path).stdout
    assert all(it in listed for it in ("tundra", "Note: too new", "no.bib"))


def test_screening_in_a_terminal(project):
    ours, theirs = pty.openpty()
    command = [*CITEWALK, "project", "screen", "--project", project.folder]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
    shown = []

    def press(keys, prompt="[q]uit: "):
        text = ""
        while not text.endswith(prompt):
            assert select.select([ours], [], [], 60)[0], text
            text += os.read(ours, 1 << 16).decode()
        shown.append(text)
        if len(keys) == 1:
            wait_until(lambda: not termios.tcgetattr(theirs)[3] & termios.ICANON)
        os.write(ours, keys.encode())

    try:
        for key in "imu?n":
            press(key)
        press("too dry\n", "Note: ")
        press("e")
        press("q")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    assert all(it in shown[0] for it in ("We sample", "Why:", "2 included, 0 excluded"))
    assert [(it.decision, it.note, it.source) for it in project.decisions()[2:]] == [
        ("include", "", "screening"),
        ("exclude", "too dry", "screening"),
    ]
