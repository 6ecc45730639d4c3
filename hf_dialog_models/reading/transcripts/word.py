"""The lines of a Word document, such as a transcript from Teams."""

from xml.etree import ElementTree
from zipfile import ZipFile

from ...core.errors import InputError
from ..archives import DAMAGE
from ..source import Source

BREAKS = {"br": "\n", "cr": "\n", "p": "\n", "tab": "\t"}


def lines_of(source: Source) -> list[str]:
    pieces = []
    try:
        with ZipFile(source.bytes()) as archive, archive.open("word/document.xml") as xml:
            for _, element in ElementTree.iterparse(xml):
                tag = element.tag.rpartition("}")[2]
                is_tab_stop = tag == "tab" and element.attrib
                pieces.append((element.text or "") if tag == "t" else "" if is_tab_stop else BREAKS.get(tag, ""))
                element.clear()
    except (*DAMAGE, KeyError, SyntaxError):
        raise InputError(f"{source.name}: not a readable .docx document; save it again with no password") from None
    return "".join(pieces).split("\n")
