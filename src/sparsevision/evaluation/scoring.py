"""Labels and class scores from one pass through a fitted model."""

from typing import Any

import numpy as np


def predict_with_scores(model: Any, X: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The predicted labels, and (n, n_classes) scores in the order of `classes_` if the model gives any."""
    if hasattr(model, "best_estimator_"):
        return predict_with_scores(model.best_estimator_, X)
    if hasattr(model, "steps"):
        for _, step in model.steps[:-1]:
            X = X if step in (None, "passthrough") else step.transform(X)
        return predict_with_scores(model.steps[-1][1], X)
    score = getattr(model, "decision_function", None) or getattr(model, "predict_proba", None)
    if score is None:
        return np.asarray(model.predict(X)), None
    scores = np.asarray(score(X), np.float64)
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    # Elsewhere `predict` need not be the best score: SVC, for one, counts votes.
    ours = type(model).__module__.startswith("sparsevision.")
    labels = model.classes_[scores.argmax(axis=1)] if ours else np.asarray(model.predict(X))
    return labels, scores if scores.shape[1] == len(getattr(model, "classes_", ())) else None
