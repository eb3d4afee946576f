import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from sparsevision import threads
from sparsevision.encoding import GaussianMixture


def clusters(n=3000):
    rng = np.random.default_rng(0)
    return (rng.normal(0, 1, (3, 7))[rng.integers(3, size=n)] + rng.normal(0, 0.5, (n, 7))).astype(np.float32)


def log_joint(mixture, X):
    densities = norm.logpdf(X[:, None].astype(float), mixture.means_, np.sqrt(mixture.variances_))
    return densities.sum(axis=2) + np.log(mixture.weights_)


@pytest.mark.parametrize(("n_components", "offset"), [(1, 0), (5, 0), (70, 0), (5, 1000)])
def test_posteriors_are_bayes_rule(n_components, offset):
    X = clusters(1200) + offset
    mixture = GaussianMixture(n_components, 3).fit(X)
    expected = softmax(log_joint(mixture, X), axis=1)
    np.testing.assert_allclose(mixture.posteriors(X).toarray(), expected, atol=1e-3)


def test_a_round_is_the_textbook_step():
    X = clusters()
    before, after = (GaussianMixture(4, rounds).fit(X) for rounds in (2, 3))
    joint = log_joint(before, X)
    posteriors = softmax(joint, axis=1)
    shares = posteriors / posteriors.sum(axis=0)
    np.testing.assert_allclose(after.weights_, posteriors.mean(axis=0), atol=1e-4)
    np.testing.assert_allclose(after.means_, shares.T @ X, atol=1e-3)
    np.testing.assert_allclose(after.variances_, shares.T @ X**2 - (shares.T @ X) ** 2, atol=1e-3)
    assert after.log_likelihood_[-1] == pytest.approx(logsumexp(joint, axis=1).mean(), abs=1e-3)


def test_the_likelihood_rises_to_that_of_the_planted_mixture():
    likelihoods = GaussianMixture(6, 30).fit(clusters()).log_likelihood_
    assert np.diff(likelihoods).min() > -1e-4
    assert likelihoods[-1] > -7 * norm.entropy(scale=0.5) - np.log(3) - 0.05


@pytest.mark.parametrize("X", [np.zeros((20, 3)), np.ones((1, 3)), np.eye(3), np.eye(3).repeat(50, axis=0)])
def test_fewer_distinct_samples_than_components(X):
    mixture = GaussianMixture(8).fit(X)
    assert (mixture.variances_ > 0).all()
    np.testing.assert_allclose(mixture.posteriors(np.vstack([X, X + 50])).sum(axis=1), 1, atol=1e-5)


def test_threads_change_nothing():
    X, means = clusters(20_000), []
    for n_jobs in (1, 2):
        with threads(n_jobs):
            means.append(GaussianMixture(4, 2).fit(X).means_)
    np.testing.assert_array_equal(*means)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="NaN"):
        GaussianMixture(2).fit([[0, 1], [np.nan, 2]])
