"""Which emotion labels are negative or positive, going by their English names."""

NAMES = {
    -1: "negative anger angry annoyance annoyed anxiety anxious contempt disappointed disappointment disapproval "
    "disgust disgusted dissatisfied embarrassment fear fearful frustrated frustration grief mad nervousness remorse "
    "sad sadness scared unhappy upset worried",
    1: "positive admiration amusement approval delighted excited excitement grateful gratitude happiness happy joy "
    "joyful love optimism pleased pride relief relieved satisfied",
}
POLARITIES = {name: sign for sign, names in NAMES.items() for name in names.split()}


def polarity(label: str) -> int:
    """-1, 1, or 0 for a neutral or unknown label. "Very negative" counts as "negative"."""
    return POLARITIES.get(label.casefold().replace("_", " ").strip().removeprefix("very "), 0)
