"""The content of small files."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def zipped(files):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return file.getvalue()


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def edit_first_sheet(content, old, new):
    file = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as original, ZipFile(file, "w") as edited:
        assert old in original.read("xl/worksheets/sheet1.xml")
        for name in original.namelist():
            edited.writestr(name, original.read(name).replace(old, new))
    return file.getvalue()
