"""A user's program, written against commit c39d13a. It prints what it was told, as JSON.

python client.py CORPUS GATEWAY PAGE

It uses the Python API, the command line, the RPCs with that commit's messages, and the page's
routes. It must go on working as it is, so it is never edited to suit a later release.
"""

import json
import subprocess
import sys
from pathlib import Path

import grpc
import httpx
import msgspec
from google.protobuf import descriptor_pb2, descriptor_pool, json_format, message_factory

import citewalk

SEEDS = ["p250", "p3", "p11"]
SENTENCE = "Earlier work on bonak and dutok [?] shows this."
ENTRIES = [{"key": "mine", "id": "p3"}, {"key": "absent", "doi": "10.1234/absent"}]
EVALUATION = {"methods": ["cf"], "sample": 4, "min_references": 5}
REQUESTS = {
    "Recommend": {"seeds": SEEDS, "methods": ["paperrank", "fusion"], "k": 3, "group": True},
    "Cite": {"placeholders": [{"context": SENTENCE, "line": 4}], "seeds": ["p3"], "k": 3},
    "Resolve": {"bibliographies": [{"name": "refs", "entries": ENTRIES}]},
    "Search": {"query": "bonak", "k": 2},
    "Describe": {"paper": "p20", "seeds": SEEDS},
    "Export": {"papers": ["p3"], "format": "csv"},
}


def through_python(engine):
    bibliography = citewalk.Bibliography(entries=[citewalk.Entry(**it) for it in ENTRIES])
    try:
        engine.recommend("absent")
    except citewalk.NotFoundError as error:
        refusal = error.status
    query = citewalk.HiddenQuery(query="p250", seeds=["p3", "p11"], hidden=["p0"])
    bulk = citewalk.BulkRequest(requests=[citewalk.RecommendRequest(seeds=SEEDS, k=2)])
    sentences = citewalk.ContextEvaluationRequest(methods=["bm25"], sample=5)
    return {
        "recommend": engine.recommend(
            {"p250": 2.0, "p3": 1.0}, "c+a", 3, "p280", True, params={"alpha": 0.5}, timeout=60
        ),
        "compare": engine.compare(
            [*SEEDS, bibliography], ["cf"], k=2, lenses=["recent"], exclude=["p0"], unlike=["p1"]
        ),
        "cite": engine.cite(SENTENCE, "bm25", 2, title="Bonak", seeds=SEEDS, min_year=1991),
        "resolve": engine.resolve([bibliography, "p11"]),
        "search": engine.search("bonak", 2, max_year=2010),
        "describe": engine.describe("p20", SEEDS),
        "export": engine.export(["p3", "p11"], "ris").text.count("ER  -"),
        "evaluate": engine.evaluate(citewalk.EvaluationRequest(methods=["cf"], queries=[query]))[
            "methods"
        ]["cf"]["recall@10"],
        "contexts": engine.evaluate(sentences)["queries"],
        "many": engine.recommend_many(bulk),
        "refusal": refusal,
    }


def through_a_client(gateway):
    with citewalk.connect(gateway) as client:
        job = client.jobs.wait(client.jobs.create(citewalk.EvaluationRequest(**EVALUATION)).id)
        report = json.loads(b"".join(client.jobs.read(job.id, "report.json")))
        listed = job.id in [it.id for it in client.jobs.list()]
        client.jobs.delete(job.id)
        jobs = [job.state, report["queries"], listed, client.status().problems]
        return through_python(client) | {"jobs": jobs}


def through_the_command_line(corpus, gateway):
    def run(*arguments):
        command = [sys.executable, "-m", "citewalk", *arguments, "--format", "json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return {
        "recommend": run(
            *("recommend", *SEEDS, "--corpus", corpus, "-k", "2", "--weight", "p3=2"),
            *("--method", "cf", "--lens", "best", "--max-links", "2", "--novelty", "0.2"),
        ),
        "cite": run("cite", SENTENCE, "--server", gateway, "-k", "2", "--seed", "p3"),
        "resolve": run("resolve", "p3", "--corpus", corpus),
        "search": run("search", "bonak", "--server", gateway, "-k", "1"),
        "verify": run("verify", "--corpus", corpus),
    }


def through_grpc(gateway):
    described = Path(__file__).with_name("proto.binpb").read_bytes()
    pool = descriptor_pool.DescriptorPool()
    for file in descriptor_pb2.FileDescriptorSet.FromString(described).file:
        pool.Add(file)

    def call(service, name, fields):
        method = pool.FindMethodByName(f"citewalk.v1.{service}.{name}")
        kinds = map(message_factory.GetMessageClass, (method.input_type, method.output_type))
        request, response = kinds
        rpc = channel.unary_unary(
            f"/citewalk.v1.{service}/{name}", request.SerializeToString, response.FromString
        )
        return json_format.MessageToDict(rpc(request(**fields), timeout=60))

    with grpc.insecure_channel(gateway) as channel:
        answers = {name: call("RecommenderService", name, it) for name, it in REQUESTS.items()}
        job = call("JobService", "CreateJob", {"evaluation": EVALUATION})["job"]
        kind = call("JobService", "GetJob", {"id": job["id"]})["job"]["kind"]
        call("JobService", "CancelJob", {"id": job["id"]})
        call("JobService", "DeleteJob", {"id": job["id"]})
        return answers | {"Export": sorted(answers["Export"]), "job": kind}


def through_the_page(page):
    def call(name, fields=None):
        headers = {"Content-Type": "application/json"}
        reply = http.post(f"api/{name}", content=json.dumps(fields), headers=headers)
        return reply.raise_for_status().json()

    with httpx.Client(base_url=page, trust_env=False, timeout=60) as http:
        answers = {name: call(name, fields) for name, fields in REQUESTS.items()}
        job = call("CreateJob", {"evaluation": EVALUATION})
        listed = job["id"] in [it["id"] for it in call("ListJobs")["jobs"]]
        call("CancelJob", {"id": job["id"]})
        call("DeleteJob", {"id": job["id"]})
        call("StopHarvest")
        overview = call("Overview")
        return answers | {
            "Export": sorted(answers["Export"]),
            "CiteText": call("CiteText", {"text": SENTENCE, "seeds": ["p3"], "k": 2}),
            "Overview": [overview["corpus"], overview["can_harvest"], "cf" in overview["methods"]],
            "GetHarvest": call("GetHarvest"),
            "job": listed,
        }


if __name__ == "__main__":
    corpus, gateway, page = sys.argv[1:]
    answers = {
        "open": through_python(citewalk.open(corpus)),
        "connect": through_a_client(gateway),
        "command line": through_the_command_line(corpus, gateway),
        "grpc": through_grpc(gateway),
        "page": through_the_page(page),
    }
    sys.stdout.buffer.write(msgspec.json.encode(answers))
