import pytest

from sparsevision import chain
from sparsevision.classify import LinearSVM
from sparsevision.dictionary import KSVD
from sparsevision.encoding import VLAD, BagOfFeatures, Concatenation, FisherVector, Hierarchy
from sparsevision.evaluation.feasibility import needs


def hierarchy(n_layers, n_atoms=1024):
    return Hierarchy(None, KSVD(n_atoms), KSVD(n_atoms), n_layers)


@pytest.mark.parametrize(
    "encoder",
    [
        BagOfFeatures(dictionary=KSVD(4096)),
        FisherVector(),
        VLAD(),
        *map(hierarchy, (1, 2, 3)),
        Concatenation(hierarchy(1, 64), Concatenation(FisherVector(), hierarchy(1, 64))),
    ],
)
def test_halving_the_setting_named_for_disk_about_halves_the_disk(encoder):
    method = chain(encode=encoder, classify=LinearSVM())

    def need():
        return needs(method, 40_000, 30_000, None, 10)["classify"]

    before = need()
    key = before.setting.replace(".", "__")
    method.set_params(**{key: method.get_params()[key] // 2})
    assert 0.45 < need().disk / before.disk < 0.55
