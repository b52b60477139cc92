"""A table of texts as TextGCN's graph of words and documents (Yao et al., 2019).

Messages flow from words to documents and never back, so a document's prediction depends on no
other document, and is the same in a new table as in the run.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ruleweave import Column, EdgeSet, Graph, NodeSet, Split, UserError, as_nodes, load_table
from ruleweave_text.options import TextOptions
from ruleweave_text.vocabulary import Vocabulary, tokens

_GAIN = 1000.0
"""What multiplies TF-IDF in a message. GCN divides by the root of a document's degree, and at the
default weight decay a weaker signal is not learned."""
_CONTEXT = 0.25
"""What a word's neighbours weigh together, beside its own 1. More blurs the words."""


def read_text(options: TextOptions, fitted: Mapping[str, Any] | None = None) -> Graph:
    """Read the node sets `document` and `word`, and the edge sets `occurs_in` and `near`.

    The vocabulary is the `fitted` one of a run, or that of the rows which are not held out.
    """
    documents, texts = _documents(options)
    if documents.split is None and not fitted:
        documents = replace(documents, groups=_copies(texts))
    training = texts if documents.split is None else texts[documents.split < Split.VAL]
    vocabulary = Vocabulary(**fitted) if fitted else Vocabulary.of(training, options)
    edges = {"occurs_in": _occurs_in(vocabulary, texts), "near": _near(vocabulary)}
    nodes = {"document": documents, "word": NodeSet(np.array(vocabulary.words, object))}
    return Graph(nodes, edges, fitted={"text": dict(vars(vocabulary))})


def _documents(options: TextOptions) -> tuple[NodeSet, NDArray[Any]]:
    keys = [key for key in (options.text, options.id, options.split) if isinstance(key, str)]
    table = load_table(options.path, "document", keys, options.columns)
    column = table.find(options.text, "text")
    if len(table.columns) == 1:
        table = table.with_blank_rows()
    documents = as_nodes(table, options)
    if column in (documents.inputs or ()):
        raise UserError(f"{table.origin}: {column!r} is the text. Remove it from `features:`.")
    columns = {name: cells for name, cells in documents.columns.items() if name != column}
    # With no input at all, documents would be learned by id, and a new one taken for an old one.
    blank = np.zeros((len(documents), 1), np.float32)
    features = blank if documents.features is None else documents.features
    return replace(documents, columns=columns, features=features), table.text(column)


def _copies(texts: NDArray[Any]) -> NDArray[np.int64]:
    """Return a number for each text, which it shares with those of the same words."""
    bags = np.array([" ".join(sorted(tokens(text))) for text in texts], object)
    return np.unique(bags, return_inverse=True)[1]


def _occurs_in(vocabulary: Vocabulary, texts: NDArray[Any]) -> EdgeSet:
    tfidf = vocabulary.tfidf(texts)
    return _from_words(
        "document", tfidf.col, tfidf.row, tfidf=tfidf.data, weight=_GAIN * tfidf.data
    )


def _near(vocabulary: Vocabulary) -> EdgeSet:
    receivers, pmi = np.array(vocabulary.receivers, np.int64), np.array(vocabulary.pmi)
    shares = pmi / np.bincount(receivers, pmi)[receivers]
    return _from_words("word", vocabulary.senders, receivers, pmi=pmi, weight=_CONTEXT * shares)


def _from_words(target: str, senders: Any, receivers: Any, **numbers: Any) -> EdgeSet:
    columns = {name: Column("number", values) for name, values in numbers.items()}
    return EdgeSet("word", target, senders, receivers, columns=columns, weight="weight", inputs=())
