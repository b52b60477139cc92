"""What `TableRBM.predict_graph` does, in TensorFlow and from raw columns, for export."""

import numpy as np
import tensorflow as tf

from ruleweave import UserError
from ruleweave.logic import syntax as s
from ruleweave.logic.evaluate import COMPARISONS, calculate
from ruleweave.logic.typed import Cell, Value
from ruleweave.logic.world import ROUNDING
from ruleweave.names import is_number
from ruleweave_keras import Tensor
from ruleweave_keras.exporting.cells import BLANK, UNSEEN, Table
from ruleweave_rbm.learning.conditionals import joint_logits
from ruleweave_rbm.learning.fields import Field
from ruleweave_rbm.learning.layout import Layout
from ruleweave_rbm.learning.rbm import RBM


def predict(rbm: RBM, layout: Layout, table: Table) -> dict[str, Tensor]:
    """Return P(each target | the other columns), by the target's key."""
    known = [_states(field, layout, table) for field in layout.fields[len(layout.targets) :]]
    units = layout.columns.units_of(layout.targets)
    states = tf.pad(tf.concat(known, axis=1), [(0, 0), (units.sum(), 0)])
    joint = tf.nn.softmax(tf.cast(joint_logits(rbm, states, layout.targets), tf.float64))
    # A prediction is linear in the chances, so it is their mix of those for each combination.
    combinations, found = layout.columns.combinations(layout.targets), {}
    for place, target in enumerate(layout.data.targets):
        each = layout.fields[place].prediction(combinations[:, layout.units(place)])
        found[target.key] = tf.cast(joint @ each.astype(np.float64), tf.float32)
    return found


def _states(field: Field, layout: Layout, table: Table) -> Tensor:
    """Give what `Field.states` does."""
    if field.kind == "class":
        codes = table.classes(field.name, field.labels)
        codes = tf.where(codes == UNSEEN, len(field.labels) if field.others else BLANK, codes)
        return tf.where(codes[:, None] == BLANK, np.nan, tf.one_hot(codes, field.size))
    if field.computed:
        values = _truth(layout.comparison(field), field, table)
    elif field.kind == "boolean" and all(map(is_number, field.labels)):
        values = tf.round(tf.clip_by_value(table.numbers(field.name, "number"), 0, 1))
    else:
        values = table.numbers(field.name, field.kind, field.labels)
    if field.kind == "boolean":
        return tf.cast(values[:, None], tf.float32)
    bins = tf.searchsorted(tf.constant(field.cuts, tf.float64), values, side="right")
    return tf.where(tf.math.is_nan(values)[:, None], np.nan, tf.one_hot(bins, field.size))


def _truth(comparison: s.Node, field: Field, table: Table) -> Tensor:
    """Give what `World.truth` does for a comparison of one row's numbers."""

    def leaf(node: s.Node) -> Tensor:
        if isinstance(node, Value) and not isinstance(node.value, str):
            return tf.constant(node.value, tf.float64)
        if isinstance(node, Cell) and (kind := table.schema.columns[node.column].kind) != "class":
            return table.numbers(node.column, kind)
        raise UserError(
            f"the model cannot be exported: its rules have `{field.name}`, and an export compares "
            "a column of classes only with a constant. Make the comparison a column of the table."
        )

    def slack(term: s.Node) -> Tensor:
        if not isinstance(term, s.Arithmetic):
            return np.float64(0)
        parts = [term, *term.operands] if term.operators[0] in "+-" else [term]
        own = ROUNDING * sum(tf.abs(calculate(part, leaf)) for part in parts)
        return own + sum(map(slack, term.operands))

    assert isinstance(comparison, s.Compare)
    gap = calculate(comparison.left, leaf) - calculate(comparison.right, leaf)
    close = tf.abs(gap) <= slack(comparison.left) + slack(comparison.right)
    truth = COMPARISONS[comparison.operator](tf.where(close, tf.zeros_like(gap), gap), 0)
    return tf.where(tf.math.is_finite(gap), tf.cast(truth, tf.float32), np.nan)
