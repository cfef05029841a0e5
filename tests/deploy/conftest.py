from functools import cache, partial

import pytest

from tests.support.chart import CHART, CONFIGURATIONS, Objects
from tests.support.tools import run_tool


@pytest.fixture(scope="session")
def helm(tmp_path_factory):
    """With no cluster."""
    return partial(run_tool, "helm", home=tmp_path_factory.mktemp("helm"))


@pytest.fixture(scope="session")
def render(helm):
    @cache
    def objects(configuration, *settings, release="citewalk"):
        flags = [*CONFIGURATIONS[configuration], *(f"--set={it}" for it in settings)]
        return Objects.parse(helm("template", release, CHART, "--namespace=library", *flags))

    return objects


@pytest.fixture(params=CONFIGURATIONS)
def configuration(request):
    return request.param
