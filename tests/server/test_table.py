"""The table of operations, against the proto that it must mirror."""

import subprocess
import sys
from typing import get_args

import pytest
from msgspec import Struct
from msgspec.structs import fields

from citewalk.operations.table import OPERATIONS
from citewalk.v1 import recommender_pb2

RPCS = recommender_pb2.DESCRIPTOR.services_by_name["RecommenderService"].methods_by_name


def differences(struct, message):
    own = {field.name: field.type for field in fields(struct)}
    found = [f"{message.name}.{name}" for name in own.keys() ^ set(message.fields_by_name)]
    for field in message.fields:
        for kind in (own.get(field.name), *get_args(own.get(field.name))):
            if isinstance(kind, type) and issubclass(kind, Struct):
                found += differences(kind, field.message_type)
    return found


def test_every_rpc_is_an_operation():
    assert {it.name for it in OPERATIONS if it.has_rpc} == set(RPCS)


@pytest.mark.parametrize(
    "operation", [it for it in OPERATIONS if it.has_rpc], ids=lambda it: it.name
)
def test_structs_and_messages_have_the_same_fields(operation):
    assert differences(operation.request, RPCS[operation.name].input_type) == []
    assert differences(operation.result, RPCS[operation.name].output_type) == []


def test_reading_the_table_loads_no_corpus_and_no_method():
    program = "import sys, citewalk.operations.table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [it for it in loaded if it.startswith(("citewalk.corpus", "citewalk.methods"))] == []
