"""Lasso and OMP codes."""

import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from sparsevision.coding.active_set import Problem, solve_rows
from sparsevision.coding.atoms import Atoms, padded_rows, row_squares, table_of
from sparsevision.coding.batches import are_few, checked, code_all, csr, matched
from sparsevision.coding.rounded import can_round
from sparsevision.coding.scans import Pulls, Table
from sparsevision.core.scale import excess_exponent, scaled

# The optimality conditions hold within this share of a signal's largest correlation, by bytes per value.
_PRECISION = {4: 1e-6, 8: 1e-12}
# Below this ratio of α to ‖x‖·‖d‖ the support is large and ill-conditioned, and float32 is not enough.
SMALL_ALPHA = 4e-3
# Below this one, so many atoms are nearly active that a search in 16 bits leaves too many to check.
_ROUNDED_ALPHA = 0.04
_CACHED_ATOMS = 384  # the Gram matrix of so many stays in the cache, and is quicker than rounding
_ROUNDED_WIDTH = 1024  # beyond it, OMP's checks of rounded products cost more than the rounding saves
_UNIT = 1e-5  # an atom whose squared length is this close to 1 has unit length, but for rounding


def _solve(rows: np.ndarray, table: Table, problem: Problem, pulls: Pulls | None = None) -> sparse.csr_array:
    """With several alphas, each signal gets that many rows of codes, one after another."""
    n = len(rows)
    if pulls is None:
        no_entries = np.empty(0, rows.dtype), np.empty(0, np.int32), np.zeros(n + 1, np.int32)
        pulls = Pulls(np.zeros(n), np.zeros(n), *no_entries)
    data, indices, indptr, n_short = solve_rows(rows, pulls, problem, table)
    if n_short:
        from sklearn.exceptions import ConvergenceWarning

        message = "the lasso stopped short of optimality on some signals; raise alpha or remove near-copies"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return csr(data, indices, indptr, len(table.squares))


def _problem(alphas: Any, positive: bool, capacity: int, dtype: np.dtype) -> Problem:
    return Problem(np.array(alphas, float, ndmin=1), bool(positive), capacity, _PRECISION[dtype.itemsize])


def _checked_alpha(alpha: Any) -> Any:
    if not np.greater_equal(alpha, 0).all():
        raise ValueError(f"alpha must be a number ≥ 0, not {alpha!r}")
    return alpha


class _Pursuit:
    """Picks the quickest way to search for each chunk, and makes that way's table when it is first needed."""

    def __init__(self, atoms: Atoms, problem: Problem, few_signals: bool) -> None:
        self.atoms, self._problem, self._few_signals = atoms, problem, few_signals
        self._tables: dict[Callable[[Atoms], Table], Table] = {}
        self._lock = threading.Lock()

    def code_all(self, X: Any) -> sparse.csr_array:
        return self(X) if self._few_signals else code_all(self, X)  # a few need neither threads nor BLAS

    def __call__(self, X: Any) -> sparse.csr_array:
        raise NotImplementedError

    def prepare(self, X: Any) -> None:
        """Make the table for signals like these now, while all threads are free to help."""
        self._table(X, self._reach(X))

    def _reach(self, X: Any) -> float:
        """No correlation of these signals with an atom is larger."""
        return float(np.sqrt(row_squares(X).max(initial=0))) * self.atoms.longest

    def _gains_by_rounding(self, reach: float) -> bool:
        raise NotImplementedError

    def _table(self, X: Any, reach: float) -> Table:
        atoms, make = self.atoms, Atoms.gram_table
        if self._few_signals:
            make = Atoms.bare_table
        elif atoms.n_atoms > _CACHED_ATOMS and not sparse.issparse(X) and self._gains_by_rounding(reach):
            make = Atoms.rounded_table if can_round(atoms.rows, atoms.longest) else make
        with self._lock:
            if make not in self._tables:
                self._tables[make] = make(atoms)
        return self._tables[make]

    def _code(self, X: Any, reach: float, pulls: Pulls | None = None) -> sparse.csr_array:
        table, problem = self._table(X, reach), self._problem
        if pulls is not None:  # with a ridge, the support may outgrow the dimension
            problem = problem._replace(capacity=self.atoms.n_atoms)
        if len(table.gram):
            return _solve(self.atoms.correlate(X), table, problem, pulls)
        signals = X.toarray() if sparse.issparse(X) else X
        return _solve(np.require(signals, self.atoms.rows.dtype, ["C", "W"]), table, problem, pulls)


class LassoCoder(_Pursuit):
    """min ½‖x − sD‖² + α‖s‖₁ for chunk after chunk of signals. Several alphas must fall."""

    def __init__(
        self, dictionary: np.ndarray | Atoms, alpha: Any, few_signals: bool = False, positive: bool = False
    ) -> None:
        atoms = dictionary if isinstance(dictionary, Atoms) else Atoms(dictionary)
        problem = _problem(_checked_alpha(alpha), positive, min(atoms.rows.shape), atoms.rows.dtype)
        super().__init__(atoms, problem, few_signals)
        self.alpha = float(problem.alphas[-1])
        self._double: LassoCoder | None = None

    def __call__(self, X: Any) -> sparse.csr_array:
        reach = self._reach(X)
        if double := self._double_for(reach):
            return double(X.astype(np.float64)).astype(np.float32)
        return self._code(X, reach)

    def prepare(self, X: Any) -> None:
        reach = self._reach(X)
        (self._double_for(reach) or self)._table(X, reach)

    def pulled(self, X: np.ndarray, pulls: Pulls) -> sparse.csr_array:
        """The same with ½ρ‖s‖² − pᵀs added, for each signal's own ridge ρ and pull p."""
        reach = self._reach(X) + np.sqrt(pulls.ridges * pulls.energies).max(initial=0)
        return self._code(X, reach, pulls)

    def _reach(self, X: Any) -> float:
        return super()._reach(X) if self.atoms.rows.dtype == np.float32 else 0.0  # float64 has no choices

    def _gains_by_rounding(self, reach: float) -> bool:
        return self.alpha >= _ROUNDED_ALPHA * reach > 0

    def _double_for(self, reach: float) -> LassoCoder | None:
        if not self.alpha < SMALL_ALPHA * reach:
            return None
        with self._lock:
            if self._double is None:
                dictionary, (alphas, positive, *_) = self.atoms.rows.astype(np.float64), self._problem
                self._double = LassoCoder(dictionary, alphas, self._few_signals, positive)
        return self._double


class GramCoder:
    """min ½sᵀGs − cᵀs + α‖s‖₁ for chunk after chunk of rows c, in G's precision."""

    def __init__(self, gram: np.ndarray, alpha: Any, positive: bool = False) -> None:
        self._table = table_of(padded_rows(gram, gram.dtype))
        self._problem = _problem(_checked_alpha(alpha), positive, len(gram), gram.dtype)

    def __call__(self, correlations: np.ndarray) -> sparse.csr_array:
        return _solve(padded_rows(correlations, self._table.gram.dtype), self._table, self._problem)


class OMPCoder(_Pursuit):
    """Orthogonal matching pursuit for chunk after chunk of signals. It searches the atoms at unit length."""

    def __init__(self, dictionary: np.ndarray | Atoms, n_nonzero: int, few_signals: bool = False) -> None:
        if not isinstance(n_nonzero, int | np.integer) or n_nonzero < 1:
            raise ValueError(f"n_nonzero must be a whole number ≥ 1, not {n_nonzero!r}")
        atoms = dictionary if isinstance(dictionary, Atoms) else Atoms(dictionary)
        dictionary, self._lengths = atoms.rows, None
        if np.abs(atoms.squares - 1).max() > _UNIT:
            lengths = np.sqrt(np.einsum("ij,ij->i", dictionary, dictionary, dtype=np.float64))
            self._lengths = np.where(lengths > 0, lengths, 1)
            atoms = Atoms((dictionary / self._lengths[:, None]).astype(dictionary.dtype))
        self.n_nonzero = min(int(n_nonzero), *dictionary.shape)
        super().__init__(atoms, _problem(-1.0, False, self.n_nonzero, dictionary.dtype), few_signals)

    def __call__(self, X: Any) -> sparse.csr_array:
        codes = self._code(X, 0.0)
        if self._lengths is not None:
            codes.data /= self._lengths[codes.indices]
        return codes

    def _gains_by_rounding(self, reach: float) -> bool:
        """Without a Gram matrix, a code costs n_nonzero²/2 more products of two atoms."""
        return 4 * self.n_nonzero**2 <= self.atoms.n_atoms and self.atoms.rows.shape[1] <= _ROUNDED_WIDTH


def falling(alphas: Sequence[float]) -> tuple[np.ndarray, list[slice]]:
    """The distinct `alphas` as a coder takes them, and for each given one, its rows of the coder's codes."""
    values, places = np.unique(np.negative(_checked_alpha(alphas), dtype=float), return_inverse=True)
    return -values, [slice(place, None, len(values)) for place in places]


def lasso(X: Any, dictionary: Any, alpha: float, *, positive: bool = False) -> sparse.csr_array:
    """min ½‖x − sD‖² + alpha‖s‖₁ for each row x, solved to optimality; over s ≥ 0 if `positive`.

    X is (n, n_features), dense or sparse, and the dictionary (n_atoms, n_features); atoms may have any
    length. The codes are (n, n_atoms): float32 if X is, and float64 otherwise.
    """
    return _lasso(X, dictionary, [_checked_alpha(alpha)], positive)


def _lasso(X: Any, dictionary: Any, alpha: Any, positive: bool) -> sparse.csr_array:
    X, atoms, signal_shift, atom_shift = _prepared(X, dictionary)
    if signal_shift or atom_shift:
        alpha = np.ldexp(np.array(_checked_alpha(alpha), float), -signal_shift - atom_shift)
    codes = LassoCoder(atoms, alpha, are_few(X, atoms.rows), positive).code_all(X)
    return _restored(codes, signal_shift - atom_shift)


def lasso_path(
    X: Any, dictionary: Any, alphas: Sequence[float], *, positive: bool = False
) -> list[sparse.csr_array]:
    """`lasso` for each of `alphas`, at about the cost of the smallest."""
    if len(alphas) == 1:
        return [_lasso(X, dictionary, alphas, positive)]
    values, places = falling(alphas)
    codes = _lasso(X, dictionary, values, positive)
    return [codes[rows] for rows in places]


def lasso_gram(correlations: Any, gram: Any, alpha: float, *, positive: bool = False) -> sparse.csr_array:
    """min ½sᵀGs − cᵀs + alpha‖s‖₁ for each row c of `correlations`; over s ≥ 0 if `positive`.

    That is `lasso` given X·Dᵀ (n, n_atoms) and D·Dᵀ, or given a kernel's values in their place. G must be
    symmetric and positive semi-definite. The solver works in float64; the codes' type is as for `lasso`.
    """
    correlations = correlations.toarray() if sparse.issparse(correlations) else np.asarray(correlations)
    dtype = np.float32 if correlations.dtype == np.float32 else np.float64
    pair = checked(correlations.astype(np.float64, casting="same_kind"), gram, ("correlations", "gram"))
    correlations, gram, signal_shift, atom_shift = _moderated(*pair)
    if gram.shape != gram.T.shape or np.abs(gram - gram.T).max() > 1e-4 * gram.diagonal().max():
        raise ValueError(f"gram {gram.shape} must be symmetric and positive semi-definite, as D·Dᵀ is")
    coder = GramCoder(gram, np.ldexp(float(_checked_alpha(alpha)), -signal_shift), positive)
    return _restored(code_all(coder, correlations), signal_shift - atom_shift).astype(dtype)


def omp(X: Any, dictionary: Any, n_nonzero: int) -> sparse.csr_array:
    """Take the atom at the least angle to the residual and refit by least squares, `n_nonzero` times.

    Shapes are as for `lasso`. A signal that is already represented exactly gets fewer atoms.
    """
    X, atoms, signal_shift, atom_shift = _prepared(X, dictionary)
    codes = OMPCoder(atoms, n_nonzero, are_few(X, atoms.rows)).code_all(X)
    return _restored(codes, signal_shift - atom_shift)


def _prepared(X: Any, dictionary: Any) -> tuple[Any, Atoms, int, int]:
    """`_moderated` of the checked input. The rows' lengths alone show if it is finite and ordinary."""
    X, dictionary = matched(X, dictionary)
    atoms = Atoms(dictionary)
    if 1e-3 < atoms.longest < 1e3 and 1e-6 < row_squares(X).max(initial=0) < 1e6:
        return X, atoms, 0, 0
    X, dictionary, signal_shift, atom_shift = _moderated(*checked(X, dictionary))
    return X, Atoms(dictionary), signal_shift, atom_shift


def _moderated(X: Any, dictionary: np.ndarray) -> tuple[Any, np.ndarray, int, int]:
    """Both at an ordinary size, and the powers of two that they were divided by."""
    first, second = excess_exponent(X), excess_exponent(dictionary)
    return scaled(X, -first), scaled(dictionary, -second), first, second


def _restored(codes: sparse.csr_array, exponent: int) -> sparse.csr_array:
    restored = scaled(codes, exponent)
    if exponent and codes.data.any() and not restored.data.any():
        raise ValueError(f"the codes are too small for {codes.dtype}; scale the signals and the atoms alike")
    return restored
