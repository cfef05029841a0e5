"""What Helm accepts and refuses."""

import tomllib

import pytest
import yaml

from tests.support.chart import CHART, CONFIGURATIONS
from tests.support.processes import ROOT


def test_lint_finds_nothing(helm, configuration):
    assert "0 chart(s) failed" in helm("lint", "--strict", CHART, *CONFIGURATIONS[configuration])


def test_the_chart_names_this_release():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == project["version"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ("gatway.replicas=3", "gatway"),
        ("gateway.replicas=two", "/gateway/replicas"),
        ("gateway.rateLimit=-1", "/gateway/rateLimit"),
        ("gateway.resources.limit.cpu=1", "limit"),
        ("workers.families.walks.bulk.replicas=1", "walks"),
        ("workers.families.walk.batch.replicas=1", "batch"),
        ("workers.bulk.concurrency=0", "/workers/bulk/concurrency"),
        ("corpus.accessMode=ReadWriteOncePod", "/corpus/accessMode"),
        ("logs.format=xml", "/logs/format"),
        ("pods.user=0", "/pods/user"),
        ("tokens.secret=", "/tokens/secret"),
        ("broker.url=amqp://user:password@broker/", "url"),
        ("database.secret=postgresql://user:password@store/jobs", "/database/secret"),
        ("otlpEndpoint=https://user:password@collector", "/otlpEndpoint"),
        ("pods.env[0].name=CITEWALK_BROKER_URL,pods.env[0].value=amqp://broker", "valueFrom"),
        ("autoscaling.enabled=true,trial.enabled=true", "management API"),
        ("autoscaling.enabled=true,workers.interactive.replicas=0", "cannot scale from 0"),
        ("autoscaling.enabled=true,workers.families.walk.bulk.replicas=9", "walk-bulk has more"),
    ],
)
def test_a_mistake_is_refused_by_name(helm, settings, complaint):
    assert complaint in helm("template", CHART, "--set", settings, ok=False)
