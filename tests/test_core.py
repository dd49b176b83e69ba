import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn import metrics as sk_metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, make_classification
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from dbp import MKLClassifier, VectorKernel, is_positive_semidefinite
from dbp.core import stack as stack_module
from dbp.core.calibration import fit_calibration, logistic
from dbp.core.kernels import centre
from dbp.core.learner import Learner
from dbp.core.leave_one_out import leave_one_out
from dbp.core.mkl import kernel_weights, measure_alignment
from dbp.core.settings import Hyperparameters
from dbp.core.stack import KernelStack
from dbp.evaluation import metrics

X, Y = make_classification(90, 9, n_informative=5, flip_y=0.1, random_state=0)
ALL = np.arange(len(Y))


def three_kernels(x=X):
    return KernelStack([x[:, :3], x[:, 3:6], x[:, 6:]], [VectorKernel("rbf", gamma) for gamma in (0.1, 0.3, 0.05)])


@pytest.mark.parametrize(
    ("kernel", "expected"),
    [
        (VectorKernel("linear"), pairwise.linear_kernel(X, X[:7])),
        (VectorKernel("rbf", 0.2), pairwise.rbf_kernel(X, X[:7], gamma=0.2)),
        (VectorKernel("laplacian", 0.2), pairwise.laplacian_kernel(X, X[:7], gamma=0.2)),
        (VectorKernel("polynomial", 0.2, 3, 1), pairwise.polynomial_kernel(X, X[:7], 3, 0.2, 1)),
        (VectorKernel("sigmoid", 0.2, coef0=0.5), pairwise.sigmoid_kernel(X, X[:7], 0.2, 0.5)),
        (VectorKernel("linear", unit=True), pairwise.cosine_similarity(X, X[:7])),
        (VectorKernel("rbf", 2, unit=True), pairwise.rbf_kernel(normalize(X), normalize(X[:7]), gamma=2)),
        (VectorKernel("laplacian", unit=True), pairwise.laplacian_kernel(normalize(X), normalize(X[:7]), gamma=1)),
        (VectorKernel("log", degree=3), -np.log(1 + pairwise.euclidean_distances(X, X[:7]) ** 3)),
        (
            2 * VectorKernel("linear") + VectorKernel("rbf").then(np.sqrt),
            2 * X @ X[:7].T + pairwise.rbf_kernel(X, X[:7], 0.5),
        ),
    ],
)
def test_kernels_equal_scikit_learns(kernel, expected):
    np.testing.assert_allclose(kernel(X, X[:7]), expected, atol=1e-7)


def test_eigenvalues_tell_kernels_from_other_similarities():
    rbf, log = VectorKernel("rbf", 0.1), VectorKernel("log")
    assert is_positive_semidefinite((rbf * VectorKernel("linear") + rbf).then(np.square)(X, X))
    assert not is_positive_semidefinite(VectorKernel("sigmoid")(X, X))
    assert not is_positive_semidefinite(log(X, X))
    assert is_positive_semidefinite(centre(log(X, X)))


@given(st.integers(0, 1000), st.floats(0, 1), st.sampled_from(["cka", "literal"]))
def test_weights_minimise_the_stated_objective(seed, lam, weighting):
    stack = three_kernels(X[:, np.random.default_rng(seed).permutation(9)])
    flat, centred = (np.array([change(matrix).ravel() for matrix in stack.matrices]) for change in (np.asarray, centre))
    a, m = centred @ np.outer(2 * Y - 1, 2 * Y - 1).ravel(), centred @ centred.T
    cosines = pairwise.cosine_similarity(flat)
    laplacian = np.diag(cosines.sum(axis=1)) - cosines
    if weighting == "literal":
        q, c = (m + lam * laplacian) / m.trace(), a / m.trace()
    else:
        v = minimize(lambda v: (v @ m @ v - 2 * v @ a) / m.trace(), np.ones(3), bounds=[(0, None)] * 3, tol=1e-14).x
        q, c = m / m.trace() + lam * laplacian / laplacian.trace(), a / (m.trace() * v.sum())
    simplex = {"bounds": [(0, 1)] * 3, "constraints": {"type": "eq", "fun": lambda b: b.sum() - 1}}
    expected = minimize(lambda b: b @ q @ b - 2 * b @ c, np.ones(3) / 3, tol=1e-14, **simplex).x
    np.testing.assert_allclose(kernel_weights(measure_alignment(stack, Y, ALL), lam, weighting), expected, atol=1e-3)


def test_identical_and_constant_kernels_get_usable_weights():
    matrix = VectorKernel("rbf", 0.1)(X, X)
    for matrices in ([matrix, matrix], [np.ones_like(matrix)] * 2):
        weights = kernel_weights(measure_alignment(KernelStack.of(matrices), Y, ALL), 0.8)
        assert weights.min() >= 0
        assert weights.sum() == pytest.approx(1)


@pytest.mark.filterwarnings("ignore:The sigmoid")
@pytest.mark.parametrize("family", ["rbf", "linear", "polynomial", "sigmoid"])
def test_one_kernel_equals_svc(family):
    options = {"C": 3, "coef0": 0.3, "class_weight": "balanced"}
    ours, theirs = MKLClassifier(kernel=family, **options), SVC(kernel=family.replace("nomial", ""), **options)
    np.testing.assert_allclose(
        ours.fit(X[:70], Y[:70]).decision_function(X), theirs.fit(X[:70], Y[:70]).decision_function(X), atol=5e-3
    )


def test_an_indefinite_family_is_not_used_silently():
    with pytest.warns(UserWarning, match="not positive semi-definite"):
        MKLClassifier(kernel="sigmoid").fit(X, Y)


NOT_REPEATS = {
    "check_sample_weight_equivalence_on_dense_data": "as in SVC, a weight scales C and is not a repeated row"
}


@parametrize_with_checks([MKLClassifier(gamma=[0.1, 1.0])], expected_failed_checks=lambda _: NOT_REPEATS)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_composed_kernel_in_a_searched_and_calibrated_pipeline():
    x, y = load_breast_cancer(return_X_y=True)
    kernels = [
        "rbf",
        VectorKernel("rbf", 0.05) * VectorKernel("laplacian", 0.01),
        VectorKernel("rbf", 0.1).then(np.square),
    ]
    pipeline = make_pipeline(StandardScaler(), MKLClassifier([slice(0, 10), slice(10, 20), slice(20, 30)], kernels))
    search = GridSearchCV(pipeline, {"mklclassifier__lam": [0, 1], "mklclassifier__C": [1, 8]}, cv=3).fit(x, y)
    assert search.best_score_ > 0.95
    assert (
        sk_metrics.roc_auc_score(
            y, CalibratedClassifierCV(search.best_estimator_, cv=3).fit(x, y).predict_proba(x)[:, 1]
        )
        > 0.98
    )


@pytest.mark.parametrize(("family", "cost"), [("rbf", 0.01), ("rbf", 2), ("rbf", 100), ("linear", 1), ("log", 1)])
def test_leave_one_out_equals_refitting(family, cost):
    x, y = np.vstack([X, X[:4]]), np.concatenate([Y, Y[:2], 1 - Y[2:4]])  # with repeats, two of them mislabelled
    kernel, expected = VectorKernel(family, 0.1)(x, x), []
    for point in range(len(y)):
        others = np.delete(np.arange(len(y)), point)
        svc = SVC(C=cost, kernel="precomputed", tol=1e-8).fit(kernel[np.ix_(others, others)], y[others])
        expected.append(svc.decision_function(kernel[[point]][:, others])[0])
    np.testing.assert_allclose(leave_one_out(kernel, y, np.full(len(y), float(cost))), expected, atol=5e-3)


def test_a_folds_scores_do_not_depend_on_its_own_labels():
    folds = ALL % 3
    flipped = np.where(folds == 0, 1 - Y, Y)
    first, second = (
        Learner(three_kernels(), y).cross_validate(folds, Hyperparameters()).decisions for y in (Y, flipped)
    )
    assert np.array_equal(first[folds == 0], second[folds == 0])
    assert not np.allclose(first[folds == 1], second[folds == 1])


def test_a_stack_in_blocks_equals_a_kept_one(monkeypatch):
    kept = Learner(three_kernels(), Y).cross_validate(ALL % 3, Hyperparameters())
    monkeypatch.setattr(stack_module, "KEPT_POINTS", 0)
    monkeypatch.setattr(stack_module, "_BLOCK_VALUES", 2_000)
    assert not three_kernels().matrices
    in_blocks = Learner(three_kernels(), Y).cross_validate(ALL % 3, Hyperparameters())
    np.testing.assert_allclose(in_blocks.decisions, kept.decisions, atol=1e-6)


@given(st.integers(0, 1000))
def test_metrics_equal_scikit_learns(seed):
    scores = (np.random.default_rng(seed).normal(size=len(Y)) + Y - 0.5).round(1)  # with ties
    ours, calls = metrics.measure(Y, scores), scores >= 0
    assert ours.mcc == pytest.approx(sk_metrics.matthews_corrcoef(Y, calls))
    assert ours.auc == pytest.approx(sk_metrics.roc_auc_score(Y, scores))
    assert ours.average_precision == pytest.approx(sk_metrics.average_precision_score(Y, scores))
    assert (ours.sp, ours.sn) == pytest.approx(sk_metrics.recall_score(Y, calls, average=None))


def test_calibration_recovers_known_odds_at_any_class_ratio():
    labels = np.repeat([1, 0], [2_000, 18_000])
    decisions = np.random.default_rng(0).normal(2 * labels - 1)  # the log-likelihood ratio is twice the value
    calibration = fit_calibration(decisions, labels)
    assert (calibration.slope, calibration.offset) == pytest.approx((2, 0), abs=0.1)
    assert metrics.calibration_error(labels, logistic(calibration.log_odds(decisions), 0.1)) < 0.01
    assert fit_calibration(-decisions, labels).slope > 0
