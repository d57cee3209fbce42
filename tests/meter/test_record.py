"""A record's binary form."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonreb_meter.choices import CHOICES
from sonreb_meter.rules import flags, record, series
from tests.meter.hands import Hands

numbers = st.integers(-(2**33), 2**33)
texts = st.text(max_size=12) | st.sampled_from(record.WORDS)
BY_DEFAULT = {None: st.none() | numbers, "": texts, (): st.lists(numbers).map(tuple)}
VALUES = {name: BY_DEFAULT[getattr(record.Record, name)] for name in record.FIELDS[1:]}
records = st.fixed_dictionaries({}, optional=VALUES | {"flags": st.lists(texts).map(tuple)})


def fields_of(found):
    return {name: getattr(found, name) for name in record.FIELDS}


@given(records)
def test_any_record_comes_back_whole(fields):
    made = record.Record(**fields)
    assert fields_of(record.decode(record.encode(made))) == fields_of(made)


@given(st.binary(max_size=60))
def test_junk_raises_nothing_but_value_error(junk):
    with contextlib.suppress(ValueError):
        assert isinstance(record.decode(b"\x01" + junk), record.Record)


def test_a_usual_point_is_small_and_any_cut_is_noticed(tmp_path):
    hands = Hands(tmp_path, path_mm=300, job="Riverside car park", region="Level 2")
    hands.point()
    payload = record.encode(hands.last)
    assert len(payload) < 125
    for damaged in [payload[:size] for size in range(1, len(payload))] + [payload + b"\0"]:
        with pytest.raises(ValueError, match="damaged"):
            record.decode(damaged)


def test_a_newer_format_is_refused():
    with pytest.raises(ValueError, match="newer sonreb"):
        record.decode(b"\x02\x01\x01")


def test_a_misspelt_field_is_an_error():
    with pytest.raises(AttributeError):
        record.Record(path=300)


def test_every_word_that_the_meter_stores_takes_one_byte():
    words = {*flags.FROM_READINGS, *flags.FROM_MODEL, flags.DISAGREE, flags.CHECK_PATH}
    for key in ("series_rule", "grades", "bands", "arrangement", "hammer_scale"):
        words.update(CHOICES[key])
    words.update(*series.EDITIONS.values())
    assert words - set(record.WORDS) == {""}
