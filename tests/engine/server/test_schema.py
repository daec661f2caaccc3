"""Requests generated from the whole OpenAPI schema. $KBINDEX_EXAMPLES sets how many for each route."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

schema = schemathesis.pytest.from_fixture("served_schema")


@pytest.fixture(scope="module")
def served_schema(server):
    config = schemathesis.Config.from_dict(
        {"seed": 0, "phases": {"coverage": {"enabled": False}}, "generation": {"database": "none"}}
    )
    return schemathesis.openapi.from_url(f"{server}/openapi.json", config=config)


@schema.parametrize()
@settings(
    max_examples=int(os.environ.get("KBINDEX_EXAMPLES", 5)),
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
def test_no_request_gets_a_server_error_or_an_undeclared_answer(case):
    case.call_and_validate(checks=[not_a_server_error, response_schema_conformance], timeout=60)
