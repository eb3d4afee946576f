import numpy as np
import pytest
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from sparsevision.coding import lasso
from sparsevision.dictionary import LaplacianDictionary
from sparsevision.dictionary.laplacian import _colour
from tests.coding.problems import sift, violation

EXACT = 10_000  # more probes than files


def intersections(X, templates, weights="normalized"):
    if weights != "raw":
        X, templates = (rows / rows.sum(axis=1, keepdims=True) for rows in (X, templates))
    return (X.sum(axis=1)[:, None] + templates.sum(axis=1) - cdist(X, templates, "cityblock")) / 2


def best_five(similarities, weights):
    kept = similarities * (similarities >= np.sort(similarities, axis=1)[:, [-5]])
    return np.sign(kept) if weights == "binary" else kept


@pytest.fixture(scope="module")
def signals():
    return sift()[np.linalg.norm(sift(), axis=1) > 0.5][:900].astype(float)


@pytest.fixture(scope="module", params=["normalized", "raw", "binary"])
def model(request, signals):
    return LaplacianDictionary(48, n_templates=400, weights=request.param, n_probes=EXACT).fit(signals[:800])


def test_the_graph_links_each_template_to_its_five_most_similar_others(model):
    similarities = intersections(model.templates_, model.templates_, model.weights)
    np.fill_diagonal(similarities, 0)
    links = best_five(similarities, model.weights)
    np.testing.assert_allclose(model.links_.toarray(), np.maximum(links, links.T), atol=1e-10)


def test_templates_recoded_together_are_never_linked(model):
    colours = _colour(model.links_.indices, model.links_.indptr)
    first, second = model.links_.nonzero()
    assert (colours[first] != colours[second]).all()


def test_the_objective_is_the_papers_and_falls_every_round(model):
    codes, laplacian = model.template_codes_.toarray(), csgraph.laplacian(model.links_.toarray())
    expected = (
        np.square(model.templates_ - codes @ model.components_).sum() / 2
        + model.alpha * np.abs(codes).sum()
        + model.beta / 2 * np.trace(codes.T @ laplacian @ codes)
    )
    assert model.objective_[-1] == pytest.approx(expected / len(codes))
    assert len(model.objective_) == model.max_iter + 1 and (np.diff(model.objective_) < 0).all()


def test_new_codes_are_optimal_given_their_neighbours(model, signals):
    X, atoms = signals[800:], model.components_
    pull = model.beta * best_five(intersections(X, model.templates_, model.weights), model.weights)
    linear = X @ atoms.T + pull @ model.template_codes_
    assert violation(linear, atoms @ atoms.T, model.transform(X), model.alpha, pull.sum(axis=1)) < 1e-9


def test_a_zero_signal_gets_an_empty_code(model):
    assert model.transform(np.zeros((1, 128))).nnz == 0


def test_without_the_graph_term_codes_are_the_lassos(signals):
    model = LaplacianDictionary(32, beta=0, max_iter=1).fit(signals[:200])
    expected = lasso(signals, model.components_, model.alpha)
    np.testing.assert_allclose(model.transform(signals).toarray(), expected.toarray(), atol=1e-9)


def test_the_default_search_finds_nearly_all_true_neighbours_of_sift():
    model = LaplacianDictionary(8, max_iter=1).fit(sift()[:8000])
    queries = sift()[8000:8400]
    exact = intersections(queries.astype(float), model.templates_.astype(float))
    best = np.sort(exact, axis=1)[:, -5:]
    found = np.take_along_axis(exact, model._graph().links(queries, 5).indices.reshape(-1, 5), axis=1)
    assert np.mean(found >= best[:, :1]) >= 0.9
    assert found.sum() >= 0.995 * best.sum()
