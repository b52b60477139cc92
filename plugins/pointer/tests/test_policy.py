"""Decoding, against the enumeration of all sequences."""

from collections import Counter
from functools import cache
from itertools import permutations

import keras
import numpy as np
import pytest
from keras import ops

import ruleweave as rw
import ruleweave_pointer as rp

ITEMS = np.random.default_rng(0).random((2, 4, 2), np.float32)


@keras.saving.register_keras_serializable("tests")
class Rising(rp.Policy):
    """Up to three items in the order of the input, and perhaps none."""

    def allowed(self, prefix):
        return ops.arange(prefix.valid.shape[1], dtype="int32") > prefix.last()[..., None]

    def may_end(self, prefix):
        return True

    def steps(self, items):
        return 3

    def context(self, prefix):
        return prefix.take(prefix.last(2))

    def hints(self, prefix):
        return prefix.items[:, None] - prefix.take(prefix.first)[:, :, None]


class Climb(rp.Policy):
    """Must reach the last item by steps of 1 or 2, and is stuck on item 1."""

    def allowed(self, prefix):
        ahead = ops.arange(4, dtype="int32") - prefix.last()[..., None]
        return (ahead > 0) & (ahead <= 2) & (prefix.last()[..., None] != 1)

    def may_end(self, prefix):
        return prefix.last() == 3


ORDERS = [*permutations(range(4))]
RISING = [
    (*each, *[-1] * (3 - size))
    for size in range(4)
    for each in permutations(range(4), size)
    if sorted(each) == [*each]
]
KINDS = {
    "attention": (
        lambda: rp.TourPolicy(rp.CityEncoder(8, 1, 2), rp.Decoder(None, 2, 2, 8)),
        ORDERS,
    ),
    "pointer": (
        lambda: Rising(
            rp.LSTMEncoder(8, True), rp.Decoder(rp.PointerAttention(8), 0, recurrent=True)
        ),
        RISING,
    ),
}


@cache
def enumerated(kind):
    """Return a policy with random weights, and for each instance each sequence's log p."""
    make, sequences = KINDS[kind]
    policy, rng = make(), np.random.default_rng(1)
    policy.build({"items": ITEMS.shape})
    policy.set_weights([rng.normal(0, 0.3, each.shape) for each in policy.get_weights()])
    totals = policy.predict_on_batch({"items": ITEMS, "labels": np.array([sequences] * 2)}).sum(-1)
    return policy, [dict(zip(sequences, each, strict=True)) for each in totals]


def chance(truth, start):
    return sum(np.exp(value) for key, value in truth.items() if key[: len(start)] == start)


@pytest.fixture(params=KINDS)
def case(request):
    return enumerated(request.param)


def test_the_allowed_sequences_have_all_the_probability(case):
    assert [chance(truth, ()) for truth in case[1]] == pytest.approx([1, 1], abs=1e-5)


def test_a_wide_beam_lists_every_sequence_from_the_likeliest_down(case):
    policy, truths = case
    for sequences, totals, truth in zip(*policy.decode(ITEMS, "beam", 26), truths, strict=True):
        ranked = sorted(truth, key=truth.get, reverse=True)
        spare = 26 - len(ranked)
        assert [*map(tuple, sequences)] == ranked + ranked[:1] * spare
        np.testing.assert_allclose(totals, [*map(truth.get, ranked), *[-np.inf] * spare], atol=1e-4)


@pytest.mark.parametrize(("method", "rows"), [("greedy", 1), ("beam", 3)])
def test_a_narrow_search_keeps_the_likeliest_prefixes_of_each_step(case, method, rows):
    policy, truths = case
    for sequences, truth in zip(policy.decode(ITEMS, method, rows).sequences, truths, strict=True):
        kept = [()]
        for step in range(sequences.shape[1]):
            longer = {key[: step + 1] for key in truth if key[:step] in kept}
            kept = sorted(longer, key=lambda start: -chance(truth, start))[:rows]
        assert [*map(tuple, sequences)] == kept


def test_samples_come_as_often_as_their_probabilities_say_and_follow_the_seed(case):
    policy, truths = case
    drawn = policy.decode(ITEMS, "sample", 4000)
    for sequences, totals, truth in zip(*drawn, truths, strict=True):
        keys = [*map(tuple, sequences)]
        np.testing.assert_allclose(totals, [truth[key] for key in keys], atol=1e-4)
        counts, expected = Counter(keys), 4000 * np.exp([*truth.values()])
        assert all(abs([counts[key] for key in truth] - expected) < 4 * np.sqrt(expected) + 1)
    again, other = (policy.decode(ITEMS, "sample", 4000, seed=seed).sequences for seed in (0, 1))
    assert (again == drawn.sequences).all()
    assert (other != drawn.sequences).any()


def test_starts_take_the_items_in_turn_and_are_not_counted_in_the_probability():
    policy, truths = enumerated("attention")
    for sequences, totals, truth in zip(
        *policy.decode(ITEMS, rows=6, starts=True), truths, strict=True
    ):
        assert sequences[:, 0].tolist() == [0, 1, 2, 3, 0, 1]
        expected = [truth[tuple(row)] - np.log(chance(truth, (row[0],))) for row in sequences]
        np.testing.assert_allclose(totals, expected, atol=1e-4)


def test_padding_changes_nothing_whatever_it_holds(case):
    policy, _ = case
    items = np.full((4, 9, 2), 77, np.float32)
    items[:2, :4] = ITEMS
    padded = policy.decode({"items": items, "lengths": [4, 4, 1, 0]}, "beam", 3)
    alone = policy.decode(ITEMS, "beam", 3)
    np.testing.assert_array_equal(padded.sequences[:2, :, :4], alone.sequences)
    np.testing.assert_allclose(padded.log_probabilities[:2], alone.log_probabilities, atol=1e-4)
    assert (padded.sequences[:2, :, 4:] == -1).all()
    assert padded.sequences[2:].max((1, 2)).tolist() == [0, -1]


def test_a_batch_that_is_decoded_in_parts_keeps_its_order(monkeypatch):
    policy, truths = enumerated("attention")
    monkeypatch.setattr("ruleweave_pointer.policy.search._PART", 8)
    chosen = [0, 1, 1, 0, 1]
    found = policy.decode(ITEMS[chosen], "beam", 26).log_probabilities[:, 0]
    np.testing.assert_allclose(found, [max(truths[each].values()) for each in chosen], atol=1e-4)


def test_a_saved_policy_gives_the_same_probabilities(case, tmp_path):
    policy, truths = case
    policy.save(tmp_path / "policy.keras")
    loaded = keras.saving.load_model(tmp_path / "policy.keras")
    # The batch that gave the truths: one of another shape rounds differently.
    labels = np.array([[*truth] for truth in truths])
    found = loaded.predict_on_batch({"items": ITEMS, "labels": labels})
    np.testing.assert_array_equal(found.sum(-1), [[*truth.values()] for truth in truths])


def test_a_dead_end_is_an_error_unless_a_beam_finds_a_way_round():
    policy = Climb(rp.AttentionEncoder(4, 0))
    assert policy.decode(ITEMS, "beam", 4).sequences.tolist() == [[[0, 2, 3, -1]] * 4] * 2
    with pytest.raises(rw.UserError, match="the mask rule leaves no choice"):
        policy.decode(ITEMS, "sample", 20)


def test_a_rule_that_allows_no_first_item_is_an_error():
    class Nothing(rp.Policy):
        def allowed(self, prefix):
            return prefix.visits > 0

    with pytest.raises(rw.UserError, match="the mask rule leaves no choice"):
        Nothing(rp.AttentionEncoder(4, 0)).decode(ITEMS, rows=2, starts=True)


def test_a_hint_that_is_not_a_number_is_an_error():
    class Unsure(rp.Policy):
        def hints(self, prefix):
            return prefix.visits[..., None] * np.nan

    with pytest.raises(rw.UserError, match="a score is not a number"):
        Unsure(rp.AttentionEncoder(4, 0)).decode(ITEMS)


def test_pad_fills_items_with_zeros_and_ends_each_label():
    batch = rp.pad([[[1], [2]], [[3]]], [[1, 0], [0]])
    assert {key: value.tolist() for key, value in batch.items()} == {
        "items": [[[1], [2]], [[3], [0]]],
        "lengths": [2, 1],
        "labels": [[1, 0, -1], [0, -1, -1]],
    }


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (ITEMS[0], {}, r"must be \[batch, items, features\]"),
        (ITEMS[..., :1], {}, "built for items of 2 features, not 1"),
        (ITEMS * np.nan, {}, "not a finite number"),
        ([ITEMS[0], ITEMS[0, :, :1]], {}, "equally many features"),
        ([[["a", "b"]]], {}, "must be numbers"),
        ({"points": ITEMS}, {}, "a batch has `items`"),
        ({"items": ITEMS, "lengths": [4, 5]}, {}, "a number from 0 to 4"),
        ({"items": ITEMS, "lengths": [4, 2], "labels": [[0], [2]]}, {}, "a label is neither"),
        (ITEMS, {"method": "best"}, "no method 'best'"),
        (ITEMS, {"rows": 0}, "one row or more"),
        (ITEMS, {"method": "beam", "starts": True}, "its own starts"),
    ],
)
def test_mistakes_are_named(given, options, message):
    with pytest.raises(rw.UserError, match=message):
        enumerated("attention")[0].decode(given, **options)
