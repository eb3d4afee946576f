"""The public datasets as their authors released them."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Source:
    url: str
    md5: str | None = None
    inner: str | None = None  # the name of an archive inside this one

    @property
    def file_name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Release:
    n_classes: int
    n_samples: int
    sources: tuple[Source, ...] = ()  # none if the data is given out by application
    unit: str = "images"

    def shortfall(self, labels: np.ndarray) -> str | None:
        """How a copy with these labels differs from the release, if it does."""
        counts = [(len(labels), self.n_samples, self.unit), (len(set(labels)), self.n_classes, "classes")]
        phrases = [
            f"{ours:,} of {theirs:,} {unit}" if ours < theirs else f"{ours:,} {unit} in place of {theirs:,}"
            for ours, theirs, unit in counts
            if ours != theirs
        ]
        return ", ".join(phrases) or None


AR_APPLICATION = "https://www2.ece.ohio-state.edu/~aleix/ARdatabase.html"
AR_SHOTS = {False: 14, True: 26}  # per person, without and with the occluded ones

_SCENE15 = "http://www-cvr.ai.uiuc.edu/ponce_grp/data/scene_categories/scene_categories.zip"
_CALTECH101 = "https://data.caltech.edu/records/mzrjq-6wc02/files/caltech-101.zip"
_CALTECH256 = "https://data.caltech.edu/records/nyy15-4j048/files/256_ObjectCategories.tar"
_ORL = "https://www.cl.cam.ac.uk/research/dtg/attarchive/pub/data/att_faces.zip"
_YALEB = (
    "https://web.archive.org/web/20220127084451id_/"
    "http://vision.ucsd.edu/extyaleb/CroppedYaleBZip/CroppedYale.zip"
)
_RGBNIR = "https://ivrlwww.epfl.ch/supplementary_material/cvpr11/nirscene1.zip"
_MNIST = "https://ossci-datasets.s3.amazonaws.com/mnist"

RELEASES = {
    "scene15": Release(15, 4485, (Source(_SCENE15, "58828019197b2ad0a7efb472e7a85c2a"),)),
    "corel10": Release(10, 1000, (Source("http://wang.ist.psu.edu/~jwang/test1.tar"),)),
    "caltech101": Release(
        102, 9144, (Source(_CALTECH101, "3138e1922a9193bfa496528edbbc45d0", "101_ObjectCategories.tar.gz"),)
    ),
    "caltech256": Release(257, 30607, (Source(_CALTECH256, "67b4f42ca05d46448c6bb8ecd2220f6d"),)),
    "orl": Release(40, 400, (Source(_ORL),)),
    "yaleb": Release(38, 2414, (Source(_YALEB),)),
    "ar": Release(120, 120 * AR_SHOTS[False]),
    "mnist": Release(
        10,
        70000,
        (
            Source(f"{_MNIST}/train-images-idx3-ubyte.gz", "f68b3c2dcbeaaa9fbdd348bbdeb94873"),
            Source(f"{_MNIST}/train-labels-idx1-ubyte.gz", "d53e105ee54ea40749a09fcbcd1e9432"),
            Source(f"{_MNIST}/t10k-images-idx3-ubyte.gz", "9fb629c4189551a2d022fa330f9573f3"),
            Source(f"{_MNIST}/t10k-labels-idx1-ubyte.gz", "ec29112dd5afa0611ce80d1b7f02629c"),
        ),
    ),
    "rgbnir": Release(9, 477, (Source(_RGBNIR),), "pairs"),
}
