import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.preprocessing import normalize

from sparsevision.encoding import VLAD, FisherVector
from sparsevision.features import DenseSIFT

IMAGES = list(np.random.default_rng(0).integers(256, size=(7, 52, 67), dtype=np.uint8))


def fisher(mixture, X):
    deviations, weights = np.sqrt(mixture.variances_), mixture.weights_[:, None]
    joint = norm.logpdf(X[:, None], mixture.means_, deviations).sum(axis=2) + np.log(mixture.weights_)
    q, u = softmax(joint, axis=1)[..., None], (X[:, None] - mixture.means_) / deviations
    q[q < 1e-4 * q.max(axis=1, keepdims=True)] = 0
    return np.hstack([(q * u).sum(0) / np.sqrt(weights), (q * (u**2 - 1)).sum(0) / np.sqrt(2 * weights)])


def vlad(words, X):
    offsets = X[:, None] - words.components_
    nearest = np.linalg.norm(offsets, axis=2).argmin(axis=1)
    return np.array([offsets[nearest == k, k].sum(axis=0) for k in range(words.n_atoms)])


@pytest.mark.parametrize(("kind", "sums"), [(FisherVector, fisher), (VLAD, vlad)])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"grids": [[1, 1], [2, 2], [3, 1]], "power": 1},
        {"grids": [[2, 3], [8, 1]], "power": 0.7, "intra_norm": True, "position": False},
    ],
)
def test_the_vector_is_as_defined(kind, sums, options):
    encoder = kind(DenseSIFT(step=3), 5, 6, **options).fit(IMAGES[1:])
    values, positions, _ = encoder.descriptor_.describe(IMAGES[0])
    X = (values.astype(float) @ encoder.projection_ - encoder.offset_)[:, :6]
    X = np.hstack([X, positions - 0.5]) if encoder.position else X
    cells = []
    for grid in encoder.grids:
        for cell in np.ndindex(*grid):
            words = sums(encoder.vocabulary_, X[(np.ceil(positions * grid) - 1 == cell).all(axis=1)])
            words = np.sign(words) * np.abs(words) ** encoder.power
            cells.append((normalize(words) if encoder.intra_norm else words).ravel())
    expected = normalize(normalize(cells).reshape(1, -1))
    np.testing.assert_allclose(encoder.transform(IMAGES[:1]), expected, atol=1e-3)


def test_the_axes_are_the_principal_ones():
    encoder = FisherVector(DenseSIFT(), 2, 4, position=False).fit(IMAGES)
    values = np.vstack([DenseSIFT().describe(image).values for image in IMAGES])
    reduced = values @ encoder.projection_ - encoder.offset_
    np.testing.assert_allclose(reduced.mean(axis=0), 0, atol=1e-5)
    np.testing.assert_allclose(
        reduced.var(0, ddof=1), np.linalg.eigvalsh(np.cov(values.T))[:-5:-1], rtol=1e-3
    )


@pytest.mark.parametrize("grids", [[], [1, 2], [[1, 0]], [[1.5, 2]], [[1, 1], [2]]])
def test_bad_grids_are_refused(grids):
    with pytest.raises(ValueError, match="grids must list"):
        VLAD(grids=grids).fit(IMAGES)
