"""What each setting of the Fisher vector is worth on scenes.

Run as `python studies/fisher.py DATA_DIR`. It reads only the training images of Scene-15's first split with
100 per class. Each row changes the method `fisher` in one way.
"""

import sys
from pathlib import Path

from sklearn.base import clone
from training import cross_validated, training_set

from sparsevision.encoding import FisherVector
from sparsevision.features import MultiScale, RootSIFT

SCALES = [2, 1.41, 1, 0.71, 0.5, 0.35, 0.25]
DEFAULT = FisherVector(
    MultiScale(RootSIFT(patch=32, step=6, threshold=0.5), SCALES), grids=[[1, 1], [3, 1]], intra_norm=True
)
ROWS = {
    "none": {},
    "another seed": {"random_state": 1},
    "16-pixel patches": {"descriptor__descriptor__patch": 16},
    "no enlarged scales": {"descriptor__scales": SCALES[2:]},
    "step 8": {"descriptor__descriptor__step": 8},
    "contrast threshold 0.05": {"descriptor__descriptor__threshold": 0.05},
    "128 components": {"n_components": 128},
    "the whole image alone": {"grids": [[1, 1]]},
    "words not scaled": {"intra_norm": False},
}


def main(data_dir: Path) -> None:
    images, labels = training_set("scene15", data_dir, 100)
    print("| Change | Accuracy |\n|---|--:|")
    for name, change in ROWS.items():
        vectors = clone(DEFAULT).set_params(**change).fit_transform(images)
        print(f"| {name} | {cross_validated(vectors, labels):.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
