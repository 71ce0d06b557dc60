"""An XML file that is read with entities and the network off, and written back as its program spelt it."""

import codecs
import re
from pathlib import Path
from typing import Any

from lxml import etree

from deeplo.core import limits
from deeplo.core.errors import InputError
from deeplo.core.system.files import replacing, require_file

Element = Any
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _marked_encoding(content: bytes) -> str | None:
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)


def is_xml(path: Path) -> bool:
    require_file(path)
    with path.open("rb") as file:
        start = file.read(200)
    return bool(
        re.match(
            r"\ufeff?\s*<(\?xml|!DOCTYPE|document|lift)", start.decode(_marked_encoding(start) or "utf-8", "ignore")
        )
    )


class XmlFile:
    def __init__(self, path: Path, root_tag: str, what: str) -> None:
        if (size := path.stat().st_size) > limits.SPREADSHEET_BYTES:
            raise InputError(
                f"The file has {size:,} bytes, and the limit is {limits.SPREADSHEET_BYTES:,}. Split it.", path
            )
        content = path.read_bytes()
        parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, strip_cdata=False)
        try:
            self.root: Element = etree.fromstring(content, parser)
        except etree.XMLSyntaxError as error:
            raise InputError(f"This XML is damaged: {error.msg}. Export it again.", path, error.lineno) from None
        info = self.root.getroottree().docinfo
        if info.doctype:
            raise InputError(f"This has a DOCTYPE, which {what} does not. Its entities are not read. Remove it.", path)
        if self.root.tag != root_tag:
            raise InputError(
                f"This XML starts with <{self.root.tag}>, so it is not {what}.", path, self.root.sourceline
            )
        self.encoding: str = _marked_encoding(content) or info.encoding.lower()
        self._text = content.decode(self.encoding)

    def write(self, output: Path) -> None:
        """Keep the byte-order mark, the declaration, the line ends and the spelling of empty elements."""
        text, tag = self._text, self.root.tag
        for name in set(re.findall(r"<([\w-]+)[^<>]*(?<!/)></\1>", text)) - set(re.findall(r"<([\w-]+)[^<>]*/>", text)):
            for element in self.root.iter(name):
                element.text = element.text or ""
        body = etree.tostring(self.root, encoding="unicode")
        if text.count(" />") * 2 > text.count("/>"):
            body = re.sub(r"(<[\w-]+[^<>]*?) ?/>", r"\1 />", body)
        if "\r\n" in text:
            body = body.replace("\n", "\r\n")
        start = re.match(r"(?:<\?.*?\?>|<!--.*?-->|[^<])*", text, re.DOTALL)
        end = text.rpartition(f"</{tag}>")[2]
        with replacing(output) as scratch:
            scratch.write_bytes(f"{start[0] if start else ''}{body}{end}".encode(self.encoding, "xmlcharrefreplace"))


def text_in(element: Element) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())


def insert(parent: Element, position: int, child: Element) -> None:
    """Insert a new element, indented as its neighbours are."""
    depth = sum(1 for _ in parent.iterancestors()) + 1
    step = re.fullmatch(r"\n([ \t]+)", parent.getroottree().getroot().text or "")
    parent.insert(position, child)
    child.tail = None
    if step:
        etree.indent(child, step[1], level=depth)
        inner, outer = ("\n" + step[1] * level for level in (depth, depth - 1))
        child.tail = outer if child.getnext() is None else inner
        if (previous := child.getprevious()) is None:
            parent.text = inner
        else:
            previous.tail = inner


def remove(element: Element) -> None:
    if (previous := element.getprevious()) is not None:
        previous.tail = element.tail
    element.getparent().remove(element)
