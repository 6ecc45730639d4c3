"""WhatsApp's "Export chat", from Android and iPhone, in any language."""

import re
from collections.abc import Iterator

from ..blocks import Row
from ..source import Source
from .lines import Lines, Other, Said, join_lines

MARK = "\u200e"  # An iPhone puts this invisible mark before whatever WhatsApp wrote itself.
DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
DATE = r"(?:\d{1,4}[^\d:]{1,2}\d{1,2}[^\d:]{1,2}\d{1,4}|\d\d?\W{1,2}\w{3,9}\W{1,2}\d{2,4}|\w{3,9}\.? \d\d?,? \d{4})"
TIME = r"\d\d?[:.]\d\d(?:[:.]\d\d)?"
STAMP = rf"{DATE}\D{{1,12}}{TIME}[^\d\]:-]{{0,16}}?|{TIME}\D{{1,10}}{DATE}"
# An iPhone puts the stamp in brackets, and before 2018 put a colon after it.
STAMPED_LINE = re.compile(
    rf"[\u200e\u200f\ufeff]*(?P<bracket>\[)?(?P<stamp>{STAMP})"
    r"(?(bracket)\]|(?:(?P<android>\s[-–])|(?:(?<=[\d.])|(?<=[\d\s][AaPp][Mm])):))\s(?P<rest>.*)"
)
# A quote before the colon belongs to a notice, as in: Ana changed the subject to "Trip: day 2".
MESSAGE = re.compile(r"(?P<name>(?:[^:\"“„«]|[\"“][^:\"”]*[\"”]){1,80}):(?:\s(?P<text>.*))?")
# Marked like a notice, but sent by someone: "Location: …" and "POLL:" in any language.
MARKED_MESSAGE = re.compile(r"^\u200e\w+ ?:|https?://")
DELETED = (
    "This message was deleted|You deleted this message|Se eliminó este mensaje|Eliminaste este mensaje|"
    "Este mensaje fue eliminado|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|"
    "Ce message a été supprimé|Vous avez supprimé ce message|Mensagem apagada|Es[st]a mensagem foi apagada|"
    "Você apagou esta mensagem|Questo messaggio è stato eliminato|Hai eliminato questo messaggio|"
    "Dit bericht is verwijderd|(?:U|Je) (?:hebt|heeft) dit bericht verwijderd|Данное сообщение удалено|"
    "Вы удалили данное сообщение|Bu mesaj silindi|Pesan ini (?:telah )?dihapus"
)
ATTACHED = (
    "file attached|archivo adjunto|Datei angehängt|fichier joint|arquivo anexado|file allegato|bestand bijgevoegd"
)
# An iPhone gives these a sender, and a chat that was pasted or cleaned has lost the marks that tell them.
OMITTED = "(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
ENCRYPTED = re.compile(
    "Messages and calls are end-to-end encrypted|Los mensajes y las llamadas están cifrados|"
    "Nachrichten und Anrufe sind Ende-zu-Ende|Les messages et les appels sont chiffrés|"
    "As mensagens e (?:as )?(?:chamadas|ligações) são|I messaggi e le chiamate sono|Сообщения и звонки защищены"
)
# In any language: "<Media omitted>", "<attached: a.jpg>" and "IMG-20260302-WA0001.jpg (file attached)".
PLACEHOLDER = re.compile(
    rf"\A\u200e?(?:<(?![!-~]*>)[^\W\d][^<>\n]{{3,200}}>|(?:{DELETED})\.?|{OMITTED}|null"
    rf"|\w{{3}}-\d{{8}}-WA\d{{4}}\.\w{{0,4}} \(.{{3,30}}\)|.{{1,200}} \((?:{ATTACHED})\))(?:\n|\Z)"
)
EDITED = re.compile(
    r"(?i) (?:<[^<>\n]{0,30}(?:edit|modifi|bearbeitet|bewerkt|измен|düzenlendi|تعديل|编辑)|\u200e<)[^<>\n]{0,60}>\Z"
)


def recognises(lines: list[str]) -> bool:
    return any(STAMPED_LINE.match(line) for line in lines[:3])


def read(lines: Lines, source: Source) -> Iterator[Row]:
    for said in join_lines(lines, parse, source):
        said.text = EDITED.sub("", PLACEHOLDER.sub("", said.text)).replace(MARK, "")
        yield said.row()


def parse(line: str) -> Said | Other:
    if not (stamped := STAMPED_LINE.match(line)):
        return Other.CONTINUATION
    if not (message := MESSAGE.fullmatch(stamped["rest"])):
        return Other.SYSTEM
    text = message["text"] or ""
    # An iPhone marks a notice's text, and an attachment's whole line as well.
    if not stamped["android"] and not MARKED_MESSAGE.search(text) and not PLACEHOLDER.match(text):
        if line.startswith(MARK) and MARK in text:
            text = "" if " • " in text else text.partition(MARK)[0].strip()  # A caption stays; a document's name goes.
        elif text.startswith(MARK) or ENCRYPTED.match(text):
            return Other.SYSTEM
    return Said(DIRECTION_MARKS.sub("", message["name"]).removeprefix("~"), text, stamped["stamp"])
