import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dbp
from dbp.descriptors import DESCRIPTORS, PAPER
from dbp.descriptors.ge import ge
from dbp.descriptors.mcd import GROUPS, mcd
from dbp.descriptors.nmbac import nmbac
from dbp.descriptors.psepssm import psepssm
from dbp.protein import AMINO_ACIDS
from tests.conftest import PROFILES, REFERENCE, TEST_DATA

sequences = st.text(AMINO_ACIDS, min_size=1, max_size=90)


@pytest.mark.parametrize("name", PAPER)
def test_values_match_the_reference(name):
    table = dbp.features(REFERENCE, name, PROFILES)
    for line in (TEST_DATA / "reference" / f"{name}.tsv").read_text().splitlines():
        id, *values = line.split("\t")
        np.testing.assert_allclose(table.loc[id], np.array(values, float), atol=1e-5, rtol=0)


@given(sequences, st.integers(0, 90))
def test_ge_and_mcd_drop_non_standard_letters(sequence, at):
    with_x = f"{sequence[:at]}XU{sequence[at:]}"
    assert np.array_equal(ge([with_x]), ge([sequence]))
    assert np.array_equal(mcd([with_x]), mcd([sequence]))


@given(st.lists(st.text(AMINO_ACIDS + "X", max_size=40), min_size=1, max_size=5))
def test_a_row_does_not_depend_on_its_batch(batch):
    for descriptor in (ge, mcd):
        assert np.array_equal(descriptor(batch), np.vstack([descriptor([sequence]) for sequence in batch]))


def test_nmbac_counts_an_unknown_letter_in_the_length_and_gives_long_lags_zero():
    values, alanine = nmbac("AXA", lag=5), 0.6201403634
    assert values[:5] == pytest.approx([0, alanine**2, 0, 0, 0])
    assert values[30] == pytest.approx(2 / 3)


def test_psepssm_zeroes_a_constant_row_and_long_lags():
    profile = np.array([[3] * 20, [1] * 10 + [-1] * 10])
    values = psepssm(profile, lag=5)
    assert values[:20] == pytest.approx([19 / 20] * 20)
    assert not values[20:100].any()


@given(sequences)
def test_mcd_equals_its_definition(sequence):
    groups = [next(g for g, letters in enumerate(GROUPS) if letter in letters) for letter in sequence]
    size, expected = -(-len(groups) // 5), []
    for bits in (f"{number:05b}" for number in range(1, 31)):
        if "0" in bits.strip("0"):
            continue
        run = groups[bits.index("1") * size : (bits.rindex("1") + 1) * size]
        n, pairs = max(len(run), 1), [set(pair) for pair in zip(run, run[1:], strict=False)]
        expected += [run.count(g) / n for g in range(7)]
        expected += [pairs.count({i, j}) / max(n - 1, 1) for i in range(7) for j in range(i + 1, 7)]
        for g in range(7):
            at = [position for position, member in enumerate(run, 1) if member == g]
            expected += [at[max(-(-len(at) * q // 4), 1) - 1] / n if at else 0 for q in range(5)]
    np.testing.assert_allclose(mcd([sequence])[0], expected, atol=1e-12)


@pytest.mark.parametrize("name", ["nmbac", "psepssm"])
@pytest.mark.parametrize("lag", [5, 17])
def test_a_smaller_lag_is_a_subset_of_the_largest(name, lag):
    small, large = (dbp.features(REFERENCE, name, PROFILES, lag=value).to_numpy() for value in (lag, 45))
    np.testing.assert_allclose(small, large[:, DESCRIPTORS[name].lag_columns(lag)], atol=1e-7)


@pytest.mark.parametrize(("name", "lag"), [("nmbac", 4), ("psepssm", 46), ("ge", 10)])
def test_a_lag_out_of_range_is_refused(name, lag):
    with pytest.raises(dbp.DbpError, match="5 to 45"):
        dbp.features(REFERENCE, name, PROFILES, lag=lag)
