"""Speech-to-text results. Each lists segments or words, with their times and, if asked to, their speakers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..blocks import Place, Row
from ..source import Source
from ..speech import Cue, sentences
from .export import Export, Path, get


@dataclass(frozen=True)
class Speech(Export):
    """`pieces` is a path in the record, and the rest are paths in a piece."""

    pieces: Path
    text: Path = "text"
    speaker: Path = "speaker|speaker_id"
    start: Path = "start"
    end: Path = "end"
    per_second: int = 1
    are_words: bool = False

    def turns(self, record: Any, place: Place, source: Source) -> Iterator[Row]:
        def cue(number: int, piece: Any) -> Cue:
            start, end = (float(str(get(piece, path) or 0).rstrip("s")) for path in (self.start, self.end))
            said = get(piece, self.speaker), (get(piece, self.text) or "").strip()
            return Cue(f"{place}, piece {number}", *said, start / self.per_second, end / self.per_second)

        cues = (cue(number, piece) for number, piece in enumerate(get(record, self.pieces) or ()))
        said = [cue for cue in cues if cue.text]
        in_time = said if self.are_words else sorted(said, key=lambda cue: cue.start)  # Channels may come one by one.
        return sentences(in_time, source, self.are_words)


def amazon_words(record: Any) -> list[dict[str, Any]]:
    """Punctuation is an item of its own, and older results give the speakers apart from the words."""
    segments = get(record, "results.speaker_labels.segments") or ()
    speakers = {item["start_time"]: item["speaker_label"] for segment in segments for item in segment["items"]}
    words: list[dict[str, Any]] = []
    for item in get(record, "results.items"):
        text = get(item, "alternatives.0.content")
        if "start_time" in item:
            speaker = get(item, "speaker_label|channel_label") or speakers.get(item["start_time"])
            words.append({"text": text, "speaker": speaker, "start": item["start_time"], "end": item["end_time"]})
        elif words:
            words[-1]["text"] += text
    return words


def google_words(record: Any) -> list[Any]:
    """With speakers, the last result repeats every word."""
    lists = [get(result, "alternatives.0.words") or [] for result in record["results"]]
    return lists[-1] if get(lists[-1], "0.speakerTag") else [word for words in lists for word in words]


def rev_monologues(record: Any) -> Iterator[dict[str, Any]]:
    """Spaces and punctuation are elements too, with no times."""
    for said in record["monologues"]:
        timed = [element for element in said["elements"] if "ts" in element] or [{}]
        text = "".join(element["value"] for element in said["elements"])
        yield said | {"text": text, "start": timed[0].get("ts"), "end": timed[-1].get("end_ts")}


DEEPGRAM_WORDS = "results.channels.0.alternatives.0.words"
EXPORTS = [
    Speech("Whisper", ["segments.0.text", "segments.0.end"], "segments"),
    Speech(
        "whisper.cpp",
        ["transcription.0.offsets"],
        "transcription",
        start="offsets.from",
        end="offsets.to",
        per_second=1000,
    ),
    Speech("Deepgram", ["results.utterances.0.transcript"], "results.utterances", "transcript", "speaker|channel"),
    Speech("Deepgram", [DEEPGRAM_WORDS], DEEPGRAM_WORDS, "punctuated_word|word", are_words=True),
    Speech("Amazon Transcribe", ["results.transcripts", "results.items"], amazon_words, are_words=True),
    Speech("AssemblyAI", ["audio_url", "utterances.0.words"], "utterances", per_second=1000),
    Speech("AssemblyAI", ["audio_url", "words.0.end"], "words", per_second=1000, are_words=True),
    Speech("Rev AI", ["monologues.0.elements"], rev_monologues, speaker="speaker_info.display_name|speaker"),
    Speech("ElevenLabs", ["language_code", "words.0.type"], "words", are_words=True),
    Speech(
        "Google Speech-to-Text",
        ["results.0.alternatives.0.words"],
        google_words,
        "word",
        "speakerTag|speakerLabel",
        "startTime|startOffset",
        "endTime|endOffset",
        are_words=True,
    ),
    Speech(
        "Azure Speech",
        ["recognizedPhrases"],
        "recognizedPhrases",
        "nBest.0.display",
        "speaker|channel",
        "offsetInTicks",
        lambda phrase: phrase["offsetInTicks"] + phrase["durationInTicks"],
        10**7,
    ),
]
