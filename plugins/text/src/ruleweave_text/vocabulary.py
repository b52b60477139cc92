"""What is learned from the texts alone, and saved with a run."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from ruleweave import UserError
from ruleweave_text.cooccurrence import positive_pmi, strongest
from ruleweave_text.options import TextOptions

# \w lacks the marks with which many scripts write their vowels.
_MARKS = "".join(c for c in map(chr, range(0x2000)) if unicodedata.category(c).startswith("M"))
_split = CountVectorizer(token_pattern=rf"[\w{_MARKS}]{{2,}}").build_tokenizer()


def tokens(text: str) -> list[str]:
    """Return the runs of two or more letters or digits, in lower case."""
    return list(_split(unicodedata.normalize("NFKC", text).lower()))


@dataclass(frozen=True)
class Vocabulary:
    """Words, commonest first, and the `pmi` of each pair of `senders` and `receivers`."""

    words: list[str]
    idf: list[float]
    senders: list[int]
    receivers: list[int]
    pmi: list[float]

    @classmethod
    def of(cls, texts: Iterable[str], options: TextOptions) -> Self:
        unwanted = set(tokens(" ".join(options.stop_words)))
        documents = [[word for word in tokens(text) if word not in unwanted] for text in texts]
        if not any(documents):
            raise UserError(
                f"the column {options.text!r} has no word in any training row. "
                "Name the column of texts under `text:`."
            )
        counter = CountVectorizer(analyzer=list, binary=True)
        counts = counter.fit_transform(documents)
        holders = np.bincount(counts.indices)
        kept = np.argsort(-holders, kind="stable")[: options.max_words]
        if not len(kept := kept[holders[kept] >= options.min_documents]):
            raise UserError(
                f"no word of the column {options.text!r} is in {options.min_documents} training "
                "rows. Lower `min_documents`, or put spaces between the words."
            )
        rows = {word: row for row, word in enumerate(counter.get_feature_names_out()[kept])}
        numbered = [[rows[word] for word in each if word in rows] for each in documents]
        pairs = strongest(positive_pmi(numbered, len(rows), options.window), options.neighbours)
        idf = TfidfTransformer().fit(counts[:, kept]).idf_
        rounded = [values.round(6).tolist() for values in (idf, pairs.data)]
        return cls([*rows], rounded[0], pairs.col.tolist(), pairs.row.tolist(), rounded[1])

    def tfidf(self, texts: Iterable[str]) -> sparse.coo_array:
        """Return (1 + log count) · idf as [texts, words], in rows of length 1 or with no entry."""
        counts = CountVectorizer(analyzer=tokens, vocabulary=self.words).transform(texts)
        weighing = TfidfTransformer(sublinear_tf=True)
        weighing.idf_ = np.array(self.idf)
        return sparse.coo_array(weighing.transform(counts))
