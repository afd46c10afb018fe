"""The default space, the space that users' rating tables make, and a corpus's categories within either."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from emotion_space.formats import BUILT_IN, CATEGORIES, VA, VAD, Format, Labels, term_labels, with_blends
from emotion_space.ratings import Ratings, complete
from emotion_space.search import Frame
from emotion_space.space import Space
from emotion_space.terms import Terms, load_terms
from emotion_space.training import add_format, train_space
from extract.block import Device
from extract.errors import UserError, some

DEFAULT_STEPS, RATED_STEPS, ADDED_STEPS = 300, 700, 200
_FEWEST_PAIRS = 10
_RATED_SHARING = (
    0.01  # the raters of two tables mean less nearly the same by "arousal" than two formats of the terms do
)

Frames = dict[Format, pd.DataFrame]


@dataclass(frozen=True)
class Built:
    space: Space
    name: str
    """What the space was learned from, as words that follow "the"."""

    notes: list[str]

    texts: pd.DataFrame
    """What the user's tables teach the text encoder: `table`, `text`, and the columns of their formats."""

    @property
    def frame(self) -> Frame:
        return Frame(self.name, self.space.embed(built_in_labels()))


def default_space(device: Device = "cpu") -> Space:
    """Learned from the built-in terms alone, whatever a study's seed, terms or corpus."""
    return train_space([with_blends(built_in_labels())], steps=DEFAULT_STEPS, device=device)


def built_in_labels() -> Labels:
    terms = load_terms()
    return term_labels(terms.table.index.tolist(), terms)


def build_space(tables: list[Ratings], terms: Terms, device: Device = "cpu") -> Built:
    """Tables that link two built-in formats train a space of their own. Other formats are added, and move nothing."""
    frames = [ratings.in_formats() for ratings in tables]
    worded = [
        {fmt: ratings.by_word(values) for fmt, values in own.items()}
        for ratings, own in zip(tables, frames, strict=True)
        if ratings.items is not None
    ]
    datasets = _datasets(frames + [other | one for one, other in combinations(worded, 2) if one.keys() != other.keys()])
    built_in = [{fmt: values for fmt, values in labels.items() if fmt in BUILT_IN} for labels in datasets]
    links = [labels for labels in built_in if len({VA if fmt == VAD else fmt for fmt in labels}) > 1]
    if links:
        space, name = _rated_space(links, device), f"space trained with {some(t.source.file.name for t in tables)}"
    else:
        space, name = default_space(device), "default space"

    vocabulary = {
        fmt: pd.DataFrame(values, index=list(terms.words))
        for fmt, values in term_labels(list(terms.words), terms).items()
    }
    notes = []
    for ratings, own in zip(tables, frames, strict=True):
        for fmt in (fmt for fmt in own if fmt not in BUILT_IN):
            by_terms = _datasets([vocabulary | {fmt: words[fmt]} for words in worded if fmt in words])
            space = _add_own_format(space, fmt, ratings, datasets, by_terms)
        notes.append(_use_of(ratings, own, [*links, *(labels for labels in datasets if set(labels) - set(BUILT_IN))]))
    texts = [_texts(ratings, own) for ratings, own in zip(tables, frames, strict=True) if ratings.source.texts]
    return Built(space, name, notes, pd.concat(texts) if texts else pd.DataFrame(columns=["table", "text"]))


def add_categories(space: Space, emotions: list[str], terms: Terms, *, name: str = CATEGORIES) -> Space:
    """The space with these known labels as one more format, each placed where its term lies."""
    fmt = Format(name, tuple(emotions), "class")
    labels = with_blends({fmt: np.eye(len(emotions))} | term_labels(emotions, terms), spread=0.05)
    del labels[VA]  # it adds nothing to VAD, and a user's ratings may have put the two on different scales
    return add_format(space, fmt, [labels], steps=ADDED_STEPS)


def _rated_space(links: list[Labels], device: Device) -> Space:
    """Real ratings alone shape the space. The terms then supply the built-in formats that these lack."""
    links = [{fmt: values for fmt, values in labels.items() if fmt != VA or VAD not in labels} for labels in links]
    space, terms = train_space(links, steps=RATED_STEPS, sharing=_RATED_SHARING, device=device), built_in_labels()
    for fmt in (fmt for fmt in BUILT_IN if fmt not in space.formats):
        labels = {known: values for known, values in with_blends(terms).items() if known in (*space.formats, fmt)}
        space = add_format(space, fmt, [labels], steps=ADDED_STEPS)
    return space


def _add_own_format(
    space: Space, fmt: Format, ratings: Ratings, datasets: list[Labels], by_terms: list[Labels]
) -> Space:
    usable = [{f: v for f, v in labels.items() if f == fmt or f in space.formats} for labels in datasets]
    pairs = [labels for labels in usable if fmt in labels and len(labels) > 1] or by_terms
    if not pairs:
        raise UserError(
            f"Nothing ties {some(fmt.variables)} in '{ratings.source.file}' to the emotion space. At least "
            f"{_FEWEST_PAIRS} of its items must also be rated in a known format (such as valence and arousal), in "
            "this table or another, or be emotion terms. Add such ratings."
        )
    return add_format(space, fmt, pairs, steps=RATED_STEPS)


def _texts(ratings: Ratings, frames: Frames) -> pd.DataFrame:
    rated = pd.concat([values.set_axis(fmt.columns, axis=1) for fmt, values in frames.items()], axis=1)
    return rated.assign(table=ratings.name, text=ratings.texts)[ratings.words != ""].dropna()


def _datasets(candidates: list[Frames]) -> list[Labels]:
    found = [{fmt: values.to_numpy() for fmt, values in complete(frames).items()} for frames in candidates]
    return [labels for labels in found if len(labels) > 1 and len(next(iter(labels.values()))) >= _FEWEST_PAIRS]


def _use_of(ratings: Ratings, frames: Frames, used: list[Labels]) -> str:
    """A sentence on what became of a table."""
    start = (
        f"'{ratings.source.file.name}' has {len(ratings.values.dropna())} complete rows of {len(ratings.values)}, "
        f"in the formats {', '.join(fmt.name for fmt in frames)}"
    )
    if set(frames) - set(BUILT_IN) or any(not labels.keys().isdisjoint(frames) for labels in used):
        return f"{start}."
    return f"{start}. It links no two formats, so it did not change the emotion space."
