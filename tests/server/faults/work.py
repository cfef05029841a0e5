"""Random requests and jobs, and the answers that they have in process."""

import json
from operator import methodcaller
from pathlib import Path
from tempfile import TemporaryDirectory

import citewalk
from citewalk.core.progress import no_progress
from citewalk.corpus.store import Corpus
from citewalk.evaluation.workloads import run_locally
from citewalk.operations.messages.jobs import ROWS_FILE, SUMMARY_FILE, JobRequest
from tests.support.literature import WORDS

PAPERS = [f"p{number}" for number in range(150)]
METHODS = ["paperrank", "cocitation", "cf", "c+a", "logavk"]


def draw_call(rng, timeout):
    """Two calls hardly ever have the same answer, so a crossed reply is a wrong one."""
    seeds, words = rng.sample(PAPERS, rng.randint(2, 6)), " ".join(rng.sample(WORDS, 6))
    k = rng.randint(3, 12)
    calls = {
        ("recommend", tuple(seeds), rng.choice(METHODS), k): 8,
        ("compare", tuple(seeds), tuple(rng.sample(METHODS, 2)), k): 1,
        ("recommend", tuple(seeds), "fusion", k): 1,
        ("recommend", f"absent-{rng.getrandbits(40)}", "cf"): 1,
        ("cite", f"{words} [?].", "bm25", k): 3,
        ("search", words, k): 2,
        ("resolve", tuple(seeds)): 2,
        ("export", tuple(seeds), "ris"): 2,
    }
    [call] = rng.choices(list(calls), list(calls.values()))
    return methodcaller(*call, timeout=timeout)


def answer(call, recommender):
    """That no seed is known is an answer too, and it names the seeds."""
    try:
        return call(recommender)
    except citewalk.NotFoundError as error:
        return str(error)


def draw_job(rng, evaluations=0.15):
    """Only a share are evaluations, whose reports take seconds to draw."""
    methods = rng.sample(METHODS, 2)
    if rng.random() < evaluations:
        seed = rng.getrandbits(30)
        return citewalk.EvaluationRequest(
            methods=methods, sample=8, seed=seed, min_references=5, shard_size=2
        )
    sets = [
        citewalk.RecommendRequest(seeds=rng.sample(PAPERS, 3), methods=methods) for _ in range(8)
    ]
    return citewalk.BulkRequest(requests=sets, shard_size=2)


def result_of(work, read):
    """A job's rows byte for byte, or an evaluation's figures but for its run times."""
    if isinstance(work, citewalk.BulkRequest):
        return read(ROWS_FILE)
    return json.loads(read(SUMMARY_FILE)) | {"seconds": None}


def result_in_process(work, corpus):
    snapshot = Corpus(corpus).open()
    with TemporaryDirectory() as folder:
        run_locally(snapshot, JobRequest.holding(work), Path(folder), no_progress, brief=True)
        return result_of(work, lambda name: Path(folder, name).read_bytes())
