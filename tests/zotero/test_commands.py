from citewalk import Entry, Project
from citewalk.fronts.cli.options import seeds_and_files
from tests.support.processes import cli, cli_json
from tests.support.zotero import WEB_KEY


def fill(server, name, ids):
    collection = server.library.add_collection(name)
    for it in ids:
        extra = f"Citation Key: my{it}"
        server.library.add(DOI=f"10.1234/{it}", extra=extra, collections=[collection])
    return collection


def test_a_collection_is_a_seed_or_an_exclusion(application, topics):
    fill(application, "Reefs", ["c20", "c21"])
    corpus = ("--corpus", topics, "--method", "cocitation")
    plain = [it["id"] for it in cli_json("recommend", "c20", "c21", *corpus)["papers"]]
    fill(application, "Read", plain[:1])
    found = cli_json("recommend", "zotero:Reefs", "--exclude", "zotero:Read", *corpus)
    assert [it["id"] for it in found["papers"]][:5] == plain[1:6]
    assert "{myc20," in cli("resolve", "zotero:Reefs/.", *corpus[:2], "--format", "bibtex").stdout
    assert "myc21" in cli("resolve", "zotero:/", *corpus[:2]).stdout
    assert "/Reefs" in cli("zotero", "collections").stdout


def test_a_title_about_zotero_is_no_collection():
    assert seeds_and_files(["Zotero: a review"]) == (["Zotero: a review"], [])


def test_a_project_takes_a_collection_and_sends_its_papers(web, topics, tmp_path):
    fill(web, "Reefs", ["c20"])
    project = Project.create(tmp_path / "review", corpus=topics)
    project.include(["c3", Entry(title="Refused", doi="10.9/z", authors=["x" * 300])], note="Good")
    project.exclude(["c4"])
    cli("project", "include", "zotero:Reefs", cwd=project.folder)
    assert project.decisions("include")[-1].source == "Zotero > Reefs"
    done = cli("zotero", "send", "--to", "Kept", "--create", cwd=project.folder, status=1)
    assert "1 created, 1 added from the library, 0 already there, 1 failed" in done.stdout
    assert "Creator value too long" in done.stdout
    files = [it.read_bytes() for it in project.folder.rglob("*") if it.is_file()]
    assert WEB_KEY.encode() not in b"".join(files) + (done.stdout + done.stderr).encode()
    dry = cli_json("zotero", "send", "c3", "g1", "--to", "Kept", "--dry-run", "--corpus", topics)
    assert [it["outcome"] for it in dry["papers"]] == ["present", "created"]
    assert len(web.library.items) == 3
