"""What holds for every dictionary learner."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

from sparsevision import threads
from sparsevision.dictionary import KSVD, KMeansDictionary, LaplacianDictionary, LassoDictionary
from tests.coding.problems import gaussian, sift

LEARNERS = [
    LassoDictionary(6, max_iter=1),
    LaplacianDictionary(6, max_iter=1),
    KMeansDictionary(6),
    KSVD(6, 2, 3),
    KSVD(6, 2, 3, exact=True, ridge=0.01, ridge_refit=True),
    KSVD(6, 2, 3, incoherence=0.05),
]


@pytest.fixture(params=LEARNERS, ids=repr)
def learner(request):
    return clone(request.param)


@parametrize_with_checks(LEARNERS[:4])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_every_parameter_is_constrained(learner):
    assert set(learner._parameter_constraints) == set(learner.get_params())


def test_threads_and_fit_transform_change_no_bit(learner):
    X = sift()[:1500]
    learner.set_params(n_atoms=24)
    with threads(1):
        codes, atoms = learner.fit(X).transform(X), learner.components_
    with threads(2):
        np.testing.assert_array_equal(learner.fit_transform(X).toarray(), codes.toarray())
    np.testing.assert_array_equal(learner.components_, atoms)
    assert not np.array_equal(learner.set_params(random_state=1).fit(X).components_, atoms)


DEGENERATE = {
    "fewer signals than atoms": lambda X: X[:3],
    "one signal": lambda X: X[:1],
    "copies of one signal": lambda X: X[[0] * len(X)],
    "rank two": lambda X: X[:, :2] @ X[:2],
    "zeros": np.zeros_like,
    "mostly zeros": lambda X: X * (np.arange(len(X)) < 2)[:, None],
    "short": lambda X: X * np.float32(1e-4),
    "long": lambda X: X * np.float32(1e4),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", DEGENERATE)
def test_degenerate_signals_leave_no_dead_atom_and_no_nan(learner, kind, dtype):
    X = DEGENERATE[kind](np.abs(gaussian(300, width=10, dtype=dtype)[0]))
    assert np.isfinite(learner.fit_transform(X).data).all()
    assert learner.components_.dtype == dtype and np.isfinite(learner.components_).all()
    if not isinstance(learner, KMeansDictionary):
        lengths = np.linalg.norm(learner.components_, axis=1)
        assert lengths.min() > 0 and lengths.max() < 1 + 1e-5
