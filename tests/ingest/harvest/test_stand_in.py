"""The stand-in is only of use if it refuses what OpenAlex refuses."""

import httpx
import pytest

PAPERS = [
    {"id": "a", "title": "Alpha rays", "year": 2000, "doi": "10.1/a", "second_doi": "10.1/other"},
    {"id": "xpac", "title": "Alpha waves", "xpac": True},
    {"id": "pulled", "title": "Alpha males", "pulled": True},
]


@pytest.fixture
def server(serve):
    server = serve(PAPERS, merged={"old": "a"}, paced=True)
    server.keys = {"key": True, "new": False}
    return server


@pytest.fixture
def get(server):
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        yield lambda query, key="", path="works": http.get(
            path, params=query, headers={"Authorization": f"Bearer {key}"} if key else {}
        )


@pytest.mark.parametrize(
    ("query", "key", "status"),
    [
        ({"per_page": "200"}, "", 400),
        ({"per_page": "100", "page": "100"}, "", 200),
        ({"per_page": "100", "page": "101"}, "key", 400),
        ({"cursor": "*"}, "", 200),
        ({"cursor": "YWZ0ZXIgMQ=="}, "", 401),
        ({"cursor": "YWZ0ZXIgMQ=="}, "key", 200),
        ({"cursor": "nonsense"}, "key", 400),
        ({}, "unknown", 401),
        ({}, "new", 403),
        ({"filter": "openalex:" + "|".join(f"W{number}" for number in range(101))}, "", 400),
        ({"filter": "doi:" + "a" * 8200}, "", 400),
        ({"filter": "title.search:alpha"}, "", 400),
        ({"filter": "from_publication_date:2000-01-01"}, "", 200),
        ({"filter": "from_updated_date:2000-01-01"}, "key", 403),
        ({"select": "primary_location.source"}, "", 400),
        ({"search": "alpha", "search.semantic": "rays"}, "", 400),
        ({"search": '"alpha'}, "", 400),
        ({"search.semantic": "a" * 1501}, "", 400),
        ({"search.semantic": " "}, "", 400),
        ({"search.semantic": "rays", "per_page": "51"}, "", 400),
        ({"search.semantic": "rays", "filter": "from_publication_date:2000-01-01"}, "", 400),
        ({"search.semantic": "rays", "filter": "publication_year:2000"}, "", 200),
    ],
)
def test_what_it_refuses(get, query, key, status):
    assert get(query, key).status_code == status


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ({}, {"rays", "males"}),
        ({"corpus": "all"}, {"rays", "males", "waves"}),
        ({"search.title": "alpha"}, {"rays"}),
        ({"search.title": "alpha", "include_pulled": "true"}, {"rays", "males"}),
        ({"search": "alpha NOT rays", "include_pulled": "true"}, {"males"}),
        ({"search.semantic": "beta rays"}, {"rays"}),
        ({"filter": "doi:10.1/other"}, {"rays"}),
    ],
)
def test_what_it_lists(get, query, titles):
    assert {work["title"].split()[1] for work in get(query).json()["results"]} == titles


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ({}, "requests_per_second"),
        ({"search.semantic": "rays"}, "semantic_search"),
        ({"filter": "primary_topic.id:" + "|".join(f"T{n}" for n in range(11))}, "wide_or_filter"),
    ],
)
def test_its_rates(get, query, reason):
    replies = (get(query) for _ in range(200))
    assert next(it for it in replies if it.status_code == 429).json()["reason"] == reason


def test_a_key_has_ten_times_the_credits(get, server):
    server.daily_credits = 1
    assert get({}).status_code == 200
    assert get({}).json()["reason"] == "daily_budget"
    assert get({}, "key").headers["X-RateLimit-Remaining"] == "8"
    assert get({}, "key", "rate-limit").json()["rate_limit"]["credits_remaining"] == 8
