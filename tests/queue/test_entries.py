import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolocate import InputError
from photolocate_service.query import Query
from photolocate_service.queue.entries import Entry, make_fields, parse_entry

KEYS = [b"as", b"name", b"lat", b"lon", b"place", b"within", b"min_confidence"]
VALUES = [b"locate", b"reference", b"0.5", b"nan", b"1e999", b"1,2,3", b" "]


@given(st.floats(-90, 90, width=32), st.floats(1, 180), st.text(min_size=1, max_size=50))
def test_a_reference_keeps_its_position_and_name(lat, lon, name):
    texts = {"as": "reference", "lat": str(lat), "lon": str(-lon), "name": name}
    job = parse_entry(Entry("1-0", make_fields(b"x", texts)))
    assert (job.position, job.name) == (pytest.approx((lat, -lon), abs=1e-7), name)


@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES) | st.binary(), max_size=3))
def test_any_fields_give_a_valid_job_or_an_input_error(fields):
    try:
        job = parse_entry(Entry("1-0", fields | {b"photo": b"x"}))
    except InputError:
        return
    if isinstance(job, Query):
        assert 0 <= job.min_confidence <= 1
    else:
        assert job.position is None or abs(job.position.lat) <= 90
