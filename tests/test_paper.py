"""The bundled tables against the values of an independent implementation of the method."""

import json

import numpy as np
import pytest

from dbp.benchmark import experiments
from dbp.benchmark.report import sections, stored_tables
from dbp.dataset import bundled_dataset
from dbp.descriptors import PAPER
from dbp.evaluation.metrics import measure
from dbp.recipe import Recipe
from dbp.workbench import Workbench, bundled_workbench
from tests.conftest import needs_data, pdb_options, run

BENCH = bundled_workbench("PDB1075")
LABELS = BENCH.dataset.labels


def test_the_set_is_whole():
    assert (len(LABELS), LABELS.sum(), len(set(BENCH.dataset.digests))) == (1067, 518, 1064)
    assert np.isin(bundled_dataset("PDB186").digests, BENCH.dataset.digests).sum() == 75


def test_weights():
    path = BENCH.weight_path(Recipe())
    assert path[0] == pytest.approx([0.023, 0.106, 0.338, 0.034, 0.165, 0.334], abs=0.002)
    assert path[16] == pytest.approx([0.128, 0.153, 0.215, 0.103, 0.151, 0.250], abs=0.002)
    assert np.ptp(BENCH.weight_path(Recipe(weighting="literal")), axis=0).max() < 0.002


@pytest.mark.parametrize(
    ("recipe", "scheme", "acc", "auc"),
    [
        (Recipe(), "loo", 0.795, 0.869),
        (Recipe(weighting="equal"), "loo", 0.799, 0.868),
        (Recipe(), "random", 0.787, 0.869),
    ],
)
def test_six_kernels(recipe, scheme, acc, auc):
    metrics = measure(LABELS, BENCH.combined(recipe, scheme).decisions)
    assert (metrics.acc, metrics.auc) == pytest.approx((acc, auc), abs=0.015)


@pytest.mark.parametrize(("name", "mcc"), list(zip(PAPER, [0.412, 0.441, 0.475, 0.549, 0.509, 0.581], strict=True)))
def test_each_kernel_alone(name, mcc):
    assert measure(LABELS, BENCH.combined(Recipe((name,)), "loo").decisions).mcc == pytest.approx(mcc, abs=0.01)


def test_shuffled_labels_give_chance():
    shuffled = BENCH.dataset.relabelled(np.random.default_rng(0).permutation(LABELS))
    assert measure(shuffled.labels, Workbench(shuffled).combined(Recipe()).decisions).auc == pytest.approx(
        0.5, abs=0.06
    )


def test_the_stored_benchmark_is_what_the_code_computes():
    stored = stored_tables()
    for experiment in (experiments.leave_one_out, experiments.mispairing, experiments.language_models):
        for name, table in experiment(BENCH).items():
            np.testing.assert_allclose(table.select_dtypes("number"), stored[name].select_dtypes("number"), atol=0.006)
    assert stored["mispairing"].ACC[:3].tolist() == pytest.approx([0.795, 0.84, 0.85], abs=0.02)
    assert len(sections(stored)) == 11


def test_corrected_t_test_on_a_worked_case():
    # Mean 0.02 and variance 1/9000, so t = 0.02 / sqrt((1/10 + 1/9) / 9000); 9 degrees of freedom.
    assert experiments.corrected_t_test(np.array([0.01, 0.03] * 5)) == pytest.approx((4.1295, 0.00256), rel=2e-3)


@needs_data
def test_evaluate_from_the_published_files():
    summary = json.loads(run("evaluate", *pdb_options("pdb1075"), "--cv", "loo", "--json").stdout)
    assert (summary["n"], list(summary["weights"])) == (1067, list(PAPER))
    assert (summary["acc"], summary["mcc"]) == pytest.approx((0.795, 0.591), abs=0.01)


@needs_data
def test_the_paper_model_on_pdb186_and_its_overlap():
    result = run("evaluate", *pdb_options("pdb186"), "--model", "paper", "--json")
    summary = json.loads(result.stdout)
    assert (summary["acc"], summary["auc"]) == pytest.approx((0.78, 0.877), abs=0.015)
    assert summary["compared"]["unseen"]["n"] == 111
    assert "75 of the 186" in result.stderr
