"""The tree as a scikit-learn estimator."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from diabcore.data.alignment import common_index
from diabcore.data.cohort.follow_up import FollowUpAt
from diabcore.errors import InputError
from diabcore.models.cart.editing import edited_tree, in_force
from diabcore.models.cart.growth import grow, open_node
from diabcore.models.cart.pruning import PruningPath, order_free_folds, penalty_of, pruned, pruning_path
from diabcore.models.cart.sample import CodedCohort
from diabcore.models.cart.settings import Edit, Pruning, TreeSettings
from diabcore.models.cart.tree import Evidence, Tree
from diabcore.models.estimator import RiskClassifier
from diabcore.models.inputs import as_frame


class CartClassifier(RiskClassifier):
    """A Gini tree whose splits are tested (Breiman et al. 1984; Miyaki et al. 2002).

    A node is split where the improvement is largest among the predictors with p below `alpha`; the first
    column, then the lowest cutoff, wins a tie. That p allows for the cutoffs and predictors tried unless
    `adjust` is off, and `alpha=None` turns the test off. `prune` cuts the tree back by cross-validation,
    to the lowest error ("lowest") or to within one standard error of it ("one-se"). A value equal to a
    cutoff goes left; a blank or a new level follows the surrogates, then the larger child.

    Parameters
    ----------
    max_depth : the most splits between the root and a leaf.
    min_parent, min_child : the fewest patients in a node that is split, and in each of its children.
    alpha : the level of each split's test, or None.
    adjust : allow in p for the cutoffs and predictors tried.
    prune : None, "lowest" or "one-se".
    random_state : seeds the folds for pruning.

    Examples
    --------
    >>> import diabcore as dc, pandas as pd
    >>> X = pd.DataFrame({"hba1c": [6, 7, 9, 10] * 10})
    >>> tree = dc.CartClassifier().fit(X, X["hba1c"] > 8)
    >>> tree.to_frame()[["node", "n", "events"]].to_numpy().tolist()
    [[1, 40, 20], [2, 20, 0], [3, 20, 20]]
    """

    def __init__(
        self,
        max_depth: int = 4,
        min_parent: int = 20,
        min_child: int = 7,
        alpha: float | None = 0.05,
        adjust: bool = True,
        prune: Pruning | None = None,
        random_state: int = 0,
    ) -> None:
        self.max_depth, self.min_parent, self.min_child = max_depth, min_parent, min_child
        self.alpha, self.adjust, self.prune, self.random_state = alpha, adjust, prune, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, follow_up: FollowUpAt | None = None) -> Self:
        """With `follow_up`, each node's rate is its own cumulative incidence at the horizon."""
        common_index(X=X, y=y, sample_weight=sample_weight, follow_up=follow_up.whole if follow_up else None)
        return self._grow(CodedCohort(*self._training_data(X, y, sample_weight), follow_up))

    def fit_sample(self, sample: CodedCohort) -> Self:
        """Fit on patients who are already coded, which several fits can share."""
        self._keep_columns(sample.columns)
        return self._grow(sample)

    def _grow(self, sample: CodedCohort) -> Self:
        settings = TreeSettings.parse({name: getattr(self, name) for name in TreeSettings.model_fields})
        nodes = grow(sample, settings, open_node(sample, sample.rows))
        self.pruning_: PruningPath | None = None
        self.penalty_: float | None = None
        if settings.prune:
            self.pruning_ = pruning_path(sample, settings, nodes, order_free_folds(sample, self.random_state))
            self.penalty_ = penalty_of(self.pruning_, settings.prune, nodes[0])
            nodes = pruned(nodes, self.penalty_)
        self.settings_, self.tree_ = settings, Tree(nodes=tuple(nodes))
        self.applied_: list[Edit] = []
        self.dropped_: dict[Edit, str] = {}
        return self

    def edited(self, edits: Sequence[Edit], sample: CodedCohort) -> Self:
        """A copy with the edits made in turn. Those that do not fit go to `dropped_`, with the reason."""
        model, tree = copy(self), self.tree_
        model.applied_, model.dropped_ = [], {}
        for edit in in_force(edits):
            try:
                tree = edited_tree(tree, edit, sample, self.settings_, self.penalty_)
                model.applied_.append(edit)
            except InputError as misfit:
                model.dropped_[edit] = str(misfit)
        model.tree_ = Tree(nodes=tree.nodes, edited=tree.nodes != self.tree_.nodes)
        return model

    def risk(self, X: Any) -> np.ndarray:
        X = self._as_in_training(X)
        return self.tree_.risk(as_frame(X))

    def to_frame(self) -> pd.DataFrame:
        """A row for each node. The root is node 1, and the children of node k are 2k and 2k + 1."""
        rows = []
        for node in self.tree_.nodes:
            row: dict[str, object] = {"node": node.id, "depth": node.depth, "n": node.n, "events": node.events}
            row |= {"rate": node.rate.value, "rule": self.tree_.rule(node.id, {})}
            if fork := node.fork:
                row |= {"variable": fork.split.column, "cutoff": fork.split.cutoff, **dict(fork.evidence)}
            rows.append(row)
        numbers = ["cutoff", *(name for name in Evidence.model_fields if name != "exact")]
        columns = ["node", "depth", "n", "events", "rate", "rule", "variable", *numbers]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(numbers, float))
