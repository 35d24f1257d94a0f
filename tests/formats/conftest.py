import zipfile
from xml.sax.saxutils import escape

import pytest

SPREADSHEET_ML = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


@pytest.fixture
def write_file(tmp_path, monkeypatch):
    """A function that writes a file into the working directory, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return name

    return write_file


def format_xlsx_members(worksheets):
    def format_cell(value, reference):
        if isinstance(value, str):
            return f'<c r="{reference}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{reference}"><v>{value}</v></c>'

    members, sheets, links = {}, "", ""
    for number, (title, rows) in enumerate(worksheets.items(), 1):
        data = "".join(
            f'<row r="{line}">'
            + "".join(format_cell(v, f"{chr(65 + i)}{line}") for i, v in enumerate(row) if v != "")
            + "</row>"
            for line, row in enumerate(rows, 1)
        )
        members[f"xl/worksheets/sheet{number}.xml"] = (
            f'<worksheet xmlns="{SPREADSHEET_ML}"><sheetData>{data}</sheetData></worksheet>'
        )
        sheets += f'<sheet name="{title}" sheetId="{number}" r:id="r{number}"/>'
        links += (
            f'<Relationship Id="r{number}" Type="{RELATIONSHIPS}/worksheet" '
            f'Target="worksheets/sheet{number}.xml"/>'
        )
    return members | {
        "_rels/.rels": f'<Relationships><Relationship Id="r" Type="{RELATIONSHIPS}/officeDocument"'
        ' Target="xl/workbook.xml"/></Relationships>',
        "xl/workbook.xml": f'<workbook xmlns="{SPREADSHEET_ML}" xmlns:r="{RELATIONSHIPS}">'
        f"<sheets>{sheets}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }


def format_ods_members(worksheets):
    def format_cell(value):
        if value == "":
            return "<table:table-cell/>"
        attributes = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={attributes}>{text}</table:table-cell>"

    def format_row(row):
        return f"<table:table-row>{''.join(map(format_cell, row or ['']))}</table:table-row>"

    tables = "".join(
        f'<table:table table:name="{title}">{"".join(map(format_row, rows))}</table:table>'
        for title, rows in worksheets.items()
    )
    prefixes = " ".join(f'xmlns:{p}="{OPEN_DOCUMENT}:{p}:1.0"' for p in ("office", "table", "text"))
    return {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest/>",
        "content.xml": f"<office:document-content {prefixes}><office:body><office:spreadsheet>"
        f"{tables}</office:spreadsheet></office:body></office:document-content>",
    }


@pytest.fixture(params=["xlsx", "ods"])
def write_workbook(request, tmp_path, monkeypatch):
    """A function that writes worksheets, each a list of rows, and returns the file's name."""
    monkeypatch.chdir(tmp_path)
    format_members = format_xlsx_members if request.param == "xlsx" else format_ods_members

    def write_workbook(**worksheets):
        name = f"book.{request.param}"
        with zipfile.ZipFile(name, "w") as archive:
            for member, content in format_members(worksheets).items():
                archive.writestr(member, content)
        return name

    return write_workbook
