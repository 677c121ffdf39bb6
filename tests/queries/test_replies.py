import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from conversations.queries import replies


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL rightly scans a table this small.")
def test_the_models_to_filter_by_come_from_their_index(db):
    with CaptureQueriesContext(connection) as queries:
        replies.flagged_models()
    with connection.cursor() as cursor:
        plan = [step for *_, step in cursor.execute(f"EXPLAIN QUERY PLAN {queries[0]['sql']}")]
    reads = [step for step in plan if "conversations_message" in step]
    assert reads
    assert all("flagged_by_model" in step for step in reads)
