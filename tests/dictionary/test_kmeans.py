import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from sparsevision.dictionary import KMeansDictionary
from tests.coding.problems import gaussian


def test_rounds_are_lloyds():
    X = gaussian(600, width=5)[0]
    start = KMeansDictionary(12, max_iter=1).fit(X).components_
    expected = KMeans(12, init=start, max_iter=4, tol=0).fit(X).cluster_centers_
    np.testing.assert_allclose(KMeansDictionary(12, max_iter=5).fit(X).components_, expected, atol=1e-10)


def test_it_stops_when_each_centre_is_the_mean_of_its_signals():
    X = gaussian(300, width=3)[0]
    model = KMeansDictionary(8, n_neighbors=1, max_iter=500).fit(X)
    nearest = cdist(X, model.components_).argmin(axis=1)
    assert model.n_iter_ < 500
    np.testing.assert_array_equal(model.transform(X).indices, nearest)
    np.testing.assert_allclose(model.components_, [X[nearest == k].mean(axis=0) for k in range(8)])


def test_empty_clusters_move_to_signals_that_have_no_centre():
    X = np.vstack([np.zeros((500, 4)), 10 * np.eye(4)])
    centres = KMeansDictionary(5, max_iter=20).fit(X).components_
    assert cdist(X, centres).min(axis=1).max() < 1e-9
